#pragma once

#include "kernels/simd/math.hpp"

namespace vecprop::kernels {
namespace {

template <class B>
VECPROP_INLINE B relu(const B& x) {
  return at_least(x, bound<B>(0));
}

/// Calls `body` with a function (d, kept) that gives d times the activation's slope. `kept` is what
/// the forward pass left at LayerPlan::slopes. Softmax couples its units, so the loss handles it.
template <class B, class Body>
VECPROP_INLINE void with_slope(Activation activation, const Body& body) {
  const B one = splat<B>(1);
  const B zero = splat<B>(0);
  switch (activation) {
    case Activation::sigmoid:
      return body([&](const B& d, const B& y) VECPROP_INLINED { return d * (y * (one - y)); });
    case Activation::tanh:
      return body([&](const B& d, const B& y)
                      VECPROP_INLINED { return d * xsimd::fma(zero - y, y, one); });
    case Activation::relu:
      return body([&](const B& d, const B& y) VECPROP_INLINED {
        return B(as<Native<B>>(y) > 0 ? as<Native<B>>(d) : Native<B>{});
      });
    case Activation::silu:
      return body([](const B& d, const B& slope) VECPROP_INLINED { return d * slope; });
    case Activation::linear:
    case Activation::softmax:
      return body([](const B& d, const B&) VECPROP_INLINED { return d; });
  }
}

/// Softmax down one column of vectors. Writes e^(z - top) to `to`, which may be `z`.
template <class B>
struct Exponentials {
  B top;
  B sum;
};

template <class B>
VECPROP_INLINE Exponentials<B> exponentiate(const Value<B>* z, Value<B>* to, const Block& block) {
  const size_t end = block.count * block.stride;
  Exponentials<B> column{load<B>(z), splat<B>(0)};
  for (size_t at = block.stride; at < end; at += block.stride) {
    column.top = at_least(column.top, load<B>(z + at));
  }
  for (size_t at = 0; at < end; at += block.stride) {
    const B power = exp_of_negative(load<B>(z + at) - column.top);
    store(to + at, power);
    column.sum += power;
  }
  return column;
}

template <class B>
void softmax(Value<B>* values, Block block) {
  for (size_t v = 0; v < block.vectors; ++v, values += B::size) {
    const B share = splat<B>(1) / exponentiate<B>(values, values, block).sum;
    for (size_t at = 0; at < block.count * block.stride; at += block.stride) {
      store(values + at, load<B>(values + at) * share);
    }
  }
}

/// Turns weighted sums into values, in place. SiLU also writes its slopes, unless `slopes` is null.
template <class B>
VECPROP_INLINE void activate(Activation activation, Value<B>* values, Value<B>* slopes,
                             Block block) {
  const auto apply = [&](const auto& function) VECPROP_INLINED {
    for_each_vector<B>(block, [&](size_t at) VECPROP_INLINED {
      store(values + at, function(load<B>(values + at), at));
    });
  };
  switch (activation) {
    case Activation::linear:
      return;
    case Activation::sigmoid:
      return apply([](const B& x, size_t) VECPROP_INLINED { return sigmoid(x); });
    case Activation::tanh:
      return apply([](const B& x, size_t) VECPROP_INLINED { return tanh(x); });
    case Activation::relu:
      return apply([](const B& x, size_t) VECPROP_INLINED { return relu(x); });
    case Activation::silu:
      return apply([&](const B& x, size_t at) VECPROP_INLINED {
        // The bounds keep an infinite x from meeting a factor of zero.
        const B gate = sigmoid(x);
        const B y = at_least(x, bound<B>(-1000)) * gate;
        if (slopes != nullptr) {
          store(slopes + at, xsimd::fma(at_most(y, bound<B>(1000)), splat<B>(1) - gate, gate));
        }
        return y;
      });
    case Activation::softmax:
      return softmax<B>(values, block);
  }
}

}  // namespace
}  // namespace vecprop::kernels
