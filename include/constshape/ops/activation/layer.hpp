#pragma once

#include <constshape/ops/activation/math.hpp>
#include <constshape/ops/activation/operator.hpp>
#include <constshape/ops/common/slips.hpp>

namespace constshape {

/// For `prelu`.
struct PreluOptions {
  Axes axes = Axis::C;  ///< Those along which the slope varies. With `{}` there is one slope.
};

namespace detail {

struct PreluOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("prelu");
  static constexpr Traits traits{
      .elementwise = true, .in_place = true, .takes_activation = true, .channels = ChannelUse::first};
  static constexpr RoleFacts roles[] = {{Role::weight, "/alpha", ".weight"}};
};

}  // namespace detail

/// `relu` is max(x, 0), and `leaky_relu` is slope * x where x is negative.
constexpr Tensor relu(const LayerName& name, Tensor x) {
  return detail::activate(name, "relu", x, {detail::ActivationKind::relu});
}
constexpr Tensor leaky_relu(const LayerName& name, Tensor x, float slope) {
  return detail::activate(name, "leaky_relu", x, {detail::ActivationKind::leaky_relu, slope});
}
/// `clip` limits x to the range from low to high, and `relu6` to that from 0 to 6.
constexpr Tensor relu6(const LayerName& name, Tensor x) {
  return detail::activate(name, "relu6", x, {detail::ActivationKind::clip, 0, 6});
}
constexpr Tensor clip(const LayerName& name, Tensor x, float low, float high) {
  return detail::activate(name, "clip", x, {detail::ActivationKind::clip, low, high});
}
/// alpha * (exp(x) - 1) where x is negative, and x elsewhere.
constexpr Tensor elu(const LayerName& name, Tensor x, float alpha) {
  return detail::activate(name, "elu", x, {detail::ActivationKind::elu, alpha});
}
/// `sigmoid` is 1 / (1 + exp(-x)), and `tanh` the hyperbolic tangent.
constexpr Tensor sigmoid(const LayerName& name, Tensor x) {
  return detail::activate(name, "sigmoid", x, {detail::ActivationKind::sigmoid});
}
constexpr Tensor tanh(const LayerName& name, Tensor x) {
  return detail::activate(name, "tanh", x, {detail::ActivationKind::tanh});
}
/// clip(slope * x + offset, 0, 1). The slope is 0.2 in ONNX and Keras 2, and 1/6 in PyTorch and Keras 3.
constexpr Tensor hard_sigmoid(const LayerName& name, Tensor x, float slope, float offset) {
  return detail::activate(name, "hard_sigmoid", x, {detail::ActivationKind::hard_sigmoid, slope, offset});
}
/// x * clip(x / 6 + 0.5, 0, 1)
constexpr Tensor hard_swish(const LayerName& name, Tensor x) {
  return detail::activate(name, "hard_swish", x, {detail::ActivationKind::hard_swish});
}
/// x * sigmoid(x), also known as swish.
constexpr Tensor silu(const LayerName& name, Tensor x) {
  return detail::activate(name, "silu", x, {detail::ActivationKind::silu});
}
/// The exact form, with erf.
constexpr Tensor gelu(const LayerName& name, Tensor x) {
  return detail::activate(name, "gelu", x, {detail::ActivationKind::gelu});
}
/// The approximation with tanh.
constexpr Tensor gelu_tanh(const LayerName& name, Tensor x) {
  return detail::activate(name, "gelu_tanh", x, {detail::ActivationKind::gelu_tanh});
}
/// log(1 + exp(x))
constexpr Tensor softplus(const LayerName& name, Tensor x) {
  return detail::activate(name, "softplus", x, {detail::ActivationKind::softplus});
}
/// x * tanh(softplus(x))
constexpr Tensor mish(const LayerName& name, Tensor x) {
  return detail::activate(name, "mish", x, {detail::ActivationKind::mish});
}

/// A leaky ReLU whose slopes are learned.
constexpr Tensor prelu(const LayerName& name, Tensor x, const PreluOptions& options = {}) {
  detail::Draft layer(name, "prelu", detail::operator_of<detail::PreluOp>, x);
  if (!layer.select(options.axes)) return x;
  layer.add_weights(0, detail::keep_only(layer.in, layer.node.axes).size());
  return layer.commit();
}

// The same, with no name.
constexpr Tensor relu(Tensor x, SourceLine at = SourceLine::here()) { return relu(at, x); }
constexpr Tensor leaky_relu(Tensor x, float slope, SourceLine at = SourceLine::here()) {
  return leaky_relu(at, x, slope);
}
constexpr Tensor relu6(Tensor x, SourceLine at = SourceLine::here()) { return relu6(at, x); }
constexpr Tensor clip(Tensor x, float low, float high, SourceLine at = SourceLine::here()) {
  return clip(at, x, low, high);
}
constexpr Tensor elu(Tensor x, float alpha, SourceLine at = SourceLine::here()) { return elu(at, x, alpha); }
constexpr Tensor sigmoid(Tensor x, SourceLine at = SourceLine::here()) { return sigmoid(at, x); }
constexpr Tensor tanh(Tensor x, SourceLine at = SourceLine::here()) { return tanh(at, x); }
constexpr Tensor hard_sigmoid(Tensor x, float slope, float offset, SourceLine at = SourceLine::here()) {
  return hard_sigmoid(at, x, slope, offset);
}
constexpr Tensor hard_swish(Tensor x, SourceLine at = SourceLine::here()) { return hard_swish(at, x); }
constexpr Tensor silu(Tensor x, SourceLine at = SourceLine::here()) { return silu(at, x); }
constexpr Tensor gelu(Tensor x, SourceLine at = SourceLine::here()) { return gelu(at, x); }
constexpr Tensor gelu_tanh(Tensor x, SourceLine at = SourceLine::here()) { return gelu_tanh(at, x); }
constexpr Tensor softplus(Tensor x, SourceLine at = SourceLine::here()) { return softplus(at, x); }
constexpr Tensor mish(Tensor x, SourceLine at = SourceLine::here()) { return mish(at, x); }

CONSTSHAPE_DETAIL_SLIPS(leaky_relu, .example = "leaky_relu(x, 0.01F), with the slope that was trained")
CONSTSHAPE_DETAIL_SLIPS(elu, .example = "elu(x, 1.0F), with the alpha that was trained")
CONSTSHAPE_DETAIL_SLIPS(prelu, .example = R"(prelu("prelu1", x))", .needs_name = true)

}  // namespace constshape
