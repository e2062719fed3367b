#pragma once

// Where the scale and zero point of each int8 tensor come from. All of it is worked
// out from the finished graph, because tracing has no compiler steps to spare.

#include <constshape/graph/node.hpp>
#include <constshape/quant/quantization.hpp>

#include <cstdint>

namespace constshape::detail {

constexpr Int8Form int8_form(const GraphView& graph, const Node& node) {
  bool reads = node.inputs.count > 0 && graph.nodes[graph.edges[node.inputs.first]].element == Element::int8;
  // Only a user's layer can mix it with other types.
  for (int i = 1; node.op->listed && i < node.inputs.count; ++i)
    reads = reads || graph[graph.input_of(node, i)].element == Element::int8;
  return reads || node.element == Element::int8 || node.weight_element != Element::float32
             ? node.op->int8_form({graph, node})
             : Int8Form{Int8Kind::none};
}

constexpr Int8Kind int8_kind(const GraphView& graph, const Node& node) { return int8_form(graph, node).kind; }

/// Whether an int8 tensor has the scale and zero point of its layer's first input.
constexpr bool inherits_quantization(const GraphView& graph, const Node& node) {
  return int8_form(graph, node).scale == Scale::input;
}

/// Whether the weights hold a scale and a zero point for this layer.
constexpr bool has_own_quantization(const GraphView& graph, const Node& node) {
  if (node.element != Element::int8) return false;
  const Int8Form form = int8_form(graph, node);
  return form.kind != Int8Kind::missing && (form.scale == Scale::own || form.scale == Scale::optional);
}

/// The layer whose weights a node uses: itself, unless it shares them.
constexpr int weights_owner(const GraphView& graph, int id) { return graph[id].shares ? graph[id].owner : id; }

/// Whether a layer that has its own scale has a name under which the weights hold it.
constexpr bool names_its_quantization(const GraphView& graph, const Node& node) {
  return node.name.count > 0 && (!node.shares || has_own_quantization(graph, graph[node.owner]));
}

/// The node that sets the scale and zero point of an int8 tensor. They are its own, or fixed.
constexpr int quantization_source(const GraphView& graph, int id) {
  while (inherits_quantization(graph, graph[id])) id = graph.input_of(graph[id]);
  return has_own_quantization(graph, graph[id]) ? weights_owner(graph, id) : id;
}

/// The int8 tensor that has the scale of this one: itself, or for uint8 the other side of its edge. Otherwise -1.
constexpr int as_quantized(const GraphView& graph, int id) {
  if (graph[id].element != Element::uint8) return graph[id].element == Element::int8 ? id : -1;
  if (int8_kind(graph, graph[id]) == Int8Kind::edge) return graph.input_of(graph[id]);
  for (int reader = id + 1; reader < graph.size(); ++reader)
    if (int8_kind(graph, graph[reader]) == Int8Kind::edge && graph.input_of(graph[reader]) == id) return reader;
  return -1;
}

}  // namespace constshape::detail
