#pragma once

#include "kernels/simd/shuffle.hpp"

// Dot products of many lines with one vector, for where a product would leave lanes empty.

namespace vecprop::kernels {
namespace {

/// Folds Span of the sums, from First on, into one vector by halving the lanes that each takes.
/// When Span is the number of lanes, lane i holds the total of sum i. Absent sums are zero.
template <size_t First, size_t Span, class V, size_t Count>
VECPROP_INLINE V folded(const V (&sums)[Count]) {
  if constexpr (First >= Count) {
    return V{};
  } else if constexpr (Span == 1) {
    return sums[First];
  } else {
    // The first folds are the most, so they get the quick moves.
    constexpr size_t near = near_lanes<V>;
    constexpr size_t group = Span <= near ? near : lanes_of<V>;
    constexpr size_t piece = Span <= near ? 1 : near;
    const V a = folded<First, Span / 2>(sums);
    const V b = folded<First + Span / 2, Span / 2>(sums);
    return unzip<group, piece, 0>(a, b) + unzip<group, piece, 1>(a, b);
  }
}

template <class B, size_t Count>
Native<B> dots_in_lanes(const Value<B>* lines, size_t vectors, size_t stride,
                        const Value<B>* vector) {
  Native<B> sums[Count] = {};
  do {
    const B factor = load<B>(vector);
    const Value<B>* line = lines;
    unroll<Count>([&](auto i) VECPROP_INLINED {
      sums[i] = fused(load<B>(line), factor, B(sums[i]));
      line = opaque(line + stride);
    });
    lines += B::size;
    vector += B::size;
  } while (--vectors > 0);
  return folded<0, B::size>(sums);
}

/// out[i] = addend[i] + lines[i] · vector, in whole vectors. `addend` may be null.
template <class B>
VECPROP_INLINE void dots(const Value<B>* lines, Block block, const Value<B>* vector,
                         const Value<B>* addend, Value<B>* out) {
  struct Counts {
    decltype(&dots_in_lanes<B, 1>) from_one[B::size];
  };
  static constexpr Counts counts = []<size_t... I>(std::index_sequence<I...>) {
    return Counts{{dots_in_lanes<B, I + 1>...}};
  }(std::make_index_sequence<B::size>{});

  for (size_t first = 0; first < block.count; first += B::size) {
    B sums(counts.from_one[least(block.count - first, B::size) - 1](
        lines + first * block.stride, block.vectors, block.stride, vector));
    if (addend != nullptr) sums += load<B>(addend + first);
    store(out + first, sums);
  }
}

}  // namespace
}  // namespace vecprop::kernels
