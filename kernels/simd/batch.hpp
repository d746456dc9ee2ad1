#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "kernels/plan.hpp"

// The SIMD source is a set of templates on a batch type B, all with internal linkage. It uses only
// operations that round alike on every instruction set and in every version of xsimd.

#define VECPROP_INLINE [[gnu::always_inline]] inline
#define VECPROP_INLINED __attribute__((always_inline))

namespace vecprop::kernels {
namespace {

using std::size_t;

template <class B>
using Value = typename B::value_type;

/// AVX2 has 16 vector registers; AVX-512 and NEON have 32.
template <class B>
constexpr size_t registers = sizeof(B) == 32 ? 16 : 32;

/// The compiler's own vectors, for the shuffles and conversions that xsimd 8 lacks.
template <class T, size_t N>
struct VectorOf {
  using type [[gnu::vector_size(N * sizeof(T))]] = T;
};
template <class T, size_t N>
using Vector = typename VectorOf<T, N>::type;

template <class B>
using Native = Vector<Value<B>, B::size>;
template <class B>
using Bits =
    Vector<std::conditional_t<sizeof(Value<B>) == 4, std::uint32_t, std::uint64_t>, B::size>;

template <class To, class From>
VECPROP_INLINE To as(const From& value) {
  return __builtin_bit_cast(To, value);
}

constexpr size_t least(size_t a, size_t b) { return a < b ? a : b; }
constexpr size_t round_up(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

template <class B>
constexpr size_t vectors_for(size_t count) {
  return (count + B::size - 1) / B::size;
}

/// Tiles hold whole vectors of f32 rows, whatever the network's type: the source may be f32.
template <class B>
constexpr size_t row_multiple = sizeof(B) / sizeof(float);

template <class Body, size_t... I>
VECPROP_INLINE void unroll(const Body& body, std::index_sequence<I...> /*indices*/) {
  (body(std::integral_constant<size_t, I>{}), ...);
}

/// Calls `body` with the constants 0 .. Count - 1, so that arrays indexed by them stay in
/// registers.
template <size_t Count, class Body>
VECPROP_INLINE void unroll(const Body& body) {
  unroll(body, std::make_index_sequence<Count>{});
}

/// Calls `body` with Width, Width / 2, ... 1 as constants.
template <size_t Width, class Body>
VECPROP_INLINE void for_each_width(const Body& body) {
  body(std::integral_constant<size_t, Width>{});
  if constexpr (Width > 1) for_each_width<Width / 2>(body);
}

template <class B>
VECPROP_INLINE B load(const Value<B>* from) {
  return B::load_aligned(from);
}

template <class B>
VECPROP_INLINE void store(Value<B>* to, const B& values) {
  values.store_aligned(to);
}

// These two take any vector or number, at any address.
template <class V>
VECPROP_INLINE V read(const void* from) {
  V values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}

template <class V>
VECPROP_INLINE void write(void* to, const V& values) {
  __builtin_memcpy(to, &values, sizeof values);
}

template <class B>
VECPROP_INLINE B splat(double value) {
  return B(static_cast<Value<B>>(value));
}

/// Hides where a pointer came from. GCC would otherwise work out the address of every line
/// beforehand, and spill them.
template <class T>
VECPROP_INLINE T* opaque(T* pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

/// a × b + c with one rounding. xsimd 8 multiplies and then adds on AVX-512.
template <class B>
VECPROP_INLINE B fused(const B& a, const B& b, const B& c) {
#if defined(__AVX512F__)
  if constexpr (sizeof(B) == 64 && B::size == 16) return B(_mm512_fmadd_ps(a, b, c));
  if constexpr (sizeof(B) == 64 && B::size == 8) return B(_mm512_fmadd_pd(a, b, c));
#endif
  return xsimd::fma(a, b, c);
}

// On NEON, xsimd 8 only estimates an f32 quotient or root.
template <class B>
VECPROP_INLINE B quotient(const B& a, const B& b) {
  return B(as<Native<B>>(a) / as<Native<B>>(b));
}
template <class B>
VECPROP_INLINE B root(const B& x) {
#if defined(__aarch64__)
  if constexpr (sizeof(Value<B>) == 4) return B(vsqrtq_f32(x));
#endif
  return xsimd::sqrt(x);
}

/// Unlike xsimd's minus, this one folds into a multiply-add.
template <class B>
VECPROP_INLINE B negated(const B& x) {
  return B(-as<Native<B>>(x));
}

/// A constant that the optimiser cannot see. Against a known one, GCC makes `at_least` a compare
/// and a blend rather than one instruction.
template <class B>
VECPROP_INLINE B bound(double value) {
  auto hidden = as<Native<B>>(splat<B>(value));
#if defined(__x86_64__)
  asm("" : "+v"(hidden));
#endif
  return B(hidden);
}

// Unlike xsimd::max and min, these keep a NaN in `x` on every instruction set.
template <class B>
VECPROP_INLINE B at_least(const B& x, const B& low) {
  return B(as<Native<B>>(x) < as<Native<B>>(low) ? as<Native<B>>(low) : as<Native<B>>(x));
}
template <class B>
VECPROP_INLINE B at_most(const B& x, const B& high) {
  return B(as<Native<B>>(high) < as<Native<B>>(x) ? as<Native<B>>(high) : as<Native<B>>(x));
}

/// 0, 1, 2, ...
template <class B>
VECPROP_INLINE B lane_numbers() {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return B(Native<B>{Value<B>{I}...});
  }(std::make_index_sequence<B::size>{});
}

/// Zero in all lanes from `count` on.
template <class B>
VECPROP_INLINE B first_lanes(const B& values, size_t count) {
  const B limit(static_cast<Value<B>>(static_cast<int>(count)));
  return xsimd::select(lane_numbers<B>() < limit, values, splat<B>(0));
}

/// Zeroes what the last vector of an array holds past its `count` values.
template <class B>
VECPROP_INLINE void clear_padding(Value<B>* values, size_t count) {
  if (const size_t rest = count % B::size; rest != 0) {
    store(values + count - rest, first_lanes(load<B>(values + count - rest), rest));
  }
}

/// `count` lines of `vectors` vectors each, `stride` values apart.
struct Block {
  size_t count;
  size_t vectors;
  size_t stride;
};

/// Calls `body(offset, length)` for runs of adjacent vectors that cover the block. The length is a
/// constant.
template <class B, size_t Longest, class Body>
VECPROP_INLINE void for_each_run(Block block, const Body& body) {
  size_t width = block.vectors * B::size;
  if (width == block.stride) {
    width *= block.count;
    block.count = 1;
  }
  for (size_t start = 0; block.count > 0; --block.count, start += block.stride) {
    size_t at = start;
    const auto take = [&]<size_t Length>() VECPROP_INLINED {
      for (; at + Length * B::size <= start + width; at += Length * B::size) {
        body(at, std::integral_constant<size_t, Length>{});
      }
    };
    take.template operator()<Longest>();
    take.template operator()<2>();
    take.template operator()<1>();
  }
}

/// Calls `body` with the offset of each vector of the block.
template <class B, class Body>
VECPROP_INLINE void for_each_vector(Block block, const Body& body) {
  for_each_run<B, 4>(block, [&](size_t at, auto length) VECPROP_INLINED {
    unroll<length>([&](auto i) VECPROP_INLINED { body(at + i * B::size); });
  });
}

}  // namespace
}  // namespace vecprop::kernels
