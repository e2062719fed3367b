#pragma once

// Networks whose figures others have published: the four of MLPerf Tiny, VGG-16 and MobileNet v1.

#include <constshape/constshape.hpp>

namespace published {

using namespace constshape;

constexpr Tensor unit(const Name& name, Tensor x, const ConvOptions& options) {
  return relu(conv(name, x, TfSame{}, options));
}

constexpr Tensor separable(const Name& name, Tensor x, std::int64_t filters, int stride) {
  x = relu(depthwise_conv(name / "depthwise", x, TfSame{}, {.kernel = 3, .stride = stride}));
  return unit(name / "pointwise", x, {.filters = filters, .kernel = 1});
}

constexpr Tensor classify(Tensor x, int classes) {
  return softmax(dense("logits", flatten(global_avg_pool("mean", x)), {.units = classes}), Axis::C);
}

constexpr Tensor resnet8(Tensor x) {
  x = unit("stem", x, {.filters = 16, .kernel = 3});
  for (int stage = 0; stage < 3; ++stage) {
    const Name name = Name{"stage"} / stage;
    const int filters = 16 << stage;
    Tensor y = unit(name / "a", x, {.filters = filters, .kernel = 3, .stride = stage > 0 ? 2 : 1});
    y = conv(name / "b", y, TfSame{}, {.filters = filters, .kernel = 3});
    if (stage > 0) x = conv(name / "shortcut", x, TfSame{}, {.filters = filters, .kernel = 1, .stride = 2});
    x = relu(add(name / "sum", x, y));
  }
  return classify(x, 10);
}

/// With a width of 8 and two classes, it is the wake-words model.
template <int Width, int Classes>
constexpr Tensor mobilenet_v1(Tensor x) {
  x = separable("block.1", unit("stem", x, {.filters = Width, .kernel = 3, .stride = 2}), 2 * Width, 1);
  for (int block = 2; block <= 13; ++block) {
    const int stride = block == 2 || block == 4 || block == 6 || block == 12 ? 2 : 1;
    x = separable(Name{"block"} / block, x, stride * extent(x, Axis::C), stride);
  }
  return classify(x, Classes);
}

constexpr Tensor keywords(Tensor x) {
  x = unit("stem", x, {.filters = 64, .kernel = {10, 4}, .stride = 2});
  for (int block = 0; block < 4; ++block) x = separable(Name{"block"} / block, x, 64, 1);
  return classify(x, 12);
}

constexpr Tensor anomaly(Tensor x) {
  for (int i = 0; i < 9; ++i) x = relu(dense(Name{"dense"} + i, x, {.units = i == 4 ? 8 : 128}));
  return dense("output", x, {.units = 640});
}

constexpr Tensor vgg16(Tensor x) {
  for (int stage = 1; stage <= 5; ++stage) {
    for (int i = 1; i <= (stage < 3 ? 2 : 3); ++i)
      x = unit(Name{"conv"} + stage + "_" + i, x, {.filters = stage < 5 ? 32 << stage : 512, .kernel = 3});
    x = max_pool(Name{"pool"} + stage, x, TfValid{}, {.kernel = 2, .stride = 2});
  }
  x = relu(dense("fc6", flatten(x), {.units = 4096}));
  return dense("fc8", relu(dense("fc7", x, {.units = 4096})), {.units = 1000});
}

}  // namespace published
