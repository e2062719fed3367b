#include <algorithm>
#include <cfloat>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

float epsilon_of(Call& call) {
  call.ignore({"stash_type"});  // The statistics are float32 here, whichever it asks for.
  return call.real("epsilon", 1e-5F);
}

Tensor inverse_root(Call& call, Tensor variance) { return power(variance + epsilon_of(call), -0.5); }
Tensor mean_square(Tensor x, const Positions& axes) { return reduce(power(x, 2), Reduction::mean, axes); }

/// Input `index`, which has a value for each position along axis 1 of `x`, shaped to be broadcast over it.
Tensor per_channel(Call& call, std::size_t index, Tensor x) {
  const Tensor values = call.input(index);
  Extents extents(static_cast<std::size_t>(x->rank() - x->position(1)), 1);
  extents.front() = x->extent(1);
  if (values->size() != x->extent(1))
    fault(x, "it has weights for " + std::to_string(values->size()) + " channels, not " + std::to_string(x->extent(1)));
  return reshape(values, extents);
}

/// PyTorch writes a group norm as an instance norm whose weights change nothing.
bool is_all(double neutral, Tensor values) {
  constexpr std::int64_t most_read = 1 << 16;
  bool idle = values->is_constant() && values->size() < most_read;
  for (std::int64_t i = 0; idle && i < values->size(); ++i) idle = values->array().at(i).real == neutral;
  return idle;
}

Tensor batch_normalization_op(Call& call) {
  call.ignore({"momentum"});
  const bool has_statistics = std::ranges::count(call.node.outputs, absent) + 1 < std::ssize(call.node.outputs);
  if (call.flag("training_mode") || has_statistics)
    throw Refusal("it is in training mode. Export the model for inference");
  if (!call.flag("spatial", true)) throw Refusal("spatial is 0");
  const Tensors in{call.input(0), call.input(3), call.input(4), call.input(1), call.input(2)};
  const Tensor x = in[0];
  if (!x->is_constant() && std::ranges::count_if(in, &Node::is_constant) == 4)
    return make(BatchNorm{x->position(1), {epsilon_of(call)}}, in, call.name);
  // For the layer norm of Keras 2, tf2onnx computes the statistics.
  const Tensor gain = per_channel(call, 1, x) * inverse_root(call, per_channel(call, 4, x));
  return binary(F::add, (x - per_channel(call, 3, x)) * gain, per_channel(call, 2, x), call.name);
}

/// `x`, standardised over the axes, then stretched by the weights of each channel or group.
Tensor standardised(Call& call, Tensor x, const Positions& axes) {
  const Tensor weighted = call.input(1)->size() == x->extent(1) ? x : call.input(0);
  const Tensor scale = per_channel(call, 1, weighted);
  const Tensor bias = per_channel(call, 2, weighted);
  const bool scales = !is_all(1, scale);
  const bool shifts = !is_all(0, bias);
  const std::string& name = call.operation.fallback;
  Tensor y =
      make(LayerNorm{axes, {epsilon_of(call), false, false}}, {x}, scales || shifts ? name + ".standardised" : name);
  y = reshape(y, weighted->extents);
  if (scales) y = binary(F::mul, y, scale, name);
  return reshape(shifts ? binary(F::add, y, bias, scales ? "" : name) : y, call.input(0)->extents);
}

Tensor instance_normalization_op(Call& call) {
  const Tensor x = call.input(0);
  if (x->rank() < 3) fault(x, "it needs a batch, channels and at least one more axis");
  if (!x->is_constant()) call.graph.rules.expect_image(x);
  return standardised(call, x, positions_from(2, x->rank()));
}

/// Its weights are for each group in opset 18, and for each channel from opset 21.
Tensor group_normalization_op(Call& call) {
  const auto groups = call.required<std::int64_t>("num_groups");
  const Tensor x = call.input(0);
  if (groups < 1 || x->extent(1) % groups != 0)
    fault(x, "its channels cannot be divided into " + std::to_string(groups) + " groups");
  return standardised(call, reshape(x, {x->extent(0), groups, -1}), {2});
}

Positions trailing_axes(Call& call) {
  const Tensor x = call.input(0);
  return positions_from(x->position(call.integer("axis", -1)), x->rank());
}

Tensors layer_normalization_op(Call& call) {
  const Tensor x = call.input(0);
  const Positions axes = trailing_axes(call);
  Tensor y = make(LayerNorm{axes, {epsilon_of(call), false, false}}, {x}, call.name) * call.input(1);
  if (call.has(2)) y = y + call.input(2);
  if (!call.wants(1) && !call.wants(2)) return {y};
  const Tensor mean = reduce(x, Reduction::mean, axes);
  return {y, mean, inverse_root(call, mean_square(x - mean, axes))};
}

Tensor rms_normalization_op(Call& call) {
  const LayerNorm op{trailing_axes(call), {epsilon_of(call), false, false}, false};
  return make(op, {call.input(0)}, call.name) * call.input(1);
}

Tensor mean_variance_normalization_op(Call& call) {
  const Tensor x = call.input(0);
  const Positions axes = axes_or_all(x, call.attribute<Extents>("axes").value_or(Extents{0, 2, 3}));
  const Tensor centred = x - reduce(x, Reduction::mean, axes);
  return binary(F::div, centred, unary(F::sqrt, mean_square(centred, axes)) + call.real("epsilon", 1e-9F), call.name);
}

Tensor lp_normalization_op(Call& call) {
  const std::int64_t p = call.integer("p", 2);
  if (p != 1 && p != 2) throw Refusal("p is neither 1 nor 2");
  const Tensor x = call.input(0);
  Tensor norm =
      reduce(p == 1 ? unary(F::abs, x) : power(x, 2), Reduction::sum, {x->position(call.integer("axis", -1))});
  if (p == 2) norm = unary(F::sqrt, norm);
  return binary(F::div, x, binary(F::max, norm, FLT_MIN), call.name);  // Zeros stay zeros.
}

Tensor lrn_op(Call& call) {
  LrnOptions options{call.required<std::int64_t>("size"), call.real("alpha", 1e-4F), call.real("beta", 0.75F),
                     call.real("bias", 1), true};
  if (options.size > 0 && options.size % 2 == 0) options.before = options.size / 2 - 1;
  return make(options, {call.input(0)}, call.name);
}

}  // namespace

Operators normalisations() {
  return {{"BatchNormalization", batch_normalization_op},
          {"GroupNormalization", group_normalization_op},
          {"InstanceNormalization", instance_normalization_op},
          {"LayerNormalization", layer_normalization_op},
          {"LpNormalization", lp_normalization_op},
          {"LRN", lrn_op},
          {"MeanVarianceNormalization", mean_variance_normalization_op},
          {"RMSNormalization", rms_normalization_op}};
}

}  // namespace constshape::tool::onnx
