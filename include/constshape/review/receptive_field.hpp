#pragma once

// The part of an input that each cell of each layer sees.

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/review/field.hpp>

#include <cstdint>

namespace constshape {

/// Along one axis, in cells of the input. Padding counts, so a field can be larger than the input.
struct ReceptiveField {
  std::int64_t size = 0;    ///< From the first input that a cell depends on to the last. 0 if there is none.
  double stride = 0;        ///< From one cell's field to the next. 0 if they all have the same.
  std::int64_t offset = 0;  ///< Cell `i` depends on nothing before `offset + floor(i * stride)`.
  bool exact = true;        ///< If not, the size and the offset are only bounds.

  /// Of cell 0.
  constexpr double centre() const { return static_cast<double>(offset) + static_cast<double>(size - 1) / 2; }

  friend constexpr bool operator==(const ReceptiveField&, const ReceptiveField&) = default;
};

namespace detail {

/// Follows one axis of one input through a graph.
class Fields {
 public:
  constexpr Fields(const GraphView& graph, int input, int position)
      : tables_(position < 0 ? 1 : graph[input].shape[position]), list_(graph.size(), {}), fields_(list_.begin()) {
    if (position < 0) return;
    fields_[input] = {.depends = true, .position = position, .stride = 1};
    for (int id = graph.totals.inputs; id < graph.totals.nodes; ++id) {
      const Node& node = graph.nodes[id];
      for (int i = 0; i < node.inputs.count; ++i)
        if (const int from = graph.edges[node.inputs.first + i]; fields_[from].depends)
          fields_[id] =
              i == 0 ? through(graph, node, i) : tables_.merge(fields_[id], through(graph, node, i), node.shape);
    }
  }

  constexpr const Field& operator[](int id) const { return fields_[id]; }

  constexpr ReceptiveField summary(int id) const {
    const Field& f = fields_[id];
    if (!f.depends) return {};
    std::int64_t widest = f.period == 1 ? -ceiling(f.low - f.high) : 0;
    for (int cell = 0; f.period > 1 && cell < f.period; ++cell) {
      const Cells cells = tables_.reach(f, cell);
      widest = larger(widest, cells.last - cells.first);
    }
    return {widest + 1, f.stride, ceiling(f.low), f.exact};
  }

 private:
  constexpr Field through(const GraphView& graph, const Node& node, int input) {
    const int from = graph.edges[node.inputs.first + input];
    Field f = fields_[from];
    if (f.position < 0) return f;
    const AxisMap map = map_axis(graph, node, f.position, input);
    if (map.kind == AxisMap::Kind::sliding) return tables_.slide(f, map);
    if (map.kind != AxisMap::Kind::same)
      return tables_.collapse(f, graph[from].shape[f.position], map.kind == AxisMap::Kind::mixing);
    f.position = map.position;
    return f;
  }

  FieldTables tables_;
  List<Field> list_;
  Field* fields_;
};

/// For each node. All are empty if the input has no such axis.
constexpr List<ReceptiveField> receptive_fields(const GraphView& graph, Axis axis, int input = 0) {
  const Fields fields(graph, input, graph[input].shape.position(axis));
  List<ReceptiveField> all(graph.size(), {});
  for (int id = 0; id < graph.totals.nodes; ++id) all[id] = fields.summary(id);
  return all;
}

}  // namespace detail
}  // namespace constshape
