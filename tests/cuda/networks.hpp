#pragma once

// The real networks whose device code is checked and timed, at batch 1. Unless noted, they are torchvision's.
// gpu/torch_networks.py has the same ones for the peers.

#include <constshape/cuda.hpp>
#include <constshape/reference.hpp>

#include "conformance/networks/keras.hpp"
#include "conformance/networks/torchvision.hpp"
#include "cuda/detector.hpp"
#include "resnet18/network.hpp"
#include "review/published.hpp"
#include "support/transformers.hpp"

#include <cstdint>
#include <type_traits>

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

template <class Shape>
using Int8 = cs::Of<std::int8_t, Shape>;

using Picture = cs::Nchw<1, 3, 224, 224>;
using Int8Picture = Int8<cs::Nhwc<1, 224, 224, 3>>;

using Resnet18 = resnet::Net;
using Resnet50 = cs::Network<resnet50, Picture>;
using MobilenetV2 = cs::Network<mobilenet_v2, Picture>;
using Squeezenet = cs::Network<conformance::torchvision::squeezenet1_1, Picture>;
using Googlenet = cs::Network<conformance::torchvision::googlenet, Picture>;
using Int8Resnet50 = cs::Network<resnet50, Int8Picture>;
using Int8MobilenetV2 = cs::Network<mobilenet_v2, Int8Picture>;

/// Keras's, which has two pads and a softmax more than torchvision's.
using Densenet121 = cs::Network<conformance::keras::densenet121, cs::Nhwc<1, 224, 224, 3>>;

/// timm's. It has no int8 form, since attention and layer norm have none.
using VitTiny = cs::Network<test::transformers::vit_tiny, Picture>;

using Detector = cs::Network<yolo::detector<16, 80>, cs::Nchw<1, 3, 640, 640>>;
using Int8Detector = cs::Network<yolo::detector<16, 80>, Int8<cs::Nhwc<1, 640, 640, 3>>>;

// MLPerf Tiny's.
using Keywords = cs::Network<published::keywords, cs::Nhwc<1, 49, 10, 1>>;
using Resnet8 = cs::Network<published::resnet8, cs::Nhwc<1, 32, 32, 3>>;
using WakeWords = cs::Network<published::mobilenet_v1<8, 2>, cs::Nhwc<1, 96, 96, 3>>;
using Anomaly = cs::Network<published::anomaly, cs::Nc<1, 640>>;
using Int8Keywords = cs::Network<published::keywords, Int8<cs::Nhwc<1, 49, 10, 1>>>;
using Int8Resnet8 = cs::Network<published::resnet8, Int8<cs::Nhwc<1, 32, 32, 3>>>;
using Int8WakeWords = cs::Network<published::mobilenet_v1<8, 2>, Int8<cs::Nhwc<1, 96, 96, 3>>>;
using Int8Anomaly = cs::Network<published::anomaly, Int8<cs::Nc<1, 640>>>;

template <class Net>
constexpr bool has_counts(std::int64_t parameters, std::int64_t macs) {
  return Net::parameters == parameters && Net::macs == macs;
}

// PyTorch's counts for the networks of gpu/torch_networks.py.
static_assert(has_counts<Resnet50>(25'530'472, 4'089'184'256));
static_assert(has_counts<MobilenetV2>(3'487'816, 300'774'272));
static_assert(has_counts<VitTiny>(5'717'416, 1'253'683'200));
static_assert(has_counts<Detector>(3'151'888, 4'371'456'000));
static_assert(has_counts<Keywords>(22'604, 2'656'768));
static_assert(has_counts<Resnet8>(77'706, 12'501'632));
static_assert(has_counts<WakeWords>(210'850, 7'489'664));
static_assert(has_counts<Anomaly>(265'864, 264'192));

/// An engine does not compile for a network that has a layer with no kernel.
template <class... Nets>
inline constexpr bool have_engines = (std::is_destructible_v<cs::reference::Engine<Nets>> && ...);
static_assert(have_engines<Int8Detector, Int8Keywords, Int8Resnet8, Int8WakeWords, Int8Anomaly>);

}  // namespace networks
