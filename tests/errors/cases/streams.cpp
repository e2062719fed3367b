// State, recurrent layers and streams. ../cases.py has the format.

#include <constshape/reference.hpp>

namespace cs = constshape;

using Clip = cs::Nwc<1, 96, 40>;

// bad_state: history 2 3 40 | "the state `history` is NWC 1x2x40, and its update is NWC 1x3x40"
namespace update_of_another_shape {
constexpr cs::Tensor net(cs::Tensor x) {
  const cs::Tensor history = cs::state("history", x, cs::Nwc<1, 2, 40>{});
  x = cs::concat({history, x}, cs::Axis::W);
  cs::update_state(history, cs::slice(x, {{cs::Axis::W, -2}}));  // faulty line: -2 => -3
  return x;
}
using Net = cs::Network<net, Clip>;
#include "use_network.inc"
}  // namespace update_of_another_shape

// bad_state: total | "it is never updated"
namespace state_with_no_update {
constexpr cs::Tensor net(cs::Tensor x) {
  const cs::Tensor total = cs::state("total", x, cs::shape_of(x));  // faulty line
  cs::update_state(total, total + x);  // fault: cs::update_state(total, total + x); =>
  return total + x;
}
using Net = cs::Network<net, Clip>;
#include "use_network.inc"
}  // namespace state_with_no_update

// no_convention: memory | "it needs the convention that it was trained with" "TorchGates{}"
namespace lstm_with_no_convention {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::lstm("memory", x, cs::TorchGates{}, {.units = 16});  // faulty line: cs::TorchGates{}, =>
}
using Net = cs::Network<net, Clip>;
#include "use_network.inc"
}  // namespace lstm_with_no_convention

// bad_hop: second 6 3 2 4 | "a hop of 6 gives it 3 frames" "Make the hop a multiple of 4"
namespace hop_that_a_stride_does_not_divide {
constexpr cs::Tensor net(cs::Tensor x) {
  x = cs::conv("first", x, cs::Causal{}, {.filters = 8, .kernel = 3, .stride = 2});
  return cs::conv("second", x, cs::Causal{}, {.filters = 8, .kernel = 3, .stride = 2});  // faulty line
}
using Net = cs::Stream<cs::Network<net, Clip>, cs::Axis::W, 4>;  // fault: W, 4 => W, 6
static_assert(Net::latency < 100 && Net::warm_up == 0);
#include "use_network.inc"
}  // namespace hop_that_a_stride_does_not_divide

// needs_whole_clip: pool | "this layer needs the whole clip" "avg_pool"
namespace layer_that_needs_the_clip {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::relu("pool", x);  // faulty line: relu => global_avg_pool
}
using Net = cs::Stream<cs::Network<net, Clip>, cs::Axis::W, 1>;
#include "use_network.inc"
}  // namespace layer_that_needs_the_clip

// different_layers: conv | "differs from the Stream at this layer"
namespace weights_of_another_clip {
template <int Filters>
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("conv", x, cs::Causal{}, {.filters = Filters, .kernel = 3});  // faulty line
}
using Live = cs::Stream<cs::Network<net<8>, Clip>, cs::Axis::W, 1>;
using Trained = cs::Network<net<8>, cs::Nwc<1, 50, 40>>;  // fault: <8> => <6>
inline cs::Weights<Live> for_stream(const cs::Weights<Trained>& weights) { return weights; }
}  // namespace weights_of_another_clip
