// The library computes on float32, int32 and bool. Everything here is exact: no integer passes through float
// arithmetic.

#include <algorithm>
#include <cmath>

#include "ir/bounds.hpp"
#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

bool is_narrow(Type type) { return is_whole(type) && facts_of(type).bits < 32; }

/// Rounds towards 0. NaN gives 0, as it does in a cast.
Tensor truncated(Tensor x, const Label& label) {
  const Tensor zero = x->graph->constant(filled(x->type, {}, 0));
  const Tensor below = select(binary(F::less_equal, x, -1), unary(F::ceil, x), zero);
  return select(binary(F::greater_equal, x, 1), unary(F::floor, x), below, label);
}

/// A cast between integers keeps the low bits, where the library's saturates.
Tensor legal_cast(const Node& node) {
  const Tensor x = node.inputs[0];
  if (node.type == Type::boolean) return binary(F::not_equal, x, 0, node.label);
  if (x->is<Cast>() && x->type == Type::int64 && is_real(node.type) && x->inputs[0]->type == node.type)
    return truncated(x->inputs[0], node.label);  // By way of int32 it would saturate.
  const Bounds held = bounds_of(node.type);
  if (!is_whole(x->type) || !is_narrow(node.type) || bounds_of(x).within(held)) return {};
  const double period = held.high - held.low + 1;
  Tensor low_bits = binary(F::mod, cast(x, Type::int32), period);
  if (held.low < 0) low_bits = binary(F::mod, low_bits - held.low, period) + held.low;
  return cast(low_bits, node.type, node.label);
}

Tensor integer_power(const Node& node) {
  constexpr double most = 64;
  const std::optional<double> exponent = node.inputs[1]->number();
  if (!exponent || *exponent < 0 || *exponent > most)
    throw Refusal("on integers, its exponent must be one constant from 0 to 64");
  const Tensor x = node.inputs[0];
  if (*exponent == 0) return x->graph->constant(filled(x->type, x->extents, 1));
  const Tensor half = power(x, std::floor(*exponent / 2));
  return std::fmod(*exponent, 2) == 0 ? binary(F::mul, half, half, node.label)
                                      : binary(F::mul, half * half, x, node.label);
}

/// A number beyond int32 compares alike with all that a network can hold. PyTorch writes such for an open end.
Tensor beside_huge_number(const Node& node, const Elementwise& op) {
  const auto is_huge = [](Tensor x) { return x->number() && !bounds_of(x).within(bounds_of(Type::int32)); };
  const bool huge_first = is_huge(node.inputs[0]);
  if (node.inputs.size() != 2 || op.function < F::max || huge_first == is_huge(node.inputs[1])) return {};
  const Tensor x = node.inputs[huge_first ? 1 : 0];
  const Number huge = node.inputs[huge_first ? 0 : 1]->array().at(0);
  const Number result = evaluate(op, x->type, huge_first ? huge : 0, huge_first ? 0 : huge);
  // No constant: `x` has to stay in the graph, so that int64_limits sees whether it can overflow.
  if (node.type == Type::boolean) return binary(result.integer != 0 ? F::equal : F::not_equal, x, x, node.label);
  return result.integer == 0 ? x : Tensor();
}

Tensor legal_on_integers(const Node& node, const Elementwise& op) {
  const Tensor x = node.inputs.back();
  const bool selects = op.function == F::select;
  if (selects ? x->type != Type::int8 : op.function == F::logical_not || op.function >= F::logical_and) return {};
  if (is_narrow(x->type)) {
    Tensors operands = node.inputs;
    for (Tensor& operand : std::span(operands).subspan(selects ? 1 : 0)) operand = widened(operand);
    return cast(make(op, operands, node.label), node.type);
  }
  switch (op.function) {
    case F::floor:
    case F::ceil:
    case F::round: return x;
    case F::neg: return binary(F::sub, 0, x, node.label);
    case F::abs: return binary(F::max, x, 0 - x, node.label);
    case F::relu: return binary(F::max, x, 0, node.label);
    case F::relu6: return binary(F::min, binary(F::max, x, 0), 6, node.label);
    case F::clip: return binary(F::min, binary(F::max, x, op.a), op.b, node.label);
    case F::pow: return integer_power(node);
    default: return beside_huge_number(node, op);
  }
}

