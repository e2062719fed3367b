#pragma once

// The networks of the generated cases, as functions and as types.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <type_traits>

#include "audio/front_ends.hpp"
#include "micro/filter_graph.hpp"
#include "review/published.hpp"
#include "support/random_graph.hpp"
#include "support/random_int8_graph.hpp"
#include "support/transformers.hpp"

namespace test {

constexpr bool takes_int8(std::uint64_t seed) { return seed % 3 != 0; }

template <std::uint64_t Seed, class Shape = cs::detail::ShapeType<RandomInput<Seed>>>
using FilterNetwork =
    cs::Network<filter_network<Seed>, std::conditional_t<takes_int8(Seed), cs::Of<std::int8_t, Shape>, Shape>>;

/// Windows that are too large to unroll, to widen within 2 KB, and to reach with a load's offset.
constexpr cs::Tensor large_windows(cs::Tensor x) {
  x = cs::depthwise_conv("wide", x, cs::TfSame{}, {.kernel = 6});
  x = cs::conv("deep", x, cs::TfSame{}, {.filters = 172, .kernel = 5, .stride = 2});
  return cs::conv("deeper", x, cs::TfSame{}, {.filters = 5, .kernel = 5});
}

/// Each kind of kernel meets pixels or filters that do not start on a word. After "stem", no layer's weights do until
/// "even", although the shapes of some would suit loads of words. Runs of bytes are moved, too.
constexpr cs::Tensors odd_channels(cs::Tensor x) {
  const auto same = [](const cs::LayerName& name, cs::Tensor from, std::int64_t filters, std::int64_t kernel) {
    return cs::conv(name, from, cs::TfSame{}, {.filters = filters, .kernel = kernel});
  };
  x = cs::clip(same("stem", x, 5, 3), -2.0F, 2.0F);
  x = same("widen", cs::depthwise_conv("five", x, cs::TfSame{}, {.kernel = 2}), 8, 1);
  x = same("deep", cs::depthwise_conv("eight", x, cs::TfSame{}, {.kernel = 3}), 8, 3);
  const cs::Tensor logits = cs::dense("logits", cs::flatten(x), {.units = 5});
  x = cs::concat({cs::slice(x, {{cs::Axis::C, 1, 8}}), cs::slice(x, {{cs::Axis::C, 2, 6}})}, cs::Axis::C);
  x = same("even", cs::pad(x, {.before = 1, .after = 0}), 3, 1);
  x = cs::conv("grouped", same("narrow", x, 12, 2), cs::TfSame{}, {.filters = 10, .kernel = 1, .groups = 2});
  x = cs::depthwise_conv("ten", cs::max_pool(x, cs::TfValid{}, {.kernel = 2, .stride = 2}), cs::TfSame{},
                         {.kernel = 3});
  return cs::outputs(logits, x, cs::dense("last", cs::flatten(x), {.units = 6}));
}

/// For a stream. In int8, the frames in its ring buffers do not start on a word.
constexpr cs::Tensor listener(cs::Tensor x) {
  x = cs::relu(cs::conv("near", x, cs::Causal{}, {.filters = 7, .kernel = 3}));
  x = cs::conv("far", x, cs::TfSame{}, {.filters = 32, .kernel = 3, .dilation = 3});
  return cs::lstm("lstm", cs::gru("gru", x, cs::TorchGates{}, {.units = 32}), cs::KerasGates{}, {.units = 32});
}

template <class Clip>
using Listener = cs::Stream<cs::Network<listener, Clip>, cs::Axis::W, 2>;
using FloatStream = Listener<cs::Nwc<1, 16, 3>>;
using Int8Stream = Listener<cs::Of<std::int8_t, cs::Nwc<1, 16, 3>>>;

using LogMel = cs::Network<audio::tensorflow_log_mel, cs::Nwc<1, 400, 1>>;

template <std::int64_t... Extents>
using Int8Image = cs::Of<std::int8_t, cs::Nhwc<1, Extents...>>;

using LargeWindows = cs::Network<large_windows, Int8Image<6, 6, 36>>;
using OddChannels = cs::Network<odd_channels, Int8Image<9, 9, 3>>;
using Transformer = cs::Network<transformers::small, transformers::SmallInput>;

// Those of MLPerf Tiny.
using Keywords = cs::Network<published::keywords, Int8Image<49, 10, 1>>;
using ResNet8 = cs::Network<published::resnet8, Int8Image<32, 32, 3>>;
using WakeWords = cs::Network<published::mobilenet_v1<8, 2>, Int8Image<96, 96, 3>>;
using Anomaly = cs::Network<published::anomaly, cs::Of<std::int8_t, cs::Nc<1, 640>>>;

}  // namespace test
