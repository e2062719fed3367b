#pragma once

// Words for patterns.

#include <array>
#include <optional>

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// The first operand of `y`, if that is this function. Otherwise nothing, as also when `y` is nothing.
inline Tensor operand_of(Tensor y, Function function) { return y && y->is(function) ? y->inputs[0] : Tensor(); }

/// A tensor and the number that it meets. It is false if there was no match.
struct WithNumber {
  Tensor x;
  double number = 0;

  explicit operator bool() const { return static_cast<bool>(x); }
};

/// The operands of this function, if one is a number. Unless they commute, it must be the second.
WithNumber with_number(Tensor y, Function function);

/// The first result that `match` gives for the two operands of this function, in either order.
Tensor either_way(Tensor y, Function function, const auto& match) {
  if (!y || !y->is(function)) return {};
  const Tensor found = match(y->inputs[0], y->inputs[1]);
  return found ? found : match(y->inputs[1], y->inputs[0]);
}

/// What `y` is, if that has only been reversed along this axis. Otherwise nothing.
inline Tensor unreversed(Tensor y, int axis) {
  if (!y->is<Slice>()) return {};
  const Tensor x = y->inputs[0];
  Runs runs = all_of(x->extents);
  at(runs, axis) = {x->extent(axis) - 1, x->extent(axis), -1};
  return y->as<Slice>()->runs == runs ? x : Tensor();
}

/// A product, in whatever order it was multiplied out.
struct Product {
  double coefficient = 1;
  Tensors factors{};
  Tensors parts{};  ///< The factors, and the partial products on the way to them.

  /// Takes a factor out, if it is there.
  bool remove(Tensor factor);
};

/// It does not take `whole` apart.
Product product_of(Tensor y, Tensor whole = {});

/// The coefficients of 1, x, x^2 and x^3.
using Polynomial = std::array<double, 4>;

/// `y` in terms of `x`. Empty if it is no such polynomial, or has terms that could cancel or overflow on the way.
std::optional<Polynomial> polynomial_of(Tensor y, Tensor x);
/// Whether the two are one constant, but for its rounding to float.
bool is_about(double value, double exact);
bool is_polynomial(Tensor y, Tensor x, const Polynomial& exact, double times = 1);

/// For a layer that can have no fault, and so needs no name but one that the model's author gave it.
inline Label quiet_label(const Node& node) { return node.origin->invented ? Label() : node.label; }

}  // namespace constshape::tool::ir
