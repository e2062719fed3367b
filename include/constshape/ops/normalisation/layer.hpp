#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/normalisation/operators.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

/// For `batch_norm`.
struct BatchNormOptions {
  detail::Optional<float> epsilon{};  ///< Added to the variance. Required.
  bool scale = true;                  ///< Whether it has gamma. Caffe's has neither, and is followed by `scale`.
  bool bias = true;                   ///< Whether it has beta.
  Axis axis = Axis::C;                ///< That along which the weights vary.
};

/// For `scale`.
struct ScaleOptions {
  bool scale = true;    ///< Whether it multiplies by a weight.
  bool bias = true;     ///< Whether it adds a bias.
  Axis axis = Axis::C;  ///< That along which the weights vary.
};

/// For `layer_norm`.
struct LayerNormOptions {
  detail::Optional<float> epsilon{};  ///< Added to the variance. Required.
  bool scale = true;                  ///< Whether it multiplies by a weight.
  bool bias = true;                   ///< Whether it adds a bias.
};

/// For `rms_norm`.
struct RmsNormOptions {
  detail::Optional<float> epsilon{};  ///< Added to the mean of the squares. Required.
  bool scale = true;                  ///< Whether it multiplies by a weight.
};

/// For `lrn`: x / (bias + alpha * sum of squares over the window) ^ beta
struct LrnOptions {
  std::int64_t size = unset;              ///< Twice TensorFlow's depth_radius, plus 1. Required.
  detail::Optional<float> alpha{};        ///< The factor of the sum. Required.
  detail::Optional<float> beta{};         ///< The exponent. Required.
  detail::Optional<float> bias{};         ///< Called k in Caffe and PyTorch. Required.
  detail::Optional<bool> divide_alpha{};  ///< By the window's size: false in TensorFlow, true elsewhere. Required.
  std::int64_t before = unset;            ///< Taps before the centre. Required if the size is even.
  bool within_channel = false;            ///< Caffe's square window over the spatial axes. Its bias is always 1.
};

namespace detail {

constexpr bool set_epsilon(Draft& layer, std::optional<float> epsilon,
                           const char* usual = " Left out, it is 1e-3 in Keras and 1e-5 elsewhere.") {
  if (!epsilon) return layer.refuse_missing("epsilon", usual);
  layer.add_options(*epsilon);
  if (!layer.finite("epsilon", *epsilon)) return false;
  return *epsilon >= 0 ||
         layer.refuse(FaultKind::bad_option, {".", say("epsilon", Label::option), " is negative. Make it at least 0."});
}

/// Gives the layer a scale and a bias for each position along its selected axes. Returns how many those are.
constexpr std::int64_t add_affine(Draft& layer, bool scale, bool bias) {
  const std::int64_t count = keep_only(layer.in, layer.node.axes).size();
  layer.add_weights(0, scale ? count : 0);
  layer.add_weights(1, bias ? count : 0);
  return count;
}

}  // namespace detail

/// Batch normalisation with the moving mean and variance, as in inference.
constexpr Tensor batch_norm(const LayerName& name, Tensor x, const BatchNormOptions& options) {
  detail::Draft layer(name, "batch_norm", detail::operator_of<detail::BatchNormOp>, x);
  if (!layer.select(options.axis) || !detail::set_epsilon(layer, options.epsilon)) return x;
  const std::int64_t channels = detail::add_affine(layer, options.scale, options.bias);
  layer.add_weights(2, channels);
  layer.add_weights(3, channels);
  return layer.commit();
}

/// A learned scale and bias for each channel.
constexpr Tensor scale(const LayerName& name, Tensor x, const ScaleOptions& options = {}) {
  detail::Draft layer(name, "scale", detail::operator_of<detail::ScaleOp>, x);
  if (!layer.select(options.axis)) return x;
  detail::add_affine(layer, options.scale, options.bias);
  return layer.commit();
}

