#pragma once

// ResNet-50, with the names that torchvision gives its layers.

#include <constshape/constshape.hpp>

namespace cs = constshape;

namespace resnet {

constexpr cs::Tensor conv_norm(const cs::Name& conv, const cs::Name& norm, cs::Tensor x, cs::ConvOptions options) {
  options.bias = false;
  return cs::batch_norm(norm, cs::conv(conv, x, cs::TorchDown{}, options), {.epsilon = 1e-5F});
}

constexpr cs::Tensor bottleneck(const cs::Name& name, cs::Tensor x, int width, int stride) {
  auto y = cs::relu(conv_norm(name / "conv1", name / "bn1", x, {.filters = width, .kernel = 1}));
  y = cs::relu(conv_norm(name / "conv2", name / "bn2", y, {.filters = width, .kernel = 3, .stride = stride, .pad = 1}));
  y = conv_norm(name / "conv3", name / "bn3", y, {.filters = 4 * width, .kernel = 1});
  if (cs::shape_of(x) != cs::shape_of(y)) {
    const cs::Name shortcut = name / "downsample";
    x = conv_norm(shortcut / 0, shortcut / 1, x, {.filters = 4 * width, .kernel = 1, .stride = stride});
  }
  return cs::relu(name, cs::add(y, x));
}

constexpr cs::Tensor resnet50(cs::Tensor x) {
  x = cs::relu(conv_norm("conv1", "bn1", x, {.filters = 64, .kernel = 7, .stride = 2, .pad = 3}));
  x = cs::max_pool("maxpool", x, cs::TorchDown{}, {.kernel = 3, .stride = 2, .pad = 1});
  constexpr int depths[] = {3, 4, 6, 3};
  for (int stage = 0; stage < 4; ++stage)
    for (int block = 0; block < depths[stage]; ++block)
      x = bottleneck((cs::Name{"layer"} + (stage + 1)) / block, x, 64 << stage, stage > 0 && block == 0 ? 2 : 1);
  return cs::dense("fc", cs::global_avg_pool("avgpool", x, {.keep_axes = false}), {.units = 1000});
}

}  // namespace resnet
