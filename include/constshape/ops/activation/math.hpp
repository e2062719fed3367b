#pragma once

// The functions of <cmath>, on each element. They fuse into the layer before them, as activations do.

#include <constshape/ops/activation/operator.hpp>

namespace constshape {

/// `abs`, `sqrt`, `exp`, `log`, `erf`, `sin`, `cos`, `floor` and `ceil` apply the C function to each element.
constexpr Tensor abs(const LayerName& name, Tensor x) {
  return detail::activate(name, "abs", x, {detail::ActivationKind::abs});
}
constexpr Tensor sqrt(const LayerName& name, Tensor x) {
  return detail::activate(name, "sqrt", x, {detail::ActivationKind::sqrt});
}
constexpr Tensor exp(const LayerName& name, Tensor x) {
  return detail::activate(name, "exp", x, {detail::ActivationKind::exp});
}
constexpr Tensor log(const LayerName& name, Tensor x) {
  return detail::activate(name, "log", x, {detail::ActivationKind::log});
}
constexpr Tensor erf(const LayerName& name, Tensor x) {
  return detail::activate(name, "erf", x, {detail::ActivationKind::erf});
}
constexpr Tensor sin(const LayerName& name, Tensor x) {
  return detail::activate(name, "sin", x, {detail::ActivationKind::sin});
}
constexpr Tensor cos(const LayerName& name, Tensor x) {
  return detail::activate(name, "cos", x, {detail::ActivationKind::cos});
}
constexpr Tensor floor(const LayerName& name, Tensor x) {
  return detail::activate(name, "floor", x, {detail::ActivationKind::floor});
}
constexpr Tensor ceil(const LayerName& name, Tensor x) {
  return detail::activate(name, "ceil", x, {detail::ActivationKind::ceil});
}
/// `log1p` is log(1 + x) and `expm1` is exp(x) - 1, without their loss of accuracy near 0.
constexpr Tensor log1p(const LayerName& name, Tensor x) {
  return detail::activate(name, "log1p", x, {detail::ActivationKind::log1p});
}
constexpr Tensor expm1(const LayerName& name, Tensor x) {
  return detail::activate(name, "expm1", x, {detail::ActivationKind::expm1});
}
/// `tan`, `asin`, `acos`, `atan`, `sinh`, `cosh`, `asinh`, `acosh` and `atanh` apply the C function to each element.
constexpr Tensor tan(const LayerName& name, Tensor x) {
  return detail::activate(name, "tan", x, {detail::ActivationKind::tan});
}
constexpr Tensor asin(const LayerName& name, Tensor x) {
  return detail::activate(name, "asin", x, {detail::ActivationKind::asin});
}
constexpr Tensor acos(const LayerName& name, Tensor x) {
  return detail::activate(name, "acos", x, {detail::ActivationKind::acos});
}
constexpr Tensor atan(const LayerName& name, Tensor x) {
  return detail::activate(name, "atan", x, {detail::ActivationKind::atan});
}
constexpr Tensor sinh(const LayerName& name, Tensor x) {
  return detail::activate(name, "sinh", x, {detail::ActivationKind::sinh});
}
constexpr Tensor cosh(const LayerName& name, Tensor x) {
  return detail::activate(name, "cosh", x, {detail::ActivationKind::cosh});
}
constexpr Tensor asinh(const LayerName& name, Tensor x) {
  return detail::activate(name, "asinh", x, {detail::ActivationKind::asinh});
}
constexpr Tensor acosh(const LayerName& name, Tensor x) {
  return detail::activate(name, "acosh", x, {detail::ActivationKind::acosh});
}
constexpr Tensor atanh(const LayerName& name, Tensor x) {
  return detail::activate(name, "atanh", x, {detail::ActivationKind::atanh});
}
/// To the nearest whole number. Halves go to the even neighbour, as in the frameworks.
constexpr Tensor round(const LayerName& name, Tensor x) {
  return detail::activate(name, "round", x, {detail::ActivationKind::round});
}
/// Each element to one power.
constexpr Tensor pow(const LayerName& name, Tensor x, float exponent) {
  return detail::activate(name, "pow", x, {detail::ActivationKind::pow, exponent});
}

// The same, with no name.
constexpr Tensor abs(Tensor x, SourceLine at = SourceLine::here()) { return abs(at, x); }
constexpr Tensor sqrt(Tensor x, SourceLine at = SourceLine::here()) { return sqrt(at, x); }
constexpr Tensor exp(Tensor x, SourceLine at = SourceLine::here()) { return exp(at, x); }
constexpr Tensor log(Tensor x, SourceLine at = SourceLine::here()) { return log(at, x); }
constexpr Tensor erf(Tensor x, SourceLine at = SourceLine::here()) { return erf(at, x); }
constexpr Tensor sin(Tensor x, SourceLine at = SourceLine::here()) { return sin(at, x); }
constexpr Tensor cos(Tensor x, SourceLine at = SourceLine::here()) { return cos(at, x); }
constexpr Tensor floor(Tensor x, SourceLine at = SourceLine::here()) { return floor(at, x); }
constexpr Tensor ceil(Tensor x, SourceLine at = SourceLine::here()) { return ceil(at, x); }
constexpr Tensor log1p(Tensor x, SourceLine at = SourceLine::here()) { return log1p(at, x); }
constexpr Tensor expm1(Tensor x, SourceLine at = SourceLine::here()) { return expm1(at, x); }
constexpr Tensor tan(Tensor x, SourceLine at = SourceLine::here()) { return tan(at, x); }
constexpr Tensor asin(Tensor x, SourceLine at = SourceLine::here()) { return asin(at, x); }
constexpr Tensor acos(Tensor x, SourceLine at = SourceLine::here()) { return acos(at, x); }
constexpr Tensor atan(Tensor x, SourceLine at = SourceLine::here()) { return atan(at, x); }
constexpr Tensor sinh(Tensor x, SourceLine at = SourceLine::here()) { return sinh(at, x); }
constexpr Tensor cosh(Tensor x, SourceLine at = SourceLine::here()) { return cosh(at, x); }
constexpr Tensor asinh(Tensor x, SourceLine at = SourceLine::here()) { return asinh(at, x); }
constexpr Tensor acosh(Tensor x, SourceLine at = SourceLine::here()) { return acosh(at, x); }
constexpr Tensor atanh(Tensor x, SourceLine at = SourceLine::here()) { return atanh(at, x); }
constexpr Tensor round(Tensor x, SourceLine at = SourceLine::here()) { return round(at, x); }
constexpr Tensor pow(Tensor x, float exponent, SourceLine at = SourceLine::here()) { return pow(at, x, exponent); }

}  // namespace constshape
