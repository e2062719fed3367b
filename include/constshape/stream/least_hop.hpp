#pragma once

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>

#include <cstdint>

namespace constshape::detail {

/// The position of time in an input, or -1 if the stream takes that input whole in each run.
constexpr int time_in_input(const GraphView& graph, int input, Axis time) {
  const ShapeValue& shape = graph[input].shape;
  return shape.extent(time) == graph[0].shape.extent(time) ? shape.position(time) : -1;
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
      const AxisMap map = from.position < 0 ? AxisMap{} : map_axis(graph, graph[id], from.position, i);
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
