#pragma once

// Imported from "block_float_edges.tflite".
// Its weights are int8_embedded::weights, in weights.hpp. On a device, with <constshape/micro.hpp>:
//
//   cs::micro::Arena<int8_embedded::Net> arena;
//   constinit cs::micro::Engine<int8_embedded::Net> engine(int8_embedded::weights, arena);

#include <constshape/constshape.hpp>

namespace int8_embedded {

namespace cs = constshape;

constexpr cs::Tensor network(cs::Tensor x) {
  x = cs::quantize("quantize", x);
  x = cs::conv("stem", x, cs::TfSame{}, {.filters = 4, .kernel = 3});
  x = cs::relu("stem_relu", x);

  auto y = cs::relu6(cs::depthwise_conv("depthwise", x, cs::TfSame{}, {.kernel = 3}));
  y = cs::conv("project", y, cs::TfValid{}, {.filters = 4, .kernel = 1});
  x = cs::add("sum", x, y);
  x = cs::relu("out", x);
  x = cs::max_pool("pool", x, cs::TfValid{}, {.kernel = 2, .stride = 2});
  x = cs::flatten("flat", x);
  return cs::dequantize(cs::softmax(cs::dense("classes", x, {.units = 5}), cs::Axis::C));
}

using Net = cs::Network<network, cs::Nhwc<1, 6, 7, 3>>;

static_assert(cs::expect_shape<Net::Output, cs::Nc<1, 5>>);

}  // namespace int8_embedded
