#pragma once

// Random weights for int8 layers, with scales at which most results use their range and a few saturate.

#include <constshape/weights/stored.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

namespace cs = constshape;

namespace test {

inline float likely_scale(const cs::detail::StoredWeights& weights, const cs::detail::Node& node) {
  using Form = cs::detail::Int8Kind;
  const cs::detail::GraphView& graph = weights.graph();
  const auto in = [&](int index) { return weights.quantization(graph.input_of(node, index)).scale; };
  const cs::detail::Int8Form form = int8_form(graph, node);
  switch (form.kind) {
    case Form::add: return std::max(in(0), in(1));
    case Form::mul: return in(0) * in(1) * 50;
    case Form::sum: return in(0) * (form.divides ? 0.6F : 3);
    case Form::table: return form.arithmetic != cs::detail::Arithmetic::none ? in(0) + 0.01F : in(0);
    case Form::convolution: return in(0) * 1.5F;
    case Form::recurrent: return 0.008F;
    default: return 0.02F;
  }
}

/// Tensors that are joined need one scale, so the graph converts each that could have another. The halves of a
/// bidirectional layer have their own.
inline void match_joined(cs::detail::StoredWeights& weights, const cs::detail::Node& join) {
  using cs::detail::is;
  const cs::detail::GraphView& graph = weights.graph();
  for (int i = 1; i < join.inputs.count; ++i)
    if (const int input = graph.input_of(join, i);
        is<cs::detail::QuantizeOp>(graph[input]) || is<cs::detail::RecurrentOp>(graph[input]))
      weights.set_quantization(input, weights.quantization(graph.input_of(join)));
}

inline void randomise_int8(cs::detail::StoredWeights& weights, std::uint32_t seed) {
  const cs::detail::GraphView& graph = weights.graph();
  std::mt19937 random(seed);
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
  };
  const auto near = [&](float value) { return value * static_cast<float>(between(700, 1400)) / 1000; };
  for (int id = 0; id < graph.size(); ++id) {
    const cs::detail::Node& node = graph[id];
    if (int8_kind(graph, node) == cs::detail::Int8Kind::join) match_joined(weights, node);
    if (!has_own_quantization(graph, node) || node.shares) continue;
    weights.set_quantization(id, {near(likely_scale(weights, node)), between(-40, 40)});
    for (auto& weight : weights.integers<std::int8_t>(id)) weight = static_cast<std::int8_t>(between(-128, 127));
    for (auto& bias : weights.integers<std::int32_t>(id)) bias = between(-3000, 3000);
    if (int8_kind(graph, node) == cs::detail::Int8Kind::recurrent) {
      for (const cs::Role role : {cs::Role::weight_scale, cs::role("recur_scale")})
        for (float& scale : weights.tensor<float>(id, role)) scale = near(0.004F);
      for (float& scale : weights.tensor<float>(id, cs::role("cell_scale")))
        scale = std::ldexp(1.0F, between(-14, -10));
      continue;
    }
    const auto scales = weights.tensor<float>(id, cs::Role::weight_scale);
    for (float& scale : scales)
      scale = near(std::sqrt(static_cast<float>(scales.size()) / static_cast<float>(count_of(node, cs::Role::weight))) /
                   50);
  }
}

}  // namespace test
