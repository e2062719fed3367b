// Operators that reduce axes, or work along one.

#include <algorithm>
#include <cfloat>

#include "ir/indexing.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// None if it is to change nothing.
Positions reduced_axes(Call& call) {
  const bool none_means_none = call.flag("noop_with_empty_axes");
  const Extents axes = call.list("axes", 1).value_or(Extents{});
  return axes.empty() && none_means_none ? Positions() : axes_or_all(call.input(0), axes);
}

Tensor reduced(Call& call, Tensor x, Reduction reduction, const Label& label) {
  return reduce(x, reduction, reduced_axes(call), call.flag("keepdims", true), label);
}

template <Reduction Kind>
Tensor reduce_op(Call& call) {
  return reduced(call, call.input(0), Kind, call.name);
}

Tensor reduce_log_sum_exp_op(Call& call) {
  const Positions axes = reduced_axes(call);
  const Tensor x = call.input(0);
  // A finite shift leaves an infinite element as it is.
  const Tensor shift = unary({F::clip, -FLT_MAX, FLT_MAX}, reduce(x, Reduction::max, axes));
  const Tensor y = binary(F::add, log_sum_exp(x - shift, axes), shift, call.name);
  return reshape(y, reduced_extents(x->extents, axes, call.flag("keepdims", true)));
}

Tensor arg_op(Call& call) {
  const bool last = call.flag("select_last_index");
  const ArgmaxOptions options{.keep_axes = call.flag("keepdims", true), .nan_wins = true};
  const Tensor x = call.is("ArgMin") ? in_reverse_order(call.input(0)) : call.input(0);
  const ArgMax op{x->position(call.integer("axis", 0)), options};
  return last ? last_argmax(x, op, call.name) : make(op, {x}, call.name);
}

/// Before opset 13 it works on all the axes from `axis` on, as if they were one.
Tensor softmax_op(Call& call) {
  const Tensor x = call.input(0);
  const bool flattens = call.node.opset < 13;
  const int axis = x->position(call.integer("axis", flattens ? 1 : -1));
  Positions axes = positions_from(axis, flattens ? x->rank() : axis + 1);
  std::erase_if(axes, [&](int other) { return x->extent(other) == 1; });
  if (axes.empty()) axes = {axis};
  if (call.is("LogSoftmax")) return log_softmax(x, axes, call.name);
  const Tensor rows = axes.size() == 1 ? x : reshape(x, {count_of(x->extents, 0, axis), -1});
  const int along = axes.size() == 1 ? axes[0] : 1;
  if (call.is("Softmax")) return reshape(make(Softmax{along}, {rows}, call.name), x->extents);
  const Tensor best = make(ArgMax{along, {.keep_axes = false, .nan_wins = true}}, {rows});
  return reshape(cast(one_hot(best, along, {rows->extent(along)}, call.name), x->type), x->extents);
}

Tensor one_hot_op(Call& call) {
  const std::int64_t axis = call.integer("axis", -1);
  const std::int64_t depth = call.number(1, "depth").integer;
  const Tensor values = call.input(2);
  if (values->size() != 2) throw Refusal("it needs two values");
  const Tensor indices = cast(call.input(0), is_integer(call.input(0)->type) ? call.input(0)->type : Type::int32);
  const Tensors off_and_on = split(reshape(values, {2}), 0, {1, 1}, {});
  return one_hot(indices, axis, {depth, true}, off_and_on[1], off_and_on[0], call.name);
}

