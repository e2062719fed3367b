#pragma once

// Weights and inputs that go for the corners of int8 arithmetic.

#include <constshape/weights/stored.hpp>

#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <random>
#include <span>

#include "support/int8_values.hpp"

namespace test {

enum class Draw : std::uint8_t {
  likely,
  extreme,  ///< Elements and zero points are -128 or 127, so any instruction that can saturate does.
  ties,     ///< Scales are powers of two and weights small, so many results are halves. Some multipliers are above 1.
  dead,     ///< Biases near the accumulator's limit, with multipliers to match or too small to count.
};

class Drawer {
 public:
  Drawer(Draw draw, std::uint32_t seed) : draw_(draw), random_(seed) {}

  void fill(cs::detail::StoredWeights& weights) {
    randomise_int8(weights, static_cast<std::uint32_t>(random_()));
    const cs::detail::GraphView& graph = weights.graph();
    for (int id = 0; id < graph.size(); ++id) {
      if (!has_own_quantization(graph, graph[id])) continue;
      const Layer layer{weights.tensor<std::int8_t>(id, cs::Role::weight),
                        weights.tensor<std::int32_t>(id, cs::Role::bias),
                        weights.tensor<float>(id, cs::Role::weight_scale)};
      if (draw_ == Draw::extreme) weights.set_quantization(id, make_extreme(layer, weights.quantization(id).scale));
      if (draw_ == Draw::ties) weights.set_quantization(id, make_ties(layer));
      if (draw_ == Draw::dead) make_dead(layer);
    }
  }

  void fill(std::span<std::int8_t> elements) {
    const int most = draw_ == Draw::ties ? 15 : INT8_MAX;
    for (auto& element : elements)
      element = draw_ == Draw::extreme ? extreme() : static_cast<std::int8_t>(between(-most - 1, most));
  }

  void fill(std::span<float> values) {
    using Limits = std::numeric_limits<float>;
    const float odd[] = {
        Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), 3e38F, -1e10F, -0.0F,
        0x1.fffffep-7F};
    for (float& value : values)
      value = between(0, 9) == 0 ? odd[random_() % std::size(odd)] : static_cast<float>(between(-600, 600)) / 128;
  }

 private:
  struct Layer {
    std::span<std::int8_t> kernel;
    std::span<std::int32_t> biases;
    std::span<float> scales;
  };

  cs::Quantization make_extreme(const Layer& layer, float output_scale) {
    for (auto& weight : layer.kernel) weight = extreme();
    for (float& scale : layer.scales) scale /= 4;
    return {output_scale, extreme()};
  }

  cs::Quantization make_ties(const Layer& layer) {
    for (auto& weight : layer.kernel) weight = static_cast<std::int8_t>(between(-5, 5) / 5);
    for (auto& bias : layer.biases) bias = between(-9, 9);
    const int largest = between(-4, 1);
    for (float& scale : layer.scales) scale = std::ldexp(1.0F, largest - between(0, 3));
    return {std::ldexp(1.0F, between(-6, -4)), between(-9, 9)};
  }

  void make_dead(const Layer& layer) {
    for (auto& bias : layer.biases) bias = between(-1000, 1000) * 2'000'000;
    for (float& scale : layer.scales) {
      const int exponent = -between(33, 45);
      scale = std::ldexp(static_cast<float>(between(1000, 1999)), exponent);
    }
  }

  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }
  std::int8_t extreme() { return between(0, 2) == 0 ? INT8_MAX : INT8_MIN; }

  Draw draw_;
  std::mt19937 random_;
};

}  // namespace test
