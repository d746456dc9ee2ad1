#pragma once

#include "kernels/simd/shuffle.hpp"

// From rows in lanes to units in lanes, as the product of a layer's gradient needs its deltas.

namespace vecprop::kernels {
namespace {

/// Transposes each square of Width lanes: first its squares of 128 bits, and then their places.
template <class V, size_t Width>
VECPROP_INLINE void transpose(V (&vectors)[Width]) {
  constexpr size_t near = near_lanes<V>;
  constexpr size_t squares = Width / near;
  V across[near][squares];
  unroll<squares>([&](auto square) VECPROP_INLINED {
    V part[near];
    unroll<near>([&](auto i) VECPROP_INLINED { part[i] = vectors[square * near + i]; });
    columns_to_rows<near>(part);
    unroll<near>([&](auto i) VECPROP_INLINED { across[i][square] = part[i]; });
  });
  unroll<near>([&](auto i) VECPROP_INLINED { rows_to_columns<Width, near>(across[i]); });
  unroll<Width>([&](auto i) VECPROP_INLINED { vectors[i] = across[i % near][i / near]; });
}

/// Lines of a tile to rows that are `row_stride` apart and padded with zeros to whole vectors.
template <class B>
void flip(const Value<B>* lines, Block block, Value<B>* rows, size_t row_stride) {
  constexpr size_t width = group_of<Native<B>>;
  for (size_t first = 0; first < round_up(block.count, B::size); first += width) {
    for (size_t v = 0; v < block.vectors; ++v) {
      const Value<B>* from = lines + first * block.stride + v * B::size;
      Value<B>* to = rows + v * B::size * row_stride + first;
      Native<B> vectors[width];
      unroll<width>([&](auto i) VECPROP_INLINED {
        vectors[i] = first + i < block.count ? read<Native<B>>(from) : Native<B>{};
        from = opaque(from + block.stride);
      });
      transpose(vectors);
      unroll<B::size>([&](auto row) VECPROP_INLINED {
        write(to, lanes_from<row / width * width, width>(vectors[row % width]));
        to = opaque(to + row_stride);
      });
    }
  }
}

}  // namespace
}  // namespace vecprop::kernels
