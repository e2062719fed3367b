#pragma once

// Where the data of int8 layers lies. It is two pools, each in the order of the graph: one of int8 values (kernels,
// constants and tables), and one of 32-bit words (records).

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/int8_cell.hpp>
#include <constshape/primitives/int8_records.hpp>

#include <cstdint>

namespace constshape::detail {

/// An amount of each pool, or a position in each.
struct Int8Extent {
  std::int64_t values = 0;
  std::int64_t words = 0;

  constexpr std::int64_t bytes() const { return values + words * std::int64_t{sizeof(std::int32_t)}; }
};

/// What a layer adds to the pools. One that shares a kernel still has a record of its own.
constexpr Int8Extent int8_extent(const GraphView& graph, const Node& node) {
  const Int8Kind kind = int8_kind(graph, node);
  if (kind == Int8Kind::none) return {};
  const std::int64_t values = node.shares ? 0 : count_of(node, Element::int8);
  switch (kind) {
    case Int8Kind::constant: return {values, count_of(node, Element::int32)};
    case Int8Kind::convolution:
      return {values, ConvRecord::header + ConvRecord::per_filter * node.shape[first_of(node.axes)]};
    case Int8Kind::recurrent: return {values, RecurrentRecord::size_without_biases + count_of(node, Element::int32)};
    case Int8Kind::pad:
    case Int8Kind::average: return {0, PadRecord::size};
    case Int8Kind::clip: return {0, ClipRecord::size};
    case Int8Kind::add: return {0, ArithmeticRecord::add_size};
    case Int8Kind::mul: return {0, ArithmeticRecord::mul_size};
    case Int8Kind::sum: return {0, MeanRecord::size};
    case Int8Kind::table: return {table_size, 0};
    case Int8Kind::softmax: return {0, SoftmaxRecord::size};
    case Int8Kind::quantize:
    case Int8Kind::dequantize: return {0, QuantizationRecord::size};
    case Int8Kind::scales: return {0, std::int64_t{QuantizationRecord::size} * (1 + node.inputs.count)};
    default: return {};
  }
}

/// Where each node's data starts; and last, the size of the pools.
constexpr List<Int8Extent> int8_places(const GraphView& graph) {
  List<Int8Extent> places;
  Int8Extent next;
  for (int id = 0; id < graph.size(); ++id) {
    const bool borrows = graph[id].shares && !has_float_weights(graph[id]);
    places.push_back({borrows ? places[weights_owner(graph, id)].values : next.values, next.words});
    const Int8Extent extent = int8_extent(graph, graph[id]);
    next = {next.values + extent.values, next.words + extent.words};
  }
  places.push_back(next);
  return places;
}

/// The layers of an int8 step that can have a record, as in `Records`. -1 stands for none.
struct Int8Layers {
  int head = -1;
  int add = -1;
  int clip = -1;
};

constexpr Int8Layers int8_layers(const GraphView& graph, const Step& step) {
  return {step.head, step.residual < 0 ? -1 : adding_node(graph, step),
          step.activation.clips() ? activating_node(step) : -1};
}

/// Points a step at its data in the pools. They may be on a device: nothing is read.
constexpr void bind_int8(Operands& io, const GraphView& graph, const Step& step, const Int8Extent* places,
                         const std::int8_t* values, const std::int32_t* words) {
  if (int8_kind(graph, graph[step.head]) == Int8Kind::none) return;
  const Int8Layers layers = int8_layers(graph, step);
  const auto record = [&](int id) { return id < 0 ? nullptr : words + places[id].words; };
  io.int8_values = values + places[step.head].values;
  io.records = {record(layers.head), record(layers.add), record(layers.clip)};
}

}  // namespace constshape::detail
