#pragma once

#include "kernels/simd/batch.hpp"

// Branch-free elementary functions. tools/scripts/fit_polynomials.py makes the coefficients.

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
  static constexpr double expm1[] = {0.001388251242733243, 0.008366538466702269,
                                     0.04166720050691433, 0.16666543487516927, 0.4999999815088812};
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
  static constexpr double expm1[] = {2.08753264808079e-09,
                                     2.5109009333932168e-08,
                                     2.755740274046851e-07,
                                     2.755724429390779e-06,
                                     2.4801587172321773e-05,
                                     0.00019841269886038007,
                                     0.0013888888888962533,
                                     0.008333333333321667,
                                     0.04166666666666651,
                                     0.16666666666666677,
                                     0.5};
  static constexpr double log[] = {
      0.14796627592716943, 0.15313986433517987, 0.18183566684035027, 0.22222198530809306,
      0.28571428742769706, 0.3999999999941311,  0.6666666666666735,  2};
};

/// Highest power first. `factor` × x takes the place of x; a power of two changes no rounding.
template <class B, size_t Count>
VECPROP_INLINE B polynomial(const double (&coefficients)[Count], const B& x, double factor = 1) {
  B sum;
  unroll<Count>([&](auto i) VECPROP_INLINED {
    double coefficient = coefficients[i];
    unroll<Count - 1 - i>([&](auto) VECPROP_INLINED { coefficient *= factor; });
    if constexpr (i == 0) {
      sum = splat<B>(coefficient);
    } else {
      sum = xsimd::fma(sum, x, splat<B>(coefficient));
    }
  });
  return sum;
}

/// e^(factor × x) = power × e^(factor × rest), where power = 2^n and |factor × rest| <= ½ ln 2.
template <class B>
struct Reduced {
  B n;
  B power;
  B rest;
};

template <class B>
VECPROP_INLINE Reduced<B> reduce(const B& x, double factor) {
  using C = Constants<Value<B>>;
  // Adding the rounder leaves n plus the exponent's bias in the lowest bits.
  const B rounded = xsimd::fma(x, splat<B>(factor / C::ln2_high), splat<B>(C::rounder));
  const B n = rounded - splat<B>(C::rounder);
  return {n, B(as<Native<B>>(as<Bits<B>>(rounded) << C::mantissa)),
          xsimd::fma(n, splat<B>(-C::ln2_high / factor), x)};
}

/// e^(sign × x) + addend, for sign × x from exp_is_zero to exp_is_infinite.
template <class B>
VECPROP_INLINE B exp_plus(const B& x, double sign, double addend) {
  using C = Constants<Value<B>>;
  const Reduced<B> parts = reduce(x, sign);
  const B rest = xsimd::fma(parts.n, splat<B>(-C::ln2_low * sign), parts.rest);
  return xsimd::fma(polynomial(C::exp, rest, sign), parts.power, splat<B>(addend));
}

/// For x <= 0.
template <class B>
VECPROP_INLINE B exp_of_negative(const B& x) {
  return exp_plus(at_least(x, bound<B>(Constants<Value<B>>::exp_is_zero)), 1, 0);
}

template <class B>
VECPROP_INLINE B sigmoid(const B& x) {
  using C = Constants<Value<B>>;
  const B clamped = at_most(at_least(x, bound<B>(-C::exp_is_infinite)), bound<B>(50));
  return splat<B>(1) / exp_plus(clamped, -1, 1);
}

/// (e^2x - 1) / (e^2x + 1), with e^2x - 1 computed directly so that small x keep their precision.
template <class B>
VECPROP_INLINE B tanh(const B& x) {
  const B clamped = at_most(at_least(x, bound<B>(-25)), bound<B>(25));
  const Reduced<B> parts = reduce(clamped + clamped, 1);
  const B& r = parts.rest;
  const B small = xsimd::fma(polynomial(Constants<Value<B>>::expm1, r), r * r, r);
  const B expm1 = xsimd::fma(small, parts.power, parts.power - splat<B>(1));
  return expm1 / (expm1 + splat<B>(2));
}

/// For finite x >= 1.
template <class B>
VECPROP_INLINE B log(const B& x) {
  using C = Constants<Value<B>>;
  const auto bits = as<Bits<B>>(x);
  const auto exponent = (bits - as<Bits<B>>(splat<B>(0.7071067811865476))) >> C::mantissa;
  const B m(as<Native<B>>(bits - (exponent << C::mantissa)));
  const B rounder = splat<B>(C::rounder);
  const B n = B(as<Native<B>>(as<Bits<B>>(rounder) + exponent)) - rounder;
  const B s = (m - splat<B>(1)) / (m + splat<B>(1));
  return xsimd::fma(n, splat<B>(C::ln2_high), s * polynomial(C::log, s * s));
}

}  // namespace
}  // namespace vecprop::kernels
