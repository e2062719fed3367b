#pragma once

// A plan's weights on the device, each in the layout that its kernel asks for.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/run_faults.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/weights/fold.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace constshape::cuda::detail {

/// Uploads the weights of steps, those that they share only once. `memories` keeps them.
class WeightUploader {
 public:
  WeightUploader(const GraphView& graph, std::span<const float> floats, const PreparedInt8& int8, cudaStream_t stream,
                 std::vector<DeviceMemory>& memories)
      : graph_(graph), floats_(floats), int8_(int8), stream_(stream), memories_(memories) {}

  /// Points `io` at the step's weights and records.
  Status upload(const Step& step, const KernelEntry& kernel, Operands& io) {
    const Pack pack = kernel.pack;
    if (words_ == nullptr) CONSTSHAPE_DETAIL_TRY(copy(int8_.words, words_));
    const auto [known, is_new] = uploaded_.try_emplace({key_of(step), reinterpret_cast<std::uintptr_t>(pack)});
    if (is_new) {
      CONSTSHAPE_DETAIL_TRY(upload_int8(step.head, pack, known->second));
      CONSTSHAPE_DETAIL_TRY(upload_floats(step, kernel, known->second));
    }
    io = known->second;
    io.records = records_of(step);
    const int activation = activating_node(step);
    if (activation == step.head || int8_kind(graph_, graph_[activation]) != Int8Kind::table) return {};
    return copy(std::span(int8_.values.data() + int8_.places[activation].values, table_size), io.records.clip);
  }

  /// Uploads anything else that is to last as long. `address` is left alone if there are no values.
  template <class Values, class T>
  Status copy(const Values& values, T*& address) {
    if (values.empty()) return {};
    const std::size_t bytes = std::span(values).size_bytes();
    DeviceMemory& memory = memories_.emplace_back();
    CONSTSHAPE_DETAIL_TRY(allocate(memory, bytes));
    address = static_cast<T*>(memory.get());
    return copy_and_wait(memory.get(), values.data(), bytes, stream_);
  }

 private:
  /// Steps with equal keys have the same weights.
  std::vector<double> key_of(const Step& step) const {
    const Node& head = graph_[step.head];
    if (has_float_weights(head)) return weights_key(graph_, step);
    return {static_cast<double>(weights_owner(graph_, step.head))};
  }

  Records records_of(const Step& step) const {
    Operands io;
    int8_.bind(io, graph_, step, int8_.values.data(), words_);
    return io.records;
  }

  Status upload_floats(const Step& step, const KernelEntry& kernel, Operands& io) {
    if (!has_float_weights(graph_[step.head])) return {};
    const StepWeights folded = fold_weights(graph_, step, floats_);
    if (kernel.in_fp16) CONSTSHAPE_DETAIL_TRY(check_fp16_range(graph_[step.head], folded.weights));
    CONSTSHAPE_DETAIL_TRY(kernel.pack != nullptr ? copy(kernel.pack(folded.weights), io.weights)
                                                 : copy(folded.weights, io.weights));
    return copy(folded.biases, io.biases);
  }

  Status check_fp16_range(const Node& layer, std::span<const float> weights) const {
    for (const float weight : weights)
      if (weight > largest_fp16 || weight < -largest_fp16)
        return beyond_fp16(graph_, layer, "a weight, with any batch norm folded in,");
    return {};
  }

  /// A kernel, a constant or a table.
  Status upload_int8(int id, Pack pack, Operands& io) {
    const Node& node = graph_[id];
    const std::int64_t count =
        has_float_weights(node) ? int8_extent(graph_, node).values : count_of(node, Element::int8);
    if (count == 0) return {};
    const std::span values(int8_.values.data() + int8_.places[id].values, static_cast<std::size_t>(count));
    if (pack == nullptr) return copy(values, io.int8_values);
    const std::int64_t lines = int8_form(graph_, node).depthwise ? 1 : node.shape[first_of(node.axes)];
    return copy(pack(transposed_floats(values, static_cast<std::size_t>(lines))), io.weights);
  }

  const GraphView& graph_;
  std::span<const float> floats_;
  const PreparedInt8& int8_;
  cudaStream_t stream_;
  std::vector<DeviceMemory>& memories_;
  const std::int32_t* words_ = nullptr;  ///< All the records, on the device.
  std::map<std::pair<std::vector<double>, std::uintptr_t>, Operands> uploaded_;
};

}  // namespace constshape::cuda::detail
