#pragma once

// Tensors that do not move along time: constants, inputs that are taken whole, and what is made of those alone. Which
// of their axes is time shows only where they meet a tensor that moves. So each axis along which one is merely repeated
// is kept at an extent of 1 until then.

#include <constshape/ops/attention/operator.hpp>
#include <constshape/ops/broadcast/layer.hpp>
#include <constshape/stream/copier.hpp>
#include <constshape/stream/flow.hpp>

#include <cstdint>

namespace constshape::detail {

/// `flows` has one for each of the clip's nodes so far.
struct Stills {
  const Copier& copier;
  const List<Flow>& flows;

  /// Whether a still tensor is the same at each position along an axis.
  constexpr bool is_uniform(int id, int position) const { return shape_in(flows[id].tensor)[position] == 1; }

  /// A still tensor, repeated to fill `shape`.
  constexpr Tensor repeated(int id, const ShapeValue& shape) const {
    const Tensor x = flows[id].tensor;
    return shape == shape_in(x) ? x : broadcast(copier.clip[id].where, "broadcast_to", x, shape);
  }

  /// For a layer none of whose inputs moves.
  constexpr Tensor copy(const Node& node) const {
    const GraphView& clip = copier.clip;
    if (node.inputs.count == 0) return copier.add(node, {flows[clip.input_of(node)].tensor});
    if (node.op->repeats) return with_more_axes(node);
    Node made = node;
    for (int position = 0; position < node.shape.rank(); ++position)
      if (node.shape[position] > 1 && stays_uniform(node, position))
        made = for_one_run(made, position, 1, node.shape[position]);
    Tensors inputs;
    for (int i = 0; i < node.inputs.count; ++i) {
      ShapeValue shape = clip.input_shape(node, i);
      for (int position = 0; position < shape.rank(); ++position)
        if (const AxisMap map = map_axis(clip, node, position, i);
            map.kind == AxisMap::Kind::same && made.shape[map.position] != node.shape[map.position])
          shape[position] = 1;
      inputs.push_back(repeated(clip.input_of(node, i), shape));
    }
    return copier.add(made, inputs);
  }

 private:
  constexpr Tensor with_more_axes(const Node& node) const {
    const int source = copier.clip.input_of(node);
    const ShapeValue& held = shape_in(flows[source].tensor);
    ShapeValue shape = node.shape;
    for (int i = 0; i < shape.rank(); ++i) shape[i] = larger(1, held.extent(shape.axis_at(i)));
    return repeated(source, shape);
  }

  /// Attention and a user's layer may look at the position itself.
  constexpr bool stays_uniform(const Node& node, int position) const {
    if (has(node.axes, position) || node.outputs > 1 || node.op->listed || is<AttentionOp>(node)) return false;
    bool follows = false;
    for (int i = 0; i < node.inputs.count; ++i) {
      const ShapeValue& shape = copier.clip.input_shape(node, i);
      for (int from = 0; from < shape.rank(); ++from) {
        const AxisMap map = map_axis(copier.clip, node, from, i);
        if (map.kind > AxisMap::Kind::sliding || map.position != position) continue;
        if (map.kind != AxisMap::Kind::same || shape[from] != node.shape[position] ||
            !is_uniform(copier.clip.input_of(node, i), from))
          return false;
        follows = true;
      }
    }
    return follows;
  }
};

}  // namespace constshape::detail
