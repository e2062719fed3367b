#pragma once

// The words in which a reader spells out an operation. A label names the layer that gives the result.

#include "ir/graph.hpp"

namespace constshape::tool::ir {

using F = Function;

/// A tensor, or a number that takes the type of the tensor that it meets.
struct Term {
  Tensor tensor;
  std::optional<double> number;

  Term(Tensor x) : tensor(x) {}
  Term(double value) : number(value) {}
};

/// What `x` is a reshape of, or else itself. No reshape follows another.
inline Tensor unshaped(Tensor x) { return x->is<Reshape>() ? x->inputs[0] : x; }

inline bool has_values(Tensor x) { return x->is_constant() && x->array().elements->at; }

/// Whether `holds` for the row-major index of each element of a constant. It pays for reading them.
bool all_elements(Tensor constant, const auto& holds) {
  constant->graph->budget.read(constant->array());
  for (std::int64_t i = 0, size = constant->size(); i < size; ++i)
    if (!holds(i)) return false;
  return true;
}

/// Whether it is a constant with just this value.
inline bool is_all(Tensor x, double value) {
  return has_values(x) && all_elements(x, [&](std::int64_t i) { return x->array().at(i).real == value; });
}

// In elementwise.cpp.
Tensor unary(const Elementwise& function, Tensor x, const Label& label = {});
Tensor binary(Function function, const Term& a, const Term& b, const Label& label = {});
Tensor select(Tensor condition, const Term& a, const Term& b, const Label& label = {});
Tensor cast(Tensor x, Type to, const Label& label = {});
/// A bool or an integer of fewer than 32 bits as an int32, on which a network computes.
inline Tensor widened(Tensor x) { return is_whole(x->type) && facts_of(x->type).bits < 32 ? cast(x, Type::int32) : x; }
/// With no axes it changes nothing.
Tensor reduce(Tensor x, Reduction reduction, Positions axes, bool keep_axes = true, const Label& label = {});
/// A tensor whose maxima lie where the minima of `x` do.
Tensor in_reverse_order(Tensor x);
/// Of equal maxima the last.
Tensor last_argmax(Tensor x, const ArgMax& op, const Label& label = {});
/// log(sum(exp(x))), for an `x` whose largest element has been taken off so that nothing overflows.
Tensor log_sum_exp(Tensor shifted, const Positions& axes);
Tensor log_softmax(Tensor x, const Positions& axes, const Label& label);
/// x * sigmoid(beta * x)
Tensor swish(Tensor x, float beta, const Label& label);
/// 1 above 0 and -1 below it. Zeros and NaN give `otherwise`.
Tensor sign(Tensor x, const Term& otherwise, const Label& label);
Tensor prelu(Tensor x, Tensor slopes, const Label& label);
/// Running sums or products. With `exclusive` an element is left out of its own.
Tensor cumulative(Function function, Tensor x, int axis, bool exclusive, bool reverse);
/// As NumPy's arange, of three constants.
Tensor range(Tensor start, Tensor limit, Tensor step);

inline Tensor operator+(const Term& a, const Term& b) { return binary(F::add, a, b); }
inline Tensor operator-(const Term& a, const Term& b) { return binary(F::sub, a, b); }
inline Tensor operator*(const Term& a, const Term& b) { return binary(F::mul, a, b); }
inline Tensor operator/(const Term& a, const Term& b) { return binary(F::div, a, b); }
inline Tensor power(Tensor x, double exponent, const Label& label = {}) { return binary(F::pow, x, exponent, label); }

/// A tensor with an index for each axis.
struct Indexed {
  Tensor tensor;
  Indices indices;
};

inline Extents extents_along(const Indexed& x, const Indices& indices) {
  return permuted(x.tensor->extents, places_of(indices, x.indices));
}

// In products.cpp.
Tensor in_index_order(const Indexed& x, const Indices& order);
/// These two are as NumPy's. Each index of the result must be one of a factor, and come once.
Tensor matmul(Tensor a, Tensor b, const Label& label);
Tensor einsum(const std::vector<Indexed>& factors, const Indices& result, const Label& label);

// In movement.cpp. No network has an empty tensor, so an empty result is a constant.
/// One extent may be -1.
Tensor reshape(Tensor x, Extents target, const Label& label = {});
/// With no axes, it drops all of extent 1.
Tensor squeeze(Tensor x, const Extents& axes, const Label& label);
/// With axes of extent 1 in front, up to this rank.
Tensor with_rank(Tensor x, int rank);
Tensor transpose(Tensor x, const Positions& order);
Tensor swap_last_two(Tensor x);
Tensor broadcast(Tensor x, const Extents& target, const Label& label = {});
Tensor tile(Tensor x, const Extents& repeats, const Label& label = {});
Tensor slice(Tensor x, Runs runs, const Label& label = {});
Tensor slice(Tensor x, int axis, Run run, const Label& label = {});
inline Tensor reversed(Tensor x, int axis, const Label& label = {}) {
  return slice(x, axis, {x->extent(axis) - 1, x->extent(axis), -1}, label);
}
Tensor concat(Tensors parts, int axis, const Label& label = {});
/// Joins them along a new axis.
Tensor stack(Tensors parts, std::int64_t axis, const Label& label = {});
/// Consecutive parts of these sizes. They are named `name.0`, `name.1` and so on.
Tensors split(Tensor x, int axis, const Extents& sizes, const std::string& name);
/// Replaces an axis with axes of the extents `picked`, from these positions along it.
Tensor gather(Tensor x, int axis, const Extents& positions, const Extents& picked, const Label& label = {});
Tensor pad(Tensor x, const Pad& padding, const Label& label = {});
inline Tensor resize(Tensor x, const Resize& how, const Label& label = {}) {
  return how.target == x->extents ? x : make(how, {x}, label);
}

/// The axes of `x` along which `values` varies, if the two are matched from the last.
Positions varying_axes(Tensor values, Tensor x);
/// Whether it is a finite constant that can be broadcast to `x`, which is a real tensor and no constant.
bool can_be_weights(Tensor values, Tensor x);
/// Such `values` over just these axes of `x`, if they vary along no others.
Tensor weights_over(Tensor values, Tensor x, const Positions& axes);

}  // namespace constshape::tool::ir
