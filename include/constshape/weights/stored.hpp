#pragma once

// What `Weights` holds, for any graph, whether it was traced at compile time or at run time.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/shape/quantization.hpp>
#include <constshape/weights/parameters.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace constshape::detail {

/// Values as they were given, with nothing derived from them. At first all are 0, which no scale may stay.
class StoredWeights {
 public:
  explicit StoredWeights(const GraphView& graph)
      : graph_(graph), floats_(static_cast<std::size_t>(float_values(graph.totals))) {
    for (int id = 0; id < graph.size(); ++id) {
      if (graph[id].element != Element::int8 || graph[id].shares) continue;
      int8_.resize(static_cast<std::size_t>(graph.size()));
      const auto count = [&](Role role) { return static_cast<std::size_t>(count_of(graph[id], role)); };
      int8_[static_cast<std::size_t>(id)] = {std::vector<std::int8_t>(count(Role::weight)),
                                             std::vector<std::int32_t>(count(Role::bias)),
                                             std::vector<float>(count(Role::weight_scale))};
    }
  }

  const GraphView& graph() const { return graph_; }

  /// Those of the float layers: layer by layer, and within a layer in the order of Role.
  std::span<float> floats() { return floats_; }
  std::span<const float> floats() const { return floats_; }

  /// Empty if the layer has no such tensor of `T`.
  template <class T>
  std::span<T> tensor(int id, Role role) {
    const Node& node = graph_[id];
    if (count_of(node, role) == 0 || element_of(node, role) != element_value<T>) return {};
    if constexpr (std::is_same_v<T, float>) {
      if (role == Role::weight_scale) return layer(id).scales;
      if (node.element == Element::int8) return {};
      return floats().subspan(static_cast<std::size_t>(offset_of(node, role)),
                              static_cast<std::size_t>(count_of(node, role)));
    } else if constexpr (std::is_same_v<T, std::int8_t>) {
      return layer(id).weights;
    } else if constexpr (std::is_same_v<T, std::int32_t>) {
      return layer(id).biases;
    } else {
      return {};
    }
  }

  template <class T>
  std::span<const T> tensor(int id, Role role) const {
    return const_cast<StoredWeights&>(*this).tensor<T>(id, role);
  }

  /// Of any int8 tensor.
  Quantization quantization(int id) const {
    const int source = quantization_source(graph_, id);
    return has_own_quantization(graph_, graph_[source]) ? int8_[static_cast<std::size_t>(source)].output
                                                        : fixed_quantization(graph_[source]);
  }

  /// For a node that has its own.
  void set_quantization(int id, Quantization quantization) { layer(id).output = quantization; }

  /// Takes the values of another for the same graph. Unlike assignment, it is sure to keep views of these valid.
  void assign(const StoredWeights& other) {
    const auto copy = [](const auto& from, auto& to) { std::copy(from.begin(), from.end(), to.begin()); };
    copy(other.floats_, floats_);
    for (std::size_t i = 0; i < int8_.size(); ++i) {
      copy(other.int8_[i].weights, int8_[i].weights);
      copy(other.int8_[i].biases, int8_[i].biases);
      copy(other.int8_[i].scales, int8_[i].scales);
      int8_[i].output = other.int8_[i].output;
    }
  }

 private:
  struct Int8Layer {
    std::vector<std::int8_t> weights;
    std::vector<std::int32_t> biases;
    std::vector<float> scales;
    Quantization output{};
  };

  Int8Layer& layer(int id) { return int8_[static_cast<std::size_t>(weights_owner(graph_, id))]; }

  GraphView graph_;
  std::vector<float> floats_;
  std::vector<Int8Layer> int8_;  ///< For each node, or empty if none is int8.
};

}  // namespace constshape::detail
