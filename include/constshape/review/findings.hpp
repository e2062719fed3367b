#pragma once

// Looks for findings in passes. At compile time each pass is an evaluation of its own, with its own limit of steps.

#include <constshape/graph/list.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/review/finding.hpp>
#include <constshape/review/receptive_field.hpp>
#include <constshape/review/unread.hpp>
#include <constshape/review/window_findings.hpp>

#include <cstdint>

namespace constshape::detail {

/// Of a branch that leads nowhere, only the last layer is unused: one waiver, or one use, settles it.
constexpr void find_warnings(const GraphView& graph, List<Finding>& found) {
  List<bool> list(graph.size(), false);
  bool* read = list.begin();
  for (int i = 0; i < graph.totals.outputs.count; ++i) read[graph.output(i)] = true;
  for (const Node* node = graph.nodes; node != graph.nodes + graph.totals.nodes; ++node)
    for (int i = 0; i < node->inputs.count; ++i) read[graph.edges[node->inputs.first + i]] = true;
  for (int id = 0; id < graph.totals.nodes; ++id) {
    if (is_windowed(graph.nodes[id])) WindowReview(graph, id, found).add_warnings();
    // A layer is used if any of its tensors is.
    for (int i = 1; i < graph.nodes[id].outputs && graph.nodes[id].output == 0; ++i)
      read[id] = read[id] || read[id + i];
    if (!read[id] && graph.nodes[id].output == 0 && !graph.nodes[id].op->updates)
      found.push_back(make_finding(graph, id, FindingKind::unused_layer, {}, {}));
  }
}

constexpr void find_obstacles(const GraphView& graph, List<Finding>& found) {
  for (int id = 0; id < graph.totals.nodes; ++id) {
    const Node& node = graph.nodes[id];
    if (const Obstacle why = design_obstacle(graph, node); why != Obstacle::none)
      found.push_back(make_finding(graph, id, FindingKind::no_kernel, {},
                                   {.obstacle = why, .read = element_read(graph, node), .node = &node}));
  }
}

constexpr void find_window_notes(const GraphView& graph, List<Finding>& found) {
  for (int id = 0; id < graph.totals.nodes; ++id)
    if (is_windowed(graph.nodes[id])) WindowReview(graph, id, found).add_notes();
}

constexpr void find_unread(const GraphView& graph, int input, int position, List<Finding>& found) {
  const ShapeValue& shape = graph[input].shape;
  if (const Unread unread = Demand(graph, input, position).unread(); unread.count > 0)
    found.push_back(make_finding(graph, input, FindingKind::unread_input, shape.axis_at(position),
                                 {{unread.count, shape[position], input, unread.first_run.first, unread.first_run.last},
                                  unread.exact ? "" : "at least "}));
}

/// How far apart the centres of two fields come, over `extent` cells. Causal branches line up by their ends instead.
constexpr double centres_apart(const Field& a, const Field& b, std::int64_t extent, bool causal) {
  const double at_start = !a.exact || !b.exact ? 0 : (causal ? b.high - a.high : b.centre - a.centre);
  const double at_end = at_start + (b.stride - a.stride) * as_double(extent - 1);
  return absolute(at_start) > absolute(at_end) ? absolute(at_start) : absolute(at_end);
}

constexpr bool is_causal(const Node& node) {
  const PlacedWindow* w = node.windows;
  return (w[0].pad_before > w[0].pad_after || w[1].pad_before > w[1].pad_after || w[2].pad_before > w[2].pad_after) &&
         node.policy == Causal::name;
}

/// Whether each cell sees all that come before it, as in causal attention or a running sum.
constexpr bool sees_all_earlier(const GraphView& graph, const Node& node, const Fields& fields) {
  for (int i = 0; node.axes != 0 && i < node.inputs.count; ++i) {
    const int position = fields[graph.edges[node.inputs.first + i]].position;
    if (position < 0 || !has(node.axes, position)) continue;
    const AxisMap map = map_axis(graph, node, position, i);
    const bool keeps_pace = map.kind == AxisMap::Kind::sliding && map.advance == map.period;
    if (keeps_pace && map.first < map.last && map.first == 1 - node.shape[map.position]) return true;
  }
  return false;
}

/// Two inputs of a merge, and how far apart their fields are.
struct Misalignment {
  int first = -1;
  int second = -1;
  std::int64_t hundredths = 0;
};

/// Compares each input that slides along the axis with the first that does, if the layer reads them alike.
constexpr Misalignment misalignment(const GraphView& graph, const Node& node, const Fields& fields, bool causal) {
  AxisMap first_map;
  for (int i = 0, first = -1; i < node.inputs.count; ++i) {
    const Field& field = fields[graph.input_of(node, i)];
    if (!field.depends || field.position < 0) continue;
    const AxisMap map = map_axis(graph, node, field.position, i);
    if (map.kind > AxisMap::Kind::sliding) continue;
    if (first < 0) {
      first = i;
      first_map = map;
    }
    if (first == i || map.position != first_map.position || map.kind != first_map.kind) continue;
    const Field& other = fields[graph.input_of(node, first)];
    if (const double apart = 100 * centres_apart(other, field, node.shape[map.position], causal); apart >= 1)
      return {first, i, ceiling(apart < 0x1p62 ? apart - 0.5 : 0x1p62)};
  }
  return {};
}

constexpr void find_misaligned(const GraphView& graph, int input, int position, List<Finding>& found) {
  const Fields fields(graph, input, position);
  bool causal = false;
  for (int id = graph.totals.inputs; id < graph.totals.nodes; ++id) {
    const Node& node = graph.nodes[id];
    causal = causal || is_causal(node) || sees_all_earlier(graph, node, fields);
    if (node.inputs.count < 2) continue;
    if (const Misalignment m = misalignment(graph, node, fields, causal); m.hundredths > 0)
      found.push_back(make_finding(graph, id, FindingKind::misaligned_branches, graph[input].shape.axis_at(position),
                                   {{m.first, m.second, m.hundredths, input}}));
  }
}

/// Pass 0 finds all the warnings, and pass 1 the notes on single layers. Each spatial axis of each input has two more.
constexpr int count_passes(const GraphView& graph) {
  int passes = 2;
  for (int input = 0; input < graph.totals.inputs; ++input)
    passes += 2 * facts(graph[input].shape.layout()).spatial_rank;
  return passes;
}

constexpr List<Finding> run_pass(const GraphView& graph, int pass) {
  List<Finding> found;
  if (pass == 0) find_obstacles(graph, found);
  if (pass < 2) (pass == 0 ? find_warnings : find_window_notes)(graph, found);
  for (int input = 0, axis = pass / 2 - 1; axis >= 0; ++input) {
    const LayoutFacts& layout = facts(graph[input].shape.layout());
    if (axis < layout.spatial_rank)
      (pass % 2 == 0 ? find_unread : find_misaligned)(graph, input, layout.first_spatial + axis, found);
    axis -= layout.spatial_rank;
  }
  return found;
}

/// A counting sort, which keeps the order within a layer.
constexpr List<Finding> in_layer_order(const List<Finding>& found, int layers) {
  List<int> places(layers + 1, 0);
  for (const Finding& finding : found) ++places[finding.index + 1];
  for (int id = 0; id < layers; ++id) places[id + 1] += places[id];
  List<Finding> sorted(found.size(), {});
  for (const Finding& finding : found) sorted[places[finding.index]++] = finding;
  return sorted;
}

constexpr List<Finding> all_findings(const GraphView& graph) {
  List<Finding> found;
  for (int pass = 0; pass < count_passes(graph); ++pass) {
    const List<Finding> of_pass = run_pass(graph, pass);
    for (const Finding& finding : of_pass) found.push_back(finding);
  }
  return in_layer_order(found, graph.size());
}

}  // namespace constshape::detail
