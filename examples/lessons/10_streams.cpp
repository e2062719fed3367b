// Lesson 10: hops and latency.
//
// A network is trained on whole clips, but a microphone gives a few samples at a time. Running the whole clip again for
// each would repeat nearly all the work. A stream takes one hop of new frames, and remembers what its windows still
// need.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <iomanip>
#include <iostream>

namespace cs = constshape;

namespace {

template <class Policy>
constexpr cs::Tensor listener(cs::Tensor x) {
  x = cs::relu(cs::conv("near", x, Policy{}, {.filters = 32, .kernel = 5, .stride = 2}));
  x = cs::relu(cs::conv("far", x, Policy{}, {.filters = 32, .kernel = 3, .dilation = 4}));
  return cs::dense("scores", cs::gru("memory", x, cs::TorchGates{}, {.units = 32}), {.units = 3, .per_position = true});
}

// One second: 100 frames of 10 ms, each of 40 features.
template <class Policy>
using Clip = cs::Network<listener<Policy>, cs::Nwc<1, 100, 40>>;

// "near" gives one frame for every two, and no run can give half a frame. So a hop is a multiple of all the strides.
static_assert(cs::least_hop<Clip<cs::Causal>, cs::Axis::W> == 2);
#ifdef MISTAKE
using Odd = cs::Stream<Clip<cs::Causal>, cs::Axis::W, 5>;
#endif

template <class Policy, std::int64_t Hop>
void print_row() {
  using Live = cs::Stream<Clip<Policy>, cs::Axis::W, Hop>;
  std::cout << std::setw(8) << Policy::name << std::setw(6) << Hop << std::setw(9) << Live::latency * 10 << " ms"
            << std::setw(9) << Live::warm_up << std::setw(8) << Live::state_bytes << std::setw(8) << Live::arena_bytes
            << std::setw(9) << Live::macs << "\n";
}

}  // namespace

int main() {
  std::cout << "A whole clip takes " << Clip<cs::Causal>::macs << " MACs, and an arena of "
            << Clip<cs::Causal>::arena_bytes << " bytes.\n\n"
            << "  policy   hop     latency  warm-up   state   arena     MACs\n";

  // A causal window ends at the newest frame, so the only wait is for the hop to fill. A longer hop does the same work
  // for each frame in fewer runs, and costs latency and RAM.
  print_row<cs::Causal, 2>();
  print_row<cs::Causal, 10>();

  // SAME centres each window, so an output waits for the frames ahead of it. Until then the stream warms up: it gives
  // frames that the clip does not have, which are to be dropped.
  print_row<cs::TfSame, 2>();

  // VALID pads nothing, so the first output waits for its whole receptive field.
  print_row<cs::TfValid, 2>();
}
