// Operators that move, repeat or pad elements.

#include <algorithm>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Results dropout_op(Call& call) {
  call.ignore({"ratio", "seed"});
  call.pass_over(1);
  if (call.has(2) && call.number(2, "training_mode").real != 0 && (!call.has(1) || call.input(1)->number() != 0))
    throw Refusal("it is in training mode. Export the model for inference");
  const Tensor x = call.input(0);
  return Tensors{x, call.graph.constant(filled(call.node.opset < 10 ? x->type : Type::boolean, x->extents, 1))};
}

Tensor reshape_op(Call& call) {
  const bool zero_is_zero = call.flag("allowzero");
  Extents target = call.integers(1, "shape");
  const Tensor x = call.input(0);
  for (int i = 0; i < std::ssize(target); ++i)
    if (at(target, i) == 0 && !zero_is_zero) at(target, i) = x->extent(i);
  return reshape(x, target, call.name);
}

Tensor flatten_op(Call& call) {
  const Tensor x = call.input(0);
  const std::int64_t given = call.integer("axis", 1);
  const std::int64_t axis = given == x->rank() ? given : x->position(given);
  return reshape(x, {count_of(x->extents, 0, axis), count_of(x->extents, axis, x->rank())}, call.quiet_name());
}

Tensor squeeze_op(Call& call) {
  const Extents axes = call.list("axes", 1).value_or(Extents{});
  return squeeze(call.input(0), axes, call.quiet_name());
}

Tensor unsqueeze_op(Call& call) {
  const std::optional<Extents> axes = call.list("axes", 1);
  if (!axes) throw Refusal("it has no axes");
  return reshape(call.input(0), with_unit_axes(call.input(0)->extents, *axes), call.quiet_name());
}

Tensor transpose_op(Call& call) {
  const std::optional<Extents> given = call.attribute<Extents>("perm");
  Positions order = axes_or_all(call.input(0), given);
  if (!given) std::ranges::reverse(order);
  return transpose(call.input(0), order);
}

Tensor expand_op(Call& call) {
  const Extents given = call.integers(1, "shape");
  return broadcast(call.input(0), common_extents(call.input(0)->extents, given).value_or(given), call.name);
}

Tensor tile_op(Call& call) {
  const Extents repeats = call.integers(1, "repeats");
  return tile(call.input(0), repeats, call.quiet_name());
}

Tensor block_op(Call& call) {
  const BlockOrder order = call.choice("mode", {"DCR", "CRD"}) == 0 ? BlockOrder::dcr : BlockOrder::crd;
  return make(PixelShuffle{call.is("DepthToSpace"), call.required<std::int64_t>("blocksize"), order}, {call.input(0)},
              call.name);
}

/// A negative pad takes elements away.
Tensor cropped(Tensor x, Pad& padding) {
  Runs runs = all_of(x->extents);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].first = std::max<std::int64_t>(0, -padding.before[i]);
    runs[i].count -= runs[i].first + std::max<std::int64_t>(0, -padding.after[i]);
    if (runs[i].count < 1 && x->extents[i] > 0)
      fault(x, "its negative pads leave nothing of axis " + std::to_string(i));
    padding.before[i] = std::max<std::int64_t>(0, padding.before[i]);
    padding.after[i] = std::max<std::int64_t>(0, padding.after[i]);
  }
  return slice(x, runs);
}

Tensor wrapped(Tensor x, const Pad& padding) {
  for (int axis = 0; axis < x->rank(); ++axis) {
    const std::int64_t before = at(padding.before, axis);
    const std::int64_t after = at(padding.after, axis);
    if (std::max(before, after) > x->extent(axis)) throw Refusal("it wraps around more than once");
    x = concat({slice(x, axis, {x->extent(axis) - before, before}), x, slice(x, axis, {0, after})}, axis);
  }
  return x;
}

Tensor pad_op(Call& call) {
  constexpr PadMode modes[] = {PadMode::constant, PadMode::reflect, PadMode::edge, PadMode::constant};
  const std::size_t mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});
  const Extents amounts = call.list("pads", 1).value_or(Extents{});
  const Number value =
      call.has(2) && call.input(2)->size() > 0 ? call.number(2, "value") : double{call.real("value", 0)};
  const Tensor x = call.input(0);
  const Positions axes = axes_or_all(x, call.has(3) ? std::optional(call.integers(3, "axes")) : std::nullopt);
  if (amounts.size() != 2 * axes.size())
    fault(x, "it has " + std::to_string(amounts.size()) + " pads for " + std::to_string(axes.size()) + " axes");
  for (const std::int64_t amount : amounts)
    if (amount > INT32_MAX || amount < -INT32_MAX) throw Refusal("a pad of " + std::to_string(amount) + " is absurd");

  Pad padding{Extents(x->extents.size()), Extents(x->extents.size()), modes[mode], mode == 0 ? value : Number()};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    at(padding.before, axes[i]) = amounts[i];
    at(padding.after, axes[i]) = amounts[i + axes.size()];
  }
  const Tensor kept = cropped(x, padding);
  return mode == 3 ? wrapped(kept, padding) : pad(kept, padding, call.name);
}

Tensor center_crop_pad_op(Call& call) {
  const Extents shape = call.integers(1, "shape");
  const Tensor x = call.input(0);
  const Positions axes = axes_or_all(x, call.attribute<Extents>("axes"));
  if (shape.size() != axes.size()) throw Refusal("its shape does not have an extent for each axis");
  Pad padding{Extents(x->extents.size()), Extents(x->extents.size())};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t total = count_of({shape[i]}) - x->extent(axes[i]);
    at(padding.before, axes[i]) = total / 2;
    at(padding.after, axes[i]) = total - total / 2;
  }
  const Tensor kept = cropped(x, padding);
  return pad(kept, padding, call.name);
}

}  // namespace

Operators movements() {
  return {{"CenterCropPad", center_crop_pad_op},
          {"Concat",
           [](Call& c) { return concat(c.inputs(), c.input(0)->position(c.required<std::int64_t>("axis")), c.name); }},
          {"DepthToSpace", block_op},
          {"Dropout", dropout_op},
          {"Expand", expand_op},
          {"Flatten", flatten_op},
          {"Identity", [](Call& c) { return c.take(0); }},
          {"Pad", pad_op},
          {"Reshape", reshape_op},
          {"SpaceToDepth", block_op},
          {"Squeeze", squeeze_op},
          {"Tile", tile_op},
          {"Transpose", transpose_op},
          {"Unsqueeze", unsqueeze_op}};
}

}  // namespace constshape::tool::onnx
