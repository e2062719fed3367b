// The functions on single elements, for folding.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

double clipped(double x, double low, double high) { return std::min(std::max(x, low), high); }
double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double smooth_ramp(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// Gives a remainder the sign of the divisor.
template <class T>
T floored(T rest, T divisor) {
  return rest == 0 || (rest > 0) == (divisor > 0) ? rest : rest + divisor;
}

/// The functions that only compare, which are the same for every type.
template <class T>
std::optional<Number> compared(Function function, T x, T y) {
  switch (function) {
    case F::equal: return x == y;
    case F::not_equal:
    case F::logical_xor: return x != y;
    case F::less: return x < y;
    case F::less_equal: return x <= y;
    case F::greater: return x > y;
    case F::greater_equal: return x >= y;
    case F::logical_not: return x == 0;
    case F::is_nan: return std::isnan(x);
    case F::is_inf: return std::isinf(x);
    case F::max:
    case F::logical_or: return std::isnan(y) ? y : std::max(x, y);
    case F::min:
    case F::logical_and: return std::isnan(y) ? y : std::min(x, y);
    case F::relu: return std::max<T>(x, 0);
    default: return std::nullopt;
  }
}

/// In double. For a float's arithmetic, rounding that once more gives the very result that float would.
double on_reals(const Elementwise& op, double x, double y) {
  switch (op.function) {
    case F::abs: return std::abs(x);
    case F::neg: return -x;
    case F::sqrt: return std::sqrt(x);
    case F::exp: return std::exp(x);
    case F::expm1: return std::expm1(x);
    case F::log: return std::log(x);
    case F::log1p: return std::log1p(x);
    case F::erf: return std::erf(x);
    case F::floor: return std::floor(x);
    case F::ceil: return std::ceil(x);
    case F::round: return std::nearbyint(x);
    case F::sin: return std::sin(x);
    case F::cos: return std::cos(x);
    case F::tan: return std::tan(x);
    case F::asin: return std::asin(x);
    case F::acos: return std::acos(x);
    case F::atan: return std::atan(x);
    case F::sinh: return std::sinh(x);
    case F::cosh: return std::cosh(x);
    case F::tanh: return std::tanh(x);
    case F::asinh: return std::asinh(x);
    case F::acosh: return std::acosh(x);
    case F::atanh: return std::atanh(x);
    case F::relu6: return clipped(x, 0, 6);
    case F::leaky_relu: return x < 0 ? op.a * x : x;
    case F::elu: return x < 0 ? op.a * std::expm1(x) : x;
    case F::clip: return clipped(x, op.a, op.b);
    case F::sigmoid: return logistic(x);
    case F::hard_sigmoid: return clipped(op.a * x + op.b, 0, 1);
    case F::hard_swish: return x * clipped(x / 6 + 0.5, 0, 1);
    case F::silu: return x * logistic(x);
    case F::gelu: return x / 2 * std::erfc(-x / std::numbers::sqrt2);
    case F::gelu_tanh: return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case F::softplus: return smooth_ramp(x);
    case F::mish: return x * std::tanh(smooth_ramp(x));
    case F::add: return x + y;
    case F::sub: return x - y;
    case F::mul: return x * y;
    case F::div: return x / y;
    case F::floor_div: return std::floor(x / y);
    case F::mod: return floored(std::fmod(x, y), y);
    case F::fmod: return std::fmod(x, y);
    case F::pow: return std::pow(x, y);
    default: throw Refusal("it cannot be worked out on constants");
  }
}

template <class T>
Number divided(Function function, T x, T y) {
  if (y == 0) throw Refusal("it divides an integer by 0");
  const bool negates = std::is_signed_v<T> && y == static_cast<T>(-1);  // The one division that can overflow.
  const T quotient = negates ? static_cast<T>(-static_cast<std::uint64_t>(x)) : x / y;
  const T rest = negates ? 0 : x % y;
  if (function == F::div || function == F::fmod) return function == F::div ? quotient : rest;
  return function == F::mod ? floored(rest, y) : quotient - (floored(rest, y) == rest ? 0 : 1);
}

/// Sums and products wrap round.
template <class T>
Number on_integers(Function function, T x, T y) {
  if (const std::optional<Number> result = compared(function, x, y)) return *result;
  auto a = static_cast<std::uint64_t>(x);
  auto b = static_cast<std::uint64_t>(y);
  switch (function) {
    case F::floor:
    case F::ceil:
    case F::round: return a;
    case F::abs: return x > 0 || std::is_unsigned_v<T> ? a : -a;
    case F::neg: return -a;
    case F::add: return a + b;
    case F::sub: return a - b;
    case F::mul: return a * b;
    case F::div:
    case F::floor_div:
    case F::mod:
    case F::fmod: return divided(function, x, y);
    case F::pow: break;
    default: throw Refusal("it works on integers, and only floats are supported");
  }
  if (std::cmp_less(y, 0) && a != 1 && -a != 1) return 0;
  std::uint64_t result = 1;
  for (; b != 0; b >>= 1U, a *= a) result *= (b & 1U) != 0 ? a : 1;
  return result;
}

}  // namespace

Number evaluate(const Elementwise& op, Type type, Number x, Number y) {
  if (type == Type::uint64)
    return on_integers(op.function, static_cast<std::uint64_t>(x.integer), static_cast<std::uint64_t>(y.integer));
  if (is_whole(type)) return on_integers(op.function, x.integer, y.integer);
  const std::optional<Number> result = compared(op.function, x.real, y.real);
  return result ? *result : on_reals(op, x.real, y.real);
}

}  // namespace constshape::tool::ir
