#pragma once

// Gives micro::Engine weights that were made at run time, so that the checks of the other engines serve it too.

#include <constshape/micro.hpp>
#include <constshape/weights/weights.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace test {

/// As a generated header, but only its fingerprints are constants.
template <class D>
struct WritableHeader {
  static constexpr const auto& places = constshape::detail::embedded_places_of<D>.items;
  static constexpr auto graph = constshape::detail::graph_of<D>;
  static constexpr auto sizes = places[graph.size()];

  template <class T, std::int64_t Size>
  using Array = std::array<T, static_cast<std::size_t>(Size)>;

  static constexpr int constshape_format = 1;
  static constexpr auto layers = [] {
    Array<std::uint32_t, sizes.layers> prints{};
    for (int id = 0; id < graph.size(); ++id)
      if (places[id + 1].layers > places[id].layers)
        prints[static_cast<std::size_t>(places[id].layers)] = fingerprint_of(graph, graph[id]);
    return prints;
  }();
  static inline Array<float, sizes.floats> floats;
  static inline Array<float, sizes.affines> affines;
  alignas(4) static inline Array<std::int8_t, sizes.values> values;
  static inline Array<std::int32_t, sizes.words> words;
  static inline Array<float, sizes.scales> scales;
  static inline Array<std::int32_t, sizes.scales> zero_points;
  static inline Array<float, sizes.weight_scales> weight_scales;
};

/// One at a time for each network.
template <class Net, class... UserLayers>
class HostedEngine {
  using Header = WritableHeader<typename Net::Declaration>;

 public:
  explicit HostedEngine(const constshape::Weights<Net>& weights) {
    const constshape::detail::Embedding data(constshape::detail::WeightsAccess::stored(weights));
    REQUIRE_MESSAGE(data.status.ok(), data.status.message());
    std::ranges::copy(data.floats, Header::floats.begin());
    std::ranges::copy(data.affines, Header::affines.begin());
    std::ranges::copy(data.values, Header::values.begin());
    std::ranges::copy(data.words, Header::words.begin());
    std::ranges::copy(data.scales, Header::scales.begin());
    std::ranges::copy(data.zero_points, Header::zero_points.begin());
  }

  auto run(auto&&... tensors) { return engine_.run(tensors...); }
  void reset() { engine_.reset(); }
  auto state() { return engine_.state(); }
  auto input_quantization() const { return engine_.input_quantization(); }
  auto output_quantization() const { return engine_.output_quantization(); }

 private:
  std::unique_ptr<constshape::micro::Arena<Net>> arena_ = std::make_unique<constshape::micro::Arena<Net>>();
  constshape::micro::Engine<Net, UserLayers...> engine_{Header{}, *arena_};
};

}  // namespace test
