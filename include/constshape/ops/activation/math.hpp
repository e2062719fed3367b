#pragma once

// The functions of <cmath>, on each element. They fuse into the layer before them, as activations do.

#include <constshape/ops/activation/operator.hpp>

namespace constshape {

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
/// Halves go to the even neighbour, as in the frameworks.
constexpr Tensor round(const LayerName& name, Tensor x) {
  return detail::activate(name, "round", x, {detail::ActivationKind::round});
}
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
constexpr Tensor round(Tensor x, SourceLine at = SourceLine::here()) { return round(at, x); }
constexpr Tensor pow(Tensor x, float exponent, SourceLine at = SourceLine::here()) { return pow(at, x, exponent); }

}  // namespace constshape
