#pragma once

// What activations, arithmetic and casts do to one element.

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/math.hpp>

#include <type_traits>

namespace constshape::detail {

// NOLINTBEGIN(readability-function-cognitive-complexity): these are flat tables
/// The C library works on each lane.
template <ActivationKind C, class V>
CONSTSHAPE_DETAIL_FORMULA V by_lane(V x, [[maybe_unused]] float exponent) {
  if constexpr (lanes_of<V> > 1) {
    for (int i = 0; i < lanes_of<V>; ++i) x[i] = by_lane<C, float>(x[i], exponent);
  } else {
    if constexpr (C == ActivationKind::pow) x = ::powf(x, exponent);
    if constexpr (C == ActivationKind::sqrt) x = ::sqrtf(x);
    if constexpr (C == ActivationKind::log) x = ::logf(x);
    if constexpr (C == ActivationKind::softplus) x = greater_of(0.0F, x) + ::log1pf(::expf(-::fabsf(x)));
    if constexpr (C == ActivationKind::sin) x = ::sinf(x);
    if constexpr (C == ActivationKind::cos) x = ::cosf(x);
    if constexpr (C == ActivationKind::floor) x = ::floorf(x);
    if constexpr (C == ActivationKind::ceil) x = ::ceilf(x);
    if constexpr (C == ActivationKind::round) x = ::rintf(x);
    if constexpr (C == ActivationKind::log1p) x = ::log1pf(x);
    if constexpr (C == ActivationKind::expm1) x = ::expm1f(x);
    if constexpr (C == ActivationKind::tan) x = ::tanf(x);
    if constexpr (C == ActivationKind::asin) x = ::asinf(x);
    if constexpr (C == ActivationKind::acos) x = ::acosf(x);

    if constexpr (C == ActivationKind::asinh) x = ::asinhf(x);
    if constexpr (C == ActivationKind::acosh) x = ::acoshf(x);
    if constexpr (C == ActivationKind::atanh) x = ::atanhf(x);
  }
  return x;
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V power(V x, float exponent) {
  if (exponent == 2) return x * x;
  if (exponent == 3) return x * x * x;
  return exponent == -0.5F ? 1.0F / square_root(x) : by_lane<ActivationKind::pow>(x, exponent);
}

/// tanh(log(1 + e^x)) as a fraction of e^x. Above 20 it is 1 in float.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V mish_gate(V x) {
  const V e = exponential(lesser_of(splat<V>(20), x));
  const V n = e * (e + 2.0F);
  return n / (n + 2.0F);
}

/// (1 + tanh(x)) / 2. A float takes the frameworks' own steps, since the tables of int8 layers are made of it.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V tanh_gate(V x) {
  if constexpr (lanes_of<V> == 1)
    return 0.5F * (1.0F + ::tanhf(x));
  else
    return logistic(x + x);
}

template <ActivationKind C, class V>
CONSTSHAPE_DETAIL_FORMULA V activated(V x, [[maybe_unused]] float alpha, [[maybe_unused]] float beta) {
  if constexpr (C == ActivationKind::relu)
    x = greater_of(V{}, x);
  else if constexpr (C == ActivationKind::leaky_relu)
    x = x < 0.0F ? x * alpha : x;
  else if constexpr (C == ActivationKind::clip)
    x = clamp(x, alpha, beta);
  else if constexpr (C == ActivationKind::elu)
    x = x < 0.0F ? (exponential(x) - 1.0F) * alpha : x;
  else if constexpr (C == ActivationKind::sigmoid)
    x = logistic(x);
  else if constexpr (C == ActivationKind::tanh)
    x = hyperbolic_tangent(x);
  else if constexpr (C == ActivationKind::hard_sigmoid)
    x = clamp(x * alpha + beta, 0, 1);
  else if constexpr (C == ActivationKind::hard_swish)
    x = x * clamp(x * (1.0F / 6) + 0.5F, 0, 1);
  else if constexpr (C == ActivationKind::silu)
    x = times_logistic(x);
  else if constexpr (C == ActivationKind::gelu)
    x = times_normal_share(x);
  else if constexpr (C == ActivationKind::gelu_tanh)
    x *= tanh_gate(0.797884561F * (x + 0.044715F * x * x * x));
  else if constexpr (C == ActivationKind::exp)
    x = exponential(x);
  else if constexpr (C == ActivationKind::abs)
    x = x > 0.0F ? x : 0.0F - x;
  else if constexpr (C == ActivationKind::erf)
    x = error_function(x);
  else if constexpr (C == ActivationKind::sinh)
    x = hyperbolic<-1>(x);
  else if constexpr (C == ActivationKind::cosh)
    x = hyperbolic<1>(x);
  else if constexpr (C == ActivationKind::atan)
    x = arc_tangent(x);
  else if constexpr (C == ActivationKind::mish)
    x = x * mish_gate(x);
  else if constexpr (C == ActivationKind::pow)
    x = power(x, alpha);
  else if constexpr (C != ActivationKind::identity)
    x = by_lane<C>(x, alpha);
  return x;
}

