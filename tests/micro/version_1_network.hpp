#pragma once

// The network of version_1_weights.hpp, which has every sort of embedded data. Neither file may ever change: they
// stand for the headers that users have generated.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace version_1 {

namespace cs = constshape;

constexpr cs::Tensor in_float(cs::Tensor x) {
  x = cs::conv("conv", x, cs::TfSame{}, {.filters = 3, .kernel = 2, .bias = false});
  x = cs::batch_norm("norm", x, {.epsilon = 1e-3F});
  x = cs::prelu("prelu", cs::scale("scale", x, {}), {cs::Axis::C});
  x = cs::conv_transpose("up", x, cs::TfValid{}, {.filters = 4, .kernel = 2});
  x = cs::batch_norm(cs::shared("again"), cs::tanh(cs::batch_norm("again", cs::tanh(x), {.epsilon = 1e-3F})),
                     {.epsilon = 1e-3F});
  return cs::layer_norm("layer_norm", x, cs::Axis::C, {.epsilon = 1e-2F});
}

constexpr cs::Tensor in_int8(cs::Tensor x) {
  x = cs::pad(x, {.before = 1, .after = 0});
  x = cs::relu6(cs::depthwise_conv("depthwise", x, cs::TfValid{}, {.kernel = 2}));
  cs::Tensor y = cs::conv("pointwise", x, cs::TfSame{}, {.filters = 4, .kernel = 1, .bias = false});
  y = cs::conv(cs::shared("pointwise"), y, cs::TfSame{}, {.filters = 4, .kernel = 1, .bias = false});
  x = cs::relu(cs::add("sum", x, y));
  const cs::Tensor gate = cs::sigmoid(x);
  x = cs::mul("gated", x, gate);
  const cs::Tensor level = cs::constant("level", x, cs::Axis::C);
  x = cs::sub("difference", x, level);
  return cs::avg_pool(x, cs::TfSame{}, {.kernel = 2, .stride = 2});
}

constexpr cs::Tensors network(cs::Tensor image, cs::Tensor extra) {
  const cs::Tensor real = in_float(image);
  const cs::Tensor map = in_int8(cs::quantize("quantize", real));
  const cs::Tensor mean = cs::flatten(cs::global_avg_pool("mean", map));
  const cs::Tensor rescaled = cs::quantize("rescale", extra);
  const cs::Tensor logits = cs::dense("logits", cs::add("joined", mean, rescaled), {.units = 3});
  const cs::Tensor probabilities = cs::softmax(logits, cs::Axis::C);
  return cs::outputs(probabilities, cs::dequantize(cs::flatten(map)), real, logits);
}

using Net = cs::Network<network, cs::Nchw<1, 2, 2, 3>, cs::Of<std::int8_t, cs::Nc<1, 4>>>;

}  // namespace version_1
