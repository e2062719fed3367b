#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/padding/taps.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/shape_value.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace constshape::detail {

/// What a node computes. Several layers can share one: flatten and squeeze are both `reshape`.
enum class Op : std::uint8_t {
  input,
  constant,  ///< reals: the values, unless they are loaded.
  conv,
  conv_transpose,
  dense,
  pool,
  adaptive_pool,
  batch_norm,  ///< value: epsilon.
  scale,
  layer_norm,  ///< value: epsilon.
  lrn,         ///< numbers: size, taps before the centre. reals: the sum's factor, beta, bias.
  activation,
  prelu,
  softmax,
  binary,  ///< With one input, value is the other operand.
  broadcast,
  reduce,
  argmax,
  reshape,
  transpose,  ///< numbers: for each output axis, the input's position.
  slice,      ///< numbers: for each axis, the first position and the step.
  pad,        ///< numbers: for each axis, the pad before it. value: the constant.
  resize,     ///< reals: for each spatial axis, 1 / factor, or 0 if a size was given.
  concat,
  depth_to_space,  ///< groups: the block size.
  space_to_depth,
  channel_shuffle,
  cast,
  quantize,
  dequantize,
  custom,  ///< numbers: the id of the layer's type, then the words of its options.
};

constexpr bool is_convolution(Op op) { return op == Op::conv || op == Op::dense || op == Op::conv_transpose; }
constexpr bool is_affine(Op op) { return op == Op::batch_norm || op == Op::scale; }
constexpr bool is_elementwise(Op op) {
  return op == Op::activation || op == Op::binary || op == Op::prelu || op == Op::batch_norm || op == Op::scale;
}

/// Part of one of a graph's pools.
struct Extract {
  int first = 0;
  int count = 0;
};

/// Positions in a shape, a bit each.
using AxisSet = unsigned;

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

/// A layer and the tensor that it gives. It is plain data, because a flat array of it is what compiles quickly.
struct Node {
  Op op = Op::input;
  Element element = Element::float32;
  const char* kind = "input";  ///< The function that the user called.
  Extract name{};
  std::uint32_t name_hash = 0;
  SourceLine where{};
  Extract inputs{};
  ShapeValue shape{};

  // Unless it is int8, its values lie at `offset` in the network's floats, in this order.
  std::int64_t weights = 0;
  std::int64_t biases = 0;
  std::int64_t statistics = 0;
  std::int64_t offset = 0;
  bool shares = false;  ///< They belong to an earlier layer.
  std::int64_t macs = 0;

  // Options. Each op reads the few that apply to it.
  std::string_view policy{};
  PlacedWindow windows[max_spatial_rank]{};
  std::int64_t groups = 1;
  bool depthwise = false;
  bool counts_pad = false;
  bool nan_wins = true;  ///< In a pool's maximum, or in argmax.
  bool scalar_first = false;
  bool linear = false;
  AxisSet axes = 0;  ///< Those that it works along, or along which its weights vary.
  Activation activation{};
  Arithmetic arithmetic = Arithmetic::none;
  Reduction reduction = Reduction::sum;
  PadMode pad_mode = PadMode::constant;
  Coordinates coordinates = Coordinates::asymmetric;
  Rounding rounding = Rounding::floor;
  BlockOrder block_order = BlockOrder::dcr;
  float value = 0;
  Extract numbers{};
  Extract reals{};
};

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
  int numbers = 0;
  int reals = 0;
  int inputs = 0;  ///< They are the first nodes.
  Extract outputs{};
  std::int64_t parameters = 0;
  std::int64_t statistics = 0;
  std::int64_t macs = 0;
  std::int64_t int8_values = 0;  ///< The parameters and statistics that belong to int8 layers.
};

constexpr std::int64_t float_values(const Totals& totals) {
  return totals.parameters + totals.statistics - totals.int8_values;
}

/// A finished graph, whether it was traced at compile time or at run time. Nodes follow their inputs.
struct GraphView {
  Totals totals;
  const Node* nodes;
  const int* edges;
  const char* chars;
  const std::int64_t* numbers;
  const float* reals;

  constexpr int size() const { return totals.nodes; }
  constexpr const Node& operator[](int id) const { return nodes[id]; }
  constexpr int output(int index) const { return edges[totals.outputs.first + index]; }
  constexpr int input_of(const Node& node, int index = 0) const { return edges[node.inputs.first + index]; }
  constexpr const ShapeValue& input_shape(const Node& node, int index = 0) const {
    return nodes[input_of(node, index)].shape;
  }
  constexpr std::int64_t number(const Node& node, int index) const { return numbers[node.numbers.first + index]; }
  constexpr float real(const Node& node, int index) const { return reals[node.reals.first + index]; }

  constexpr std::string_view name(const Node& node) const {
    return node.name.count == 0 ? std::string_view()
                                : std::string_view(chars + node.name.first, static_cast<std::size_t>(node.name.count));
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

constexpr std::int64_t bytes_of(const Node& node) {
  return checked_mul(node.shape.size(), elements[static_cast<int>(node.element)].bytes);
}

}  // namespace constshape::detail
