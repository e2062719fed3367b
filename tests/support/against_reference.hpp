#pragma once

#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "random_graph.hpp"
#include "random_int8_graph.hpp"
#include "values.hpp"

namespace test {

template <class Type>
Heap<Type> random_tensor(std::uint32_t seed) {
  std::vector<float> values(Heap<Type>::size());
  const bool whole = std::is_integral_v<cs::ElementOf<Type>>;
  randomise(values, seed, whole ? (std::is_signed_v<cs::ElementOf<Type>> ? -128.5F : 0) : -1, whole ? 127.5F : 1);
  Heap<Type> tensor;
  for (std::size_t i = 0; i < values.size(); ++i) tensor.values[i] = static_cast<cs::ElementOf<Type>>(values[i]);
  return tensor;
}

template <class Type>
std::vector<float> floats(const Heap<Type>& tensor) {
  std::vector<float> values;
  for (const auto value : tensor) values.push_back(static_cast<float>(value));
  return values;
}

/// Runs an engine several times on random inputs and weights, and checks every output against the reference's.
template <template <class...> class Engine, class Net, class... UserLayers>
void check_against_reference(double tolerance = 1e-4, std::uint32_t runs = 2) {
  const cs::Weights<Net> weights = random_weights<Net>();
  cs::reference::Engine<Net, UserLayers...> reference(weights);
  Engine<Net, UserLayers...> engine(weights);
  const auto check = [&]<int... I, int... O>(std::uint32_t seed, std::integer_sequence<int, I...>,
                                             std::integer_sequence<int, O...>) {
    const std::tuple inputs{random_tensor<typename Net::template InputAt<I>>(seed + I)...};
    std::tuple<Heap<typename Net::template OutputAt<O>>...> expected;
    auto got = expected;
    run_ok(reference, std::get<I>(inputs)..., std::get<O>(expected)...);
    run_ok(engine, std::get<I>(inputs)..., std::get<O>(got)...);
    (check_close(floats(std::get<O>(got)), floats(std::get<O>(expected)), tolerance), ...);
  };
  // The second run starts from an arena that the first has dirtied.
  for (std::uint32_t run = 1; run <= runs; ++run)
    check(100 * run, std::make_integer_sequence<int, Net::input_count>{},
          std::make_integer_sequence<int, Net::output_count>{});
}

/// The same for the random networks of the seeds from `First` up to `End`.
template <template <class...> class Engine, std::uint64_t First, std::uint64_t End>
void check_random_networks(double tolerance = 1e-4) {
  if constexpr (First < End) {
    {
      INFO("seed ", First);
      check_against_reference<Engine, RandomNetwork<First>>(tolerance);
    }
    check_random_networks<Engine, First + 1, End>(tolerance);
  }
}

/// In int8, every element must be equal.
template <template <class...> class Engine, std::uint64_t First, std::uint64_t End>
void check_random_int8_networks() {
  if constexpr (First < End) {
    {
      INFO("seed ", First);
      check_against_reference<Engine, RandomInt8Network<First>>(0);
    }
    check_random_int8_networks<Engine, First + 1, End>();
  }
}

}  // namespace test
