#pragma once

// Every int8 operator, in networks that record.py also builds for TensorFlow Lite.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <limits>

namespace test::int8 {

namespace cs = constshape;

template <class Shape>
using Int8 = cs::Of<std::int8_t, Shape>;

constexpr cs::Tensor channels(cs::Tensor x, std::int64_t first, std::int64_t count) {
  return cs::slice(x, {{cs::Axis::C, first, first + count}});
}

constexpr cs::Tensors convolutions(cs::Tensor x) {
  constexpr cs::TfSame same;
  constexpr cs::TfValid valid;
  const auto mixed = cs::relu6(cs::conv("mixed", x, same, {.filters = 6, .kernel = 1}));
  const auto one = channels(x, 3, 1);
  return {
      cs::relu(cs::conv("strided", x, same, {.filters = 7, .kernel = 3, .stride = 2})),
      cs::conv("unbiased", x, valid, {.filters = 3, .kernel = {2, 3}, .dilation = 2, .bias = false}),
      cs::conv("grouped", mixed, same, {.filters = 4, .kernel = {3, 2}, .groups = 2}),
      cs::conv("group_each", x, valid, {.filters = 5, .kernel = 2, .groups = 5}),
      cs::conv("loud", one, same, {.filters = 4, .kernel = 1}),  // Many of its multipliers are above 1.
      cs::conv("line", cs::reshape(x, cs::Nwc<2, 42, 5>::value), same, {.filters = 3, .kernel = 4, .stride = 3}),
      cs::conv_transpose("transposed", x, same, {.filters = 2, .kernel = 3, .stride = 2}),
      cs::relu6(cs::depthwise_conv("depthwise", x, same, {.kernel = 3, .stride = 2})),
      cs::depthwise_conv("tripled", x, same, {.multiplier = 3, .kernel = {2, 3}, .dilation = 2}),
      cs::depthwise_conv("spread", one, same, {.multiplier = 4, .kernel = {5, 4}, .stride = 2}),
      cs::dense("dense", cs::flatten(x), {.units = 11}),
      cs::dense("one_scale", channels(x, 0, 2), {.units = 9, .per_position = true}),
      cs::relu(cs::add("after", cs::conv("branch", x, same, {.filters = 5, .kernel = 3}), x)),
      cs::add("before", x, cs::depthwise_conv("other_branch", x, same, {.kernel = 3})),
  };
}

constexpr cs::Tensors arithmetic(cs::Tensor a, cs::Tensor b, cs::Tensor gate) {
  const auto alike = cs::quantize("alike", b);
  return {
      cs::add("add", a, b),
      cs::relu6(cs::sub("sub", a, b)),
      cs::relu(cs::mul("mul", a, b)),
      cs::mul("gated", a, cs::broadcast_like(gate, a)),
      cs::sub("from_constant", cs::constant("offsets", b, cs::Axis::C), b),
      cs::add("doubled", a, a),
      cs::max(a, alike),
      cs::concat({cs::split(a, cs::Axis::C, {4, 3})[1], alike}, cs::Axis::C),
      cs::pad(a, {.before = {1, 2}, .after = {2, 0}}),
      cs::pad(a, {.before = {1, 2}, .after = {2, 0}, .value = -std::numeric_limits<float>::infinity()}),
      cs::pad(a, {.before = {1, 2}, .after = {2, 0}, .mode = cs::PadMode::reflect}),
      cs::resize_nearest(a,
                         {.size = {7, 8}, .coordinates = cs::Coordinates::asymmetric, .rounding = cs::Rounding::floor}),
      cs::mul("quarter", a, cs::constant("odd", a, cs::Axis::C)),
  };
}

constexpr cs::Tensors reductions(cs::Tensor x, cs::Tensor logits) {
  return {
      cs::max_pool(x, cs::TfSame{}, {.kernel = 3, .stride = 2}),
      cs::avg_pool(x, cs::TfSame{}, {.kernel = {3, 4}, .stride = 2}),
      cs::adaptive_avg_pool(x, {.size = 1}),
      cs::global_avg_pool("mean", x, {.keep_axes = false}),
      cs::reduce_mean("mean_of_channels", x, cs::Axis::C),
      cs::reduce_max(x, cs::Axis::W),
      cs::argmax(x, cs::Axis::C),
      cs::softmax(x, cs::Axis::C),
      cs::softmax(logits, cs::Axis::C),
  };
}

constexpr cs::Tensors curves(cs::Tensor x, cs::Tensor floats) {
  return {
      cs::quantize("edge", floats),     cs::dequantize(x), cs::quantize("finer", x),
      cs::quantize("coarser", x),       cs::relu(x),       cs::relu6(cs::leaky_relu("rescaled_relu6", x, 0)),
      cs::leaky_relu("leaky", x, 0.2F), cs::sigmoid(x),    cs::tanh(x),
      cs::hard_swish("hard_swish", x),  cs::abs("abs", x), cs::exp("exp", x),
  };
}

using Convolutions = cs::Network<convolutions, Int8<cs::Nhwc<2, 7, 6, 5>>>;
using Arithmetic =
    cs::Network<arithmetic, Int8<cs::Nhwc<1, 5, 4, 7>>, Int8<cs::Nhwc<1, 5, 4, 7>>, Int8<cs::Nhwc<1, 1, 1, 7>>>;
using Reductions = cs::Network<reductions, Int8<cs::Nhwc<2, 7, 6, 9>>, Int8<cs::Nc<2, 300>>>;
using Curves = cs::Network<curves, Int8<cs::Shape<256>>, cs::Shape<256>>;

}  // namespace test::int8
