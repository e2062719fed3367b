// This file is built with -ffast-math, as many embedded programs are.

#include <constshape/cpu.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <cstring>

namespace cs = constshape;

TEST_CASE("activations saturate, and give no NaN") {
  constexpr auto network = [](cs::Tensor x) {
    return cs::outputs(cs::sigmoid(x), cs::tanh(x), cs::silu(x), cs::gelu_tanh(x));
  };
  using Input = cs::Shape<32>;
  cs::Buffer<float, Input> input;
  for (int i = 0; i < 32; ++i) input[i] = static_cast<float>(30 + i * i) * (i % 2 == 0 ? 1.0F : -1.0F);
  cs::Buffer<float, Input> results[4];
  cs::cpu::Engine<cs::Network<network, Input>>().run(input, results[0], results[1], results[2], results[3]);

  for (int i = 0; i < 32; ++i) {
    const float step = input[i] > 0 ? 1 : 0;
    const float expected[] = {step, 2 * step - 1, step * input[i], step * input[i]};
    for (int curve = 0; curve < 4; ++curve) {
      REQUIRE(cs::detail::is_finite(results[curve][i]));
      CHECK(std::abs(results[curve][i] - expected[curve]) < 1e-3F);
    }
  }
}

TEST_CASE("the short exponential keeps its accuracy") {
  constexpr auto network = [](cs::Tensor x) { return cs::outputs(cs::sigmoid(x), cs::gelu(x)); };
  using Input = cs::Shape<1024>;
  cs::Buffer<float, Input> input;
  for (int i = 0; i < 1024; ++i) input[i] = static_cast<float>(i - 512) / 61;
  cs::Buffer<float, Input> sigmoids;
  cs::Buffer<float, Input> gelus;
  cs::cpu::Engine<cs::Network<network, Input>>().run(input, sigmoids, gelus);
  double worst = 0;
  for (int i = 0; i < 1024; ++i) {
    const double x = input[i];
    worst = std::fmax(worst, std::abs(sigmoids[i] * (1 + std::exp(-x)) - 1));
    worst = std::fmax(worst, std::abs(gelus[i] - x * std::erfc(-x / std::sqrt(2.0)) / 2));
  }
  CHECK(worst < 1e-6);
}

TEST_CASE("attention still hides the later keys") {
  constexpr auto network = [](cs::Tensor x) { return cs::attention(x * 0, x, x, {.heads = 1, .causal = true}); };
  constexpr int positions = 49;  // The last query fills no block.
  using Input = cs::Shape<positions, 4>;
  cs::Buffer<float, Input> input;
  for (int i = 0; i < positions * 4; ++i) input[i] = static_cast<float>(i - i % 4);
  cs::Buffer<float, Input> means;
  cs::cpu::Engine<cs::Network<network, Input>>().run(input, means);
  for (int i = 0; i < positions * 4; ++i) {
    REQUIRE(cs::detail::is_finite(means[i]));
    CHECK(std::abs(means[i] - input[i] / 2) < 1e-3F);
  }
}

TEST_CASE("is_nan and is_inf still find them") {
  constexpr auto network = [](cs::Tensor x) { return cs::outputs(cs::is_nan(x), cs::is_inf(x)); };
  using Input = cs::Shape<19>;
  constexpr std::uint32_t patterns[] = {0x7FC00000U, 0xFF800000U, 0x7F7FFFFFU};
  cs::Buffer<float, Input> input;
  for (int i = 0; i < 19; ++i) std::memcpy(&input[i], &patterns[i % 3], sizeof(float));
  cs::Buffer<bool, Input> nans;
  cs::Buffer<bool, Input> infinities;
  cs::cpu::Engine<cs::Network<network, Input>>().run(input, nans, infinities);
  for (int i = 0; i < 19; ++i) CHECK((nans[i] == (i % 3 == 0) && infinities[i] == (i % 3 == 1)));
}
