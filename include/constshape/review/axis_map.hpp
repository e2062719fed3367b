#pragma once

// Which cells of its input each cell of a layer's output reads, along one axis. A cell is a position on that axis,
// with all that lies along the others. Receptive fields follow these maps forwards, and unread input backwards.

#include <constshape/graph/node.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

/// The cells from `first` to `last`. There are none if `first` is the greater.
struct Cells {
  std::int64_t first = 0;
  std::int64_t last = -1;
};

constexpr Cells hull(const Cells& a, const Cells& b) {
  return a.first > a.last ? b : (b.first > b.last ? a : Cells{smaller(a.first, b.first), larger(a.last, b.last)});
}

constexpr std::int64_t absolute(std::int64_t a) { return a < 0 ? -a : a; }

constexpr std::int64_t common_divisor(std::int64_t a, std::int64_t b) {
  while (b != 0) {
    const std::int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return absolute(a);
}

/// The input moves on by `advance` cells for every `period` of the output. Cells outside the input are padding.
struct AxisMap {
  enum class Kind : std::uint8_t {
    same,     ///< Each cell reads the one at its own place, if the input has one.
    sliding,  ///< As `reads` says.
    mixing,   ///< Each cell reads them all.
    unknown,  ///< Each cell may read any.
  };

  Kind kind = Kind::unknown;
  int position = -1;  ///< Of the axis in the output, for the first two kinds.
  std::int64_t advance = 1;
  std::int64_t period = 1;
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t taps = 1;  ///< A dilated window has one for each of its own; any other is one wide tap.
  std::int64_t spacing = 0;

  constexpr Cells reads(std::int64_t cell, std::int64_t tap) const {
    const std::int64_t start = cell * advance + tap * spacing;
    return {divide_down(start + first, period), divide_down(start + last, period)};
  }

  /// Whether neighbouring cells leave nothing out between what one tap of theirs reads.
  constexpr bool gapless() const { return absolute(advance) <= last - first + period; }
};

constexpr AxisMap sliding(int position, std::int64_t advance, std::int64_t period, std::int64_t first,
                          std::int64_t last) {
  if (advance == period && first == 0 && last == 0) return {AxisMap::Kind::same, position};
  if (period == 1) return {AxisMap::Kind::sliding, position, advance, 1, first, last};
  const std::int64_t common = common_divisor(advance, period);
  return {AxisMap::Kind::sliding,   position, advance / common, period / common, divide_down(first, common),
          divide_down(last, common)};
}

constexpr AxisMap window_map(int position, const PlacedWindow& w, bool transposed) {
  const std::int64_t pad = w.pad_before;
  const std::int64_t taps = w.dilation > 1 ? w.kernel : 1;
  const std::int64_t width = w.dilation > 1 ? 1 : w.kernel;
  if (w.kernel == 1 && w.stride == 1 && pad == 0) return {AxisMap::Kind::same, position};
  if (transposed)
    return {AxisMap::Kind::sliding, position, 1, w.stride, pad + w.stride - width, pad, taps, -w.dilation};
  return {AxisMap::Kind::sliding, position, w.stride, 1, -pad, width - 1 - pad, taps, w.dilation};
}

struct Ratio {
  std::int64_t above;
  std::int64_t below;
};

/// The simplest fraction that a float may have been rounded from, by continued fractions.
constexpr Ratio simplest_ratio(double value) {
  Ratio before{0, 1};
  Ratio ratio{1, 0};
  for (double rest = value;;) {
    const auto whole = static_cast<std::int64_t>(rest);
    const Ratio next{whole * ratio.above + before.above, whole * ratio.below + before.below};
    const double error = static_cast<double>(next.above) / static_cast<double>(next.below) / value - 1;
    if (error * error < 0x1p-46) return next;
    before = ratio;
    ratio = next;
    rest = 1 / (rest - static_cast<double>(whole));
  }
}

/// `Resampling` in exact arithmetic, and without its clamp. A neighbour whose weight is 0 is not read.
constexpr AxisMap resize_map(int position, const Node& node, std::int64_t input, float given_step) {
  const std::int64_t output = node.shape[position];
  const Coordinates mode = node.coordinates;
  if (output == 1 && (mode == Coordinates::align_corners || mode == Coordinates::pytorch_half_pixel))
    return sliding(position, 0, 1, 0, 0);
  Ratio step = given_step > 0 ? simplest_ratio(double{given_step}) : Ratio{input, output};
  if (mode == Coordinates::align_corners) step = {input - 1, output - 1};

  // Where output 0 lies, in units of which an input cell has `unit`.
  const std::int64_t unit = 2 * step.below;
  std::int64_t start = mode == Coordinates::asymmetric || mode == Coordinates::align_corners ? 0 : step.above;
  if (start != 0 && mode != Coordinates::tf_half_pixel_for_nn) start -= step.below;
  if (mode == Coordinates::half_pixel_symmetric) start += input * step.below - output * step.above;
  if (node.linear) return sliding(position, 2 * step.above, unit, start, start + unit - 1);
  const std::int64_t roundings[] = {0, unit - 1, step.below - 1, step.below};  // Indexed by Rounding.
  start += roundings[static_cast<int>(node.rounding)];
  return sliding(position, 2 * step.above, unit, start, start);
}

/// For the layers that work along the spatial axes of an image.
constexpr AxisMap image_map(const GraphView& graph, const Node& node, int position) {
  const int i = position - facts(node.shape.layout()).first_spatial;
  if (!has(spatial_axes(node.shape), position)) {
    const bool kept = position == 0 || node.op == Op::pool || node.op == Op::adaptive_pool || node.op == Op::resize;
    return kept ? AxisMap{AxisMap::Kind::same, position} : AxisMap{};
  }
  if (!node.policy.empty()) return window_map(position, node.windows[i], node.op == Op::conv_transpose);
  if (node.op == Op::depth_to_space) return sliding(position, 1, node.groups, 0, 0);
  if (node.op == Op::space_to_depth) return sliding(position, node.groups, 1, 0, node.groups - 1);
  const std::int64_t input = graph.input_shape(node)[position];
  if (larger(input, node.shape[position]) > max_window_number) return {};  // Their product could overflow.
  return node.op == Op::resize ? resize_map(position, node, input, graph.real(node, i))
                               : sliding(position, input, node.shape[position], 0, input - 1);
}

/// An axis survives if it keeps its extent and the number of elements outside it.
constexpr AxisMap reshape_map(const ShapeValue& in, const ShapeValue& out, int position) {
  std::int64_t outside = 1;
  for (int i = 0; i < position; ++i) outside *= in[i];
  std::int64_t passed = 1;
  for (int i = 0; i < out.rank(); passed *= out[i++])
    if (passed == outside && out[i] == in[position] && (out[i] > 1 || out.axis_at(i) == in.axis_at(position)))
      return {AxisMap::Kind::same, i};
  return {out.rank() <= 2 || in[position] == 1 ? AxisMap::Kind::mixing : AxisMap::Kind::unknown};
}

/// `position` is that of the axis in an input of the node.
constexpr AxisMap map_axis(const GraphView& graph, const Node& node, int position) {
  using Kind = AxisMap::Kind;
  if (is_elementwise(node.op)) return {Kind::same, position};
  const bool along = has(node.axes, position);
  int to = position;
  switch (node.op) {
    case Op::conv:
    case Op::conv_transpose:
    case Op::pool:
    case Op::adaptive_pool:
    case Op::resize:
    case Op::depth_to_space:
    case Op::space_to_depth: return image_map(graph, node, position);
    case Op::quantize:
    case Op::dequantize:
    case Op::cast: return {Kind::same, position};
    case Op::dense:
    case Op::softmax:
    case Op::layer_norm: return {along ? Kind::mixing : Kind::same, position};
    case Op::concat: return {along ? Kind::unknown : Kind::same, position};
    case Op::channel_shuffle: return {node.shape.axis_at(position) == Axis::C ? Kind::unknown : Kind::same, position};
    case Op::reduce:
    case Op::argmax:
      for (int i = 0; i < position && node.shape.rank() < graph.input_shape(node).rank(); ++i)
        to -= has(node.axes, i) ? 1 : 0;
      return {along ? Kind::mixing : Kind::same, to};
    case Op::broadcast:
      to = node.shape.position(graph.input_shape(node).axis_at(position));
      return {node.shape[to] == graph.input_shape(node)[position] ? Kind::same : Kind::mixing, to};
    case Op::transpose:
      for (to = 0; graph.number(node, to) != position;) ++to;
      return {Kind::same, to};
    case Op::reshape: return reshape_map(graph.input_shape(node), node.shape, position);
    case Op::lrn:
      return along ? sliding(to, 1, 1, -graph.number(node, 1), graph.number(node, 0) - 1 - graph.number(node, 1))
                   : AxisMap{Kind::same, to};
    case Op::slice:
      return sliding(to, graph.number(node, 2 * to + 1), 1, graph.number(node, 2 * to), graph.number(node, 2 * to));
    case Op::pad: return sliding(to, 1, 1, -graph.number(node, to), -graph.number(node, to));
    default: return {};
  }
}

}  // namespace constshape::detail
