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

}  // namespace test
