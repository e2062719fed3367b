#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel_check.hpp"

namespace {

template <int Filters, int Pad>
constexpr cs::Tensor three_by_three(cs::Tensor x) {
  return cs::conv("conv", x, cs::TorchDown{}, {.filters = Filters, .kernel = 3, .pad = Pad});
}

constexpr cs::Tensor with_shortcut(cs::Tensor x, cs::Tensor shortcut) {
  return cs::relu(cs::add(three_by_three<80, 1>(x), shortcut));
}

/// Puts one outlier among values near 1, at each place of a tile in turn. The first channel is a thousand times the
/// others, and its weights a thousandth. Every output must be right to the size of its own window's products.
template <int Filters, int Pad, class Input>
void check_outliers(std::string_view kernel) {
  using Net = cs::Network<three_by_three<Filters, Pad>, Input>;
  CHECK(test::last_kernel<Net> == kernel);
  constexpr std::size_t channels = Input::template extent<cs::Axis::C>;
  constexpr std::size_t width = Input::template extent<cs::Axis::W>;
  cs::Weights<Net> weights = test::random_weights<Net>();
  for (std::size_t i = 0; float& weight : weights.find("conv")) {
    weight = i % 7 == 0 ? 0 : weight / (i / Filters % channels == 0 ? 1000.0F : 1.0F);
    ++i;
  }
  test::TaskByTask<Net> engine(weights);
  cs::cpu::Engine<Net, cs::cpu::NoWinograd> direct(weights);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (std::size_t turn = 0; const float outlier : {65535.0F, -1e6F, 1e3F, 3e38F, infinity, std::nanf("")}) {
    for (int repeat = 0; repeat < 3; ++repeat, ++turn) {
      INFO(outlier, " in turn ", turn);
      test::Heap<Input> input;
      test::randomise(input.values, 1, 0.9F, 1.1F);
      for (std::size_t i = 0; i < input.size(); i += channels) input.values[i] *= 1000;
      const std::size_t pixel = turn == 17 ? input.size() / channels - 1 : turn % 4 * width + turn * 5 % width;
      input.values[pixel * channels + channels - 1 - turn % 5] = outlier;
      test::Heap<typename Net::Output> got;
      test::Heap<typename Net::Output> expected;
      engine.run(input, got);
      direct.run(input, expected);
      test::check_close(got.values, expected.values);
    }
  }
}

}  // namespace

TEST_CASE("Winograd: tiles that overhang the output, in batches, with a residual added in place") {
  test::check_kernel<with_shortcut, cs::Nhwc<2, 11, 15, 35>, cs::Nhwc<2, 11, 15, 80>>("Winograd 4x4");
}

TEST_CASE("Winograd: tiles that lie wholly on padding") {
  test::check_kernel<three_by_three<32, 9>, cs::Nhwc<1, 4, 1, 32>>("Winograd 4x4");
}

TEST_CASE("Winograd: small tiles, with no padding") {
  test::check_kernel<three_by_three<64, 0>, cs::Nhwc<1, 4, 15, 48>>("Winograd 2x2");
}

TEST_CASE("NoWinograd keeps a convolution direct") {
  using Net = cs::Network<three_by_three<64, 1>, cs::Nhwc<1, 32, 32, 64>>;
  CHECK(test::last_kernel<Net> == "Winograd 4x4");
  CHECK(test::last_kernel<Net, cs::cpu::NoWinograd> == "direct");
  CHECK(cs::cpu::Engine<Net, cs::cpu::NoWinograd>::arena_bytes == 2 * 32 * 32 * 64 * 4);
}

TEST_CASE("Winograd: an outlier, an infinity or a NaN reaches only the outputs whose windows hold it") {
  check_outliers<80, 1, cs::Nhwc<2, 11, 15, 35>>("Winograd 4x4");
  check_outliers<64, 0, cs::Nhwc<1, 4, 15, 48>>("Winograd 2x2");
}
