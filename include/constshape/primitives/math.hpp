#pragma once

// On a float these are the platform's own functions. The vector forms stay within a few parts in 10^7 of them.

#include <constshape/primitives/lanes.hpp>

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA declares the device forms in the global namespace

namespace constshape::detail {

inline constexpr float log2_e = 1.44269504F;

/// The coefficients are from the highest power down.
template <class V, class... Rest>
CONSTSHAPE_DETAIL_FORMULA V polynomial(V x, float first, Rest... rest) {
  V sum = splat<V>(first);
  ((sum = sum * x + rest), ...);
  return sum;
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V exponential(V x) {
  if constexpr (lanes_of<V> == 1) {
    return ::expf(x);
  } else {
    // e^x = 2^n * e^r, where n is the integer nearest x / ln 2, and e^r is a Taylor series.
    using Ints = decltype(x < V{});
    x = clamp(x, -104.0F, 89.0F);
    const Ints n = (CONSTSHAPE_DETAIL_CONVERT_LANES(x * log2_e + 200.5F, Ints) & 0x1FF) - 200;  // The mask is for NaN.
    const V whole = CONSTSHAPE_DETAIL_CONVERT_LANES(n, V);
    const V r = x - whole * 0.693359375F + whole * 2.12194440e-4F;  // ln 2 in two parts; the first product is exact.
    const V series = polynomial(r, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F);
    // Two factors, so that the result can overflow and underflow as it should.
    const Ints half = n >> 1;
    return series * reinterpret_cast<V>((half + 127) << 23) * reinterpret_cast<V>((n - half + 127) << 23);
  }
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V magnitude(V x) {
  if constexpr (lanes_of<V> == 1)
    return ::fabsf(x);
  else
    return reinterpret_cast<V>(reinterpret_cast<decltype(x < V{})>(x) & 0x7FFFFFFF);
}

/// 2^x of a vector that is nowhere above 0, in half the steps of `exponential`. What might be subnormal is 0.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V negative_power_of_two(V x) {
  using Ints = decltype(x < V{});
  // This sum rounds x, and has the exponent of 2^x / 2 in its lowest bits, which at -126 is that of 0. Taking it off as
  // a float would give the whole part too, but -ffast-math would cancel that.
  constexpr float shift = 0x1.8p23F + 126;
  x = greater_of(bound<V>(-126), x);
  const auto shifted = reinterpret_cast<Ints>(x + shift);
  const V rest = x - CONSTSHAPE_DETAIL_CONVERT_LANES(shifted - CONSTSHAPE_DETAIL_BIT_CAST(int, shift), V);
  const V twice = polynomial(rest, 2.6529478e-3F, 1.93430334e-2F, 0.111014672F, 0.48044484F, 1.386294F, 2.0F);
  return twice * reinterpret_cast<V>(shifted << 23);
}

/// e^x, where x is not above 0. A small result is as exact as x is.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V decay(V x) {
  if constexpr (lanes_of<V> == 1)
    return ::expf(x);
  else
    return negative_power_of_two(x * log2_e);
}

/// Just below this the logistic function is subnormal, and counts as 0. Stopping here keeps infinity out of a divisor,
/// where the reciprocal that -ffast-math puts for a division would give NaN.
inline constexpr float least_logistic = -87;

template <class V>
CONSTSHAPE_DETAIL_FORMULA V logistic(V x) {
  if constexpr (lanes_of<V> == 1) {
    return x < least_logistic ? 0 : 1.0F / (1.0F + ::expf(-greater_of(least_logistic, x)));
  } else {
    const V odds = negative_power_of_two(magnitude(x) * -log2_e);
    return (x < 0.0F ? odds : splat<V>(1)) / (1.0F + odds);
  }
}

/// SiLU.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V times_logistic(V x) {
  const V finite_below = greater_of(bound<V>(least_logistic), x);
  if constexpr (lanes_of<V> == 1) {
    return finite_below * logistic(x);
  } else {
    const V odds = negative_power_of_two(magnitude(x) * -log2_e);
    return greater_of(finite_below * odds, finite_below) / (1.0F + odds);
  }
}

