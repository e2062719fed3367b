#pragma once

// What the order of stored weights depends on, beyond their shapes. Weight files and generated headers record it, since
// a square tensor has the same shape in either layout.

#include <constshape/graph/node.hpp>

#include <string_view>

namespace constshape::detail {

/// An image, or what is left of one that has lost a spatial axis: each framework has its own place for the channels.
constexpr bool is_map(const ShapeValue& shape) {
  const int channel = shape.position(Axis::C);
  bool map = shape.rank() >= 3 && shape.position(Axis::N) == 0 && (channel == 1 || channel == shape.rank() - 1);
  for (int i = 0; i < shape.rank(); ++i) map = map && shape.axis_at(i) <= Axis::W;
  return map;
}

constexpr bool channels_lead(const ShapeValue& map) { return map.position(Axis::C) == 1; }

/// A map of more than one pixel.
constexpr bool has_pixels(const ShapeValue& shape) {
  return is_map(shape) && shape.size() > shape[0] * shape.extent(Axis::C);
}

/// Whether its elements lie in another order with the channels first than with them last.
constexpr bool depends_on_layout(const ShapeValue& shape) { return has_pixels(shape) && shape.extent(Axis::C) > 1; }

/// A reshape between maps that changes only the spatial axes does the same in either layout.
constexpr bool keeps_channels(const ShapeValue& from, const ShapeValue& to) {
  return is_map(from) && is_map(to) && channels_lead(from) == channels_lead(to) && from[0] == to[0] &&
         from.extent(Axis::C) == to.extent(Axis::C);
}

/// For a reshape that mixes channels with pixels, a letter for each map that it takes and gives: f if that has its
/// channels first, and l if last. Otherwise empty.
constexpr Text<2> mixed_layouts(const GraphView& graph, const Node& node) {
  Text<2> letters;
  if (!node.op->view || keeps_channels(graph.input_shape(node), node.shape)) return letters;
  const auto add = [&](const ShapeValue& shape) {
    if (depends_on_layout(shape)) letters << (channels_lead(shape) ? "f" : "l");
  };
  add(graph.input_shape(node));
  add(node.shape);
  return letters;
}

/// The names of the axes along which a layer's weights vary, as "W C". Empty for a kernel, and for fewer than two.
constexpr Text<96> weight_axes(const Node& node) {
  Text<96> names;
  if (node.op->filters || node.parameters == 0) return names;
  int count = 0;
  for (int i = 0; i < node.shape.rank(); ++i)
    if (has(node.axes, i) && node.shape[i] > 1)
      names << (count++ > 0 ? " " : "") << to_text(node.shape.axis_at(i)).view();
  return count > 1 ? names : Text<96>{};
}

}  // namespace constshape::detail
