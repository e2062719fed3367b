#pragma once

// Adds changed copies of a clip's layers to another graph.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>

#include <cstdint>

namespace constshape::detail {

constexpr ShapeValue with_extent(ShapeValue shape, int position, std::int64_t extent) {
  if (position >= 0) shape[position] = extent;
  return shape;
}

/// `node` as it is in one run, in which it gives `frames` along `time` for the clip's `whole`.
constexpr Node for_one_run(Node node, int time, std::int64_t frames, std::int64_t whole) {
  node.macs = checked_mul(node.macs / whole, frames);
  node.shape = with_extent(node.shape, time, frames);
  return node;
}

struct Copier {
  Graph& graph;
  GraphView clip;

  constexpr void refuse(const Node& node, const Fault& why) const {
    graph.record(locate(why, node.kind, clip.name(node), node.where));
  }

  template <class Op>
  constexpr typename Op::Options options(const Node& node) const {
    return LayerView{clip, node}.options<typename Op::Options>();
  }

  /// `node` is one of the clip's, perhaps changed. It keeps its name and its weights, and its options unless others are
  /// given. For a layer with no input, `inputs` has the tensor beside which it is declared.
  constexpr Tensor add(const Node& node, const Tensors& inputs, const auto&... other_options) const {
    const LayerName name = name_of(node);
    Draft layer(name, node.kind, *node.op, inputs[0]);
    for (int i = 1; i < inputs.size(); ++i) layer.add_input(inputs[i]);
    (layer.add_options(other_options), ...);
    for (int i = 0; sizeof...(other_options) == 0 && i < node.options.count; ++i)
      layer.add_options(clip.words[node.options.first + i]);
    Node copy = node;
    copy.name = {};
    copy.inputs.first = layer.node.inputs.first;
    copy.options = layer.node.options;
    layer.node = copy;
    return layer.commit();
  }

  /// The next tensor of the layer `first`, after `last`.
  constexpr Tensor add_later(const Node& first, Tensor last, const ShapeValue& shape, Element element) const {
    const LayerName name = name_of(first);
    return Draft(name, first.kind, *first.op, last).commit_next(last, shape, element);
  }

  /// Whether a copy's tensors of weights have the shapes of the original's.
  constexpr bool has_same_weights(const Node& node, Tensor copy) const {
    const GraphView ours = graph.view();
    for (int slot = 0; slot < node.op->role_count; ++slot)
      if (const Role role = node.op->roles[slot].role;
          node.counts[slot] > 0 &&
          node.op->weight_shape({clip, node}, role) != node.op->weight_shape({ours, Graph::node_of(copy)}, role))
        return false;
    return true;
  }

 private:
  constexpr LayerName name_of(const Node& node) const {
    return {node.shares ? shared(clip.name(node)) : Name(clip.name(node)), node.where};
  }
};

}  // namespace constshape::detail
