// ScatterND, which PyTorch writes for an assignment to a slice.

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// The indices, as rows of `depth` coordinates.
struct Targets {
  Tensor data;
  Tensor indices;
  int depth;
  std::int64_t count = indices->size() / depth;

  std::int64_t coordinate(std::int64_t row, int axis) const {
    return index_along(data, axis, indices->array().at(row * depth + axis).integer);
  }
};

Tensor scattered_constant(Graph& graph, const Targets& targets, const Array& updates) {
  const Array& data = targets.data->array();
  const Extents strides = strides_of(data.extents);
  const std::int64_t run = at(strides, targets.depth - 1);
  graph.budget.keep(targets.count * 4);
  std::map<std::int64_t, std::int64_t> sources;  // From the start of a run of the data, to that of its update.
  for (std::int64_t row = 0; row < targets.count; ++row) {
    std::int64_t start = 0;
    for (int axis = 0; axis < targets.depth; ++axis) start += targets.coordinate(row, axis) * at(strides, axis);
    sources[start] = row * run;
  }
  return graph.constant(graph.budget.derive(data.type, data.extents, {data, updates}, [=](std::int64_t i) {
    const auto source = sources.find(i - i % run);
    return source == sources.end() ? data.at(i) : updates.at(source->second + i % run);
  }));
}

/// The block of the data that the indices list, row by row.
Runs block_of(const Targets& targets) {
  Runs block = all_of(targets.data->extents);
  std::int64_t rows = 1;
  bool is_block = true;
  for (int axis = targets.depth; axis-- > 0 && is_block;) {
    const std::int64_t first = targets.coordinate(0, axis);
    const Run run = at(block, axis) = {first, targets.coordinate(targets.count - 1, axis) - first + 1};
    is_block = run.count > 0;
    for (std::int64_t row = 0; row < targets.count && is_block; ++row)
      is_block = targets.coordinate(row, axis) == first + row / rows % run.count;
    rows *= run.count;
  }
  if (!is_block || rows != targets.count) throw Refusal("its indices are not those of a slice");
  return block;
}

/// Puts the rest of `data` around `part`, axis by axis from the last.
Tensor surrounded(Tensor part, Tensor data, Runs block) {
  for (int axis = data->rank(); axis-- > 0;) {
    Run& run = at(block, axis);
    const std::int64_t end = run.first + run.count;
    run = {0, run.first};
    const Tensor before = slice(data, block);
    run = {end, data->extent(axis) - end};
    part = concat({before, part, slice(data, block)}, axis);
    run = {0, data->extent(axis)};
  }
  return part;
}

Tensor scatter_nd_op(Call& call) {
  call.choice("reduction", {"none"});
  const Tensor indices = call.known(1, "indices");
  const Tensor data = call.input(0);
  const Tensor updates = call.input(2);
  const std::int64_t depth = indices->extent(-1);
  if (depth < 1 || depth > data->rank()) throw Refusal("its indices do not fit its data");
  const Targets targets{data, indices, static_cast<int>(depth)};
  if (updates->size() != count_of({targets.count, count_of(data->extents, depth, data->rank())}) ||
      updates->type != data->type)
    throw Refusal("its updates do not fit its indices and its data");
  if (updates->size() == 0) return data;
  call.graph.budget.read(indices->array());
  if (data->is_constant() && updates->is_constant()) return scattered_constant(call.graph, targets, updates->array());

  const Runs block = block_of(targets);
  Extents extents;
  for (const Run& side : block) extents.push_back(side.count);
  return surrounded(reshape(updates, extents), data, block);
}

}  // namespace

Operators scatter() { return {{"ScatterND", scatter_nd_op}}; }

}  // namespace constshape::tool::onnx
