#pragma once

// Where time lies in each tensor of a clip, and at what rate.

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/ops/reshape/layer.hpp>

#include <cstdint>
#include <string_view>

namespace constshape::detail {

/// The position of time in an input, or -1 if the stream takes that input whole in each run.
constexpr int time_in_input(const GraphView& graph, int input, Axis time) {
  const ShapeValue& shape = graph[input].shape;
  return shape.extent(time) == graph[0].shape.extent(time) ? shape.position(time) : -1;
}

/// A reshape that puts several frames into one, or cuts each into several. All that lies outside time must stay so.
constexpr AxisMap regrouping(const ShapeValue& in, const ShapeValue& out, int position) {
  std::int64_t outside = keep_only(in, only(position) - 1).size();
  int to = 0;
  for (; to < out.rank() && outside % out[to] == 0; ++to) outside /= out[to];
  if (to == out.rank() || outside > 1 || in[position] == 1) return {};
  if (in[position] % out[to] == 0) return sliding(to, in[position] / out[to], 1, 0, in[position] / out[to] - 1);
  return out[to] % in[position] == 0 ? sliding(to, 1, out[to] / in[position], 0, 0) : AxisMap{};
}

/// What a layer reads along the axis at `position` of an input, if that is time.
constexpr AxisMap time_map(const GraphView& graph, const Node& node, int position, int input = 0) {
  if (position < 0) return {};
  const AxisMap map = map_axis(graph, node, position, input);
  if (map.kind > AxisMap::Kind::sliding && is<ReshapeOp>(node) && std::string_view(node.kind) == "reshape")
    return regrouping(graph.input_shape(node), node.shape, position);
  const bool stays = map.advance == map.period && map.first == 0 && map.last == 0 && map.taps == 1;
  return map.kind == AxisMap::Kind::sliding && stays ? same_cell(map.position) : map;
}

/// The least hop that gives every layer whole strides. Its multiples are the only others.
constexpr std::int64_t least_hop(const GraphView& graph, Axis time) {
  struct Rate {
    int position = -1;
    std::int64_t frames = 1;  ///< The tensor has this many for every `inputs` frames of the input.
    std::int64_t inputs = 1;
  };
  List<Rate> rates;
  std::int64_t least = 1;
  for (int id = 0; id < graph.size(); ++id) {
    Rate rate{id < graph.totals.inputs ? time_in_input(graph, id, time) : -1};
    for (int i = 0; rate.position < 0 && i < graph[id].inputs.count; ++i) {
      const Rate from = rates[graph.input_of(graph[id], i)];
      const AxisMap map = time_map(graph, graph[id], from.position, i);
      if (map.kind > AxisMap::Kind::sliding || map.advance < 1) continue;
      const std::int64_t frames = checked_mul(from.frames, map.period);
      const std::int64_t inputs = checked_mul(from.inputs, map.advance);
      const std::int64_t common = common_divisor(frames, inputs);
      rate = {map.position, frames / common, inputs / common};
    }
    least = checked_mul(least, rate.inputs / common_divisor(least, rate.inputs));
    rates.push_back(rate);
  }
  return least;
}

}  // namespace constshape::detail
