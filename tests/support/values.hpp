#pragma once

// Values for tests, and how to compare them.

#include <constshape/constshape.hpp>
#include <constshape/weights/weights.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <type_traits>
#include <vector>

#include "int8_values.hpp"

namespace cs = constshape;

namespace test {

inline void randomise(std::span<float> values, std::uint32_t seed, float low = -1, float high = 1) {
  std::mt19937 random(seed);
  for (float& value : values) value = low + (high - low) * static_cast<float>(random() >> 8U) * 0x1p-24F;
}

/// Weights that keep activations near 1, with variances above 0.
inline void randomise_weights(const cs::detail::GraphView& graph, std::span<float> values, std::uint32_t seed) {
  randomise(values, seed);
  for (int id = 0; id < graph.size(); ++id) {
    const cs::detail::Node& node = graph[id];
    const auto tensor = [&](cs::Role role) {
      return values.subspan(static_cast<std::size_t>(offset_of(node, role)),
                            static_cast<std::size_t>(count_of(node, role)));
    };
    if (node.shares || !has_float_weights(node)) continue;
    randomise(tensor(cs::Role::variance), seed, 0.5F, 2);
    if (cs::detail::is<cs::detail::RecurrentOp>(node)) {
      for (const cs::Role role : {cs::Role::weight, cs::detail::RecurrentOp::recurrent})
        for (float& value : tensor(role))
          value *= std::sqrt(1.5F / static_cast<float>(parameter_shape(graph, node, role)[0]));
    }
    if (!node.op->filters) continue;
    const auto inputs = static_cast<float>(count_of(node, cs::Role::weight)) /
                        static_cast<float>(node.shape[cs::detail::first_of(node.axes)]);
    for (float& value : tensor(cs::Role::weight)) value *= std::sqrt(3 / inputs);
  }
}

template <class Net>
cs::Weights<Net> random_weights(std::uint32_t seed = 1) {
  cs::Weights<Net> weights;
  randomise_weights(cs::detail::graph_of<typename Net::Declaration>, weights.values(), seed);
  if constexpr (has_int8(cs::detail::graph_of<typename Net::Declaration>))
    randomise_int8(cs::detail::WeightsAccess::stored(weights), seed);
  return weights;
}

/// Each value must be within `tolerance`, absolute plus relative. NaN matches NaN, and an infinity itself.
inline void check_close(std::span<const float> got, std::span<const float> expected, double tolerance = 1e-4) {
  REQUIRE(got.size() == expected.size());
  std::size_t i = 0;
  for (; i < got.size(); ++i) {
    const double a = got[i];
    const double b = expected[i];
    const bool close = std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b));
    if (!close && a != b && !(std::isnan(a) && std::isnan(b))) break;
  }
  CHECK_MESSAGE(i == got.size(), "element ", i, " is ", got[i % got.size()], ", not ", expected[i % got.size()]);
}

/// Runs any engine. If that gives a status, it must be a success.
template <class Engine, class... Tensors>
void run_ok(Engine& engine, Tensors&&... tensors) {
  if constexpr (std::is_void_v<decltype(engine.run(tensors...))>) {
    engine.run(tensors...);
  } else {
    const auto status = engine.run(tensors...);
    REQUIRE_MESSAGE(status.ok(), status.message());
  }
}

/// A tensor on the heap, of exactly its size, so that AddressSanitizer sees an overrun.
template <class Type>
struct Heap {
  using Shape = cs::ShapeOf<Type>;
  std::vector<cs::ElementOf<Type>> values = std::vector<cs::ElementOf<Type>>(size());

  static constexpr std::size_t size() { return Shape::size; }
  auto* data() { return values.data(); }
  const auto* data() const { return values.data(); }
  auto begin() const { return values.begin(); }
  auto end() const { return values.end(); }
};

}  // namespace test
