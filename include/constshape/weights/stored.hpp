#pragma once

// What `Weights` holds, for any graph, whether it was traced at compile time or at run time.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/quant/quantization.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/same_layers.hpp>
#include <constshape/weights/soundness.hpp>
#include <constshape/weights/status.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace constshape::detail {

/// Values as they were given, with nothing derived from them. At first all are 0, which no scale may stay.
class StoredWeights {
 public:
  explicit StoredWeights(const GraphView& graph) : graph_(graph) { allocate(); }

  StoredWeights(const StoredWeights&) = default;
  StoredWeights& operator=(const StoredWeights&) = default;
  StoredWeights(StoredWeights&& other) noexcept : graph_(other.graph_) { swap(other); }
  StoredWeights& operator=(StoredWeights&& other) noexcept {
    StoredWeights(std::move(other)).swap(*this);
    return *this;
  }
  ~StoredWeights() = default;

  const GraphView& graph() const { return graph_; }

  void note_load(const Status& status) {
    values().why_unfilled = status ? "" : "their load failed: " + status.message();
  }

  /// Zeros may be meant, but not after a load that failed, or a move.
  Status check_filled() const {
    const Values& all = values();
    if (all.why_unfilled.empty()) return {};
    const auto is_set = [](const Int8Layer& layer) {
      return layer.output.scale != 0 ||
             std::any_of(layer.biases.begin(), layer.biases.end(), [](std::int32_t n) { return n != 0; });
    };
    const bool filled = all.floats.empty() ? all.int8.empty() || std::any_of(all.int8.begin(), all.int8.end(), is_set)
                                           : !all_zero(all.floats);
    return filled ? Status() : failure({"the weights are all 0, since ", all.why_unfilled});
  }

  /// Those of the float layers: layer by layer, and within a layer in the order of its roles.
  std::span<float> floats() { return values().floats; }
  std::span<const float> floats() const { return values().floats; }

  /// Empty if the layer has no such tensor of `T`.
  template <class T>
  std::span<T> tensor(int id, Role role) {
    const Node& node = graph_[id];
    if (count_of(node, role) == 0 || element_of(node, role) != element_value<T>) return {};
    std::span<T> all;
    if constexpr (std::is_same_v<T, float>)
      all = has_float_weights(node) ? floats() : layer(id).scales;
    else
      all = integers<T>(id);
    return all.subspan(static_cast<std::size_t>(offset_of(node, role)), static_cast<std::size_t>(count_of(node, role)));
  }
  /// All that an int8 layer has of this type.
  template <class T>
  std::span<T> integers([[maybe_unused]] int id) {
    if constexpr (std::is_same_v<T, std::int8_t>)
      return layer(id).weights;
    else if constexpr (std::is_same_v<T, std::int32_t>)
      return layer(id).biases;
    else
      return {};
  }

  template <class T>
  std::span<const T> tensor(int id, Role role) const {
    return const_cast<StoredWeights&>(*this).tensor<T>(id, role);
  }

  /// Of any int8 tensor.
  Quantization quantization(int id) const {
    const int source = quantization_source(graph_, id);
    return has_own_quantization(graph_, graph_[source]) ? values().int8[static_cast<std::size_t>(source)].output
                                                        : int8_form(graph_, graph_[source]).fixed;
  }

  /// For a node that has its own.
  void set_quantization(int id, Quantization quantization) { layer(id).output = quantization; }

  /// Takes the values of another for the same graph. Unlike assignment, it is sure to keep views of these valid.
  void assign(const StoredWeights& other) {
    const auto copy = [](const auto& from, auto& to) { std::copy(from.begin(), from.end(), to.begin()); };
    copy(other.values().floats, values().floats);
    for (std::size_t i = 0; Int8Layer & ours : values().int8) {
      const Int8Layer& theirs = other.values().int8[i++];
      copy(theirs.weights, ours.weights);
      copy(theirs.biases, ours.biases);
      copy(theirs.scales, ours.scales);
      ours.output = theirs.output;
    }
  }

  /// Takes the values of another graph, whose `stored_layers` are alike.
  void assign_from_like(const StoredWeights& other) {
    values().floats = other.values().floats;
    values().why_unfilled = other.values().why_unfilled;
    const List<int> ours = stored_layers(graph_);
    const List<int> theirs = stored_layers(other.graph_);
    for (int i = 0; !values().int8.empty() && i < ours.size(); ++i)
      layer(ours[i]) = other.values().int8[static_cast<std::size_t>(theirs[i])];
  }

 private:
  struct Int8Layer {
    std::vector<std::int8_t> weights;
    std::vector<std::int32_t> biases;
    std::vector<float> scales;
    Quantization output{};
  };

  struct Values {
    std::vector<float> floats;
    std::vector<Int8Layer> int8;  ///< For each node, or empty if none is int8.
    std::string why_unfilled;
  };

  void swap(StoredWeights& other) noexcept {
    std::swap(graph_, other.graph_);
    values_.swap(other.values_);
  }

  Values& allocate() const {
    Values& all = values_.emplace();
    all.floats.resize(static_cast<std::size_t>(graph_.totals.floats));
    for (int id = 0; id < graph_.size(); ++id) {
      if ((graph_[id].element != Element::int8 && has_float_weights(graph_[id])) || graph_[id].shares) continue;
      all.int8.resize(static_cast<std::size_t>(graph_.size()));
      if (has_float_weights(graph_[id])) continue;
      const auto count = [&](Element element) { return static_cast<std::size_t>(count_of(graph_[id], element)); };
      all.int8[static_cast<std::size_t>(id)] = {std::vector<std::int8_t>(count(Element::int8)),
                                                std::vector<std::int32_t>(count(Element::int32)),
                                                std::vector<float>(count(Element::float32))};
    }
    return all;
  }

  /// After a move they start again from zeros.
  Values& values() const {
    if (values_) return *values_;
    Values& zeros = allocate();
    zeros.why_unfilled = "they were moved from";
    return zeros;
  }

  Int8Layer& layer(int id) { return values().int8[static_cast<std::size_t>(weights_owner(graph_, id))]; }

  GraphView graph_;
  mutable std::optional<Values> values_;
};

}  // namespace constshape::detail
