#pragma once

// Runs a graph one node at a time, in the declared layouts, with nothing fused and no memory shared. It owes nothing
// to the plan, which is what lets it check the other back ends.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/backends/common/owner.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/references.hpp>
#include <constshape/primitives/pointwise.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace constshape::reference::detail {

inline double representable(Element element, double value) {
  switch (element) {
    case Element::float32: return double{static_cast<float>(value)};
    case Element::int8: return converted<std::int8_t>(value);
    case Element::uint8: return converted<std::uint8_t>(value);
    case Element::int16: return converted<std::int16_t>(value);
    case Element::int32: return converted<std::int32_t>(value);
    case Element::boolean: return value != 0 ? 1 : 0;
  }
  return value;
}

class Interpreter {
 public:
  static constexpr const char* noun = "engine";

  /// `user_kernels` is indexed by node, and is needed only if the graph has layers of the user's own.
  Interpreter(const GraphView& graph, std::span<const float> weights, const Kernel* user_kernels = nullptr,
              Status status = {})
      : graph_(graph),
        weights_(weights.begin(), weights.end()),
        state_(static_cast<std::size_t>(graph.totals.state) * state_word_bytes),
        user_kernels_(user_kernels),
        int8_{std::move(status)} {
    for (int id = 0; id < graph.size(); ++id) tensors_.emplace_back(graph[id].shape);
  }

  /// For a graph with int8 layers. `status()` says whether its weights were accepted.
  explicit Interpreter(const StoredWeights& weights, const Kernel* user_kernels = nullptr)
      : Interpreter(weights.graph(), weights.floats(), user_kernels) {
    int8_ = prepare_int8(weights);
  }

  const Status& status() const { return int8_.status; }
  const PreparedInt8& int8() const { return int8_; }
  /// Of the last run.
  IndexStatus index_status() const { return constshape::detail::index_status(graph_, bad_index_); }
  const GraphView& graph() const { return graph_; }
  Array& operator[](int id) { return tensors_[static_cast<std::size_t>(id)]; }
  const Array& operator[](int id) const { return tensors_[static_cast<std::size_t>(id)]; }

  void run() {
    if (!status()) abort_on_use(noun, status());
    bad_index_ = {};
    for (int id = graph_.totals.inputs; id < graph_.size(); ++id) run(id, graph_[id]);
  }

  void reset() { state_.assign(state_.size(), {}); }
  std::span<std::byte> state() { return state_; }

  /// Computes one layer. `node` is the graph's own, or a variation of it, which may have other `options`.
  void run(int id, Node node, std::span<const int> options = {}) {
    if (node.output > 0) return;
    GraphView graph = graph_;
    if (!options.empty()) {
      graph.words = options.data();
      node.options = {0, static_cast<int>(options.size())};
    }
    Array& out = (*this)[id];
    if (out.shape != node.shape) out = Array(node.shape);
    Call call{{graph, node}, tensors_.data(), values_of(node, weights_), int8_kind(graph, node) != Int8Kind::none};
    if (call.in_int8 && !int8_.places.empty()) {
      call.int8_values = int8_.values.data() + int8_.places[id].values;
      call.record = int8_.words.data() + int8_.places[id].words;
    }
    call.state = state_.data() + node.state_offset * state_word_bytes;
    call.id = id;
    call.bad_index = &bad_index_;
    const Reference* entry = Reference::of(node);
    if (entry == nullptr && !node.op->listed)
      abort_with(compose({"the operator of ", node.kind, " has no Reference"}).c_str());
    (node.op->listed ? user_kernels_[id] : entry->kernel)(call, out);
    for (int i = id; i < id + node.outputs; ++i)
      for (double& value : (*this)[i].values) value = representable(graph_[i].element, value);
  }

 private:
  GraphView graph_;
  std::vector<float> weights_;
  std::vector<std::byte> state_;
  const Kernel* user_kernels_;
  std::vector<Array> tensors_;
  PreparedInt8 int8_;
  BadIndex bad_index_;
};

}  // namespace constshape::reference::detail
