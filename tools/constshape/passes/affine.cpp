// Constants that are added or multiplied become the weights of the layer before them.

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

Tensor into_layer_norm(Tensor norm, Tensor values, bool is_scale) {
  const auto* op = norm->as<LayerNorm>();
  if (!op || norm->shared || op->options.bias || (is_scale ? op->options.scale : !op->centred)) return {};
  const Tensor weights = weights_over(values, norm, op->axes);
  if (!weights || (values->size() == 1 && weights->size() > 1)) return {};
  LayerNorm wider = *op;
  (is_scale ? wider.options.scale : wider.options.bias) = true;
  Tensors inputs = norm->inputs;
  inputs.push_back(weights);
  return make(wider, inputs, norm->label);
}

/// A convolution or a dense layer, perhaps behind reshapes that leave its channels as they are.
Tensor into_bias(Tensor y, Tensor bias) {
  const Tensor layer = unshaped(y);
  if ((!layer->is<Conv>() && !layer->as<Dense>()) || layer->shared) return {};
  const int axis = layer->is<Dense>() || y->graph->dialect.channels == Channels::last ? -1 : 1;
  if (y->rank() < (axis < 0 ? 1 : 2) || y->extent(axis) != layer->extent(axis) || bias->size() != y->extent(axis) ||
      (axis > 0 && y->extent(0) != layer->extent(0)))
    return {};
  Tensor sum = weights_over(bias, y, {y->position(axis)});
  if (!sum) return {};
  if (layer->inputs.size() > 2) sum = sum + reshape(layer->inputs[2], sum->extents);
  return reshape(make(layer->op, {layer->inputs[0], layer->inputs[1], sum}, layer->label), y->extents);
}

/// A dense layer whose units have become several axes, as Keras's heads do.
Tensor into_split_bias(Tensor y, Tensor bias) {
  const Tensor layer = unshaped(y);
  if (!layer->is<Dense>() || layer->shared || bias->size() != layer->extent(-1) || !can_be_weights(bias, y) ||
      without_ones(bias->extents).size() < 2)
    return {};
  if (count_of(y->extents, varying_axes(bias, y).front(), y->rank()) != bias->size()) return {};
  return reshape(layer + reshape(bias, {bias->size()}), y->extents);
}

Tensor into_scale(Tensor product, Tensor bias) {
  return either_way(product->shared ? Tensor() : product, F::mul, [&](Tensor x, Tensor scale) {
    const Positions axes = varying_axes(scale->size() > 1 ? scale : bias, x);
    const Tensor weights = axes.size() == 1 ? weights_over(scale, x, axes) : Tensor();
    const Tensor biases = weights ? weights_over(bias, x, axes) : Tensor();
    const std::string& name = product->label.name.empty() ? product->origin->fallback : product->label.name;
    return biases ? make(Scale{axes[0], {}}, {x, weights, biases}, name) : Tensor();
  });
}

}  // namespace

Tensor fuse_affine(const Node& node) {
  if (!is_real(node.type)) return {};
  if (node.is(F::mul))
    return either_way(Tensor(node), F::mul, [](Tensor x, Tensor scale) { return into_layer_norm(x, scale, true); });
  return either_way(Tensor(node), F::add, [](Tensor x, Tensor bias) {
    if (!bias->is_constant()) return Tensor();
    if (x->is<LayerNorm>()) return into_layer_norm(x, bias, false);
    if (x->is(F::mul)) return into_scale(x, bias);
    const Tensor y = into_bias(x, bias);
    return y ? y : into_split_bias(x, bias);
  });
}

}  // namespace constshape::tool::ir
