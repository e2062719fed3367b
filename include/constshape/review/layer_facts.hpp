#pragma once

// What each layer is and costs, and how full the arena is while it runs.

#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/plan/embedded_extras.hpp>
#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/plan/tight_arena.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// A window along one axis, with the pads that its policy chose.
struct WindowFacts {
  std::int64_t kernel = 1;      ///< The taps of the window.
  std::int64_t stride = 1;      ///< From one window to the next.
  std::int64_t dilation = 1;    ///< From one tap to the next.
  std::int64_t pad_before = 0;  ///< At the start of the axis.
  std::int64_t pad_after = 0;   ///< At its end.
};

/// What `layer_facts` gives. Shared weights count for the first layer that has them.
struct LayerFacts {
  int index = 0;                                    ///< In the order of declaration. The inputs come first.
  std::string_view name;                            ///< Empty if it has none.
  std::string_view sort;                            ///< The function that declared it.
  std::string_view policy;                          ///< Empty if it has none.
  SourceLine where;                                 ///< Where it is declared.
  ShapeValue input;                                 ///< The shape of its first input.
  ShapeValue output;                                ///< That of its result.
  Element element = Element::float32;               ///< Of its result.
  std::int64_t parameters = 0;                      ///< Trainable values.
  std::int64_t statistics = 0;                      ///< Batch norm's moving means and variances.
  std::int64_t weight_bytes = 0;                    ///< As saved. In int8, all that the kernels read.
  std::int64_t flash_bytes = 0;                     ///< The weights, and what embedding adds to them.
  std::int64_t macs = 0;                            ///< Multiply-accumulates in one run.
  std::int64_t output_bytes = 0;                    ///< Of its result.
  std::int64_t live_bytes = 0;                      ///< The least arena that it can run in. 0 if it never runs.
  WindowFacts windows[detail::max_spatial_rank]{};  ///< Outermost axis first.

  /// Along an axis with no window, that is a kernel of 1 with no pads.
  constexpr WindowFacts window(Axis axis) const {
    const detail::LayoutFacts& layout = detail::facts(output.layout());
    const int i = output.position(axis) - layout.first_spatial;
    return i >= 0 && i < layout.spatial_rank ? windows[i] : WindowFacts{};
  }
};

/// What `network_facts` gives.
struct NetworkFacts {
  std::int64_t layers = 0;        ///< Without the inputs.
  std::int64_t parameters = 0;    ///< Trainable values.
  std::int64_t statistics = 0;    ///< Batch norm's moving means and variances.
  std::int64_t weight_bytes = 0;  ///< As saved. In int8, all that the kernels read.
  std::int64_t flash_bytes = 0;   ///< The weights, and what embedding adds to them.
  std::int64_t macs = 0;          ///< Multiply-accumulates in one run.
  std::int64_t arena_bytes = 0;   ///< As `Net::arena_bytes`.
  std::int64_t state_bytes = 0;   ///< What the layers keep from one run to the next, beside the arena.
  std::int64_t peak_bytes = 0;    ///< The most that any layer needs. The arena is larger only if it has gaps.
  LayerFacts peak;                ///< The first layer at which they are.
};