/// Gives the elements along `axes` a mean of 0 and a variance of 1, then a learned scale and bias.
constexpr Tensor layer_norm(const LayerName& name, Tensor x, const Axes& axes, const LayerNormOptions& options) {
  detail::Draft layer(name, "layer_norm", detail::operator_of<detail::LayerNormOp>, x);
  if (!layer.select(axes) || !layer.needs_axes() || !detail::set_epsilon(layer, options.epsilon)) return x;
  detail::add_affine(layer, options.scale, options.bias);
  return layer.commit();
}

/// Divides the elements along `axes` by the root of the mean of their squares, then multiplies by a learned scale.
constexpr Tensor rms_norm(const LayerName& name, Tensor x, const Axes& axes, const RmsNormOptions& options) {
  detail::Draft layer(name, "rms_norm", detail::operator_of<detail::RmsNormOp>, x);
  if (!layer.select(axes) || !layer.needs_axes() ||
      !detail::set_epsilon(layer, options.epsilon, " Left out, it is 1e-6 in Keras and 1.1920929e-7 in PyTorch."))
    return x;
  if (options.scale) layer.add_weights(0, detail::keep_only(layer.in, layer.node.axes).size());
  return layer.commit();
}

/// Local response normalisation.
constexpr Tensor lrn(const LayerName& name, Tensor x, const LrnOptions& o) {
  detail::Draft layer(name, "lrn", detail::operator_of<detail::LrnOp>, x);
  if (!layer.needs_image() || !layer.at_least(1, "size", o.size)) return x;
  if (!o.alpha || !o.beta || !o.bias) return layer.refuse_missing(!o.alpha ? "alpha" : (!o.beta ? "beta" : "bias"));
  if (!o.divide_alpha) return layer.refuse_missing("divide_alpha", " It is false in TensorFlow and true elsewhere.");
  if (o.before == unset && o.size % 2 == 0)
    return layer.refuse_missing("before", " For an even size it is size / 2 in PyTorch, and one less in ONNX.");
  const std::int64_t before = o.before == unset ? o.size / 2 : o.before;
  if (!layer.at_least(0, "before", before) || !layer.at_most(detail::max_window_number, "size", o.size) ||
      !layer.at_most(o.size - 1, "before", before) || !layer.finite("alpha", *o.alpha) ||
      !layer.finite("beta", *o.beta) || !layer.finite("bias", *o.bias))
    return x;

  layer.node.axes = o.within_channel ? detail::spatial_axes(layer.in) : detail::only(layer.layout.channel);
  float alpha = *o.alpha;
  for (int i = 0; i < layer.in.rank(); ++i)
    if (*o.divide_alpha && detail::has(layer.node.axes, i)) alpha /= static_cast<float>(o.size);
  layer.add_options(
      detail::LrnOp::Options{static_cast<int>(o.size), static_cast<int>(before), alpha, *o.beta, *o.bias});
  return layer.commit();
}

/// exp(x), over its sum along `axis`.
constexpr Tensor softmax(const LayerName& name, Tensor x, Axis axis) {
  detail::Draft layer(name, "softmax", detail::operator_of<detail::SoftmaxOp>, x);
  return layer.select(axis) ? layer.commit() : x;
}

// The same, with no name.
constexpr Tensor softmax(Tensor x, Axis axis, SourceLine at = SourceLine::here()) { return softmax(at, x, axis); }
constexpr Tensor lrn(Tensor x, const LrnOptions& options, SourceLine at = SourceLine::here()) {
  return lrn(at, x, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(batch_norm, BatchNormOptions, .example = R"(batch_norm("bn1", x, {.epsilon = 1e-5F}))",
                               .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(layer_norm, LayerNormOptions,
                               .example = R"(layer_norm("ln1", x, Axis::C, {.epsilon = 1e-5F}))", .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(rms_norm, RmsNormOptions,
                               .example = R"(rms_norm("norm", x, Axis::C, {.epsilon = 1e-6F}))", .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(softmax, detail::NoOptions, .example = "softmax(x, Axis::C)", .takes_axis = true)

}  // namespace constshape
