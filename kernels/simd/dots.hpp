#pragma once

#include "kernels/simd/shuffle.hpp"

// Dot products of many lines with one vector, for where a product would leave lanes empty.

namespace vecprop::kernels {
namespace {

/// Halves the partial sums that each of Count / 2 lines has in a and in b, to fit them in one
/// vector. When Count reaches the number of lanes, lane i holds the sum of line i.
template <size_t Count, class V>
VECPROP_INLINE V fold(const V& a, const V& b) {
  constexpr size_t near = 16 / sizeof(a[0]);
  constexpr size_t group = Count <= near ? near : lanes_of<V>;
  constexpr size_t piece = Count <= near ? 1 : near;
  return unzip<group, piece, 0>(a, b) + unzip<group, piece, 1>(a, b);
}

/// The folded dot products of up to Count lines; absent lines give zero.
template <class B, size_t Count>
VECPROP_INLINE Native<B> folded_dots(const Value<B>* lines, Block block, const Value<B>* vector) {
  if constexpr (Count <= 4) {
    if (block.count >= Count) {
      B sums[Count];
      unroll<Count>([&](auto i) VECPROP_INLINED {
        sums[i] = load<B>(lines + i * block.stride) * load<B>(vector);
      });
      for (size_t at = B::size; at < block.vectors * B::size; at += B::size) {
        const B factor = load<B>(vector + at);
        unroll<Count>([&](auto i) VECPROP_INLINED {
          sums[i] = fused(load<B>(lines + i * block.stride + at), factor, sums[i]);
        });
      }
      const auto sum = [&](size_t i) VECPROP_INLINED { return as<Native<B>>(sums[i]); };
      if constexpr (Count == 1) return sum(0);
      if constexpr (Count == 2) return fold<2>(sum(0), sum(1));
      if constexpr (Count == 4) return fold<4>(fold<2>(sum(0), sum(1)), fold<2>(sum(2), sum(3)));
    }
  }
  if constexpr (constexpr size_t half = Count / 2; half > 0) {
    const Native<B> first = folded_dots<B, half>(lines, block, vector);
    if (block.count <= half) return fold<Count>(first, Native<B>{});
    block.count -= half;
    return fold<Count>(first, folded_dots<B, half>(lines + half * block.stride, block, vector));
  } else {
    __builtin_unreachable();
  }
}

/// out[i] = addend[i] + lines[i] · vector, in whole vectors. `addend` may be null.
template <class B>
void dots(const Value<B>* lines, Block block, const Value<B>* vector, const Value<B>* addend,
          Value<B>* out) {
  for (size_t first = 0; first < block.count; first += B::size) {
    B sums(folded_dots<B, B::size>(lines + first * block.stride,
                                   {block.count - first, block.vectors, block.stride}, vector));
    if (addend != nullptr) sums += load<B>(addend + first);
    store(out + first, sums);
  }
}

}  // namespace
}  // namespace vecprop::kernels
