#pragma once

// The order in which each framework keeps the gates of a recurrent layer. The library's own is Keras's.

#include <constshape/ops/recurrent/operator.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace constshape::detail {

/// For each of our gates, its place among the source's.
constexpr std::array<std::size_t, 4> gate_places(Cell cell, Source source) {
  if (cell == Cell::lstm && source == Source::onnx) return {0, 2, 3, 1};  // Input, output, forget, candidate.
  if (cell == Cell::gru && source == Source::pytorch) return {1, 0, 2};   // Reset, update, candidate.
  return {0, 1, 2, 3};
}

/// From the order of the layer's convention to ours. `values` are rows, each with the units of every gate.
inline void order_gates(const LayerView& layer, std::span<float> values) {
  const auto o = layer.options<RecurrentOp::Options>();
  const auto places = gate_places(o.cell, static_cast<Source>(o.source));
  const auto units = static_cast<std::size_t>(o.units);
  const auto gates = static_cast<std::size_t>(gates_of(o.cell));
  std::vector<float> saved(gates * units);
  for (std::size_t row = 0; row < values.size(); row += saved.size()) {
    std::copy_n(&values[row], saved.size(), saved.begin());
    for (std::size_t gate = 0; gate < gates; ++gate)
      std::copy_n(&saved[places[gate] * units], units, &values[row + gate * units]);
  }
}

}  // namespace constshape::detail
