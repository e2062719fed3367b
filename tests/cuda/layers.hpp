#pragma once

// Small networks whose shapes reach each kernel's corners.

#include <constshape/constshape.hpp>

namespace cs = constshape;

namespace test {

template <int Filters, int Kernel, int Stride = 1, int Groups = 1, int Dilation = 1>
constexpr cs::Tensor convolution(cs::Tensor x) {
  return cs::conv("conv", x, cs::TfSame{},
                  {.filters = Filters, .kernel = Kernel, .stride = Stride, .dilation = Dilation, .groups = Groups});
}

template <int Filters, int Kernel, int Stride, int Pad = 0, int Groups = 1, int Dilation = 1>
constexpr cs::Tensor transposed(cs::Tensor x) {
  return cs::conv_transpose(
      "conv", x, cs::TorchDown{},
      {.filters = Filters, .kernel = Kernel, .stride = Stride, .dilation = Dilation, .pad = Pad, .groups = Groups});
}

/// Bias, residual and activation are fused, and the output takes the place of the residual.
template <int Kernel, int Groups = 1>
constexpr cs::Tensor residual(cs::Tensor x) {
  const cs::Tensor other = cs::tanh(x);
  const cs::Tensor sum = cs::add(
      cs::conv("conv", x, cs::TfSame{}, {.filters = cs::extent(x, cs::Axis::C), .kernel = Kernel, .groups = Groups}),
      other);
  return cs::mul(cs::relu(sum), x);
}

template <int Units>
constexpr cs::Tensor dense(cs::Tensor x) {
  return cs::dense("dense", x, {.units = Units});
}

/// A keyword spotter, which also gives its logits and its features.
constexpr auto keywords(cs::Tensor x) {
  const cs::TfSame same;
  x = cs::relu(cs::conv("stem", x, same, {.filters = 48, .kernel = {5, 2}, .stride = 2}));
  x = cs::relu(cs::depthwise_conv("depthwise", x, same, {.kernel = 3}));
  x = cs::relu(cs::conv("mix", x, same, {.filters = 40, .kernel = 1}));
  const cs::Tensor logits = cs::dense("logits", cs::global_avg_pool("mean", x, {.keep_axes = false}), {.units = 13});
  return cs::outputs(cs::softmax(logits, cs::Axis::C), logits, x);
}

}  // namespace test
