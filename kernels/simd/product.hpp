#pragma once

#include "kernels/simd/activation.hpp"
#include "kernels/simd/lookahead.hpp"

// The one matrix product. It serves the forward pass, the deltas and the weight gradient.

namespace vecprop::kernels {
namespace {

/// A tile's forward pass has its own copy of the product, which prefetches and can apply ReLU.
enum class Role { forward, other };

enum class Finish {
  store,
  add,   ///< to what `out` holds
  bias,  ///< adds `biases[line]` for Role::forward, and otherwise `biases[lane]`
  slope,
};

/// out[line][lane] = finish(Σ a[line × a_line + k × a_step] × b[k × b_step + lane]), with one fused
/// multiply-add for each k in rising order. Role::forward needs `a_line` = 1, and `add` or `bias`.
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

  Finish finish = Finish::store;
  const T* biases = nullptr;
  Activation activation = Activation::linear;  ///< whose slope to take; forward, ReLU to apply it
  const T* kept = nullptr;                     ///< for the slope; laid out like `out`
  Lookahead* lookahead = nullptr;
};

/// Sums that stay in registers: Height lines of Width vectors.
template <class B, size_t Height, size_t Width>
class RegisterTile {
  using T = Value<B>;

 public:
  /// Biases come last. On Zen 5, sums that start from zero overlap with the stores of the tile
  /// before, and others wait for them.
  VECPROP_INLINE RegisterTile() {
    unroll<Height * Width>([&](auto n) VECPROP_INLINED { sums_[n] = splat<B>(0); });
  }

  template <bool FetchAhead>
  VECPROP_INLINE void add_products(const T* a, size_t a_line, size_t a_step, const T* b,
                                   size_t b_step, size_t depth) {
    do {
      Native<B> across[Width];
      unroll<Width>([&](auto j) VECPROP_INLINED { across[j] = load<B>(b + j * B::size); });
      unroll<Height * Width>([&](auto n) VECPROP_INLINED {
        sums_[n] = fused(B(a[n / Width * a_line]), B(across[n % Width]), B(sums_[n]));
      });
      // What the tiles further down will need; each step of `a` is on another page in a large
      // layer.
      if constexpr (FetchAhead) __builtin_prefetch(a + 2 * line_values<T>, 0, 2);
      a += a_step;
      b += b_step;
    } while (--depth > 0);
  }

  VECPROP_INLINE B operator[](size_t n) const { return B(sums_[n]); }

  VECPROP_INLINE static void fetch(const T* lines, size_t stride) {
    for (size_t i = 0; i < Height; ++i, lines += stride) {
      for (size_t at = 0; at < Width * B::size; at += line_values<T>)
        __builtin_prefetch(lines + at);
    }
  }

  /// Stores `result(sum, what belongs to it in other)`: a vector or, if ByLine, its line's value.
  template <bool ByLine = false, class Result>
  VECPROP_INLINE void put(T* out, size_t stride, const T* other, size_t other_stride,
                          const Result& result) const {
    B operand;
    unroll<Height * Width>([&](auto n) VECPROP_INLINED {
      constexpr size_t at = n % Width * B::size;
      if (at == 0) out = opaque(n == 0 ? out : out + stride);
      if (at == 0 && n > 0) other += other_stride;
      if (at == 0 || !ByLine) operand = ByLine ? B(*other) : load<B>(other + at);
      store(out + at, result(B(sums_[n]), operand));
    });
  }

