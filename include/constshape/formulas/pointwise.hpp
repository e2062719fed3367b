#pragma once

// What activations, arithmetic and casts do to one element.

#include <constshape/formulas/lanes.hpp>
#include <constshape/formulas/math.hpp>
#include <constshape/graph/operations.hpp>

#include <type_traits>

namespace constshape::detail {

template <Curve C, class V>
CONSTSHAPE_DETAIL_FORMULA V by_lane(V x, [[maybe_unused]] float exponent) {
  if constexpr (lanes_of<V> > 1) {
    for (int i = 0; i < lanes_of<V>; ++i) x[i] = by_lane<C, float>(x[i], exponent);
  } else {
    if constexpr (C == Curve::pow) x = ::powf(x, exponent);
    if constexpr (C == Curve::sqrt) x = ::sqrtf(x);
    if constexpr (C == Curve::log) x = ::logf(x);
    if constexpr (C == Curve::softplus) x = greater_of(0.0F, x) + ::log1pf(::expf(-::fabsf(x)));
    if constexpr (C == Curve::sin) x = ::sinf(x);
    if constexpr (C == Curve::cos) x = ::cosf(x);
    if constexpr (C == Curve::floor) x = ::floorf(x);
    if constexpr (C == Curve::ceil) x = ::ceilf(x);
    if constexpr (C == Curve::round) x = ::rintf(x);
  }
  return x;
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V power(V x, float exponent) {
  if (exponent == 2) return x * x;
  if (exponent == 3) return x * x * x;
  return exponent == -0.5F ? 1.0F / square_root(x) : by_lane<Curve::pow>(x, exponent);
}

/// tanh(log(1 + e^x)) as a fraction of e^x. Above 20 it is 1 in float.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V mish_gate(V x) {
  const V e = exponential(lesser_of(splat<V>(20), x));
  const V n = e * (e + 2.0F);
  return n / (n + 2.0F);
}

template <Curve C, class V>
CONSTSHAPE_DETAIL_FORMULA V activated(V x, [[maybe_unused]] float alpha, [[maybe_unused]] float beta) {
  if constexpr (C == Curve::relu) x = greater_of(V{}, x);
  if constexpr (C == Curve::leaky_relu) x = x < 0.0F ? x * alpha : x;
  if constexpr (C == Curve::clip) x = clamp(x, alpha, beta);
  if constexpr (C == Curve::elu) x = x < 0.0F ? (exponential(x) - 1.0F) * alpha : x;
  if constexpr (C == Curve::sigmoid) x = logistic(x);
  if constexpr (C == Curve::tanh) x = hyperbolic_tangent(x);
  if constexpr (C == Curve::hard_sigmoid) x = clamp(x * alpha + beta, 0, 1);
  if constexpr (C == Curve::hard_swish) x = x * clamp(x * (1.0F / 6) + 0.5F, 0, 1);
  if constexpr (C == Curve::silu) x = greater_of(splat<V>(least_logistic), x) * logistic(x);
  if constexpr (C == Curve::gelu) x = 0.5F * x * (1.0F + error_function(x * 0.707106781F));
  if constexpr (C == Curve::gelu_tanh)
    x = 0.5F * x * (1.0F + hyperbolic_tangent(0.797884561F * (x + 0.044715F * x * x * x)));
  if constexpr (C == Curve::exp) x = exponential(x);
  if constexpr (C == Curve::abs) x = x > 0.0F ? x : 0.0F - x;
  if constexpr (C == Curve::erf) x = error_function(x);
  if constexpr (C == Curve::mish) x = x * mish_gate(x);
  if constexpr (C == Curve::pow) x = power(x, alpha);
  if constexpr (C >= Curve::sqrt) x = by_lane<C>(x, alpha);
  return x;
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
  return a;
}

/// To an integer it rounds towards zero and saturates, and NaN gives 0.
template <class To, class From>
CONSTSHAPE_DETAIL_FORMULA To converted(From value) {
  if constexpr (std::is_same_v<To, From> || std::is_floating_point_v<To>) {
    return static_cast<To>(value);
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