namespace detail {

/// The weights as they are saved, before any folding, and the constants that are written out. For an int8 layer, all
/// that its kernel reads: values, biases, multipliers, zero points and tables.
constexpr std::int64_t weight_bytes(const GraphView& graph, const Node& node) {
  const bool has_floats = !node.shares && (has_float_weights(node) || int8_kind(graph, node) == Int8Kind::missing);
  const std::int64_t floats = has_floats ? node.parameters + node.statistics + literal_count(node) : 0;
  return int8_extent(graph, node).bytes() + floats * std::int64_t{sizeof(float)};
}

/// Whether some output or state depends on each node.
constexpr List<bool> needed_nodes(const GraphView& graph) {
  List<bool> list(graph.size(), false);
  bool* needed = list.begin();
  for (int i = 0; i < graph.totals.outputs.count; ++i) needed[graph.output(i)] = true;
  for (int id = graph.size() - 1; id >= 0; --id) {
    needed[id - graph.nodes[id].output] |= needed[id] || graph.nodes[id].op->updates;
    for (int i = 0; needed[id] && i < graph.nodes[id].inputs.count; ++i)
      needed[graph.edges[graph.nodes[id].inputs.first + i]] = true;
  }
  return list;
}

struct Costs {
  List<LayerFacts> layers;  ///< For each node.
  List<std::int64_t> live;  ///< Bytes of the arena: as the inputs are written, and then during each step.
  List<int> live_layer;     ///< The node at the head of each of those.
  NetworkFacts total;
};

/// What a step's output can share with its input counts once.
constexpr List<std::int64_t> live_bytes(const Timetable& table, const Overlap* overlaps) {
  List<std::int64_t> list(table.step_count + 1, 0);
  std::int64_t* live = list.begin();  // First the changes, and then their sums.
  for (int b = 0; b < table.block_count; ++b) {
    const Lifetime& block = table.blocks[b];
    const std::int64_t bytes = tightly_aligned(block.bytes);
    live[block.first + 1] += bytes;
    if (block.last + 1 < table.step_count) live[block.last + 2] -= bytes;
  }
  for (int s = 1; s <= table.step_count; ++s) live[s] += live[s - 1];
  for (int b = 0; b < table.block_count; ++b)
    live[table.blocks[b].first + 1] -= savings(table.blocks, b, overlaps[b]).most();
  return list;
}

/// For each node, its place in `live_bytes`. One with no step of its own is done with the last of its inputs.
constexpr List<int> moments(const GraphView& graph, const Timetable& table) {
  List<int> list(graph.size(), 0);
  int* moment = list.begin();
  for (int s = table.step_count - 1; s >= 0; --s) moment[table.steps[s].head] = s + 1;
  for (int id = 0; id < graph.totals.nodes; ++id)
    for (int i = 0; i < graph.nodes[id].inputs.count; ++i)
      if (const int input = graph.edges[graph.nodes[id].inputs.first + i]; moment[input] > moment[id])
        moment[id] = moment[input];
  return list;
}

constexpr LayerFacts describe_layer(const GraphView& graph, int id, std::int64_t live) {
  const Node& node = graph.nodes[id];
  const auto window = [](const PlacedWindow& w) {
    return WindowFacts{w.kernel, w.stride, w.dilation, w.pad_before, w.pad_after};
  };
  const std::int64_t weights = weight_bytes(graph, node);
  return {.index = id,
          .name = graph.name(node),
          .sort = node.kind,
          .policy = node.policy,
          .where = node.where,
          .input = node.inputs.count > 0 ? graph.input_shape(node) : node.shape,
          .output = node.shape,
          .element = node.element,
          .parameters = node.shares ? 0 : node.parameters,
          .statistics = node.shares ? 0 : node.statistics,
          .weight_bytes = weights,
          .flash_bytes = weights + embedded_extra_bytes(graph, node),
          .macs = node.macs,
          .output_bytes = bytes_of(node),
          .live_bytes = live,
          .windows = {window(node.windows[0]), window(node.windows[1]), window(node.windows[2])}};
}

constexpr Costs costs_of(const GraphView& graph, const Timetable& table, const Overlap* overlaps,
                         std::int64_t arena_bytes) {
  Costs costs{List<LayerFacts>(graph.size(), {}), live_bytes(table, overlaps), List<int>(table.step_count + 1, 0), {}};
  const List<int> moment = moments(graph, table);
  const List<bool> needed = needed_nodes(graph);
  std::int64_t all_weights = 0;
  std::int64_t all_flash = 0;
  for (int id = 0; id < graph.totals.nodes; ++id) {
    const bool runs = needed[id] || id < graph.totals.inputs;
    const LayerFacts& layer = costs.layers[id] =
        describe_layer(graph, id, runs ? costs.live[moment[id - graph.nodes[id].output]] : 0);
    all_weights += layer.weight_bytes;
    all_flash += layer.flash_bytes;
  }
  int peak = table.step_count > 0 ? 1 : 0;
  for (int s = 0; s < table.step_count; ++s) {
    costs.live_layer[s + 1] = table.steps[s].head;
    if (costs.live[s + 1] > costs.live[peak]) peak = s + 1;
  }
  if (costs.live[0] > costs.live[peak]) peak = 0;  // An input that nothing reads is gone by the first step.
  costs.total = {.layers = graph.size() - graph.totals.inputs,
                 .parameters = graph.totals.parameters,
                 .statistics = graph.totals.statistics,
                 .weight_bytes = all_weights,
                 .flash_bytes = all_flash,
                 .macs = graph.totals.macs,
                 .arena_bytes = arena_bytes,
                 .state_bytes = graph.totals.state * state_word_bytes,
                 .peak_bytes = costs.live[peak],
                 .peak = costs.layers[costs.live_layer[peak]]};
  return costs;
}

/// Plans the graph first.
constexpr Costs costs_of(const GraphView& graph) {
  const Schedule schedule(graph);
  const Timetable table = timetable(schedule);
  return costs_of(graph, table, find_overlaps(graph, table).begin(), tight_arena(graph, table).bytes);
}

}  // namespace detail
}  // namespace constshape
