// Operators that take part of a tensor, at positions that are known beforehand.

#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

constexpr std::int64_t most_parts = 1024;

/// ONNX clamps the ends, as Python does.
Run run_between(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t extent) {
  if (step == 0) throw Refusal("a step is 0");
  if (extent == 0) return {0, 0};
  step = std::clamp(step, -extent, extent);
  const std::int64_t last = step > 0 ? extent : extent - 1;
  start = std::clamp<std::int64_t>(start < 0 ? start + extent : start, 0, last);
  end = std::clamp<std::int64_t>(end < 0 ? end + extent : end, step > 0 ? 0 : -1, last);
  const std::int64_t distance = step > 0 ? end - start : start - end;
  return {start, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0, step};
}

Operand slice_op(Call& call) {
  const Operand& x = call.input(0);
  const Extents starts = call.list("starts", 1).value_or(Extents{});
  const Extents ends = call.list("ends", 2).value_or(Extents{});
  const Positions leading = positions_from(0, static_cast<int>(starts.size()));
  const Positions axes = x.positions(call.list("axes", 3).value_or(Extents(leading.begin(), leading.end())));
  const Extents steps = call.has(4) ? call.integers(4, "steps") : Extents(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
    throw Refusal("its starts, ends, axes and steps differ in number");
  std::vector<Run> runs = all_of(x);
  for (std::size_t i = 0; i < axes.size(); ++i)
    runs[static_cast<std::size_t>(axes[i])] = run_between(starts[i], ends[i], steps[i], x.extent(axes[i]));
  return call.layer.slice(x, runs);
}

Operand split_op(Call& call) {
  const auto count = std::ssize(call.node.outputs);
  const bool uneven = call.attribute<std::int64_t>("num_outputs").has_value();
  if (call.integer("num_outputs", count) != count) throw Refusal("num_outputs is not the number of its outputs");
  const Operand& x = call.input(0);
  const int axis = x.position(call.integer("axis", 0));
  Extents sizes = call.list("split", 1).value_or(Extents{});
  if (sizes.empty()) {
    const std::int64_t extent = x.extent(axis);
    if (!uneven && extent % count != 0)
      call.layer.fault(x, "an extent of " + std::to_string(extent) + " cannot be split into " + std::to_string(count) +
                              " equal parts");
    sizes = sizes_of_parts(extent, std::max<std::int64_t>(1, (extent + count - 1) / count));
    sizes.resize(call.node.outputs.size());
  }
  if (std::ssize(sizes) != count) throw Refusal("it does not give a size for each output");
  const std::vector<Operand> parts = parts_of(call, x, axis, sizes);
  for (std::size_t i = 1; i < parts.size(); ++i) call.give(i, parts[i]);
  return parts.front();
}

/// As few runs as will do.
std::vector<Run> runs_through(const Extents& positions) {
  std::vector<Run> runs;
  for (const std::int64_t position : positions) {
    Run* last = runs.empty() ? nullptr : &runs.back();
    if (last != nullptr && last->count == 1 && position != last->first) last->step = position - last->first;
    if (last != nullptr && position == last->first + last->count * last->step)
      ++last->count;
    else
      runs.push_back({position});
  }
  return runs;
}

/// Replaces an axis of `x` with axes of the extents `picked`, from the positions that input 1 lists.
Operand gathered(Call& call, const Operand& x, int axis, const Extents& picked) {
  Extents positions = call.integers(1, "indices");
  for (std::int64_t& position : positions) position = x.index_along(axis, position);
  Extents extents = x.extents;
  extents.insert(extents.erase(extents.begin() + axis), picked.begin(), picked.end());
  if (positions.empty()) return filled(x.type, extents, 0);
  if (x.is_constant()) {
    call.session.folder.keep(std::ssize(positions));
    const std::int64_t inner = strides_of(x.extents)[static_cast<std::size_t>(axis)];
    return call.session.folder.derive(x.type, extents, {x}, [=, count = std::ssize(positions)](std::int64_t i) {
      const std::int64_t position = positions[static_cast<std::size_t>(i / inner % count)];
      return x.at((i / inner / count * x.extent(axis) + position) * inner + i % inner);
    });
  }
  const std::vector<Run> runs = runs_through(positions);
  if (std::ssize(runs) > most_parts) throw Refusal("its indices are too scattered to be written as slices");
  std::vector<Operand> parts;
  parts.reserve(runs.size());
  for (const Run& run : runs) parts.push_back((runs.size() == 1 ? call.layer : call.step).slice(x, axis, run));
  return call.step.reshape(call.layer.concat(parts, axis), extents);
}

Operand gather_op(Call& call) {
  const Operand& x = call.input(0);
  return gathered(call, x, x.position(call.integer("axis", 0)), call.input(1).extents);
}

Operand gather_nd_op(Call& call) {
  if (call.integer("batch_dims", 0) != 0) throw Refusal("batch_dims is not 0");
  const Operand& indices = call.input(1);
  if (indices.extent(indices.position(-1)) != 1) throw Refusal("it indexes more than one axis");
  return gathered(call, call.input(0), call.input(0).position(0), {indices.extents.begin(), indices.extents.end() - 1});
}

}  // namespace

Extents sizes_of_parts(std::int64_t total, std::int64_t each) {
  if (each < 1 || total / each > most_parts)
    throw Refusal("it would make more than " + std::to_string(most_parts) + " parts");
  Extents sizes(static_cast<std::size_t>(total / each), each);
  if (total % each != 0) sizes.push_back(total % each);
  return sizes;
}

std::vector<Operand> parts_of(Call& call, const Operand& x, int axis, const Extents& sizes) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) total = detail::checked_add(total, count_of({size}));
  if (total != x.extent(axis))
    call.layer.fault(x, "its parts add up to " + std::to_string(total) + " along axis " + std::to_string(axis) +
                            ", not " + std::to_string(x.extent(axis)));
  std::vector<Operand> parts;
  std::int64_t first = 0;
  for (const std::int64_t size : sizes) {
    const std::string& name = call.layer.name();
    parts.push_back(call.layer.named(name.empty() ? name : name + "." + std::to_string(parts.size()))
                        .slice(x, axis, {first, size}));
    first += size;
  }
  return parts;
}

Operators indexing() {
  return {{"Gather", gather_op}, {"GatherND", gather_nd_op}, {"Slice", slice_op}, {"Split", split_op}};
}

}  // namespace constshape::tool::onnx
