// Finds the layers that exporters take apart. Each match starts from a chain's last node and makes the whole layer
// anew; the builder then drops the parts that nothing else reads.

#include <algorithm>

#include "onnx/operators/operators.hpp"
#include "onnx/values/responses.hpp"

namespace constshape::tool::onnx {
namespace {

std::optional<Operand> whole_activation(Call& call, const Operand& y) {
  for (std::size_t i = 0; i < call.input_count(); ++i)
    if (const Operand* x = call.session.find(call.node.inputs[i]); x != nullptr && x->value == y.value)
      return std::nullopt;
  for (const Response& response : y.responses) {
    const std::optional<Function> function = activation_like(response);
    if (!function) continue;
    Operand whole = call.faultless().apply(*function, call.layer.result(y.type, response.root));
    whole.responses = y.responses;  // It may be the gate of a longer one.
    return whole;
  }
  return std::nullopt;
}

/// Of the two inputs of an Add or a Mul, the one that is not a constant, if the other is.
std::optional<std::size_t> varying_side(Call& call) {
  if (call.input(0).is_constant() == call.input(1).is_constant()) return std::nullopt;
  return call.input(0).is_constant() ? 1 : 0;
}

/// The ReduceMean that makes input `index`, if it keeps its axes.
std::optional<Call> mean_for(const Call& call, std::size_t index) {
  std::optional<Call> mean = call.producer(index, "ReduceMean");
  return mean && mean->flag("keepdims", true) ? mean : std::nullopt;
}

/// Whether the Sub `centred` is squared to make the input of `variance`.
bool is_squared_for(Call& variance, const Node& centred) {
  const Id id = centred.outputs.front();
  if (const std::optional<Call> product = variance.producer(0, "Mul"))
    return product->node.inputs == std::vector{id, id};
  std::optional<Call> power = variance.producer(0, "Pow");
  return power && power->node.inputs[0] == id && power->input(1).number() == 2;
}

/// (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon), as it is written before opset 17.
std::optional<Operand> whole_layer_norm(Call& quotient, Call& named, const Stretch& by) {
  std::optional<Call> centred = quotient.producer(0, "Sub");
  const std::optional<Call> root = quotient.producer(1, "Sqrt");
  std::optional<Call> sum = root ? root->producer(0, "Add") : std::nullopt;
  if (!centred || !sum || !sum->input(1).number() || sum->input(1).at(0) < 0 || centred->input(0).is_constant())
    return std::nullopt;
  std::optional<Call> mean = mean_for(*centred, 1);
  std::optional<Call> variance = mean_for(*sum, 0);
  if (!mean || !variance || mean->node.inputs[0] != centred->node.inputs[0] ||
      !is_squared_for(*variance, centred->node))
    return std::nullopt;
  const Positions axes = reduced_axes(*mean);
  if (axes.empty() || axes != reduced_axes(*variance)) return std::nullopt;
  return normalised(named, centred->input(0), axes, static_cast<float>(sum->input(1).at(0)), by);
}

/// A Mul by a constant, and the bias that may be added after it.
std::optional<Operand> whole_stretch(Call& product, const std::optional<Operand>& bias) {
  const std::optional<std::size_t> side = varying_side(product);
  if (!side) return std::nullopt;
  const Stretch by{product.input(1 - *side), bias};
  if (std::optional<Call> quotient = product.own_producer(*side, "Div"))
    if (std::optional<Operand> y = whole_layer_norm(*quotient, product, by)) return y;
  if (!bias || (by.scale->size() == 1 && bias->size() == 1)) return std::nullopt;
  return stretched(product, product.input(*side), by);
}

/// Keras writes relu(x) + slope * relu(-x).
std::optional<Operand> whole_prelu(Call& sum) {
  std::optional<Call> above = sum.producer(0, "Relu");
  std::optional<Call> product = sum.producer(1, "Mul");
  if (!above || !product) return std::nullopt;
  const std::optional<std::size_t> side = varying_side(*product);
  if (!side) return std::nullopt;
  const std::optional<Call> below = product->producer(*side, "Relu");
  const std::optional<Call> negated = below ? below->producer(0, "Neg") : std::nullopt;
  if (!negated || negated->node.inputs != above->node.inputs) return std::nullopt;
  return leaky(sum, above->input(0), sum.step.mul(product->input(1 - *side), scalar(-1)));
}

/// A convolution or a dense layer that lacks the bias which is added to it, perhaps after a change of shape.
std::optional<Operand> with_bias(Call& sum, std::size_t side) {
  const Operand& y = sum.input(side);
  const Operand& bias = sum.input(1 - side);
  const std::optional<Call> squeeze = sum.own_producer(side, "Squeeze");
  const std::optional<Call> reshape = squeeze ? squeeze : sum.own_producer(side, "Reshape");
  for (const std::string_view op : {"Conv", "ConvTranspose", "Gemm", "MatMul"}) {
    std::optional<Call> layer = reshape ? reshape->own_producer(0, op) : sum.own_producer(side, op);
    if (!layer || layer->has(2) || y.rank() < 2) continue;
    const Operand& own = *sum.session.find(layer->node.outputs.front());
    const bool dense = !op.starts_with("Conv");
    const int axis = dense ? y.rank() - 1 : 1;
    const bool axis_is_kept = dense ? own.rank() > 0 && own.extents.back() == y.extents.back()
                                    : own.extent(0) == y.extent(0) && own.extent(1) == y.extent(1);
    const std::optional<Operand> list = over_axes(sum, bias, y, {axis});
    if (!axis_is_kept || !list || bias.size() != y.extent(axis) || (dense && !is_matrix_of_weights(layer->input(1))))
      continue;
    return sum.step.reshape(dense ? matrix_product(*layer, list) : convolution(*layer, list), y.extents);
  }
  return std::nullopt;
}

std::optional<Operand> whole_sum(Call& sum) {
  const std::optional<std::size_t> side = varying_side(sum);
  if (!side) return whole_prelu(sum);
  std::optional<Call> product = sum.own_producer(*side, "Mul");
  return product ? whole_stretch(*product, sum.input(1 - *side)) : with_bias(sum, *side);
}

std::optional<Operand> whole_layer(Call& call, const Operand& y) {
  if (call.is("Add")) return whole_sum(call);
  if (call.is("Mul")) return whole_stretch(call, {});
  if (call.is("Div")) return whole_layer_norm(call, call, {});
  return call.is("Reshape") || call.is("Squeeze") ? whole_movement(call, y) : std::nullopt;
}

}  // namespace

Operand simplified(Call& call, const Operand& y) {
  if (y.is_constant()) return y;
  std::optional<Operand> whole = is_real(y.type) ? whole_activation(call, y) : std::nullopt;
  if (!whole) whole = whole_layer(call, y);
  return whole && whole->extents == y.extents ? *whole : y;
}

}  // namespace constshape::tool::onnx
