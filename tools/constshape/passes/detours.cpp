// Reshapes and transpositions that undo each other, or that a shorter way replaces.

#include <algorithm>

#include "ir/view.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// Exporters split and merge axes around attention, and around the dense layer after it.
Tensor after_attention(const Node& node) {
  View view = view_of(node.inputs[0]);
  Extents extents;
  int turns = 0;
  if (const auto* op = node.as<Transpose>()) {
    view.axes = permuted(view.axes, op->order);
    extents = permuted(view.base->extents, op->order);
    turns = 1;
  } else {
    extents = node.as<Reshape>()->target;
    if (std::ranges::count(extents, -1) > 0 || count_of(extents) != view.base->size()) return {};
  }
  while (view.base->is<Reshape, Transpose>()) {
    turns += view.base->is<Transpose>() ? 1 : 0;
    const std::optional<View> source = source_of(view);
    if (!source) return {};
    view = *source;
  }
  const Tensor layer = view.base;
  if (turns == 0 || !layer->is<Attention, Dense>()) return {};
  const bool in_place = flattened(view).size() <= 1;
  if (layer->is<Dense>()) return in_place && extents == layer->extents && !node.inputs[0]->shared ? layer : Tensor();
  return in_place || (turns > 1 && node.is<Reshape>()) ? tensor_of(view, extents) : Tensor();
}

/// An image's pixels become a row, and then its channels go last. In the other order an engine, which holds images
/// channels-last, moves nothing.
Tensor pixels_as_tokens(const Node& node, const Positions& order) {
  const Tensor rows = node.inputs[0];
  if (order != Positions{0, 2, 1} || !rows->is<Reshape>() || rows->shared ||
      node.graph->dialect.channels != Channels::first)
    return {};
  const Tensor image = rows->inputs[0];
  if (image->rank() < 4 || image->extent(0) != rows->extent(0) || image->extent(1) != rows->extent(1)) return {};
  const Tensor channels_last = transpose(image, chained(chained({0}, positions_from(2, image->rank())), {1}));
  return reshape(channels_last, permuted(rows->extents, order), rows->label);
}

}  // namespace

Tensor drop_detours(const Node& node) {
  if (!node.is<Reshape, Transpose>() || node.inputs[0]->is_constant()) return {};
  if (const Tensor y = after_attention(node)) return y;
  return node.is<Transpose>() ? pixels_as_tokens(node, node.as<Transpose>()->order) : Tensor();
}

}  // namespace constshape::tool::ir
