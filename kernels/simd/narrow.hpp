#pragma once

#include "kernels/simd/batch.hpp"

namespace vecprop::kernels {
namespace {

/// The weighted sum of one unit of a narrow layer, for Width vectors of rows or, if Lane is a plain
/// number, for one row. With so few units one chain of multiply-adds would wait on itself, so
/// there are four, in an order that is the same for both.
template <class Lane, size_t Width, class T>
VECPROP_INLINE void narrow_sums(const T* weights, T bias, size_t count, const T* in, size_t stride,
                                T* out) {
  constexpr size_t chains = 4;
  constexpr size_t lanes = sizeof(Lane) / sizeof(T);
  Lane sums[chains][Width];
  unroll<chains * Width>(
      [&](auto i) VECPROP_INLINED { sums[i / Width][i % Width] = Lane(i < Width ? bias : T{0}); });
  const auto take = [&](auto chain) VECPROP_INLINED {
    const Lane weight(*weights++);
    unroll<Width>([&](auto j) VECPROP_INLINED {
      Lane& sum = sums[chain][j];
      if constexpr (lanes == 1) {
        sum = std::fma(weight, *in, sum);
      } else {
        sum = fused(weight, load<Lane>(in + j * lanes), sum);
      }
    });
    in = opaque(in + stride);
  };
  for (; count >= chains; count -= chains) unroll<chains>(take);
  unroll<chains - 1>([&](auto chain) VECPROP_INLINED {
    if (chain < count) take(chain);
  });
  unroll<Width>([&](auto j) VECPROP_INLINED {
    const Lane sum = (sums[0][j] + sums[1][j]) + (sums[2][j] + sums[3][j]);
    if constexpr (lanes == 1) {
      *out = sum;
    } else {
      store(out + j * lanes, sum);
    }
  });
}

}  // namespace
}  // namespace vecprop::kernels
