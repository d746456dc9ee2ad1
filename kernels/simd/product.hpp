#pragma once

#include "kernels/simd/activation.hpp"
#include "kernels/simd/lookahead.hpp"

// The one matrix product. It serves the forward pass, the deltas and the weight gradient.

namespace vecprop::kernels {
namespace {

enum class Start { zero, bias_of_line, bias_of_lane, out };
enum class Finish { store, add, relu, slope };

/// out[line][lane] = finish(start + Σ a[line × a_line + k × a_step] × b[k × b_step + lane]), with
/// one fused multiply-add for each k in rising order.
template <class T>
struct Product {
  const T* a;
  size_t a_line;
  size_t a_step;
  const T* b;
  size_t b_step;
  size_t depth;
  T* out;
  Block block;  ///< of `out`

  Start start = Start::zero;
  const T* bias = nullptr;
  Finish finish = Finish::store;
  Activation activation = Activation::linear;  ///< whose slope to take
  const T* kept = nullptr;                     ///< for the slope; laid out like `out`
  Lookahead* lookahead = nullptr;
};

/// `repeats` register tiles of Height lines by Width vectors, one below the other.
template <class B, size_t Height, size_t Width>
void multiply_tiles(const Product<Value<B>>& p, size_t line, size_t lane, size_t repeats) {
  using T = Value<B>;
  for (; repeats > 0; --repeats, line += Height) {
    if (p.lookahead != nullptr) p.lookahead->fetch(2 + p.depth * Width / 32);
    const size_t stride = p.block.stride;
    T* const out = p.out + line * stride + lane;
    B sums[Height][Width];
    const auto each = [&](const auto& body) VECPROP_INLINED {
      size_t start = 0;
      unroll<Height>([&](auto i) VECPROP_INLINED {
        unroll<Width>([&](auto j) VECPROP_INLINED { body(sums[i][j], i, j, start + j * B::size); });
        start += stride;
      });
    };

    if (p.start == Start::bias_of_line) {
      const T* bias = p.bias + line;
      each([&](B& sum, size_t i, size_t, size_t) VECPROP_INLINED { sum = B(bias[i]); });
    } else if (p.start == Start::zero) {
      each([&](B& sum, size_t, size_t, size_t) VECPROP_INLINED { sum = splat<B>(0); });
    } else {
      const bool own = p.start == Start::out;
      const T* from = own ? out : p.bias + lane;
      const size_t step = own ? stride : 0;
      each([&](B& sum, size_t i, size_t j, size_t)
               VECPROP_INLINED { sum = load<B>(from + i * step + j * B::size); });
    }

    const size_t a_line = p.a_line;
    const size_t a_step = p.a_step;
    const size_t b_step = p.b_step;
    const T* a = p.a + line * a_line;
    const T* b = p.b + lane;
    size_t left = p.depth;
    do {
      B across[Width];
      unroll<Width>([&](auto j) VECPROP_INLINED { across[j] = load<B>(b + j * B::size); });
      unroll<Height>([&](auto i) VECPROP_INLINED {
        const B factor(a[i * a_line]);
        unroll<Width>([&](auto j) VECPROP_INLINED {
          sums[i][j] = xsimd::fma(factor, across[j], sums[i][j]);
        });
      });
      a += a_step;
      b += b_step;
    } while (--left > 0);

    const auto put = [&](const auto& result) VECPROP_INLINED {
      each([&](const B& sum, size_t, size_t, size_t at)
               VECPROP_INLINED { store(out + at, result(sum, at)); });
    };
    if (p.finish == Finish::store) {
      put([](const B& sum, size_t) VECPROP_INLINED { return sum; });
    } else if (p.finish == Finish::add) {
      put([&](const B& sum, size_t at) VECPROP_INLINED { return load<B>(out + at) + sum; });
    } else if (p.finish == Finish::relu) {
      put([](const B& sum, size_t) VECPROP_INLINED { return relu(sum); });
    } else {
      const T* kept = p.kept + (out - p.out);
      with_slope<B>(p.activation, [&](const auto& sloped) VECPROP_INLINED {
        put([&](const B& sum, size_t at)
                VECPROP_INLINED { return sloped(sum, load<B>(kept + at)); });
      });
    }
  }
}

/// The width of the usual register tile: 6 × 4 vectors in 32 registers, and 6 × 2 in 16.
template <class B>
constexpr size_t panel_vectors = registers<B> / 8;

/// The most lines whose sums fit in registers beside one line of b and a broadcast. Each line also
/// takes a general register for its address, hence at most 8.
template <class B>
constexpr size_t tallest(size_t width) {
  return width >= 8 ? 1 : least(8, (registers<B> - width - 2) / width);
}

/// All lines of Width vectors.
template <class B, size_t Width>
VECPROP_INLINE void multiply_panel(const Product<Value<B>>& p, size_t lane) {
  constexpr size_t height = tallest<B>(Width);
  const size_t whole = p.block.count / height;
  if (whole > 0) multiply_tiles<B, height, Width>(p, 0, lane, whole);
  const size_t rest = p.block.count % height;
  unroll<height - 1>([&](auto i) VECPROP_INLINED {
    if (rest == i + 1) multiply_tiles<B, i + 1, Width>(p, whole * height, lane, 1);
  });
}

template <class B>
VECPROP_INLINE void multiply_panels(const Product<Value<B>>& p) {
  size_t done = 0;
  const auto take = [&]<size_t Width>() VECPROP_INLINED {
    // A wider tile than usual pays only where few lines leave too few independent sums.
    if (Width > panel_vectors<B> && p.block.count > tallest<B>(Width)) return;
    for (; done + Width <= p.block.vectors; done += Width) {
      multiply_panel<B, Width>(p, done * B::size);
    }
  };
  take.template operator()<8>();
  take.template operator()<4>();
  take.template operator()<3>();
  take.template operator()<2>();
  take.template operator()<1>();
}

/// A long sum in passes, so that a panel of b stays in the first-level cache.
template <class B>
[[gnu::noinline]] void multiply_in_passes(const Product<Value<B>>& whole) {
  Product<Value<B>> p = whole;
  size_t left = whole.depth;
  for (size_t passes = (left + max_units_in_place - 1) / max_units_in_place; passes > 0; --passes) {
    p.depth = left / passes;
    p.finish = passes == 1 ? whole.finish : Finish::store;
    multiply_panels<B>(p);
    left -= p.depth;
    p.a += p.depth * p.a_step;
    p.b += p.depth * p.b_step;
    p.start = Start::out;
  }
}

template <class B>
VECPROP_INLINE void multiply(const Product<Value<B>>& p) {
  if (p.depth > max_units_in_place && p.finish != Finish::add) return multiply_in_passes<B>(p);
  multiply_panels<B>(p);
}

}  // namespace
}  // namespace vecprop::kernels
