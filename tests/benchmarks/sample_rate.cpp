// Times small networks that work on audio samples, one at a time and in blocks of 64. It prints ns for a sample.

#include <constshape/cpu.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

namespace cs = constshape;

constexpr cs::Tensor to_sample(cs::Tensor x) { return cs::dense("out", x, {.units = 1, .per_position = true}); }

template <int Units>
constexpr cs::Tensor gru(cs::Tensor x) {
  return to_sample(cs::gru("memory", x, cs::TorchGates{}, {.units = Units}));
}

template <int Units>
constexpr cs::Tensor lstm(cs::Tensor x) {
  return to_sample(cs::lstm("memory", x, cs::TorchGates{}, {.units = Units}));
}

/// Each layer adds to a residual path and to a sum of skip connections, and doubles the dilation.
template <int Channels, int Layers>
constexpr cs::Tensor wavenet(cs::Tensor x) {
  x = cs::conv("in", x, cs::TfValid{}, {.filters = Channels, .kernel = 1});
  cs::Tensor skips;
  for (int i = 0; i < Layers; ++i) {
    const cs::Tensor y =
        cs::tanh(cs::conv(cs::Name{"dilated"} / i, x, cs::TorchDown{},
                          {.filters = Channels, .kernel = 3, .dilation = 1 << i, .pad_before = 2 << i}));
    skips = i == 0 ? y : skips + y;
    if (i + 1 < Layers) x = x + cs::conv(cs::Name{"mix"} / i, y, cs::TfValid{}, {.filters = Channels, .kernel = 1});
  }
  return to_sample(skips);
}

/// The best of 300 passes over 4,096 samples.
template <class Net, int Hop>
double nanoseconds() {
  cs::Weights<Net> weights;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): runs must be comparable
  for (float& value : weights.values()) value = std::uniform_real_distribution(-0.2F, 0.2F)(random);
  using Live = cs::Stream<Net, cs::Axis::W, Hop>;
  cs::cpu::Engine<Live> engine(weights);
  std::vector<float> in(4096);
  std::vector<float> out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = std::sin(0.05F * static_cast<float>(i));
  double best = HUGE_VAL;
  for (int pass = 0; pass < 300; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < in.size(); i += Hop)
      engine.run(cs::View<const float, typename Live::Input>(&in[i]), cs::View<float, typename Live::Output>(&out[i]));
    best = std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best / static_cast<double>(in.size());
}

template <auto Function>
void print(const char* name) {
  using Net = cs::Network<Function, cs::Nwc<1, 4096, 1>>;
  std::printf("%-12s %8.1f %8.1f\n", name, nanoseconds<Net, 1>(), nanoseconds<Net, 64>());
}

}  // namespace

int main() {
  std::printf("%-12s %8s %8s\n", cs::cpu::instruction_set, "by 1", "by 64");
  print<gru<8>>("GRU-8");
  print<lstm<16>>("LSTM-16");
  print<lstm<40>>("LSTM-40");
  print<wavenet<8, 10>>("WaveNet-8x10");
}
