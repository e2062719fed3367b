// Layers that exporters spell out as reshapes, transpositions, tiles and slices.

#include <algorithm>

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// Reshapes around a transposition that amount to a shuffle of an image's channels or pixels.
Tensor shuffle(const Node& node, const Extents& target) {
  const Tensor turned = unshaped(node.inputs[0]);
  if (target.size() != 4 || !turned->is<Transpose>()) return {};
  const Positions& order = turned->as<Transpose>()->order;
  const Extents& cut = turned->inputs[0]->extents;
  const auto is = [&](const Positions& wanted, const Extents& to) { return order == wanted && target == to; };
  const auto layer = [&](const Op& op, const Extents& image) {
    return make(op, {reshape(turned->inputs[0], image)}, quiet_label(node));
  };
  const bool first = node.graph->dialect.channels == Channels::first;

  if (cut.size() == 5 && is({0, 1, 2, 4, 3}, {cut[0], cut[1], cut[2], cut[3] * cut[4]})) {
    if (!first) return layer(ChannelShuffle{cut[3]}, target);
    const Tensor image = transpose(reshape(turned->inputs[0], target), {0, 3, 1, 2});
    return transpose(make(ChannelShuffle{cut[3]}, {image}, quiet_label(node)), {0, 2, 3, 1});
  }
  if (first && cut.size() == 5 && is({0, 2, 1, 3, 4}, {cut[0], cut[1] * cut[2], cut[3], cut[4]}))
    return layer(ChannelShuffle{cut[1]}, target);
  if (!first || cut.size() != 6) return {};
  const Extents deep{cut[0], cut[1] * cut[2] * cut[3], cut[4], cut[5]};
  if (cut[2] == cut[3] && is({0, 1, 4, 2, 5, 3}, {cut[0], cut[1], cut[4] * cut[2], cut[5] * cut[2]}))
    return layer(PixelShuffle{true, cut[2], BlockOrder::crd}, deep);
  if (cut[1] == cut[2] && is({0, 3, 4, 1, 5, 2}, {cut[0], cut[3], cut[4] * cut[1], cut[5] * cut[1]}))
    return layer(PixelShuffle{true, cut[1], BlockOrder::dcr}, deep);
  const Extents folded{cut[0], cut[1] * cut[3] * cut[5], cut[2], cut[4]};
  if (cut[3] != cut[5] || (!is({0, 1, 3, 5, 2, 4}, folded) && !is({0, 3, 5, 1, 2, 4}, folded))) return {};
  return layer(PixelShuffle{false, cut[3], order[1] == 1 ? BlockOrder::crd : BlockOrder::dcr},
               {cut[0], cut[1], cut[2] * cut[3], cut[4] * cut[5]});
}

/// A reduction that loses its axes, and is given them back.
Tensor kept_axes(const Node& node, const Extents& target) {
  const Tensor y = unshaped(node.inputs[0]);
  const auto* op = y->as<Reduce>();
  if (op == nullptr || y->shared || reduced_extents(y->inputs[0]->extents, op->axes, true) != target) return {};
  return reduce(y->inputs[0], op->reduction, op->axes, true, y->label);
}

/// Repeats each element along an axis. It joins a resize that has just done so along another.
Tensor repeated(Tensor x, int axis, std::int64_t copies, const Label& label) {
  Resize how{x->extents, std::vector<double>(x->extents.size(), 1), false, Coordinates::half_pixel, Rounding::half_up};
  if (const auto* op = x->as<Resize>(); op && !x->shared && !op->linear && op->coordinates == how.coordinates &&
                                        op->rounding == how.rounding && !op->factors.empty() &&
                                        at(op->factors, axis) == 1) {
    how = *op;
    x = x->inputs[0];
  }
  at(how.target, axis) *= copies;
  at(how.factors, axis) = static_cast<double>(copies);
  return resize(x, how, label);
}

/// Keras upsamples along one axis at a time: it adds an axis after that one, tiles along it, and merges the two.
Tensor upsampling_by_tiles(const Node& node, const Extents& repeats) {
  const Tensor x = node.inputs[0];
  const auto axis = static_cast<int>(std::ranges::max_element(repeats) - repeats.begin());
  const std::int64_t copies = at(repeats, axis);
  if (!x->is<Reshape>() || axis < 2 || axis + 1 >= x->rank() || x->rank() > 6 || x->extent(axis) != 1 ||
      count_of(repeats) != copies)
    return {};
  Extents tiled = x->extents;
  at(tiled, axis) = copies;
  return reshape(repeated(reshape(x, without_axis(x->extents, axis)), axis - 1, copies, node.label), tiled);
}

/// Keras 2 upsamples a sequence by splitting it into steps, and joining several copies of each.
Tensor upsampling_by_steps(const Node& node) {
  if (node.as<Concat>()->axis != 1 || !node.inputs[0]->is<Slice>() || node.inputs[0]->rank() != 3) return {};
  const Tensor whole = node.inputs[0]->inputs[0];
  const std::int64_t copies = std::ssize(node.inputs) / whole->extent(1);
  if (copies < 2 || copies * whole->extent(1) != std::ssize(node.inputs)) return {};
  Runs runs = all_of(whole->extents);
  for (std::int64_t i = 0; const Tensor part : node.inputs) {
    runs[1] = {i++ / copies};
    if (!part->is<Slice>() || part->inputs[0] != whole || part->as<Slice>()->runs != runs) return {};
  }
  return repeated(whole, 1, copies, node.label);
}

/// TensorFlow reshapes any tensor to a matrix for the sake of a dense layer, which can take it as it is.
Tensor dense_at_each_position(const Node& node) {
  const Tensor rows = node.inputs[0];
  Tensors inputs = node.inputs;
  const Tensor whole = inputs[0] = unshaped(rows);
  if (rows->rank() != 2 || whole->rank() <= 2 || whole->extent(-1) != rows->extent(1) ||
      whole->extent(0) == rows->extent(0))
    return {};
  return reshape(make(node.op, inputs, node.label), {rows->extent(0), -1});
}

}  // namespace

Tensor fuse_movement(const Node& node) {
  if (const auto* op = node.as<Reshape>()) {
    const Tensor shuffled = shuffle(node, op->target);
    return shuffled ? shuffled : kept_axes(node, op->target);
  }
  if (const auto* op = node.as<Tile>()) return upsampling_by_tiles(node, op->repeats);
  if (node.is<Concat>()) return upsampling_by_steps(node);
  return node.is<Dense>() ? dense_at_each_position(node) : Tensor();
}

}  // namespace constshape::tool::ir
