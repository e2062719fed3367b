#pragma once

// A small network that has a layer for each kind of kernel.

#include <constshape/cuda.hpp>

#include "cuda/layers.hpp"
#include "engine/user_layers.hpp"

namespace networks {

/// On the largest tile of attention.
constexpr cs::Tensor attended(cs::Tensor x) {
  const cs::Tensor scores = cs::einsum("ik,jk->ij", x, x);
  return cs::attention("attention", x, x, x,
                       {.heads = 8, .causal = true, .mask = scores, .masked_row = cs::MaskedRow::zeros});
}

constexpr auto every_kernel(cs::Tensor image, cs::Tensor line, cs::Tensor words) {
  const cs::TfSame same;
  cs::Tensor x = cs::relu(cs::conv("first", image, same, {.filters = 64, .kernel = 3, .stride = 2}));
  x = cs::add(x, cs::conv("split", x, same, {.filters = 64, .kernel = 9}));
  x = cs::depthwise_conv("depthwise", x, same, {.kernel = 3});
  x = cs::conv(
      "pipelined",
      cs::resize_nearest(x, {.factor = 8, .coordinates = cs::Coordinates::asymmetric, .rounding = cs::Rounding::floor}),
      same, {.filters = 256, .kernel = 3});
  x = cs::conv("expand", cs::max_pool(x, same, {.kernel = 8, .stride = 8}), same, {.filters = 64, .kernel = 1});
  x = cs::depthwise_conv("patches", x, same, {.kernel = 3});
  x = cs::conv("narrow", x, same, {.filters = 64, .kernel = 3, .groups = 16});
  x = cs::conv_transpose("transposed", x, same, {.filters = 32, .kernel = 2, .stride = 2});
  x = cs::conv_transpose("uneven", x, same, {.filters = 32, .kernel = 3, .stride = 2});
  x = cs::tanh(cs::max_pool(x, cs::TorchDown{}, {.kernel = 2, .stride = 2}));
  x = cs::dense("dense", cs::global_avg_pool(x, {.keep_axes = false}), {.units = 12});
  return cs::outputs(cs::argmax(cs::softmax(x, cs::Axis::C), cs::Axis::C),
                     cs::custom("own", test::Stretch{}, line, cs::reduce_max(line, {cs::Axis::W})), attended(words));
}

using EveryKernel = cs::Network<every_kernel, cs::Nchw<1, 3, 12, 12>, cs::Ncw<1, 4, 8>, cs::Shape<250, 512>>;

using SmallNetwork = cs::Network<test::keywords, cs::Nhwc<1, 49, 10, 1>>;

}  // namespace networks
