#pragma once

// The real networks whose device code is checked and timed, at batch 1. They are torchvision's.

#include <constshape/cuda.hpp>

#include "conformance/networks/keras.hpp"
#include "conformance/networks/torchvision.hpp"
#include "resnet18/network.hpp"
#include "support/transformers.hpp"

#include <cstdint>

namespace networks {

/// Its batch norm is folded in, as int8 needs.
constexpr cs::Tensor unit(const cs::Name& name, cs::Tensor x, std::int64_t filters, int kernel = 1, int stride = 1) {
  return cs::conv(name, x, cs::TorchDown{},
                  {.filters = filters, .kernel = kernel, .stride = stride, .pad = kernel / 2});
}

constexpr cs::Tensor classify(cs::Tensor x) {
  return cs::dense("fc", cs::global_avg_pool("mean", x, {.keep_axes = false}), {.units = 1000});
}

constexpr cs::Tensor bottleneck(const cs::Name& name, cs::Tensor x, std::int64_t filters, int stride) {
  cs::Tensor y = cs::relu(unit(name / "conv1", x, filters));
  y = unit(name / "conv3", cs::relu(unit(name / "conv2", y, filters, 3, stride)), 4 * filters);
  if (cs::shape_of(x) != cs::shape_of(y)) x = unit(name / "downsample", x, 4 * filters, 1, stride);
  return cs::relu(cs::add(name / "add", y, x));
}

constexpr cs::Tensor resnet50(cs::Tensor x) {
  x = cs::relu(unit("conv1", x, 64, 7, 2));
  x = cs::max_pool("maxpool", x, cs::TorchDown{}, {.kernel = 3, .stride = 2, .pad = 1});
  constexpr int blocks[] = {3, 4, 6, 3};
  for (int stage = 0; stage < 4; ++stage)
    for (int i = 0; i < blocks[stage]; ++i)
      x = bottleneck((cs::Name{"layer"} + (stage + 1)) / i, x, 64 << stage, stage > 0 && i == 0 ? 2 : 1);
  return classify(x);
}

constexpr cs::Tensor separable(const cs::Name& name, cs::Tensor x, int filters, int stride) {
  x = cs::depthwise_conv(name / "depthwise", x, cs::TorchDown{}, {.kernel = 3, .stride = stride, .pad = 1});
  return unit(name / "project", cs::relu6(x), filters);
}

constexpr cs::Tensor mobilenet_v2(cs::Tensor x) {
  x = separable("block1", cs::relu6(unit("conv1", x, 32, 3, 2)), 16, 1);
  int block = 1;
  for (const auto& stage : conformance::keras::mobilenet::stages) {
    for (int i = 0; i < stage.blocks; ++i) {
      const cs::Name name = cs::Name{"block"} + ++block;
      const cs::Tensor wide = cs::relu6(unit(name / "expand", x, 6 * cs::extent(x, cs::Axis::C)));
      const cs::Tensor y = separable(name, wide, stage.filters, i == 0 ? stage.stride : 1);
      x = i == 0 ? y : cs::add(name / "add", x, y);
    }
  }
  return classify(cs::relu6(unit("last", x, 1280)));
}

using Picture = cs::Nchw<1, 3, 224, 224>;
using Int8Picture = cs::Of<std::int8_t, cs::Nhwc<1, 224, 224, 3>>;

using Resnet18 = resnet::Net;
using Resnet50 = cs::Network<resnet50, Picture>;
using MobilenetV2 = cs::Network<mobilenet_v2, Picture>;
using Squeezenet = cs::Network<conformance::torchvision::squeezenet1_1, Picture>;
using Googlenet = cs::Network<conformance::torchvision::googlenet, Picture>;
using Int8Resnet50 = cs::Network<resnet50, Int8Picture>;
using Int8MobilenetV2 = cs::Network<mobilenet_v2, Int8Picture>;

/// Keras's, which has two pads and a softmax more than torchvision's.
using Densenet121 = cs::Network<conformance::keras::densenet121, cs::Nhwc<1, 224, 224, 3>>;

/// timm's.
using VitTiny = cs::Network<test::transformers::vit_tiny, Picture>;
static_assert(VitTiny::parameters == 5'717'416);

static_assert(Resnet50::macs == 4'089'184'256 && MobilenetV2::macs == 300'774'272);  // torchvision's 4.09 and 0.30 G

}  // namespace networks
