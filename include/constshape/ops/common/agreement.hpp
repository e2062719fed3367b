#pragma once

// What two tensors must agree on where they meet.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>

namespace constshape::detail {

constexpr Refusal refuse_layouts(const Draft& layer, const ShapeValue& other) {
  return layer.refuse(FaultKind::mixed_layouts,
                      {say_layout(layer.in), " ", say(layer.in.extents(), Label::first), " meets ", say_layout(other),
                       " ", say(other.extents(), Label::second), ", and nothing is transposed or broadcast silently. ",
                       layer.in.rank() == other.rank() ? "Convert one with to_layout or transpose."
                                                       : "Give both the same axes, with broadcast_like or reshape."});
}

constexpr Refusal refuse_elements(const Draft& layer, Element a, Element b) {
  const bool quantized = (a == Element::int8 && b == Element::float32) || (a == Element::float32 && b == Element::int8);
  return layer.refuse(FaultKind::mixed_elements, {say(a), " meets ", say(b), ". Convert one with ",
                                                  quantized ? "quantize or dequantize." : "cast."});
}

constexpr Refusal refuse_extents(const Draft& layer, const ShapeValue& other, Axis axis, const Phrase& hint) {
  return layer.refuse(FaultKind::mismatched_extent,
                      {"the inputs differ along ", say(axis), ": ", say(layer.in.extent(axis), Label::got), " in ",
                       say(layer.in, Label::first), ", and ", say(other.extent(axis), Label::got), " in ",
                       say(other, Label::second), ". ", hint});
}

/// A numbered axis can stand for any.
constexpr bool names_differ(const ShapeValue& a, const ShapeValue& b, int position) {
  return a.layout() != Layout::none && b.layout() != Layout::none && a.axis_at(position) != b.axis_at(position);
}

constexpr const char* way_to_agree(const ShapeValue& a, const ShapeValue& b, int position) {
  if (a[position] == 1 || b[position] == 1) return "To repeat the one of extent 1, call broadcast_like.";
  if (has(spatial_axes(a), position)) return "Give both branches the same policy and stride, or crop or pad one.";
  return "Give both branches the same extent there; for channels, a 1x1 convolution can.";
}

/// Of the positions where two shapes differ, from `first` on, one that no broadcast could mend is the one to name.
constexpr int worst_difference(const ShapeValue& a, const ShapeValue& b, int first, int free) {
  for (int i = first; i < a.rank(); ++i)
    if (i != free && a[i] != b[i] && a[i] != 1 && b[i] != 1) return i;
  return first;
}

/// Adds an input that must match the first, except along the position `free`.
constexpr bool join(Draft& layer, Tensor x, int free = -1) {
  if (layer.follows_fault() || !layer.needs_tensor(x)) return false;
  const Node& other = Graph::node_of(x);
  if (other.element != layer.node.element) return refuse_elements(layer, layer.node.element, other.element);
  if (!layer.in.same_axes(other.shape)) return refuse_layouts(layer, other.shape);
  if (const int first = first_difference(layer.in, other.shape, free); first >= 0) {
    const int i = worst_difference(layer.in, other.shape, first, free);
    return refuse_extents(layer, other.shape, layer.in.axis_at(i), way_to_agree(layer.in, other.shape, i));
  }
  layer.add_input(x);
  return true;
}

}  // namespace constshape::detail