// NOLINTEND(readability-function-cognitive-complexity)

/// Where there are vectors there is quick double arithmetic, and in that a modest quotient leaves an exact remainder.
template <bool InDouble>
CONSTSHAPE_DETAIL_FORMULA float remainder_of(float a, float b) {
  if constexpr (InDouble)
    if (const double quotient = double{a} / double{b}; ::fabs(quotient) < 0x1p24 && ::fabsf(b) < 0x1p127F)
      return ::copysignf(static_cast<float>(double{a} - static_cast<int>(quotient) * double{b}), a);
  return ::fmodf(a, b);
}

template <Arithmetic A, bool InVector = false, class V>
CONSTSHAPE_DETAIL_FORMULA V combined_by_lane(V a, V b) {
  if constexpr (lanes_of<V> > 1) {
    for (int i = 0; i < lanes_of<V>; ++i) a[i] = combined_by_lane<A, true, float>(a[i], b[i]);
    return a;
  } else if constexpr (A == Arithmetic::pow) {
    return ::powf(a, b);
  } else {
    const float rest = remainder_of<InVector>(a, b);
    return A == Arithmetic::mod && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  }
}

template <Arithmetic A, class V>
CONSTSHAPE_DETAIL_FORMULA V combined(V a, [[maybe_unused]] V b) {
  if constexpr (A == Arithmetic::add) a += b;
  if constexpr (A == Arithmetic::sub) a -= b;
  if constexpr (A == Arithmetic::mul) a *= b;
  if constexpr (A == Arithmetic::div) a /= b;
  // NaN on either side gives NaN, as in the frameworks.
  if constexpr (A == Arithmetic::max) a = a == a ? greater_of(a, b) : a;  // NOLINT(misc-redundant-expression)
  if constexpr (A == Arithmetic::min) a = a == a ? lesser_of(a, b) : a;   // NOLINT(misc-redundant-expression)
  if constexpr (A == Arithmetic::prelu) a = a < 0.0F ? a * b : a;
  if constexpr (A == Arithmetic::pow || A == Arithmetic::mod || A == Arithmetic::fmod) a = combined_by_lane<A>(a, b);
  return a;
}

/// To an integer it rounds towards zero and saturates, and NaN gives 0.
template <class To, class From>
CONSTSHAPE_DETAIL_FORMULA To converted(From value) {
  if constexpr (std::is_same_v<To, From> || std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else {
    constexpr long long highest = (1LL << (8 * sizeof(To) - (std::is_signed_v<To> ? 1 : 0))) - 1;
    constexpr long long lowest = std::is_signed_v<To> ? -highest - 1 : 0;
    using Wide = std::conditional_t<std::is_integral_v<From>, long long, From>;
    const auto wide = static_cast<Wide>(value);
    if (wide >= static_cast<Wide>(highest)) return highest;
    if (wide > static_cast<Wide>(lowest)) return static_cast<To>(value);
    return wide <= static_cast<Wide>(lowest) ? lowest : 0;
  }
}

}  // namespace constshape::detail
