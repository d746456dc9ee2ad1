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
  if (activation == Activation::linear || activation == Activation::softmax) {
    return body([](const B& d, const B&) VECPROP_INLINED { return d; });
  }
  if (activation == Activation::relu) {
    return body([](const B& d, const B& y) VECPROP_INLINED {
      return B(as<Native<B>>(y) > 0 ? as<Native<B>>(d) : Native<B>{});
    });
  }
  if (activation == Activation::silu) {
    return body([](const B& d, const B& slope) VECPROP_INLINED { return d * slope; });
  }
  // y (1 - y) for the sigmoid, and 1 - y² for tanh.
  const Value<B> is_tanh = activation == Activation::tanh ? 1 : 0;
  body([b = B(1 - is_tanh), c = B(is_tanh)](const B& d, const B& y)
           VECPROP_INLINED { return d * fused(b - y, y, c); });
}

template <class B>
struct Exponentials {
  B top;
  B sum;
};

/// Softmax down one column of vectors. Writes e^(z - top) to `to`, which may be `z`.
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
void softmax(Value<B>* values, size_t count, size_t vectors, size_t stride) {
  const Block block{count, vectors, stride};
  for (size_t v = 0; v < block.vectors; ++v, values += B::size) {
    const B share = quotient(splat<B>(1), exponentiate<B>(values, values, block).sum);
    for (size_t at = 0; at < block.count * block.stride; at += block.stride) {
      store(values + at, load<B>(values + at) * share);
    }
  }
}

// One vector's function is a long chain. GCC interleaves those of an unrolled loop only when told
// to, which would cost the product its registers if it held for the whole file.
#if defined(__clang__)
#define VECPROP_INTERLEAVED
#else
#define VECPROP_INTERLEAVED [[gnu::optimize("schedule-insns", "sched-pressure"), gnu::flatten]]
#endif

/// A function's value and, for SiLU, its slope.
template <class B>
struct Activated {
  B value;
  B slope;
};

template <class B, Activation Kind>
VECPROP_INLINE Activated<B> activated(const B& x) {
  if constexpr (Kind == Activation::linear) return {x, {}};
  if constexpr (Kind == Activation::sigmoid) return {sigmoid(x), {}};
  if constexpr (Kind == Activation::tanh) return {tanh_of(x), {}};
  if constexpr (Kind == Activation::relu) return {relu(x), {}};
  // The bounds keep an infinite x from meeting a factor of zero.
  const B gate = sigmoid(x);
  const B y = at_least(x, bound<B>(-Constants<Value<B>>::exp_is_infinite)) * gate;
  return {y, fused(at_most(y, bound<B>(50)), splat<B>(1) - gate, gate)};
}

template <class B, Activation Kind, bool KeepSlopes = false>
VECPROP_INTERLEAVED [[gnu::noinline]] void activate_as(Value<B>* values, Value<B>* slopes,
                                                       size_t count, size_t vectors,
                                                       size_t stride) {
  for_each_run<B, registers<B> / 4>(
      {count, vectors, stride}, [&](size_t at, auto length) VECPROP_INLINED {
        // All loads come before all stores, which the compiler cannot know to be elsewhere.
        Activated<B> results[length];
        unroll<length>([&](auto i) VECPROP_INLINED {
          results[i] = activated<B, Kind>(load<B>(values + at + i * B::size));
        });
        unroll<length>([&](auto i) VECPROP_INLINED {
          store(values + at + i * B::size, results[i].value);
          if constexpr (KeepSlopes) store(slopes + at + i * B::size, results[i].slope);
        });
      });
}

/// Turns weighted sums into values, in place. SiLU also writes its slopes, unless `slopes` is null.
template <class B>
VECPROP_INLINE void activate(Activation activation, Value<B>* values, Value<B>* slopes,
                             const Block& block) {
  if (activation == Activation::linear) return;
  if (activation == Activation::softmax)
    return softmax<B>(values, block.count, block.vectors, block.stride);
  static constexpr decltype(&activate_as<B, Activation::relu>) from_sigmoid_on[] = {
      activate_as<B, Activation::sigmoid>, activate_as<B, Activation::tanh>,
      activate_as<B, Activation::relu>, activate_as<B, Activation::silu>,
      activate_as<B, Activation::silu, true>};
  const bool keep = activation == Activation::silu && slopes != nullptr;
  from_sigmoid_on[static_cast<size_t>(activation) - (keep ? 0 : 1)](values, slopes, block.count,
                                                                    block.vectors, block.stride);
}

}  // namespace
}  // namespace vecprop::kernels
