// Times a log-mel spectrogram on one thread. log_mel.py does the same for PyTorch and ONNX Runtime.

#include <constshape/cpu.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>

#include "audio/front_ends.hpp"

namespace {

/// The least CPU time of a run, in microseconds.
template <int Samples>
double time_of() {
  using Net = cs::Network<audio::tensorflow_log_mel, cs::Nc<1, Samples>>;
  const cs::Weights<Net> none;
  cs::cpu::Engine<Net> engine(none);
  cs::Buffer<float, typename Net::Input> clip;
  cs::Buffer<float, typename Net::Output> bands;
  for (float time = 0; float& sample : clip) sample = std::sin(++time);

  constexpr int runs = 10'000'000 / Samples;
  double least = 1e9;
  for (int round = 0; round < 15; ++round) {
    const std::clock_t start = std::clock();
    for (int run = 0; run < runs; ++run) engine.run(clip, bands);
    least = std::min(least, static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC / runs);
  }
  return least;
}

}  // namespace

int main() { std::printf("constshape: one frame %.2f us, one second %.1f us\n", time_of<400>(), time_of<16000>()); }
