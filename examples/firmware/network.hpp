#pragma once

// The network that train.py builds in Keras. Its input is int8, so every layer works in int8.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

namespace fashion {

constexpr cs::Tensor classifier(cs::Tensor x) {
  x = cs::relu(cs::conv("conv1", x, cs::TfSame{}, {.filters = 16, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::conv("conv2", x, cs::TfSame{}, {.filters = 24, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::depthwise_conv("depthwise", x, cs::TfSame{}, {.kernel = 3}));
  x = cs::relu(cs::conv("pointwise", x, cs::TfSame{}, {.filters = 16, .kernel = 1}));
  return cs::dense("logits", cs::flatten("flat", x), {.units = 10});
}

using Net = cs::Network<classifier, cs::Of<std::int8_t, cs::Nhwc<1, 28, 28, 1>>>;

// The RAM is known before anything is flashed.
static_assert(Net::arena_bytes <= 4096);

}  // namespace fashion
