#pragma once

#include <constshape/graph/draft.hpp>

namespace constshape::detail {

/// Selects the axis along which a frame's values lie: C, or the last if there is no C.
constexpr bool select_features(Draft& layer) {
  if (layer.in.rank() == 0) return layer.refuse(FaultKind::wrong_layout, {"its input has no axes. Reshape it."});
  return layer.select(layer.in.position(Axis::C) < 0 ? layer.in.axis_at(layer.in.rank() - 1) : Axis::C);
}

constexpr std::int64_t feature_count(const Draft& layer) { return layer.in[first_of(layer.node.axes)]; }

/// Refuses a clip that has not been cut into frames: each of its rows would be one sample.
constexpr bool has_frames(const Draft& layer) {
  return feature_count(layer) > 1 || layer.in.extent(Axis::W) <= 1 ||
         layer.refuse(FaultKind::wrong_layout,
                      {"it works along C, where ", say(layer.in), " has one sample. Call frame first, or use stft."});
}

/// Gives each frame so many values, at a cost of so many multiply-adds.
constexpr void set_features(Draft& layer, std::int64_t count, std::int64_t macs) {
  layer.node.shape[first_of(layer.node.axes)] = count;
  layer.node.macs = checked_mul(layer.in.size() / larger(1, feature_count(layer)), macs);
}

}  // namespace constshape::detail
