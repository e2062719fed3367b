#pragma once

// Imported from "classifier.prototxt".
// Load its weights with cs::load_weights(weights, "weights.safetensors").

#include <constshape/constshape.hpp>

namespace float_loaded {

namespace cs = constshape;

constexpr cs::Tensor network(cs::Tensor x) {
  x = cs::conv("conv1", x, cs::CaffeDown{}, {.filters = 4, .kernel = 3, .pad = 1, .bias = false});
  x = cs::batch_norm("bn1", x, {.epsilon = 0.001F, .scale = false, .bias = false});
  x = cs::scale("scale1", x);
  x = cs::relu("relu1", x);
  x = cs::max_pool("pool1", x, cs::CaffeUp{}, {.kernel = 3, .stride = 2});

  auto y = cs::depthwise_conv("branch/a", x, cs::CaffeDown{}, {.kernel = 3, .pad = 1});
  x = cs::add("sum", x, y);

  const auto branch_b_out = cs::conv("branch/b", x, cs::CaffeDown{}, {.filters = 2, .kernel = 1});
  const auto branch_c_out = cs::avg_pool("branch/c", x, cs::CaffeUp{}, {.kernel = 3, .stride = 1, .pad = 1});
  x = cs::flatten(cs::concat("mixed", {branch_b_out, branch_c_out}, cs::Axis::C));
  x = cs::dense("fc", x, {.units = 5});
  return cs::softmax("prob", x, cs::Axis::C);
}

using Net = cs::Network<network, cs::Nchw<1, 3, 12, 11>>;

static_assert(cs::expect_shape<Net::Output, cs::Nc<1, 5>>);

}  // namespace float_loaded
