#pragma once

// Compares two networks layer by layer: a port with its original, or one declaration under two policies.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/review/layer_pair.hpp>

namespace constshape::detail {

/// Pairs the layers in the order of their declaration. The kind is `none` if the networks compute the same.
constexpr Fault first_layer_difference(const GraphView& a, const GraphView& b) {
  const int common = a.size() < b.size() ? a.size() : b.size();
  for (int id = 0; id < common; ++id)
    if (const LayerPair pair(a, id, b, id); !pair.same()) return pair.fault();
  if (a.size() != b.size()) {
    const GraphView& longer = a.size() > b.size() ? a : b;
    return locate(make_fault(FaultKind::different_layers,
                             {"only the ", say(a.size() > b.size() ? "first" : "second", Label::value),
                              " network goes on to this layer."}),
                  longer[common].kind, longer.name(longer[common]), longer[common].where);
  }
  bool same = a.totals.outputs.count == b.totals.outputs.count;
  for (int i = 0; same && i < a.totals.outputs.count; ++i) same = a.output(i) == b.output(i);
  if (same) return {};
  return make_fault(FaultKind::different_layers,
                    {"the networks have the same layers, but return other ", say("outputs", Label::option), "."});
}

/// Finds layers by name, in a time that does not grow with the graph.
class NameIndex {
 public:
  constexpr explicit NameIndex(const GraphView& graph) : graph_(graph), ids_(2 * graph.size(), 0) {
    for (int id = 0; id < graph.size(); ++id)
      if (owns_name(graph[id])) ids_[slot_for(graph, graph[id])] = id;
  }

  /// The layer that has the name of a node of another graph. Node 0 is an input, so 0 stands for none.
  constexpr int namesake(const GraphView& other, const Node& node) const {
    return owns_name(node) ? ids_[slot_for(other, node)] : 0;
  }

 private:
  static constexpr bool owns_name(const Node& node) { return node.name.count > 0 && !node.shares; }

  constexpr int slot_for(const GraphView& graph, const Node& node) const {
    auto slot = static_cast<int>(node.name_hash % static_cast<unsigned>(ids_.size()));
    while (ids_[slot] != 0 &&
           (graph_[ids_[slot]].name_hash != node.name_hash || graph_.name(graph_[ids_[slot]]) != graph.name(node)))
      slot = (slot + 1) % ids_.size();
    return slot;
  }

  const GraphView& graph_;
  List<int> ids_;
};

/// Pairs the inputs by place and the layers by name, so either network may have layers that the other lacks.
constexpr Fault first_shape_difference(const GraphView& a, const GraphView& b) {
  const NameIndex names(b);
  bool paired = false;
  for (int id = 0; id < a.size(); ++id) {
    const bool input = id < a.totals.inputs && id < b.totals.inputs;
    const int other = input ? id : names.namesake(a, a[id]);
    if (!input && other == 0) continue;
    if (const LayerPair pair(a, id, b, other); !pair.same_shape()) return pair.shape_fault();
    paired = paired || !input;
  }
  if (paired) return {};
  return make_fault(FaultKind::different_layers, {"the networks have no layer's ", say("name", Label::option),
                                                  " in common. Name the layers that should agree alike."});
}

}  // namespace constshape::detail
