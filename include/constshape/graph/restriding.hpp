#pragma once

// Slices, transpositions, broadcasts and some reshapes need no copy for a kernel that takes any strides.

#include <constshape/graph/node.hpp>

#include <cstdint>

namespace constshape::detail {

/// How the axes of a layer's tensor run through those of its input.
struct Restriding {
  bool possible = true;
  int along[max_rank]{};           ///< For each axis of the tensor, the position of the input's.
  std::int64_t step[max_rank]{};   ///< How far it moves along that. 0 if it is a repeat.
  std::int64_t first[max_rank]{};  ///< For each axis of the input, where the tensor starts.
};

/// A reshape that merges two axes would need them to be neighbours in memory.
constexpr Restriding splitting(const ShapeValue& in, const ShapeValue& out) {
  Restriding made;
  int from = in.rank() - 1;
  std::int64_t passed = 1;
  for (int i = out.rank() - 1; i >= 0; --i) {
    if (out[i] == 1) continue;
    for (; passed == in[from]; passed = 1) --from;
    made.along[i] = from;
    made.step[i] = passed;
    passed *= out[i];
    if (in[from] % passed != 0) return {false};
  }
  return made;
}

constexpr Restriding restriding(const GraphView& graph, const Node& node) {
  if (node.op->view) return splitting(graph.input_shape(node), node.shape);
  Restriding made{node.op->restrides};
  for (int i = 0; made.possible && i < graph.input_shape(node).rank(); ++i) {
    const AxisMap map = map_axis(graph, node, i);
    made.along[map.position] = i;
    made.step[map.position] = map.advance;
    made.first[i] = map.first;
  }
  return made;
}

/// The tensor that a layer's kernel reads for one of its inputs. Those between them need not be made.
constexpr int source_of(const GraphView& graph, const Node& node, int index) {
  int id = graph.edges[node.inputs.first + index];
  while (node.op->reads_strided ? restriding(graph, graph.nodes[id]).possible
                                : node.op->reads_repeats && graph.nodes[id].op->repeats)
    id = graph.input_of(graph.nodes[id]);
  return id;
}

/// How many elements of `source` the tensor `id` shows, which is that or a view of it.
constexpr std::int64_t elements_seen(const GraphView& graph, int id, int source) {
  const ShapeValue& shape = graph[id].shape;
  std::int64_t count = 1;
  for (int i = 0; i < shape.rank(); ++i) {
    bool repeats = false;
    for (int view = id, position = i; view != source && !repeats; view = graph.input_of(graph[view])) {
      const Restriding how = restriding(graph, graph[view]);
      repeats = how.step[position] == 0 || graph.input_shape(graph[view])[how.along[position]] == 1;
      position = how.along[position];
    }
    if (!repeats) count *= shape[i];
  }
  return count;
}

}  // namespace constshape::detail
