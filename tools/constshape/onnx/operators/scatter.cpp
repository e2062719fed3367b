// ScatterND, which PyTorch writes for an assignment to a slice.

#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// The indices, as rows of `depth` coordinates.
struct Targets {
  const Operand& data;
  const Operand& indices;
  int depth;

  std::int64_t count() const { return indices.size() / depth; }
  std::int64_t at(std::int64_t row, int axis) const {
    return data.index_along(axis, to_integer(indices.at(row * depth + axis)));
  }
};

Operand scattered_constant(Call& call, const Targets& targets, const Operand& updates) {
  const Operand& data = targets.data;
  const Extents strides = strides_of(data.extents);
  const std::int64_t run = strides[static_cast<std::size_t>(targets.depth - 1)];
  call.session.folder.keep(targets.count() * 8);
  std::map<std::int64_t, std::int64_t> sources;  // From the start of a run of the data, to that of its update.
  for (std::int64_t row = 0; row < targets.count(); ++row) {
    std::int64_t start = 0;
    for (int axis = 0; axis < targets.depth; ++axis)
      start += targets.at(row, axis) * strides[static_cast<std::size_t>(axis)];
    sources[start] = row * run;
  }
  return call.session.folder.derive(data.type, data.extents, {data, updates}, [=](std::int64_t i) {
    const auto source = sources.find(i - i % run);
    return source == sources.end() ? data.at(i) : updates.at(source->second + i % run);
  });
}

/// The block of the data that the indices list, row by row.
std::vector<Run> block_of(Call& call, const Targets& targets) {
  const std::int64_t count = targets.count();
  call.session.folder.read(targets.indices);
  std::vector<Run> block = all_of(targets.data);
  std::int64_t rows = 1;
  bool is_block = true;
  for (int axis = targets.depth; axis-- > 0 && is_block;) {
    const Run run{targets.at(0, axis), targets.at(count - 1, axis) - targets.at(0, axis) + 1};
    is_block = run.count > 0;
    for (std::int64_t row = 0; row < count && is_block; ++row)
      is_block = targets.at(row, axis) == run.first + row / rows % run.count;
    rows *= run.count;
    block[static_cast<std::size_t>(axis)] = run;
  }
  if (!is_block || rows != count) throw Refusal("its indices are not those of a slice");
  return block;
}

/// Puts the rest of `data` around `part`, axis by axis from the last.
Operand surrounded(const Call& call, Operand part, const Operand& data, std::vector<Run> block) {
  for (int axis = data.rank(); axis-- > 0;) {
    Run& run = block[static_cast<std::size_t>(axis)];
    const std::int64_t end = run.first + run.count;
    run = {0, run.first};
    const Operand before = call.step.slice(data, block);
    run = {end, data.extent(axis) - end};
    part = call.step.concat({before, part, call.step.slice(data, block)}, axis);
    run = {0, data.extent(axis)};
  }
  return part;
}

Operand scatter_nd_op(Call& call) {
  call.choice("reduction", {"none"});
  const Operand& data = call.input(0);
  const Operand& indices = call.known(1, "indices");
  const Operand& updates = call.input(2);
  const std::int64_t depth = indices.extent(indices.position(-1));
  if (depth < 1 || depth > data.rank()) throw Refusal("its indices do not fit its data");
  const Targets targets{data, indices, static_cast<int>(depth)};
  const std::int64_t run = count_of({data.extents.begin() + depth, data.extents.end()});
  if (updates.size() != count_of({targets.count(), run})) throw Refusal("its updates do not fit its indices");
  if (updates.size() == 0) return data;
  if (data.is_constant() && updates.is_constant()) return scattered_constant(call, targets, updates);

  const std::vector<Run> block = block_of(call, targets);
  Extents extents;
  for (const Run& side : block) extents.push_back(side.count);
  return surrounded(call, call.step.reshape(updates, extents), data, block);
}

}  // namespace

Operators scatter() { return {{"ScatterND", scatter_nd_op}}; }

}  // namespace constshape::tool::onnx
