#include "readers/tflite/loops.hpp"

#include <algorithm>
#include <numeric>

namespace constshape::tool::tflite {
namespace {

/// For each write a trip gives the new row, then the `begin` and the `size` of the slices before and after it.
constexpr std::size_t parts_of_a_write = 5;

/// How the tensors of a graph are used.
struct Uses {
  explicit Uses(const Subgraph& graph) : producer(graph.tensors.size(), none), readers(graph.tensors.size()) {
    for (std::size_t i = 0; const Operator& op : graph.operators) {
      for (const std::size_t tensor : op.outputs) producer[tensor] = i;
      for (const std::size_t tensor : op.inputs)
        if (tensor != none) ++readers[tensor];
      ++i;
    }
    for (const std::size_t tensor : graph.outputs) ++readers[tensor];
  }

  std::vector<std::size_t> producer;
  std::vector<int> readers;
};

/// The parts of the write, if all that a trip does with this carried value is to join two slices of it around a row.
std::vector<Id> write_to(std::size_t carried, const Subgraph& graph, const Uses& uses, const Body& body) {
  const auto producer = [&](std::size_t tensor, Code code) {
    const std::size_t i = tensor == none || uses.readers[tensor] != 1 ? none : uses.producer[tensor];
    const bool fits = i != none && graph.operators[i].code == code && graph.operators[i].inputs.size() == 3 &&
                      graph.operators[i].fused == Fused::NONE &&
                      std::ranges::count(graph.operators[i].inputs, none) == 0;
    return fits ? i : none;
  };
  const std::size_t array = graph.inputs[carried];
  const std::size_t join = producer(graph.outputs[carried], Code::CONCATENATION);
  if (join == none || uses.readers[array] != 2) return {};
  const Operator& op = graph.operators[join];
  if (const auto* options = op.table->options_as<schema::ConcatenationOptions>(); options && options->axis() != 0)
    return {};
  std::vector<Id> parts{body.operations[join].inputs[1]};
  for (const std::size_t side : {op.inputs.front(), op.inputs.back()}) {
    const std::size_t cut = producer(side, Code::SLICE);
    if (cut == none || graph.operators[cut].inputs[0] != array) return {};
    parts.insert(parts.end(), body.operations[cut].inputs.begin() + 1, body.operations[cut].inputs.end());
  }
  return parts;
}

/// The array after the writes of all trips. Each of the `parts` has an axis for the trips in front.
Tensor written(Tensor array, std::span<const Tensor> parts) {
  const auto refusal = [] {
    return Refusal("its body slices a tensor, and does not just replace one known row of it");
  };
  const std::int64_t trips = parts[0]->extent(0);
  Extents extents = array->extents;
  if (extents.empty() || parts[0]->type != array->type) throw refusal();
  const std::int64_t length = std::exchange(extents[0], 1);
  if (parts[0]->extents != chained({trips}, extents)) throw refusal();
  for (const Tensor list : parts.subspan(1))
    if (!list->is_constant() || list->extents != Extents{trips, array->rank()}) throw refusal();

  array->graph->budget.keep(length);
  Extents sources(static_cast<std::size_t>(length));  // Among the rows of the trips, and then those of the array.
  std::iota(sources.begin(), sources.end(), trips);
  for (std::int64_t trip = 0; trip < trips; ++trip) {
    const auto entry = [&](std::size_t part, int axis) {
      return parts[part]->array().at(trip * array->rank() + axis).integer;
    };
    const auto goes_to_end = [&](std::size_t begin, int axis) {
      return entry(begin + 1, axis) == -1 || entry(begin + 1, axis) == array->extent(axis) - entry(begin, axis);
    };
    const std::int64_t row = entry(2, 0);
    if (row < 0 || row >= length || entry(1, 0) != 0 || entry(3, 0) != row + 1 || !goes_to_end(3, 0)) throw refusal();
    for (int axis = 1; axis < array->rank(); ++axis)
      if (entry(1, axis) != 0 || entry(3, axis) != 0 || !goes_to_end(1, axis) || !goes_to_end(3, axis)) throw refusal();
    at(sources, row) = trip;
  }
  extents[0] = trips;
  const Tensor rows = reshape(parts[0], extents);
  return gather(std::ranges::max(sources) < trips ? rows : concat({rows, array}, 0), 0, sources, {length});
}

Tensors while_op(ir::Call& call, const std::vector<std::size_t>& arrays) {
  const Body& condition = call.operation.branches[0];
  const Body& body = call.operation.branches[1];
  const std::size_t count = call.input_count();
  Tensors results = call.control.repeat(
      {call.inputs(), [&](const Tensors& carried) { return call.control.enter(condition, carried)[0]; },
       [&](const Tensors& carried) { return call.control.enter(body, carried); },
       [&](std::size_t i) { return call.wants(i < count ? i : arrays[(i - count) / parts_of_a_write]); }});
  for (std::size_t i = 0; i < arrays.size() && results.size() > count; ++i)
    if (Tensor& array = results[arrays[i]]; call.wants(arrays[i]))
      array = written(array, std::span(results).subspan(count + i * parts_of_a_write, parts_of_a_write));
  results.resize(count);
  return results;
}

bool carries_quantised(const Subgraph& graph) {
  return std::ranges::any_of(chained(graph.inputs, graph.outputs),
                             [&](std::size_t tensor) { return graph.tensors[tensor].is_quantised(); });
}

}  // namespace

void complete_while(Operation& operation, const Subgraph& condition, const Subgraph& body) {
  const std::size_t count = operation.inputs.size();
  if (operation.outputs.size() != count || condition.inputs.size() != count || condition.outputs.size() != 1 ||
      body.inputs.size() != count || body.outputs.size() != count)
    operation.obstacle = "its condition and its body do not take and give the values that it carries";
  else if (carries_quantised(body))
    operation.obstacle = "it carries quantised values. Convert the model in float, or with unroll=True on the layer";
  if (operation.obstacle) return;

  Body& trip = operation.branches[1];
  const Uses in_condition(condition);
  const Uses in_body(body);
  std::vector<std::size_t> arrays;
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Id> parts = write_to(i, body, in_body, trip);
    if (parts.empty() || in_condition.readers[condition.inputs[i]] > 0) continue;
    arrays.push_back(i);
    trip.outputs[i] = trip.inputs[i];
    trip.outputs.insert(trip.outputs.end(), parts.begin(), parts.end());
  }
  operation.expand = [arrays](ir::Call& call) { return while_op(call, arrays); };
}

}  // namespace constshape::tool::tflite
