#pragma once

// The network that train.py builds in PyTorch, from samples to a score for each word in each frame.

#include <constshape/constshape.hpp>

#include "sampling.hpp"

namespace cs = constshape;

namespace keywords {

constexpr cs::Tensor log_mel(cs::Tensor samples) {
  const cs::Tensor power = cs::stft(
      "spectrum", samples, cs::TorchNoCenter{},
      {.length = 512, .step = 320, .window = cs::WindowFunction::periodic_hann, .output = cs::Spectrum::power});
  const cs::Tensor bands = cs::mel_filters("mel", power,
                                           {.bands = 24,
                                            .sample_rate = sample_rate,
                                            .low = 100,
                                            .high = 7600,
                                            .scale = cs::MelScale::htk,
                                            .triangles = cs::Triangles::unit_peak});
  return cs::log(cs::add(bands, 0.01F));
}

constexpr cs::Tensor listener(cs::Tensor x) {
  x = cs::relu(cs::conv("conv", log_mel(x), cs::Causal{}, {.filters = 16, .kernel = 5}));
  x = cs::gru("gru", x, cs::TorchGates{}, {.units = 32});
  return cs::softmax(cs::dense("logits", x, {.units = 3, .per_position = true}), cs::Axis::C);
}

/// As it was trained, on clips of two seconds.
using Clip = cs::Network<listener, cs::Nwc<1, 2 * sample_rate, 1>>;

/// As it runs: it takes a hop of samples, and gives the scores of one frame.
using Live = cs::Stream<Clip, cs::Axis::W, hop>;

static_assert(cs::expect_shape<Live::Output, cs::Nwc<1, 1, 3>>);
static_assert(Live::warm_up == 1 && Live::latency == 640);  // The first frame of 512 samples takes two hops.
static_assert(Live::state_bytes <= 2048);

}  // namespace keywords