/// GELU: x times the share of a standard normal distribution that lies below it.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V times_normal_share(V x) {
  if constexpr (lanes_of<V> == 1) {
    return x * (0.5F * (1.0F + ::erff(x * 0.707106781F)));
  } else {  // A minimax fit of the tail's logarithm.
    const V reach = magnitude(lesser_of(x, bound<V>(16)));
    const V size = lesser_of(reach, bound<V>(16));
    const V square = size * size;  // Two short chains of multiplications are quicker than one.
    const V even = polynomial(square, -2.334946e-6F, -1.6129365e-4F, 7.1268659e-3F, -0.4591983F, -1.0F);
    const V odd = polynomial(square, 3.3737779e-5F, -1.9170399e-4F, -5.2533615e-2F, -1.151106F);
    // Minus infinity gives NaN, as in the frameworks.
    return greater_of(bound<V>(0), x) - reach * negative_power_of_two(even + odd * size);
  }
}

/// tanh as a minimax fraction, in short chains. From 9.1 on that is above 1, so the ends are exact.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V rational_tanh(V x) {
  const V s = lesser_of(bound<V>(100), x * x);
  const V t = s * s;
  x = lesser_of(bound<V>(10), greater_of(bound<V>(-10), x));
  const V above = (x + 0.133775011F * x * s) + x * t * ((3.49129201e-3F + 2.05341203e-5F * s) + 1.32429028e-8F * t);
  const V below = (1.0F + 0.46710822F * s) + t * ((2.58609205e-2F + 3.27842368e-4F * s) + 7.73248075e-7F * t);
  return lesser_of(bound<V>(1), greater_of(bound<V>(-1), above / below));
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V hyperbolic_tangent(V x) {
  if constexpr (lanes_of<V> == 1)
    return ::tanhf(x);
  else
    return rational_tanh(x);
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V error_function(V x) {
  if constexpr (lanes_of<V> == 1) {
    return ::erff(x);
  } else {  // Abramowitz and Stegun, formula 7.1.26.
    const V t = 1.0F / (1.0F + 0.3275911F * greater_of(x, -x));
    const V tail =
        t * polynomial(t, 1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F) * exponential(-x * x);
    return x < 0.0F ? tail - 1.0F : 1.0F - tail;
  }
}

/// cosh if `Sign` is 1, and sinh if it is -1.
template <int Sign, class V>
CONSTSHAPE_DETAIL_FORMULA V hyperbolic(V x) {
  if constexpr (lanes_of<V> == 1) {
    return Sign > 0 ? ::coshf(x) : ::sinhf(x);
  } else {
    const V root = exponential(0.5F * greater_of(x, -x));  // e^x overflows before its half does.
    const V sum = 0.5F * root * root + Sign * 0.5F / root / root;
    if constexpr (Sign > 0) return sum;
    const V near_zero = x * polynomial(x * x, 1.0F / 5040, 1.0F / 120, 1.0F / 6, 1.0F);
    return x * x < 0.25F ? near_zero : (x < 0.0F ? -sum : sum);
  }
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V arc_tangent(V x) {
  if constexpr (lanes_of<V> == 1) {
    return ::atanf(x);
  } else {  // A Taylor series about the nearest multiple of pi / 4.
    const V size = greater_of(x, -x);
    const auto steep = size > 2.41421356F;
    const auto flat = size < 0.41421356F;
    const V one = splat<V>(1);
    const V t = (steep ? -one : (flat ? size : size - 1.0F)) / (steep ? size : (flat ? one : size + 1.0F));
    const V angle =
        (steep ? 2.0F * one : (flat ? V{} : one)) * 0.785398163F +
        t * polynomial(t * t, -1.0F / 15, 1.0F / 13, -1.0F / 11, 1.0F / 9, -1.0F / 7, 1.0F / 5, -1.0F / 3, 1.0F);
    return x < 0.0F ? -angle : angle;
  }
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V square_root(V x) {
  if constexpr (lanes_of<V> == 1) {
    return ::sqrtf(x);
  } else {
    for (int i = 0; i < lanes_of<V>; ++i) x[i] = ::sqrtf(x[i]);
    return x;
  }
}

}  // namespace constshape::detail
