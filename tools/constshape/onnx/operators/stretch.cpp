// Scales and biases that are constants, as the weights of a layer.

#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// Both parts over just these axes of `x`, if they can be.
std::optional<Affine> affine_over(Call& call, const Stretch& by, const Operand& x, const Positions& axes) {
  const std::optional<Operand> scale = by.scale ? over_axes(call, *by.scale, x, axes) : std::nullopt;
  const std::optional<Operand> bias = by.bias ? over_axes(call, *by.bias, x, axes) : std::nullopt;
  if (scale.has_value() != by.scale.has_value() || bias.has_value() != by.bias.has_value()) return std::nullopt;
  Folder& folder = call.session.folder;
  return Affine{scale ? folder.weights(*scale) : Stored{}, bias ? folder.weights(*bias) : Stored{}};
}

}  // namespace

Positions varying_axes(const Operand& values, const Operand& x) {
  Positions axes;
  for (int i = 0; i < values.rank(); ++i)
    if (values.extent(i) != 1) axes.push_back(i + x.rank() - values.rank());
  return axes;
}

std::optional<Operand> over_axes(const Call& call, const Operand& values, const Operand& x, const Positions& axes) {
  if (!values.is_constant() || x.is_constant() || common_extents(values.extents, x.extents) != x.extents ||
      !std::ranges::includes(axes, varying_axes(values, x)))
    return std::nullopt;
  Extents spread(x.extents.size(), 1);
  Extents own;
  for (const int axis : axes) own.push_back(spread[static_cast<std::size_t>(axis)] = x.extent(axis));
  return call.step.reshape(call.step.broadcast(values, spread), own);
}

Operand stretched(Call& call, const Operand& x, const Stretch& by) {
  if (!by.scale) return by.bias ? call.layer.add(x, *by.bias) : x;
  if (!by.bias) return call.layer.mul(x, *by.scale);
  const Positions axes = varying_axes(by.scale->size() > 1 ? *by.scale : *by.bias, x);
  if (const std::optional<Affine> tensors = axes.size() == 1 ? affine_over(call, by, x, axes) : std::nullopt)
    return call.layer.result(x.type,
                             call.builder.scale(call.weights_name(), call.layer.floats(x), axes[0], {}, *tensors));
  return call.layer.add(call.step.mul(x, *by.scale), *by.bias);
}

Operand normalised(Call& call, const Operand& x, const Positions& axes, float epsilon, const Stretch& by) {
  const std::optional<Affine> tensors = affine_over(call, by, x, axes);
  const LayerNormOptions options{epsilon, tensors && by.scale, tensors && by.bias};
  const Operand y = call.layer.result(x.type, call.builder.layer_norm(call.weights_name(), call.layer.floats(x), axes,
                                                                      options, tensors.value_or(Affine{})));
  return tensors ? y : stretched(call, y, by);
}

}  // namespace constshape::tool::onnx
