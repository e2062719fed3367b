#pragma once

// The networks of the generated cases, as functions and as types.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <type_traits>

#include "micro/filter_graph.hpp"
#include "review/published.hpp"
#include "support/random_graph.hpp"
#include "support/random_int8_graph.hpp"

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

template <std::int64_t... Extents>
using Int8Image = cs::Of<std::int8_t, cs::Nhwc<1, Extents...>>;

using LargeWindows = cs::Network<large_windows, Int8Image<6, 6, 36>>;

// Those of MLPerf Tiny.
using Keywords = cs::Network<published::keywords, Int8Image<49, 10, 1>>;
using ResNet8 = cs::Network<published::resnet8, Int8Image<32, 32, 3>>;
using WakeWords = cs::Network<published::mobilenet_v1<8, 2>, Int8Image<96, 96, 3>>;
using Anomaly = cs::Network<published::anomaly, cs::Of<std::int8_t, cs::Nc<1, 640>>>;

}  // namespace test
