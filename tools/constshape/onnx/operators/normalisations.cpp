#include <algorithm>
#include <cfloat>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

float epsilon_of(Call& call) {
  call.ignore({"stash_type"});  // The statistics are float32 here, whichever it asks for.
  return call.real("epsilon", 1e-5F);
}

Operand inverse_root(Call& call, const Operand& variance) {
  return call.step.apply(functions::pow.with(-0.5), call.step.add(variance, scalar(epsilon_of(call))));
}

/// Input `index`, which has a value for each position along axis 1 of `x`, shaped to be broadcast over it.
Operand per_channel(Call& call, std::size_t index, const Operand& x) {
  const Operand& values = call.input(index);
  Extents extents(static_cast<std::size_t>(x.rank() - x.position(1)), 1);
  extents.front() = x.extent(1);
  if (values.size() != x.extent(1))
    call.layer.fault(
        x, "it has weights for " + std::to_string(values.size()) + " channels, not " + std::to_string(x.extent(1)));
  return call.step.reshape(values, extents);
}

/// PyTorch writes a group norm as an instance norm whose weights change nothing.
std::optional<Operand> unless_all(double neutral, const Operand& values) {
  constexpr std::int64_t most_read = 1 << 16;
  bool idle = values.is_constant() && values.size() < most_read;
  for (std::int64_t i = 0; idle && i < values.size(); ++i) idle = values.at(i) == neutral;
  return idle ? std::nullopt : std::optional(values);
}

Operand batch_normalization_op(Call& call) {
  call.ignore({"momentum"});
  const bool has_statistics = std::ranges::count(call.node.outputs, absent) + 1 < std::ssize(call.node.outputs);
  if (call.flag("training_mode") || has_statistics)
    throw Refusal("it is in training mode. Export the model for inference");
  if (!call.flag("spatial", true)) throw Refusal("spatial is 0");
  const float epsilon = epsilon_of(call);
  const Operand& x = call.input(0);
  // For the layer norm of Keras 2, tf2onnx computes the statistics.
  if (x.is_constant() || !call.input(1).is_constant() || !call.input(2).is_constant() || !call.input(3).is_constant() ||
      !call.input(4).is_constant()) {
    const Operand gain = call.step.mul(per_channel(call, 1, x), inverse_root(call, per_channel(call, 4, x)));
    return stretched(call, call.step.sub(x, per_channel(call, 3, x)), {gain, per_channel(call, 2, x)});
  }
  const auto tensor = [&](std::size_t index) { return call.session.folder.weights(call.input(index)); };
  const Affine tensors{tensor(1), tensor(2), tensor(3), tensor(4)};
  return call.layer.result(x.type,
                           call.builder.batch_norm(call.weights_name(), call.layer.floats(x), 1, {epsilon}, tensors));
}

/// x, standardised over the axes, then stretched by the weights of each channel.
Operand stretched_by_channel(Call& call, const Operand& x, const Positions& axes, const Extents& extents) {
  const Operand& weighted = call.input(1).size() == x.extent(1) ? x : call.input(0);
  const Stretch by{unless_all(1, per_channel(call, 1, weighted)), unless_all(0, per_channel(call, 2, weighted))};
  const std::string name = call.weights_name() + (by.scale || by.bias ? ".standardised" : "");
  const Operand y = call.layer.result(
      x.type, call.builder.layer_norm(name, call.step.floats(x), axes, {epsilon_of(call), false, false}, {}));
  return call.step.reshape(stretched(call, call.step.reshape(y, weighted.extents), by), extents);
}

Operand instance_normalization_op(Call& call) {
  const Operand& x = call.input(0);
  if (x.rank() < 3) call.layer.fault(x, "it needs a batch, channels and at least one more axis");
  call.builder.expect_image(call.step.floats(x));
  return stretched_by_channel(call, x, positions_from(2, x.rank()), x.extents);
}

/// Its weights are for each group in opset 18, and for each channel from opset 21.
Operand group_normalization_op(Call& call) {
  const auto groups = call.required<std::int64_t>("num_groups");
  const Operand& x = call.input(0);
  if (groups < 1 || x.extent(x.position(1)) % groups != 0)
    call.layer.fault(x, "its channels cannot be divided into " + std::to_string(groups) + " groups");
  return stretched_by_channel(call, call.step.reshape(x, {x.extent(0), groups, -1}), {2}, x.extents);
}

Positions trailing_axes(Call& call) {
  const Operand& x = call.input(0);
  return positions_from(x.position(call.integer("axis", -1)), x.rank());
}

Operand mean_square(const Call& call, const Operand& x, const Positions& axes) {
  return call.step.reduce(call.step.apply(functions::pow.with(2), x), Reduction::mean, axes);
}

Operand layer_normalization_op(Call& call) {
  const Operand& x = call.input(0);
  const Positions axes = trailing_axes(call);
  if (call.wants(1) || call.wants(2)) {
    const Operand mean = call.step.reduce(x, Reduction::mean, axes);
    call.give(1, mean);
    call.give(2, inverse_root(call, mean_square(call, call.step.sub(x, mean), axes)));
  }
  return normalised(call, x, axes, epsilon_of(call), {call.input(1), call.optional_input(2)});
}

Operand rms_normalization_op(Call& call) {
  const Operand& x = call.input(0);
  return stretched(call, call.step.mul(x, inverse_root(call, mean_square(call, x, trailing_axes(call)))),
                   {call.input(1)});
}

Operand mean_variance_normalization_op(Call& call) {
  const Operand& x = call.input(0);
  Positions axes = x.positions(call.attribute<Extents>("axes").value_or(Extents{0, 2, 3}));
  if (axes.empty()) axes = positions_from(0, x.rank());
  const Operand centred = call.step.sub(x, call.step.reduce(x, Reduction::mean, axes));
  const Operand deviation = call.step.apply(functions::sqrt, mean_square(call, centred, axes));
  return call.layer.div(centred, call.step.add(deviation, scalar(call.real("epsilon", 1e-9F))));
}

Operand lp_normalization_op(Call& call) {
  const std::int64_t p = call.integer("p", 2);
  if (p != 1 && p != 2) throw Refusal("p is neither 1 nor 2");
  const Operand& x = call.input(0);
  const Operand terms = call.step.apply(p == 1 ? functions::abs : functions::pow.with(2), x);
  Operand norm = call.step.reduce(terms, Reduction::sum, {x.position(call.integer("axis", -1))});
  if (p == 2) norm = call.step.apply(functions::sqrt, norm);
  // Zeros stay zeros.
  return call.layer.div(x, call.step.combine(Arithmetic::max, norm, scalar(FLT_MIN)));
}

Operand lrn_op(Call& call) {
  LrnOptions options{call.required<std::int64_t>("size"), call.real("alpha", 1e-4F), call.real("beta", 0.75F),
                     call.real("bias", 1), true};
  if (options.size > 0 && options.size % 2 == 0) options.before = options.size / 2 - 1;
  const Operand& x = call.input(0);
  return call.layer.result(x.type, call.builder.lrn(call.layer.name(), call.layer.floats(x), options));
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