/// The negative log-likelihood of the labels, and the logarithms that it is taken from.
Tensors loss_op(Call& call) {
  const std::size_t reduction = call.choice("reduction", {"mean", "sum", "none"});
  const std::optional<std::int64_t> ignored = call.attribute<std::int64_t>("ignore_index");
  const Tensor x = call.input(0);
  const Tensor logarithms = call.is("SoftmaxCrossEntropyLoss") ? log_softmax(x, {x->position(1)}, {}) : x;
  const Tensor labels = reshape(call.input(1), reduced_extents(x->extents, {1}, true));
  Tensor hot = cast(one_hot(reshape(labels, without_axis(x->extents, 1)), 1, {x->extent(1)}), Type::boolean);
  if (ignored) hot = binary(F::logical_and, hot, binary(F::not_equal, labels, call.scalar(labels->type, *ignored)));
  Extents per_class(x->extents.size(), 1);
  per_class[1] = x->extent(1);
  const Tensor weights = call.has(2) ? reshape(call.input(2), per_class) : call.scalar(x->type, 1);
  const Positions axes = reduction == 2 ? Positions{1} : in_order(per_class.size());
  const auto total = [&](Tensor terms) { return reduce(select(hot, terms, 0), Reduction::sum, axes, false); };
  const Tensor loss = unary(F::neg, total(logarithms * weights), reduction == 0 ? "" : call.name);
  return {reduction == 0 ? binary(F::div, loss, total(weights), call.name) : loss, logarithms};
}

Tensor cumulative_op(Call& call) {
  const bool exclusive = call.flag("exclusive");
  const bool reverse = call.flag("reverse");
  const std::int64_t axis = call.number(1, "axis").integer;
  const Tensor x = call.input(0);
  return call.is("CumSum") ? cumsum(x, {x->position(axis), {exclusive, reverse}}, call.name)
                           : cumulative(F::mul, x, x->position(axis), exclusive, reverse);
}

Tensor global_pool_op(Call& call) {
  const Tensor x = call.input(0);
  const Reduction reduction = call.is("GlobalMaxPool") ? Reduction::max : Reduction::mean;
  if (x->is_constant() || x->rank() > 5) return reduce(x, reduction, positions_from(2, x->rank()), true, call.name);
  return make(GlobalPool{reduction}, {x}, call.name);
}

Tensor global_lp_pool_op(Call& call) {
  const auto p = static_cast<double>(call.integer("p", 2));
  if (p < 1) throw Refusal("p is below 1");
  const Tensor powers = power(unary(F::abs, call.input(0)), p);
  return power(reduce(powers, Reduction::sum, positions_from(2, powers->rank())), 1 / p, call.name);
}

}  // namespace

Operators reductions() {
  return {
      {"ArgMax", arg_op},
      {"ArgMin", arg_op},
      {"CumProd", cumulative_op},
      {"CumSum", cumulative_op},
      {"GlobalAveragePool", global_pool_op},
      {"GlobalLpPool", global_lp_pool_op},
      {"GlobalMaxPool", global_pool_op},
      {"Hardmax", softmax_op},
      {"LogSoftmax", softmax_op},
      {"NegativeLogLikelihoodLoss", loss_op},
      {"OneHot", one_hot_op},
      {"Softmax", softmax_op},
      {"SoftmaxCrossEntropyLoss", loss_op},
      {"ReduceLogSumExp", reduce_log_sum_exp_op},
      {"ReduceMax", reduce_op<Reduction::max>},
      {"ReduceMean", reduce_op<Reduction::mean>},
      {"ReduceMin", reduce_op<Reduction::min>},
      {"ReduceProd", reduce_op<Reduction::prod>},
      {"ReduceSum", reduce_op<Reduction::sum>},
      {"ReduceL1", [](Call& c) { return reduced(c, unary(F::abs, c.input(0)), Reduction::sum, c.name); }},
      {"ReduceL2",
       [](Call& c) { return unary(F::sqrt, reduced(c, power(c.input(0), 2), Reduction::sum, {}), c.name); }},
      {"ReduceLogSum", [](Call& c) { return unary(F::log, reduced(c, c.input(0), Reduction::sum, {}), c.name); }},
      {"ReduceSumSquare", [](Call& c) { return reduced(c, power(c.input(0), 2), Reduction::sum, c.name); }},
  };
}

}  // namespace constshape::tool::onnx
