// Networks at the limit, under the compiler's default limits, and past it. ../cases.py has the format.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

using Image = cs::Nhwc<1, 28, 28, 3>;

// too_many_layers: relu 8192 Split | "more than the limit of 8192 layers"
namespace nine_thousand_layers {
constexpr cs::Tensor net(cs::Tensor x) {
  for (int i = 0; i < 4000; ++i)  // fault: 4000 => 9000
    x = cs::relu(x);  // faulty line
  return x;
}
using Net = cs::Network<net, Image>;
static_assert(Net::arena_bytes == 28 * 28 * 3 * 4);
}  // namespace nine_thousand_layers

// untraceable: 8192 fconstexpr-steps
namespace a_million_layers {
constexpr cs::Tensor net(cs::Tensor x) {
  for (int i = 0; i < 4000; ++i)  // fault: 4000 => 1'000'000
    x = cs::conv(cs::Name{"conv"} + i, x, cs::TfSame{}, {.filters = 3, .kernel = 3});
  return x;
}
using Net = cs::Network<net, Image>;  // faulty line
static_assert(Net::parameters == 4000 * 84 && Net::arena_bytes == (28 * 28 + 28 + 2) * 3 * 4);
}  // namespace a_million_layers

// bad_option: block.0.conv1 stride 0
namespace a_fault_in_every_block {
constexpr cs::Tensor net(cs::Tensor x) {
  for (int i = 0; i < 800; ++i) {
    const auto name = cs::Name{"block"} / i;
    auto y = cs::conv(name / "conv1", x, cs::TfSame{}, {.filters = 3, .kernel = 3, .stride = 1});  // faulty line: = 1 => = 0
    y = cs::conv(name / "conv2", cs::relu(y), cs::TfSame{}, {.filters = 3, .kernel = 3});
    x = cs::relu(cs::add(name / "sum", x, y));
  }
  return x;
}
using Net = cs::Network<net, Image>;
static_assert(Net::parameters == 1600 * 84 && Net::arena_bytes == 2 * 28 * 28 * 3 * 4);
}  // namespace a_fault_in_every_block

// mismatched_extent: concat H
namespace six_hundred_branches {
constexpr cs::Tensor net(cs::Tensor x) {
  cs::Tensors branches;
  for (int i = 0; i < 600; ++i)
    branches.push_back(cs::conv(cs::Name{"branch"} + i, x, cs::TfValid{}, {.filters = 4, .kernel = 1}));  // fault: = 1} => = 1 + i / 599}
  return cs::concat(branches, cs::Axis::C);  // faulty line
}
using Net = cs::Network<net, Image>;
static_assert(Net::arena_bytes <= (2 * 600 * 4 + 3) * 28 * 28 * 4);
}  // namespace six_hundred_branches
