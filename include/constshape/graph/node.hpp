#pragma once

#include <constshape/diagnostics/copy.hpp>
#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/operator.hpp>
#include <constshape/padding/taps.hpp>
#include <constshape/primitives/serialized.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/shape_value.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace constshape::detail {

/// Part of one of a graph's pools.
struct Extract {
  int first = 0;
  int count = 0;
};

/// Positions in a shape, a bit each.
using AxisSet = unsigned;

inline constexpr AxisSet all_axes = ~AxisSet{};

constexpr bool has(AxisSet axes, int position) { return (axes >> position & 1U) != 0; }
constexpr AxisSet only(int position) { return 1U << position; }

constexpr int first_of(AxisSet axes) {
  int position = 0;
  while (position < max_rank && !has(axes, position)) ++position;
  return position;
}

constexpr AxisSet spatial_axes(const ShapeValue& shape) {
  return ((1U << facts(shape.layout()).spatial_rank) - 1) << facts(shape.layout()).first_spatial;
}

/// `shape` with an extent of 1 outside `axes`.
constexpr ShapeValue keep_only(ShapeValue shape, AxisSet axes) {
  for (int i = 0; i < shape.rank(); ++i)
    if (!has(axes, i)) shape[i] = 1;
  return shape;
}

/// `shape` without `axes`.
constexpr ShapeValue without(const ShapeValue& shape, AxisSet axes) {
  ShapeValue rest;
  for (int i = 0; i < shape.rank(); ++i)
    if (!has(axes, i)) rest.append(shape.axis_at(i), shape[i]);
  return rest;
}

/// What a pool makes of its windows, most of which its policy decides.
struct Pooling {
  bool average = false;
  bool counts_pad = false;
  bool nan_wins = true;
  float empty_max = 0;
};

/// A layer and the tensor that it gives. It is plain data, because a flat array of it is what compiles quickly.
struct Node {
  const Operator* op = nullptr;
  Element element = Element::float32;
  const char* kind = "input";  ///< The function that the user called.
  Extract name{};
  std::uint32_t name_hash = 0;
  int same_slot = 0;  ///< The last node before it whose name has the same slot in the graph's table.
  SourceLine where{};
  Extract inputs{};
  ShapeValue shape{};
  Extract options{};  ///< The words of its operator's own struct.
  AxisSet axes = 0;   ///< Those that it works along, or along which its weights vary.
  std::int64_t macs = 0;

  // A layer with several tensors is a run of nodes. The first has the weights and the cost, and computes them all.
  int output = 0;
  int outputs = 1;

  std::int64_t counts[max_roles]{};  ///< Of the values in each of its operator's roles.
  std::int64_t parameters = 0;
  std::int64_t statistics = 0;
  Element weight_element = Element::float32;
  std::int64_t offset = 0;  ///< Of its values in the network's floats, if they are float.
  bool shares = false;      ///< They belong to the earlier layer `owner`.
  int owner = 0;

  std::int64_t state = 0;  ///< The words that it keeps from one run to the next. They start as 0.
  std::int64_t state_offset = 0;
  std::int64_t work_bytes = 0;  ///< What its portable kernel needs for itself. The plan gives it a block.

  // Of a layer with windows.
  std::string_view policy{};
  WindowOp window_op = WindowOp::conv;
  PlacedWindow windows[max_spatial_rank]{};
  Pooling pooling{};
};

inline constexpr int state_word_bytes = 4;

constexpr std::int64_t state_words(std::int64_t bytes) { return divide_up(bytes, state_word_bytes); }
constexpr bool uses_state(const Node& node) { return node.state > 0 || node.op->updates; }

constexpr bool is_windowed(const Node& node) { return !node.policy.empty(); }
constexpr bool is_transposed(const Node& node) { return node.window_op == WindowOp::conv_transpose; }
constexpr bool is_pool(const Node& node) { return node.window_op == WindowOp::pool; }
constexpr bool is_dense(const Node& node) { return node.op->filters && !is_windowed(node); }

/// The extents along `node.axes`, as numbered axes.
constexpr ShapeValue varying_extents(const Node& node) {
  ShapeValue extents;
  for (int i = 0; i < node.shape.rank(); ++i)
    if (has(node.axes, i)) extents.append(axis(0), node.shape[i]);
  return extents;
}

