#pragma once

// Functions of one element: in double, for constants, and as the library's layers.

#include <constshape/ops/activation/layer.hpp>
#include <constshape/ops/activation/math.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <variant>

namespace constshape::tool::onnx {

struct Function {
  using Plain = Tensor (*)(const LayerName&, Tensor);
  using WithOne = Tensor (*)(const LayerName&, Tensor, float);
  using WithTwo = Tensor (*)(const LayerName&, Tensor, float, float);

  std::variant<Plain, WithOne, WithTwo> layer;
  double (*formula)(double x, double a, double b);
  double a = 0;
  double b = 0;

  constexpr Function with(double first, double second = 0) const { return {layer, formula, first, second}; }
  double operator()(double x) const { return formula(x, a, b); }
};

// NOLINTBEGIN(readability-named-parameter)
namespace functions {

using Plain = Function::Plain;
using WithOne = Function::WithOne;
using WithTwo = Function::WithTwo;

inline double clipped(double x, double low, double high) { return std::min(std::max(x, low), high); }
inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }
inline double smooth_ramp(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

inline constexpr Function abs{Plain{constshape::abs}, [](double x, double, double) { return std::abs(x); }};
inline constexpr Function sqrt{Plain{constshape::sqrt}, [](double x, double, double) { return std::sqrt(x); }};
inline constexpr Function exp{Plain{constshape::exp}, [](double x, double, double) { return std::exp(x); }};
inline constexpr Function log{Plain{constshape::log}, [](double x, double, double) { return std::log(x); }};
inline constexpr Function erf{Plain{constshape::erf}, [](double x, double, double) { return std::erf(x); }};
inline constexpr Function sin{Plain{constshape::sin}, [](double x, double, double) { return std::sin(x); }};
inline constexpr Function cos{Plain{constshape::cos}, [](double x, double, double) { return std::cos(x); }};
inline constexpr Function tanh{Plain{constshape::tanh}, [](double x, double, double) { return std::tanh(x); }};
inline constexpr Function floor{Plain{constshape::floor}, [](double x, double, double) { return std::floor(x); }};
inline constexpr Function ceil{Plain{constshape::ceil}, [](double x, double, double) { return std::ceil(x); }};
inline constexpr Function round{Plain{constshape::round}, [](double x, double, double) { return std::nearbyint(x); }};
inline constexpr Function sigmoid{Plain{constshape::sigmoid}, [](double x, double, double) { return logistic(x); }};
inline constexpr Function softplus{Plain{constshape::softplus},
                                   [](double x, double, double) { return smooth_ramp(x); }};
inline constexpr Function relu{Plain{constshape::relu}, [](double x, double, double) { return std::max(x, 0.0); }};
inline constexpr Function relu6{Plain{constshape::relu6}, [](double x, double, double) { return clipped(x, 0, 6); }};
inline constexpr Function silu{Plain{constshape::silu}, [](double x, double, double) { return x * logistic(x); }};
inline constexpr Function mish{Plain{constshape::mish},
                               [](double x, double, double) { return x * std::tanh(smooth_ramp(x)); }};
inline constexpr Function hard_swish{Plain{constshape::hard_swish},
                                     [](double x, double, double) { return x * clipped(x / 6 + 0.5, 0, 1); }};
inline constexpr Function gelu{
    Plain{constshape::gelu}, [](double x, double, double) { return x / 2 * (1 + std::erf(x / std::numbers::sqrt2)); }};
inline constexpr Function gelu_tanh{
    Plain{constshape::gelu_tanh}, [](double x, double, double) {
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    }};

inline constexpr Function pow{WithOne{constshape::pow}, [](double x, double a, double) { return std::pow(x, a); }};
inline constexpr Function leaky_relu{WithOne{constshape::leaky_relu},
                                     [](double x, double a, double) { return x < 0 ? a * x : x; }};
inline constexpr Function elu{WithOne{constshape::elu},
                              [](double x, double a, double) { return x < 0 ? a * std::expm1(x) : x; }};
inline constexpr Function clip{WithTwo{constshape::clip}, clipped};
inline constexpr Function hard_sigmoid{WithTwo{constshape::hard_sigmoid},
                                       [](double x, double a, double b) { return clipped(a * x + b, 0, 1); }};

}  // namespace functions
// NOLINTEND(readability-named-parameter)

}  // namespace constshape::tool::onnx
