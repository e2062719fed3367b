#pragma once

// Runs a graph one node at a time, in the declared layouts, with nothing fused and no memory shared. It owes nothing
// to the plan, which is what lets it check the other back ends.

#include <constshape/backends/common/owner.hpp>
#include <constshape/backends/reference/call.hpp>
#include <constshape/backends/reference/elementwise.hpp>
#include <constshape/backends/reference/int8.hpp>
#include <constshape/backends/reference/movement.hpp>
#include <constshape/backends/reference/reductions.hpp>
#include <constshape/backends/reference/windows.hpp>
#include <constshape/primitives/pointwise.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace constshape::reference::detail {

inline void same_values(const Call& call, Array& out) { out.values = call.in().values; }

/// Null for an input, for a user's layer, and for one that always computes in int8.
inline Kernel kernel_for(Op op) {
  switch (op) {
    case Op::input:
    case Op::quantize:
    case Op::dequantize:
    case Op::custom: return nullptr;
    case Op::constant: return constant;
    case Op::conv:
    case Op::conv_transpose:
    case Op::dense: return convolution;
    case Op::pool: return pool;
    case Op::adaptive_pool: return adaptive_pool;
    case Op::batch_norm:
    case Op::scale: return batch_norm_or_scale;
    case Op::layer_norm: return layer_norm;
    case Op::lrn: return lrn;
    case Op::activation: return activation;
    case Op::prelu: return prelu;
    case Op::softmax: return softmax;
    case Op::binary: return binary;
    case Op::broadcast: return broadcast;
    case Op::reduce: return reduce;
    case Op::argmax: return argmax;
    case Op::reshape:
    case Op::cast: return same_values;
    case Op::transpose: return transpose;
    case Op::slice: return slice;
    case Op::pad: return pad;
    case Op::resize: return resize;
    case Op::concat: return concat;
    case Op::depth_to_space: return depth_to_space;
    case Op::space_to_depth: return space_to_depth;
    case Op::channel_shuffle: return channel_shuffle;
  }
  return nullptr;
}

inline double representable(Element element, double value) {
  switch (element) {
    case Element::float32: return double{static_cast<float>(value)};
    case Element::int8: return converted<std::int8_t>(value);
    case Element::uint8: return converted<std::uint8_t>(value);
    case Element::int16: return converted<std::int16_t>(value);
    case Element::int32: return converted<std::int32_t>(value);
  }
  return value;
}

class Interpreter {
 public:
  static constexpr const char* noun = "engine";

  /// `user_kernels` is indexed by node, and is needed only if the graph has layers of the user's own.
  Interpreter(const GraphView& graph, std::span<const float> weights, const Kernel* user_kernels = nullptr,
              Status status = {})
      : graph_(graph), weights_(weights.begin(), weights.end()), user_kernels_(user_kernels), int8_{std::move(status)} {
    for (int id = 0; id < graph.size(); ++id) tensors_.emplace_back(graph[id].shape);
  }

  /// For a graph with int8 layers. `status()` says whether its weights were accepted.
  explicit Interpreter(const StoredWeights& weights, const Kernel* user_kernels = nullptr)
      : Interpreter(weights.graph(), weights.floats(), user_kernels) {
    int8_ = prepare_int8(weights);
    int8_kernel_for_ = int8_kernel_for;
  }

  const Status& status() const { return int8_.status; }
  const PreparedInt8& int8() const { return int8_; }
  const GraphView& graph() const { return graph_; }
  Array& operator[](int id) { return tensors_[static_cast<std::size_t>(id)]; }
  const Array& operator[](int id) const { return tensors_[static_cast<std::size_t>(id)]; }

  void run() {
    if (!status()) abort_on_use(noun, status());
    for (int id = graph_.totals.inputs; id < graph_.size(); ++id) run(id, graph_[id]);
  }

  /// Computes one tensor. `node` is the graph's own, or a variation of it.
  void run(int id, const Node& node) {
    Array& out = (*this)[id];
    if (out.shape != node.shape) out = Array(node.shape);
    Call call{graph_, node, tensors_, values_of(node, weights_)};
    Kernel kernel = int8_kernel_for_ != nullptr ? int8_kernel_for_(int8_form(graph_, node)) : nullptr;
    if (kernel != nullptr) {
      call.int8_values = int8_.values.data() + int8_.places[id].values;
      call.record = int8_.words.data() + int8_.places[id].words;
    } else {
      kernel = node.op == Op::custom ? user_kernels_[id] : kernel_for(node.op);
    }
    kernel(call, out);
    for (double& value : out.values) value = representable(node.element, value);
  }

 private:
  GraphView graph_;
  std::vector<float> weights_;
  const Kernel* user_kernels_;
  std::vector<Array> tensors_;
  PreparedInt8 int8_;
  Kernel (*int8_kernel_for_)(Int8Form) = nullptr;  ///< A pointer, so that a float program compiles none of them.
};

}  // namespace constshape::reference::detail