/// How much a graph holds and costs.
struct Totals {
  int nodes = 0;
  int edges = 0;
  int chars = 0;
  int words = 0;
  int inputs = 0;  ///< They are the first nodes.
  Extract outputs{};
  Extract port_names{};  ///< In the words, if any port is named: for each, where its name starts and its size.
  std::int64_t parameters = 0;
  std::int64_t statistics = 0;
  std::int64_t macs = 0;
  std::int64_t floats = 0;  ///< The parameters and statistics that are float.
  std::int64_t state = 0;
  int work_blocks = 0;
};

/// A finished graph, whether it was traced at compile time or at run time. Nodes follow their inputs.
struct GraphView {
  Totals totals;
  const Node* nodes;
  const int* edges;
  const char* chars;
  const int* words;

  constexpr int size() const { return totals.nodes; }
  constexpr const Node& operator[](int id) const { return nodes[id]; }
  constexpr int output(int index) const { return edges[totals.outputs.first + index]; }
  constexpr int input_of(const Node& node, int index = 0) const { return edges[node.inputs.first + index]; }
  constexpr const ShapeValue& input_shape(const Node& node, int index = 0) const {
    return nodes[input_of(node, index)].shape;
  }

  constexpr std::string_view name(const Node& node) const {
    return node.name.count == 0 ? std::string_view()
                                : std::string_view(chars + node.name.first, static_cast<std::size_t>(node.name.count));
  }

  /// The ports are the inputs, and then the outputs.
  constexpr int ports() const { return totals.inputs + totals.outputs.count; }
  constexpr int port_node(int port) const { return port < totals.inputs ? port : output(port - totals.inputs); }

  constexpr std::string_view given_name(int port) const {
    if (totals.port_names.count == 0) return {};
    const int* given = words + totals.port_names.first + 2 * port;
    return given[1] == 0 ? std::string_view() : std::string_view(chars + given[0], static_cast<std::size_t>(given[1]));
  }

  /// An output that is given no name goes by its layer's.
  constexpr std::string_view port_name(int port) const {
    return given_name(port).empty() ? name(nodes[port_node(port)]) : given_name(port);
  }

  /// The first layer of this name, or -1.
  constexpr int find(std::string_view wanted) const {
    for (int id = 0; id < totals.nodes; ++id)
      if (nodes[id].name.count > 0 && static_cast<std::size_t>(nodes[id].name.count) == wanted.size() &&
          name(nodes[id]) == wanted)
        return id;
    return -1;
  }
};

/// A node in its graph: what an operator is asked about.
struct LayerView {
  const GraphView& graph;
  const Node& node;
  int which_input = 0;  ///< That which `reads` is asked about.

  constexpr const Node& input(int index = 0) const { return graph.nodes[graph.edges[node.inputs.first + index]]; }
  constexpr const ShapeValue& input_shape(int index = 0) const { return input(index).shape; }
  constexpr int word(int index) const { return graph.words[node.options.first + index]; }

  /// A layer that stored none has the defaults. A struct that starts its own can be asked for too.
  template <class Options>
  constexpr Options options() const {
    if constexpr (std::is_default_constructible_v<Options>)
      if (node.options.count == 0) return {};
    Serialized<Options> stored;
    copy_n(graph.words + node.options.first, static_cast<int>(smaller(node.options.count, Serialized<Options>::count)),
           stored.words);
    return deserialize(stored);
  }
};

constexpr AxisMap map_axis(const GraphView& graph, const Node& node, int position, int input = 0) {
  return node.op->reads({graph, node, input}, position);
}

constexpr Fusion fusion_of(const GraphView& graph, const Node& node) { return node.op->fusion({graph, node}); }
constexpr bool is_affine(const GraphView& graph, const Node& node) {
  return fusion_of(graph, node).kind == Fusion::Kind::affine;
}

/// The node whose memory a tensor is.
constexpr int behind_views(const GraphView& graph, int id) {
  while (graph[id].op->view) id = graph.input_of(graph[id]);
  return id;
}

constexpr std::int64_t bytes_of(const Node& node) {
  return checked_mul(node.shape.size(), elements[static_cast<int>(node.element)].bytes);
}

}  // namespace constshape::detail
