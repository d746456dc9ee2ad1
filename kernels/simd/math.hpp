#pragma once

#include "kernels/simd/batch.hpp"

// Branch-free elementary functions, named so that a call cannot find xsimd's own.
// tools/scripts/fit_polynomials.py makes the coefficients.

namespace vecprop::kernels {
namespace {

template <class T>
struct Constants;

template <>
struct Constants<float> {
  static constexpr int mantissa = 23;
  static constexpr double rounder = 0x1.8p23 + 127;
  static constexpr double ln2_high = 0x1.62e43p-1;
  static constexpr double ln2_low = -0x1.05c61p-29;
  static constexpr double exp_is_zero = -88;
  static constexpr double exp_is_infinite = 89;
  static constexpr double exp[] = {0.00829027900992806, 0.041898099521039935, 0.16667637678247502,
                                   0.49999148275168026, 0.9999997065257585,   1};
  static constexpr double coth[] = {-0.0027667475333353958, 0.16666625697847495, 2};
  static constexpr double log[] = {0.2987231893520626, 0.39977521286398005, 0.6666677653068226, 2};
};

template <>
struct Constants<double> {
  static constexpr int mantissa = 52;
  static constexpr double rounder = 0x1.8p52 + 1023;
  static constexpr double ln2_high = 0x1.62e42fefa39efp-1;
  static constexpr double ln2_low = 0x1.abc9e3b39803fp-56;
  static constexpr double exp_is_zero = -709;
  static constexpr double exp_is_infinite = 710;
  static constexpr double exp[] = {2.499138344168906e-08,
                                   2.7631087975128935e-07,
                                   2.7557627162881676e-06,
                                   2.480149049495035e-05,
                                   0.00019841269435890387,
                                   0.0013888888946479079,
                                   0.008333333333550335,
                                   0.04166666666651739,
                                   0.16666666666666216,
                                   0.5000000000000012,
                                   1,
                                   1};
  static constexpr double coth[] = {4.138116617665299e-08, -1.6533901662911015e-06,
                                    6.613756320926274e-05, -0.0027777777777013585,
                                    0.16666666666666602,   2};
  static constexpr double log[] = {
      0.14796627592716943, 0.15313986433517987, 0.18183566684035027, 0.22222198530809306,
      0.28571428742769706, 0.3999999999941311,  0.6666666666666735,  2};
};

/// Highest power first. Gives scale × p(factor × x); powers of two change no rounding.
template <class B, size_t Count>
VECPROP_INLINE B polynomial(const double (&coefficients)[Count], const B& x, double factor = 1,
                            double scale = 1) {
  B sum;
  unroll<Count>([&](auto i) VECPROP_INLINED {
    double coefficient = scale * coefficients[i];
    unroll<Count - 1 - i>([&](auto) VECPROP_INLINED { coefficient *= factor; });
    if constexpr (i == 0) {
      sum = splat<B>(coefficient);
    } else {
      sum = fused(sum, x, splat<B>(coefficient));
    }
  });
  return sum;
}

/// e^(factor × x) = 2^n × e^(factor × rest), where |factor × rest| <= ½ ln 2.
template <class B>
struct Reduced {
  B n;
  B power;  ///< 2^(n + shift)
  B rest;
};

template <class B>
VECPROP_INLINE Reduced<B> reduce_roughly(const B& x, double factor, int shift) {
  using C = Constants<Value<B>>;
  // Adding the rounder leaves n plus the exponent's bias in the lowest bits.
  const B rounder = splat<B>(C::rounder + shift);
  const B rounded = fused(x, splat<B>(factor / C::ln2_high), rounder);
  const B n = rounded - rounder;
  return {n, B(as<Native<B>>(as<Bits<B>>(rounded) << C::mantissa)),
          fused(n, splat<B>(-C::ln2_high / factor), x)};
}

/// With the second part of ln 2, which matters where a tiny result must keep its precision.
template <class B>
VECPROP_INLINE Reduced<B> reduce_finely(const B& x, double factor) {
  Reduced<B> parts = reduce_roughly(x, factor, 0);
  parts.rest = fused(parts.n, splat<B>(-Constants<Value<B>>::ln2_low / factor), parts.rest);
  return parts;
}

/// For x <= 0.
template <class B>
VECPROP_INLINE B exp_of_negative(const B& x) {
  using C = Constants<Value<B>>;
  const Reduced<B> parts = reduce_finely(at_least(x, bound<B>(C::exp_is_zero)), 1);
  return polynomial(C::exp, parts.rest) * parts.power;
}

// Sigmoid and tanh divide anyway, so they take e^r = (c + r) / (c - r) with c = r coth(r / 2).
// That is even, and needs a polynomial of half the length.

template <class B>
VECPROP_INLINE B sigmoid(const B& x) {
  using C = Constants<Value<B>>;
  const B clamped = at_most(at_least(x, bound<B>(-C::exp_is_infinite)), bound<B>(50));
  const Reduced<B> parts = reduce_finely(clamped, -1);
  const B& r = parts.rest;
  const B c = polynomial(C::coth, r * r);
  const B above = c + r;
  return quotient(above, fused(parts.power, c - r, above));
}

/// (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels for small x.
template <class B>
VECPROP_INLINE B tanh_of(const B& x) {
  const B clamped = at_most(at_least(x, bound<B>(-25)), bound<B>(25));
  const Reduced<B> parts = reduce_roughly(clamped, 2, -1);
  const B& h = parts.rest;
  const B above = polynomial(Constants<Value<B>>::coth, h * h, 4, 0.5) + h;
  const B half = splat<B>(0.5);
  return quotient(fused(parts.power - half, above, h),
                  fused(parts.power + half, above, negated(h)));
}

/// For finite x >= 1.
template <class B>
VECPROP_INLINE B log_of(const B& x) {
  using C = Constants<Value<B>>;
  const auto bits = as<Bits<B>>(x);
  const auto exponent = (bits - as<Bits<B>>(splat<B>(0.7071067811865476))) >> C::mantissa;
  const B m(as<Native<B>>(bits - (exponent << C::mantissa)));
  const B rounder = splat<B>(C::rounder);
  const B n = B(as<Native<B>>(as<Bits<B>>(rounder) + exponent)) - rounder;
  const B s = quotient(m - splat<B>(1), m + splat<B>(1));
  return fused(n, splat<B>(C::ln2_high), s * polynomial(C::log, s * s));
}

}  // namespace
}  // namespace vecprop::kernels