/// The floor of the exact quotient. That of the rounded one is too large where rounding has reached a whole number.
Tensor real_floor_division(Tensor x, Tensor y, const Label& label) {
  const Tensor quotient = x / y;
  const Tensor whole = unary(F::floor, quotient);
  const Tensor reached =
      binary(F::logical_and, binary(F::equal, whole, quotient), binary(F::less, unary(F::abs, whole), 0x1p24));
  const Tensor fell_short = binary(F::greater, binary(F::mod, x, y) / y, 0.5);
  return select(binary(F::logical_and, reached, fell_short), whole - 1, whole, label);
}

Tensor legal_elementwise(const Node& node, const Elementwise& op) {
  // The library matches axes by name, so the operands need as many.
  const int rank = std::ranges::max(node.inputs, {}, &Node::rank)->rank();
  Tensors operands = node.inputs;
  for (Tensor& x : operands)
    if (op.broadcasts && x->rank() < rank) x = with_rank(x, rank);
  if (operands != node.inputs) return make(op, operands, node.label);

  if (is_whole(operands.back()->type)) return legal_on_integers(node, op);
  if (op.function == F::neg) return binary(F::mul, operands[0], -1, node.label);
  return op.function == F::floor_div ? real_floor_division(operands[0], operands[1], node.label) : Tensor();
}

/// Combines the two halves of each axis until one element is left.
Tensor reduced_by_halves(Tensor x, const Reduce& op, const Label& label) {
  const Extents result = reduced_extents(x->extents, op.axes, op.keep_axes);
  const std::int64_t count = x->size() / count_of(result);
  const Type type = x->type;
  x = widened(x);
  for (const int axis : op.axes) {
    Tensors left_over;
    for (std::int64_t extent = x->extent(axis); extent > 1; extent /= 2) {
      if (extent % 2 == 1) left_over.push_back(slice(x, axis, {extent - 1}));
      x = binary(step_of(op.reduction), slice(x, axis, {0, extent / 2}), slice(x, axis, {extent / 2, extent / 2}));
    }
    for (const Tensor rest : left_over) x = binary(step_of(op.reduction), x, rest);
  }
  return reshape(cast(op.reduction == Reduction::mean ? x / static_cast<double>(count) : x, type), result, label);
}

/// Layers that only pick elements. A float holds each integer up to 2^24, so by way of floats they pick the same.
Tensor legal_pick(const Node& node) {
  const Tensor x = node.inputs[0];
  const auto* reduction = node.as<Reduce>();
  const bool picks =
      reduction == nullptr || reduction->reduction == Reduction::max || reduction->reduction == Reduction::min;
  if (picks && bounds_of(x).within({-0x1p24, 0x1p24}))
    return cast(make(node.op, {cast(x, Type::float32)}, node.label), node.type);
  if (reduction) return reduced_by_halves(x, *reduction, node.label);
  const auto* arg = node.as<ArgMax>();
  return arg ? make(*arg, {binary(F::equal, x, reduce(x, Reduction::max, {arg->axis}))}, node.label) : Tensor();
}

/// Along an axis of 1 it is a broadcast. Along another, it is a broadcast of a new axis before that one.
Tensor tiled(Tensor y, const Extents& repeats, const Label& label) {
  for (int axis = 0; axis < y->rank(); ++axis) {
    const std::int64_t copies = at(repeats, axis);
    if (copies == 1) continue;
    const Label own = count_of(repeats, axis + 1, y->rank()) == 1 ? label : Label();
    const std::int64_t rows = count_of(y->extents, 0, axis);
    Extents extents = y->extents;
    y = (at(extents, axis) *= copies) == copies
            ? broadcast(y, extents, own)
            : reshape(broadcast(reshape(y, {rows, 1, -1}), {rows, copies, y->size() / rows}), extents, own);
  }
  return y;
}

}  // namespace

Tensor legalize(const Node& node) {
  if (const auto* op = node.as<Tile>()) return tiled(node.inputs[0], op->repeats, node.label);
  if (node.is<Cast>()) return legal_cast(node);
  if (const auto* op = node.as<Elementwise>()) return legal_elementwise(node, *op);
  const Type type = node.inputs[0]->type;
  const bool pools = node.is<Pool>() && node.as<Pool>()->reduction == Reduction::max;
  return is_whole(type) && (pools || node.is<Reduce, ArgMax>()) ? legal_pick(node) : Tensor();
}

}  // namespace constshape::tool::ir
