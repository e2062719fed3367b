#include "passes/match.hpp"

#include <algorithm>
#include <cmath>

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
namespace constshape::tool::ir {
namespace {

/// No exporter's constant is outside this range, and within it no order of multiplying overflows much sooner.
bool is_moderate(double number) { return std::abs(number) >= 1e-3 && std::abs(number) <= 1e3; }

void multiply_out(Tensor y, Tensor whole, int depth, Product& product) {
  if (const std::optional<double> number = y->number(); number && is_moderate(*number)) {
    product.coefficient *= *number;
    return;
  }
  product.parts.push_back(y);
  const WithNumber quotient = with_number(y, F::div);
  if (y == whole || depth == 0 || !(y->is(F::mul) || y->is(F::neg) || (quotient && is_moderate(quotient.number)))) {
    product.factors.push_back(y);
    return;
  }
  product.coefficient /= quotient ? quotient.number : (y->is(F::neg) ? -1 : 1);
  multiply_out(y->inputs[0], whole, depth - 1, product);
  if (y->is(F::mul)) multiply_out(y->inputs[1], whole, depth - 1, product);
}

/// Adds a term, unless there is one of that degree already.
bool add_term(Polynomial& sum, std::size_t degree, double coefficient) {
  if (coefficient == 0) return true;
  if (degree >= sum.size() || sum[degree] != 0 || !is_moderate(coefficient)) return false;
  sum[degree] = coefficient;
  return true;
}

std::optional<Polynomial> multiplied(const std::optional<Polynomial>& a, const std::optional<Polynomial>& b) {
  if (!a || !b) return std::nullopt;
  Polynomial result{};
  for (std::size_t i = 0; i < result.size(); ++i)
    for (std::size_t j = 0; j < result.size(); ++j)
      if (!add_term(result, i + j, (*a)[i] * (*b)[j])) return std::nullopt;
  return result;
}

std::optional<Polynomial> expanded(Tensor y, Tensor x, int depth) {
  if (y == x) return Polynomial{0, 1};
  if (const std::optional<double> number = y->number())
    return is_moderate(*number) ? std::optional(Polynomial{*number}) : std::nullopt;
  const auto operand = [&](std::size_t i) { return depth > 0 ? expanded(y->inputs[i], x, depth - 1) : std::nullopt; };
  if (y->is(F::neg)) return multiplied(operand(0), Polynomial{-1});
  if (y->is(F::mul)) return multiplied(operand(0), operand(1));
  if (const WithNumber quotient = with_number(y, F::div))
    return multiplied(operand(0), Polynomial{1 / quotient.number});
  if (const WithNumber raised = with_number(y, F::pow); raised.number == 2 || raised.number == 3) {
    const std::optional<Polynomial> base = operand(0);
    return multiplied(multiplied(base, base), raised.number == 3 ? base : Polynomial{1});
  }
  if (!y->is(F::add) && !y->is(F::sub)) return std::nullopt;
  std::optional<Polynomial> sum = operand(0);
  const std::optional<Polynomial> more = sum ? operand(1) : std::nullopt;
  if (!sum || !more) return std::nullopt;
  for (std::size_t i = 0; i < sum->size(); ++i)
    if (!add_term(*sum, i, y->is(F::add) ? (*more)[i] : -(*more)[i])) return std::nullopt;
  return sum;
}

}  // namespace

WithNumber with_number(Tensor y, Function function) {
  if (!y || !y->is(function)) return {};
  if (const std::optional<double> number = y->inputs[1]->number()) return {y->inputs[0], *number};
  const bool commutes = function == F::add || function == F::mul || function == F::max || function == F::min;
  if (const std::optional<double> number = y->inputs[0]->number(); number && commutes) return {y->inputs[1], *number};
  return {};
}

bool Product::remove(Tensor factor) {
  const auto found = std::ranges::find(factors, factor);
  if (found == factors.end()) return false;
  factors.erase(found);
  return true;
}

Product product_of(Tensor y, Tensor whole) {
  Product product;
  multiply_out(y, whole, 3, product);
  return product;
}

std::optional<Polynomial> polynomial_of(Tensor y, Tensor x) { return y ? expanded(y, x, 6) : std::nullopt; }

bool is_about(double value, double exact) { return std::abs(value - exact) <= 0x1p-22 * std::abs(exact); }

bool is_polynomial(Tensor y, Tensor x, const Polynomial& exact, double times) {
  const std::optional<Polynomial> own = polynomial_of(y, x);
  return own && std::ranges::equal(*own, exact, is_about, [times](double term) { return term * times; });
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
