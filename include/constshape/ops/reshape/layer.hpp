#pragma once

// Layers that keep the elements in the order of the declared layout, and change only the shape.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/slips.hpp>

#include <cstdint>

namespace constshape {
namespace detail {

struct ReshapeOp : MoveOp {
  static constexpr OperatorId id = operator_id("reshape");
  static constexpr Traits traits{.view = true, .declared_order = true};

  /// An axis survives if it keeps its extent and the number of elements outside it.
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const ShapeValue& in = layer.input_shape();
    const ShapeValue& out = layer.node.shape;
    std::int64_t outside = 1;
    for (int i = 0; i < position; ++i) outside *= in[i];
    std::int64_t passed = 1;
    for (int i = 0; i < out.rank(); passed *= out[i++])
      if (passed == outside && out[i] == in[position] && (out[i] > 1 || out.axis_at(i) == in.axis_at(position)))
        return same_cell(i);
    return {out.rank() <= 2 || in[position] == 1 ? AxisMap::Kind::mixing : AxisMap::Kind::unknown};
  }
};

/// The position of the batch: that of N, or the first of numbered axes. -1 if there is none.
constexpr int batch_position(const ShapeValue& shape) {
  return shape.layout() == Layout::none && shape.rank() > 1 ? 0 : shape.position(Axis::N);
}

/// Replaces the one -1 in the target, if there is one.
constexpr bool infer_extent(Draft& layer) {
  ShapeValue& target = layer.node.shape;
  int open = 0;
  while (open < target.rank() && target[open] != -1) ++open;
  if (open == target.rank()) return true;
  target[open] = 1;
  if (!is_sound(target)) return layer.refuse(unsound(target));
  if (!layer.divides("elements", layer.in.size(), "the given extents", target.size())) return false;
  target[open] = layer.in.size() / target.size();
  const int batch = batch_position(layer.in);
  return open != batch_position(target) || batch < 0 || target[open] == layer.in[batch] ||
         layer.refuse(FaultKind::bad_reshape,
                      {"-1 would change the batch from ", say(layer.in[batch], Label::expected), " to ",
                       say(target[open], Label::got), ", since the input is ", say(layer.in),
                       ". Check the layers before it, or write the new batch out."});
}

/// Whether the target names channels and positions in the other order, with the extents that a transposition would
/// give.
constexpr bool looks_transposed(const ShapeValue& in, const ShapeValue& target) {
  if (!is_image(in.layout()) || !is_image(target.layout()) || in.layout() == target.layout()) return false;
  const std::int64_t channels = in.extent(Axis::C);
  return is_channels_first(in.layout()) != is_channels_first(target.layout()) && channels == target.extent(Axis::C) &&
         channels > 1 && in.size() > in[0] * channels;
}

}  // namespace detail

/// Keeps the batch, and makes the rest one axis in the order of the layout. Gives an Nc, unless the axes are numbered.
constexpr Tensor flatten(const LayerName& name, Tensor x) {
  detail::Draft layer(name, "flatten", detail::operator_of<detail::ReshapeOp>, x);
  const int position = detail::batch_position(layer.in);
  if (position > 0)
    return layer.refuse(FaultKind::wrong_layout,
                        {"N is not the first axis of ", detail::say(layer.in), ". Transpose it first."});
  const std::int64_t batch = position == 0 ? layer.in[0] : 1;
  layer.node.shape = {layer.in.layout() == Layout::none ? Layout::none : Layout::nc, {batch, layer.in.size() / batch}};
  return layer.commit();
}

/// `reshape(x, Nc<1, 256>{})`, or `reshape(x, {Layout::nc, {1, -1}})` to have one extent worked out.
constexpr Tensor reshape(const LayerName& name, Tensor x, const ShapeValue& shape) {
  using detail::Label;
  detail::Draft layer(name, "reshape", detail::operator_of<detail::ReshapeOp>, x);
  const ShapeValue& target = layer.node.shape = shape;
  if (!detail::infer_extent(layer)) return x;
  if (!detail::is_sound(target)) return layer.refuse(detail::unsound(target));
  if (target.size() != layer.in.size())
    return layer.refuse(FaultKind::bad_reshape,
                        {say(layer.in, Label::first), " has ", say(layer.in.size(), Label::got), " elements, and ",
                         say(target, Label::second), " has ", say(target.size(), Label::expected),
                         ". Correct the target, or put -1 for one extent."});
  if (detail::looks_transposed(layer.in, target))
    return layer.refuse(FaultKind::bad_reshape,
                        {"from ", say(layer.in, Label::first), " to ", say(target, Label::second),
                         " it would mix channels with positions. Use to_layout, or flatten first if that is meant."});
  return layer.commit();
}

/// Removes axes of extent 1.
constexpr Tensor squeeze(const LayerName& name, Tensor x, const Axes& axes) {
  detail::Draft layer(name, "squeeze", detail::operator_of<detail::ReshapeOp>, x);
  if (!layer.select(axes) || !layer.needs_axes()) return x;
  for (const Axis axis : axes)
    if (layer.in.extent(axis) != 1)
      return layer.refuse(
          FaultKind::bad_reshape,
          {"the extent along ", detail::say(axis), " of ", detail::say(layer.in), " is ",
           detail::say(layer.in.extent(axis), detail::Label::got), ", not 1. Reduce or slice it first."});
  layer.node.shape = detail::without(layer.in, layer.node.axes);
  return layer.commit();
}

/// Inserts an axis of extent 1 at a position: `unsqueeze(x, Axis::H, 1)` takes NWC to NHWC.
constexpr Tensor unsqueeze(const LayerName& name, Tensor x, Axis axis, int position) {
  detail::Draft layer(name, "unsqueeze", detail::operator_of<detail::ReshapeOp>, x);
  if (!layer.at_least(0, "position", position) || !layer.at_most(layer.in.rank(), "position", position)) return x;
  layer.node.shape = {};
  for (int i = 0; i <= layer.in.rank(); ++i) {
    if (i == position) layer.node.shape.append(axis, 1);
    if (i < layer.in.rank()) layer.node.shape.append(layer.in.axis_at(i), layer.in[i]);
  }
  return layer.commit();
}

// The same, with no name.
constexpr Tensor flatten(Tensor x, SourceLine at = SourceLine::here()) { return flatten(at, x); }
constexpr Tensor reshape(Tensor x, const ShapeValue& shape, SourceLine at = SourceLine::here()) {
  return reshape(at, x, shape);
}
constexpr Tensor squeeze(Tensor x, const Axes& axes, SourceLine at = SourceLine::here()) {
  return squeeze(at, x, axes);
}
constexpr Tensor unsqueeze(Tensor x, Axis axis, int position, SourceLine at = SourceLine::here()) {
  return unsqueeze(at, x, axis, position);
}

CONSTSHAPE_DETAIL_SLIPS(flatten, .example = "flatten(x), which keeps the batch")
CONSTSHAPE_DETAIL_OPTION_SLIPS(reshape, detail::NoOptions, .example = "reshape(x, {Layout::nc, {1, -1}})")
CONSTSHAPE_DETAIL_SLIPS(squeeze, .example = "squeeze(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_SLIPS(unsqueeze, .example = "unsqueeze(x, Axis::H, 1), with the name and the place of the new axis")

}  // namespace constshape
