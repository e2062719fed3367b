#pragma once

// Int8 networks whose geometries are awkward for vectors. Nearly every layer is an output, so none hides a fault.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace test::awkward {

using namespace constshape;

template <class Shape>
using Int8 = Of<std::int8_t, Shape>;

/// Odd channels, blocks of filters with a rest, groups, dilation, and a residual on either side of its add.
constexpr Tensors convolutions(Tensor image) {
  const Tensor first = relu(conv("first", image, TfSame{}, {.filters = 19, .kernel = 3}));
  const Tensor wide = conv("wide", first, TfSame{}, {.filters = 70, .kernel = 1});
  const Tensor shortcut = conv("shortcut", wide, TfSame{}, {.filters = 16, .kernel = 1, .stride = 2});
  const Tensor in_place =
      relu(add("in_place", shortcut, conv("strided", first, TfSame{}, {.filters = 16, .kernel = {2, 3}, .stride = 2})));
  const Tensor dilated =
      conv("dilated", first, TorchDown{}, {.filters = 19, .kernel = 3, .dilation = {7, 2}, .pad = {7, 2}});
  return {
      first,
      wide,
      in_place,
      conv("few_filters", in_place, TfSame{}, {.filters = 7, .kernel = {2, 4}}),
      add("sum", dilated, first),
      relu6(conv("groups", wide, TorchDown{}, {.filters = 15, .kernel = 2, .stride = {3, 4}, .pad = 3, .groups = 5})),
      dense("dense", flatten(in_place), {.units = 131}),
      dense("one_input", flatten(reduce_max(image, {Axis::H, Axis::W, Axis::C})), {.units = 9})};
}
using Convolutions = Network<convolutions, Int8<Nhwc<2, 5, 13, 3>>>;

constexpr Tensors depthwise(Tensor x) {
  return {relu(depthwise_conv("plain", x, TfSame{}, {.kernel = 3})),
          depthwise_conv("strided", x, TfSame{}, {.kernel = {2, 5}, .stride = 2}),
          relu(add("sum", x, depthwise_conv("dilated", x, TfSame{}, {.kernel = {1, 4}, .dilation = 5}))),
          depthwise_conv("multiplied", x, TfValid{}, {.multiplier = 3, .kernel = 3, .stride = 3}),
          conv("as_groups", x, TfValid{}, {.filters = 21, .kernel = {3, 1}, .groups = 21})};
}
using Depthwise = Network<depthwise, Int8<Nhwc<1, 6, 7, 21>>>;

/// Channels first in three dimensions, so inputs are gathered and outputs scattered.
constexpr Tensors volume(Tensor x) {
  return {add("sum", conv("conv", x, TfSame{}, {.filters = 6, .kernel = {3, 2, 3}}), x),
          depthwise_conv("depthwise", x, TfSame{}, {.kernel = {2, 3, 2}, .stride = {2, 1, 1}})};
}
using Volume = Network<volume, Int8<Ncdhw<1, 6, 3, 4, 5>>>;

/// Rows too long for one patch, and more of them than fit one.
constexpr Tensors patches(Tensor signal, Tensor column) {
  return {conv("causal", signal, Causal{}, {.filters = 5, .kernel = 3, .dilation = 300}),
          depthwise_conv("filter", signal, TfSame{}, {.kernel = 3}),
          conv("tall", column, TfSame{}, {.filters = 9, .kernel = 3}),
          depthwise_conv("tall_filter", column, TfSame{}, {.kernel = 3})};
}
using Patches = Network<patches, Int8<Nwc<1, 811, 2>>, Int8<Nhwc<1, 401, 1, 2>>>;

constexpr Tensors runs(Tensor a, Tensor b, Tensor real) {
  const Tensor mean = global_avg_pool("mean", a);
  return {relu(add("add", a, b)),
          sub("sub", broadcast_like(reduce_min(b, Axis::C), a), a),
          mul("mul", a, broadcast_like(mean, a)),
          mean,
          clip(max(a, reshape(a, shape_of(a))), -0.5F, 0.5F),
          reduce_max(a, Axis::H),
          max_pool(a, TfSame{}, {.kernel = 3, .stride = 2}),
          avg_pool(a, TfValid{}, {.kernel = 2, .stride = 1}),
          avg_pool(a, TorchUp{}, {.kernel = 3, .stride = 2, .pad = 1, .count_include_pad = true}),
          concat({a, relu6(a)}, Axis::C),
          pad(a, {1, 2, PadMode::constant, 0.25F, Axis::W}),
          quantize("quantize", real),
          dequantize(b)};
}
using Runs = Network<runs, Int8<Nhwc<1, 4, 5, 75>>, Int8<Nhwc<1, 4, 5, 75>>, Nc<1, 1031>>;

}  // namespace test::awkward
