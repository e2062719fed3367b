// Faults whose errors end with a way out that comes from tracing again. ../cases.py has the format.

#include <constshape/constshape.hpp>

namespace cs = constshape;

constexpr cs::Tensor halve(const cs::LayerName& name, cs::Tensor x) {
  return cs::max_pool(name, x, cs::TfValid{}, {.kernel = 2, .stride = 2});
}

// window_too_large: pool5 32 | "The smallest input size that works is 32x32"
namespace input_too_small {
constexpr cs::Tensor net(cs::Tensor x) {
  for (int i = 1; i <= 5; ++i) x = halve(cs::Name{"pool"} + i, x);  // faulty line
  return x;
}
using Net = cs::Network<net, cs::Nhwc<1, 32, 32, 3>>;  // fault: 32, 32 => 40, 24
}  // namespace input_too_small

// window_too_large: pool2 NCHW | "The input looks channels-first: declare it as NCHW 1x3x224x224"
namespace input_in_the_other_layout {
constexpr cs::Tensor net(cs::Tensor x) {
  x = halve("pool1", x);
  return halve("pool2", x);  // faulty line
}
using Net = cs::Network<net, cs::Nchw<1, 3, 224, 224>>;  // fault: Nchw => Nhwc
}  // namespace input_in_the_other_layout

// mismatched_extent: merge 57 58 CaffeDown | "The cause may be max_pool `pool1`" "CaffeDown gives 56x56, which fits"
namespace pool_that_rounds_up {
constexpr cs::Tensor net(cs::Tensor x) {
  x = cs::max_pool("pool1", x, cs::CaffeDown{}, {.kernel = 3, .stride = 2, .pad = 1});  // fault: Down => Up
  auto y = cs::conv("down", x, cs::CaffeDown{}, {.filters = 8, .kernel = 1, .stride = 2});
  y = cs::conv_transpose("up", y, cs::CaffeDown{}, {.filters = 8, .kernel = 2, .stride = 2});
  return cs::add("merge", x, y);  // faulty line
}
using Net = cs::Network<net, cs::Nchw<1, 8, 112, 112>>;
}  // namespace pool_that_rounds_up

// mismatched_extent: skip4 44 45 704 736 | "The nearest input sizes that work are 704x1280 and 736x1280"
namespace unet_on_a_video_frame {
constexpr cs::Tensor net(cs::Tensor x) {
  cs::Tensor skips[5];
  for (int i = 0; i < 5; ++i) {
    skips[i] = cs::conv(cs::Name{"down"} + i, x, cs::TfSame{}, {.filters = 16, .kernel = 3});
    x = halve(cs::Name{"pool"} + i, skips[i]);
  }
  for (int i = 4; i >= 0; --i) {
    x = cs::conv_transpose(cs::Name{"up"} + i, x, cs::TfSame{}, {.filters = 16, .kernel = 2, .stride = 2});
    x = cs::concat(cs::Name{"skip"} + i, {x, skips[i]}, cs::Axis::C);  // faulty line
  }
  return x;
}
using Net = cs::Network<net, cs::Nhwc<1, 704, 1280, 3>>;  // fault: 704 => 720
}  // namespace unet_on_a_video_frame
