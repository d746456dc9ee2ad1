#pragma once

#include "kernels/simd/batch.hpp"

// Lane movements. Each treats a vector as separate groups of `Group` lanes, because AVX2 moves
// values cheaply only within 128 bits.

namespace vecprop::kernels {
namespace {

template <class V>
constexpr size_t lanes_of = sizeof(V) / sizeof(V{}[0]);

template <class V>
constexpr size_t group_of = sizeof(V) == 32 ? lanes_of<V> / 2 : lanes_of<V>;

/// The lanes in 128 bits, within which moves are the quickest on every CPU.
template <class V>
constexpr size_t near_lanes = 16 / sizeof(V{}[0]);

/// Within each group: the even (Odd = 0) or odd pieces of `Piece` lanes from a, then those from b.
template <size_t Group, size_t Piece, size_t Odd, class V>
VECPROP_INLINE V unzip(const V& a, const V& b) {
  constexpr auto source = [](size_t lane) {
    const size_t at = (lane % Group / Piece * 2 + Odd) * Piece + lane % Piece;
    return lane / Group * Group + at % Group + at / Group * lanes_of<V>;
  };
  return [&]<size_t... I>(std::index_sequence<I...>) VECPROP_INLINED {
    return __builtin_shufflevector(a, b, source(I)...);
  }(std::make_index_sequence<lanes_of<V>>{});
}

/// Within each group: the first (High = 0) or second halves of a and b, interleaved.
template <size_t Group, size_t High, class V>
VECPROP_INLINE V zip(const V& a, const V& b) {
  constexpr auto source = [](size_t lane) {
    return lane / Group * Group + (High * Group + lane % Group) / 2 + lane % 2 * lanes_of<V>;
  };
  return [&]<size_t... I>(std::index_sequence<I...>) VECPROP_INLINED {
    return __builtin_shufflevector(a, b, source(I)...);
  }(std::make_index_sequence<lanes_of<V>>{});
}

template <class V>
VECPROP_INLINE auto join(const V& low, const V& high) {
  return [&]<size_t... I>(std::index_sequence<I...>) VECPROP_INLINED {
    return __builtin_shufflevector(low, high, I...);
  }(std::make_index_sequence<2 * lanes_of<V>>{});
}

template <size_t First, size_t Count, class V>
VECPROP_INLINE auto lanes_from(const V& values) {
  return [&]<size_t... I>(std::index_sequence<I...>) VECPROP_INLINED {
    return __builtin_shufflevector(values, values, (First + I)...);
  }(std::make_index_sequence<Count>{});
}

/// From rows of `Width` columns, one after another, to one vector a column. A column is `Piece`
/// lanes wide.
template <size_t Group, size_t Piece = 1, size_t Width, size_t Left = Width, class V>
VECPROP_INLINE void rows_to_columns(V (&vectors)[Width]) {
  if constexpr (Left > 1) {
    V next[Width];
    unroll<Width / 2>([&](auto i) VECPROP_INLINED {
      next[i] = unzip<Group, Piece, 0>(vectors[2 * i], vectors[2 * i + 1]);
      next[Width / 2 + i] = unzip<Group, Piece, 1>(vectors[2 * i], vectors[2 * i + 1]);
    });
    unroll<Width>([&](auto i) VECPROP_INLINED { vectors[i] = next[i]; });
    rows_to_columns<Group, Piece, Width, Left / 2>(vectors);
  }
}

template <size_t Group, size_t Width, size_t Left = Width, class V>
VECPROP_INLINE void columns_to_rows(V (&vectors)[Width]) {
  if constexpr (Left > 1) {
    V next[Width];
    unroll<Width / 2>([&](auto i) VECPROP_INLINED {
      next[2 * i] = zip<Group, 0>(vectors[i], vectors[Width / 2 + i]);
      next[2 * i + 1] = zip<Group, 1>(vectors[i], vectors[Width / 2 + i]);
    });
    unroll<Width>([&](auto i) VECPROP_INLINED { vectors[i] = next[i]; });
    columns_to_rows<Group, Width, Left / 2>(vectors);
  }
}

template <class V>
VECPROP_INLINE auto sum_of_lanes(const V& values) {
  if constexpr (constexpr size_t half = lanes_of<V> / 2; half == 1) {
    return values[0] + values[1];
  } else {
    return sum_of_lanes(lanes_from<0, half>(values) + lanes_from<half, half>(values));
  }
}

}  // namespace
}  // namespace vecprop::kernels