 private:
  // GCC keeps an array of batches in memory, and one of its own vectors in registers.
  Native<B> sums_[Height * Width];
};

template <class B, Role As, size_t Height, size_t Width>
VECPROP_INLINE void multiply_tile(const Product<Value<B>>& p, size_t line, size_t lane) {
  const size_t stride = p.block.stride;
  const size_t at = line * stride + lane;
  Value<B>* out = p.out + at;
  RegisterTile<B, Height, Width> tile;
  if constexpr (As == Role::forward) {
    if (p.lookahead != nullptr) p.lookahead->fetch(2 + p.depth * Width / 32);
  } else if (p.finish == Finish::add && stride >= 8 * line_values<Value<B>>) {
    tile.fetch(out + Height * stride, stride);
  }
  const size_t a_line = As == Role::forward ? 1 : p.a_line;
  tile.template add_products<(As == Role::forward && Width > 1 && Height > 1)>(
      p.a + line * a_line, a_line, p.a_step, p.b + lane, p.b_step, p.depth);

  const auto add = [](const B& sum, const B& other) VECPROP_INLINED { return other + sum; };
  if constexpr (As == Role::forward) {
    const auto put = [&](const auto& result) VECPROP_INLINED {
      if (p.finish == Finish::add) return tile.put(out, stride, opaque(out), stride, result);
      tile.template put<true>(out, stride, opaque(p.biases + line), 1, result);
    };
    if (p.activation != Activation::relu) return put(add);
    put([](const B& sum, const B& other) VECPROP_INLINED { return relu(other + sum); });
  } else if (p.finish == Finish::add || p.finish == Finish::bias) {
    const bool bias = p.finish == Finish::bias;
    tile.put(out, stride, opaque(bias ? p.biases + lane : out), bias ? 0 : stride, add);
  } else {
    // Storing is taking the slope of a linear unit.
    const bool slope = p.finish == Finish::slope;
    with_slope<B>(slope ? p.activation : Activation::linear,
                  [&](const auto& sloped) VECPROP_INLINED {
                    tile.put(out, stride, slope ? p.kept + at : out, stride, sloped);
                  });
  }
}

/// The register tiles that cover some lines and lanes.
template <class B, Role As, size_t Height, size_t Width>
[[gnu::flatten]] void multiply_tiles(const Product<Value<B>>& p, size_t first_line, size_t end_line,
                                     size_t lane, size_t end_lane) {
  size_t line = first_line;
  do {
    multiply_tile<B, As, Height, Width>(p, line, lane);
    line += Height;
    if (line == end_line) {
      line = first_line;
      lane += Width * B::size;
    }
  } while (lane < end_lane);
}

/// The width of the usual register tile: 6 × 4 vectors in 32 registers, and 6 × 2 in 16.
template <class B>
constexpr size_t panel_vectors = registers<B> / 8;

/// The most lines whose sums fit in registers beside one line of b and a broadcast. Each line also
/// takes a general register for its address, hence at most 8.
template <class B>
constexpr size_t tallest(size_t width) {
  if (width >= 8) return 1;
  const size_t fitting = (registers<B> - width - 2) / width;
  return fitting >= 8 && width < 3 ? 8 : least(fitting, 6);
}

/// The height of the next tile when `lines` are left, which fill at most two. A low tile has too
/// few independent sums, so two share their lines evenly. A height of 7 is not worth its code.
constexpr size_t height_for(size_t lines, size_t most) {
  return lines <= most && lines != 7 ? lines : (lines + 1) / 2;
}

/// All lines of some panels that are Width vectors wide.
template <class B, Role As, size_t Width>
VECPROP_INLINE void multiply_panels(const Product<Value<B>>& p, size_t lane, size_t end_lane) {
  constexpr size_t most = tallest<B>(Width);
  constexpr size_t too_few = (most - 1) / 2;  // for a tile of their own
  struct Choice {
    size_t height;
    decltype(&multiply_tiles<B, As, most, Width>) multiply;
  };
  struct Choices {
    Choice for_lines[most + too_few];  ///< from 1
  };
  static constexpr Choices last = []<size_t... I>(std::index_sequence<I...>) {
    return Choices{
        {{height_for(I + 1, most), multiply_tiles<B, As, height_for(I + 1, most), Width>}...}};
  }(std::make_index_sequence<most + too_few>{});

  const size_t count = p.block.count;
  size_t line = 0;
  if (count > most + too_few) {
    line = count % most == 0 ? count : (count - too_few - 1) / most * most;
    multiply_tiles<B, As, most, Width>(p, 0, line, lane, end_lane);
  }
  while (line < count) {
    const Choice& choice = last.for_lines[count - line - 1];
    choice.multiply(p, line, line + choice.height, lane, end_lane);
    line += choice.height;
  }
}

template <class B, Role As = Role::other>
VECPROP_INLINE void multiply(const Product<Value<B>>& p) {
  for (size_t done = 0; done < p.block.vectors;) {
    const auto take = [&]<size_t Width>() VECPROP_INLINED {
      // A wider tile than usual pays only where few lines leave too few independent sums.
      constexpr bool wider = Width > panel_vectors<B>;
      if constexpr (!wider || As == Role::other) {
        if (done + Width <= p.block.vectors && (!wider || p.block.count <= tallest<B>(Width))) {
          // A deep panel is finished while it is in cache; shallow ones share the calls.
          const size_t end =
              p.depth > 32 ? done + Width : p.block.vectors - (p.block.vectors - done) % Width;
          multiply_panels<B, As, Width>(p, done * B::size, end * B::size);
          done = end;
          return true;
        }
      }
      return false;
    };
    static_cast<void>(take.template operator()<8>() || take.template operator()<4>() ||
                      take.template operator()<3>() || take.template operator()<2>() ||
                      take.template operator()<1>());
  }
}

/// One copy of the dispatch, for the callers that can afford a call.
template <class B>
[[gnu::noinline]] void multiply_out_of_line(const Product<Value<B>>& product) {
  multiply<B>(product);
}

/// So many lines of a panel of b stay in the first-level cache.
constexpr size_t pass_depth = 128;

template <class B, Role As>
[[gnu::noinline]] void multiply_in_passes(Product<Value<B>>& p) {
  const Activation activation = p.activation;
  size_t left = p.depth;
  for (size_t passes = (left + pass_depth - 1) / pass_depth; passes > 0; --passes) {
    p.depth = left / passes;
    p.activation = passes == 1 ? activation : Activation::linear;
    multiply<B, As>(p);
    left -= p.depth;
    p.a += p.depth * p.a_step;
    p.b += p.depth * p.b_step;
    p.finish = Finish::add;
  }
}

/// A layer's weighted sums. Long ones are added up in passes, which depend on the length alone.
template <class B, Role As>
VECPROP_INLINE void weighted_sums(Product<Value<B>>&& p) {
  p.depth > pass_depth ? multiply_in_passes<B, As>(p) : multiply<B, As>(p);
}

}  // namespace
}  // namespace vecprop::kernels
