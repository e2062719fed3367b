#pragma once

// What an engine keeps of its int8 layers.

#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/int8_queries.hpp>
#include <constshape/weights/status.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::detail {

/// The pools of plan/int8_data.hpp. They are empty after a failure, and for a network with no int8 tensor.
struct PreparedInt8 {
  Status status;
  std::vector<std::int8_t> values{};
  std::vector<std::int32_t> words{};
  List<Int8Extent> places{};
  std::vector<Quantization> ports{};  ///< Of each input, then each output. That of a port with no scale is all 0.

  template <class Net, int Index>
  auto input_quantization() const {
    return Report<QuantizedInput<Net, Index>>::seen(ports[static_cast<std::size_t>(Index)]);
  }

  template <class Net, int Index>
  auto output_quantization() const {
    using Output = Report<QuantizedOutput<Net, Index>>;
    return Output::seen(ports[static_cast<std::size_t>(Output::graph.totals.inputs) + static_cast<std::size_t>(Index)]);
  }

  /// `values` and `words` may have been copied to a device.
  void bind(Operands& io, const GraphView& graph, const Step& step, const void* values_at, const void* words_at) const {
    if (!places.empty())
      bind_int8(io, graph, step, places.begin(), static_cast<const std::int8_t*>(values_at),
                static_cast<const std::int32_t*>(words_at));
  }
};

}  // namespace constshape::detail
