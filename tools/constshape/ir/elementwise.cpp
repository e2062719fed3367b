#include <algorithm>
#include <cmath>

#include "ir/algebra.hpp"

namespace constshape::tool::ir {
namespace {

Tensor beside(const Term& term, Tensor other) {
  if (!term.number) return term.tensor;
  return other->graph->constant(
      filled(other->type, {}, is_whole(other->type) ? held_as(other->type, *term.number) : *term.number));
}

}  // namespace

Tensor unary(const Elementwise& function, Tensor x, const Label& label) { return make(function, {x}, label); }

Tensor binary(Function function, const Term& a, const Term& b, const Label& label) {
  return make(Elementwise(function), {beside(a, b.tensor), beside(b, a.tensor)}, label);
}

Tensor select(Tensor condition, const Term& a, const Term& b, const Label& label) {
  return make(Elementwise(F::select), {condition, beside(a, b.tensor), beside(b, a.tensor)}, label);
}

Tensor cast(Tensor x, Type to, const Label& label) {
  if (!is_supported(to)) throw Refusal("it casts to " + name_of(to));
  return x->type == to ? x : make(Cast{to}, {x}, label);
}

Tensor reduce(Tensor x, Reduction reduction, Positions axes, bool keep_axes, const Label& label) {
  std::ranges::sort(axes);
  return axes.empty() ? x : make(Reduce{reduction, axes, keep_axes}, {x}, label);
}

Tensor in_reverse_order(Tensor x) { return is_whole(x->type) ? -1 - widened(x) : unary(F::neg, x); }

Tensor last_argmax(Tensor x, const ArgMax& op, const Label& label) {
  const std::int64_t count = x->extent(op.axis);
  const Tensor from_end = make(op, {slice(x, op.axis, {count - 1, count, -1})});
  return binary(F::sub, static_cast<double>(count - 1), from_end, label);
}

Tensor log_sum_exp(Tensor shifted, const Positions& axes) {
  return unary(F::log, reduce(unary(F::exp, shifted), Reduction::sum, axes));
}

Tensor log_softmax(Tensor x, const Positions& axes, const Label& label) {
  const Tensor shifted = x - reduce(x, Reduction::max, axes);
  return binary(F::sub, shifted, log_sum_exp(shifted, axes), label);
}

Tensor swish(Tensor x, float beta, const Label& label) {
  return beta == 1 ? unary(F::silu, x, label) : binary(F::mul, x, unary(F::sigmoid, x * beta), label);
}

Tensor sign(Tensor x, const Term& otherwise, const Label& label) {
  if (is_integer(x->type)) return binary(F::min, is_signed(x->type) ? binary(F::max, x, -1) : x, 1, label);
  const Tensor rest = select(binary(F::less, x, 0), -1, beside(otherwise, x));
  return select(binary(F::greater, x, 0), 1, rest, label);
}

Tensor prelu(Tensor x, Tensor slopes, const Label& label) {
  const Positions axes = varying_axes(slopes, x);
  if (const Tensor weights = weights_over(slopes, x, axes)) return make(Prelu{axes}, {x, weights}, label);
  const Tensor below = binary(F::mul, x, slopes, label);
  return select(binary(F::less, x, 0), below, x);
}

Tensor cumulative(Function function, Tensor x, int axis, bool exclusive, bool reverse) {
  const std::int64_t extent = x->extent(axis);
  const auto shifted = [&](std::int64_t by) {
    Pad border{Extents(x->extents.size()), Extents(x->extents.size()), PadMode::constant, function == F::mul ? 1 : 0};
    at(reverse ? border.after : border.before, axis) = by;
    return pad(slice(x, axis, {reverse ? by : 0, extent - by}), border);
  };
  if (exclusive && extent > 0) x = shifted(1);
  for (std::int64_t by = 1; by < extent; by *= 2) x = binary(function, x, shifted(by));
  return x;
}

Tensor range(Tensor start, Tensor limit, Tensor step) {
  if (!start->number() || !limit->number() || step->number().value_or(0) == 0)
    throw Refusal("its start, its limit and its step must each be one number, and the step not 0");
  const bool whole = is_whole(start->type);
  const Tensor backwards =
      whole ? binary(F::floor_div, cast(start, Type::int64) - cast(limit, Type::int64), cast(step, Type::int64))
            : unary(F::floor, (cast(start, Type::float64) - limit) / step);
  const std::int64_t count = std::max<std::int64_t>(0, Number(-backwards->array().at(0).real).integer);
  const auto element = [whole, type = start->type, from = start->array().at(0),
                        by = step->array().at(0)](std::int64_t i) {
    return held_as(type, whole ? Number(static_cast<std::uint64_t>(from.integer) +
                                        static_cast<std::uint64_t>(i) * static_cast<std::uint64_t>(by.integer))
                               : Number(from.real + static_cast<double>(i) * by.real));
  };
  return start->graph->constant(start->graph->budget.derive(start->type, {count}, {}, element));
}

Positions varying_axes(Tensor values, Tensor x) {
  Positions axes;
  for (int i = 0; i < values->rank(); ++i)
    if (values->extent(i) != 1) axes.push_back(i + x->rank() - values->rank());
  return axes;
}

bool can_be_weights(Tensor values, Tensor x) {
  if (!values->is_constant() || x->is_constant() || !is_real(x->type) ||
      common_extents(values->extents, x->extents) != x->extents)
    return false;
  if (!values->array().elements->at) return true;
  x->graph->budget.read(values->array());
  for (std::int64_t i = values->size(); i-- > 0;)
    if (!std::isfinite(static_cast<float>(values->array().at(i).real))) return false;
  return true;
}

Tensor weights_over(Tensor values, Tensor x, const Positions& axes) {
  const bool adds_axes = !axes.empty() && axes.front() < 0;
  if (adds_axes || !std::ranges::includes(axes, varying_axes(values, x)) || !can_be_weights(values, x)) return {};
  Extents spread(x->extents.size(), 1);
  Extents own;
  for (const int axis : axes) own.push_back(at(spread, axis) = x->extent(axis));
  return reshape(broadcast(values, spread), own);
}

}  // namespace constshape::tool::ir
