#pragma once

// Whether one network's weights suit another, as those of a clip do its streams.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/graph/trace.hpp>

namespace constshape::detail {

/// The nodes for which `Weights` holds something.
constexpr List<int> stored_layers(const GraphView& graph) {
  List<int> ids;
  for (int id = 0; id < graph.size(); ++id)
    if (!graph[id].shares && (has_weights(graph[id]) || has_own_quantization(graph, graph[id]))) ids.push_back(id);
  return ids;
}

constexpr bool stores_alike(const GraphView& ours, const Node& a, const GraphView& theirs, const Node& b) {
  bool same = a.op->id == b.op->id && a.element == b.element && ours.name(a) == theirs.name(b);
  for (int slot = 0; same && slot < a.op->role_count; ++slot) {
    const Role role = a.op->roles[slot].role;
    same = a.counts[slot] == b.counts[slot] &&
           (a.counts[slot] == 0 || parameter_shape(ours, a, role) == parameter_shape(theirs, b, role));
  }
  return same;
}

template <class Ours, class Theirs>
struct SameLayers {
  static constexpr Fault fault() {
    constexpr GraphView ours = graph_of<Ours>;
    constexpr GraphView theirs = graph_of<Theirs>;
    const List<int> a = stored_layers(ours);
    const List<int> b = stored_layers(theirs);
    int i = 0;
    while (i < a.size() && i < b.size() && stores_alike(ours, ours[a[i]], theirs, theirs[b[i]])) ++i;
    if (i == a.size() && i == b.size()) return {};
    const GraphView& graph = i < a.size() ? ours : theirs;
    const Node& node = graph[i < a.size() ? a[i] : b[i]];
    return locate(make_fault(FaultKind::different_layers, {"the weights are those of a network that differs from the ",
                                                           "Stream at this layer. Pass those of its clip."}),
                  node.kind, graph.name(node), node.where);
  }
};

template <class Ours, class Theirs>
struct WeightsSuit : SameLayers<Ours, Theirs> {
  static constexpr bool failed = SameLayers<Ours, Theirs>::fault().kind != FaultKind::none;
};

}  // namespace constshape::detail
