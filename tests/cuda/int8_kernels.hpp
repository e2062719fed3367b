#pragma once

// A small int8 network that has a layer for each kind of kernel that multiplies.

#include <constshape/cuda.hpp>

#include "cuda/layers.hpp"

#include <cstdint>

namespace networks {

constexpr auto int8_kernels(cs::Tensor image) {
  const cs::TfSame same;
  cs::Tensor x = cs::relu(cs::conv("first", image, same, {.filters = 128, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::add("sum", x, cs::conv("split", x, same, {.filters = 128, .kernel = 3})));
  x = cs::relu6(cs::depthwise_conv("depthwise", x, same, {.kernel = 3}));
  x = cs::conv(
      "pipelined",
      cs::resize_nearest(x, {.factor = 8, .coordinates = cs::Coordinates::asymmetric, .rounding = cs::Rounding::floor}),
      same, {.filters = 256, .kernel = 3});
  x = cs::hard_swish("table", cs::conv("expand", x, same, {.filters = 128, .kernel = 1, .stride = 8}));
  x = cs::depthwise_conv("patches", x, same, {.kernel = 3});
  x = cs::conv("narrow", x, same, {.filters = 128, .kernel = 3, .groups = 32});
  x = cs::conv("mix", x, same, {.filters = 22, .kernel = 1});
  x = cs::conv_transpose("unaligned", x, same, {.filters = 32, .kernel = 3, .stride = 2});
  return cs::dense("dense", cs::flatten(x), {.units = 12});
}

using Int8Kernels = cs::Network<int8_kernels, cs::Of<std::int8_t, cs::Nhwc<1, 12, 12, 3>>>;

using SmallNetwork = cs::Network<test::keywords, cs::Of<std::int8_t, cs::Nhwc<1, 49, 10, 1>>>;

}  // namespace networks
