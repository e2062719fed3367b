#include <algorithm>

#include "onnx/values/algebra.hpp"

namespace constshape::tool::onnx {

std::vector<Run> all_of(const Operand& x) {
  std::vector<Run> runs;
  for (const std::int64_t extent : x.extents) runs.push_back({0, extent});
  return runs;
}

Operand Algebra::reshape(const Operand& x, Extents target) const {
  if (target == x.extents) return x;
  if (!x.is_constant()) return result(x.type, builder_.reshape(name_, x.value, std::move(target)));
  if (const auto open = std::ranges::find(target, -1); open != target.end()) {
    *open = 1;
    *open = x.size() / std::max<std::int64_t>(1, count_of(target));
  }
  if (count_of(target) != x.size()) fault(x, text_of(x.extents) + " cannot be reshaped to " + text_of(target));
  return {x.type, std::move(target), x.elements};
}

Operand Algebra::transpose(const Operand& x, const Positions& order) const {
  if (std::ssize(order) != x.rank()) fault(x, "the permutation needs an entry for each axis of " + text_of(x.extents));
  if (std::ranges::is_sorted(order)) return x;
  if (!x.is_constant()) return result(x.type, builder_.transpose(x.value, order));
  const Extents own = strides_of(x.extents);
  Extents extents;
  Extents strides;
  for (const int axis : order) {
    extents.push_back(x.extent(axis));
    strides.push_back(own[static_cast<std::size_t>(axis)]);
  }
  return folder_.view(x, extents, 0, strides);
}

Operand Algebra::broadcast(const Operand& x, const Extents& target) const {
  if (common_extents(x.extents, target) != target)
    fault(x, text_of(x.extents) + " cannot be broadcast to " + text_of(target));
  if (count_of(target) == x.size()) return reshape(x, target);
  if (count_of(target) == 0) return filled(x.type, target, 0);
  if (!x.is_constant()) return result(x.type, builder_.broadcast(name_, x.value, target));
  Extents strides = strides_of(x.extents);
  for (std::size_t i = 0; i < strides.size(); ++i)
    if (x.extents[i] == 1) strides[i] = 0;
  strides.insert(strides.begin(), target.size() - strides.size(), 0);
  return folder_.view(x, target, 0, strides);
}

Operand Algebra::slice(const Operand& x, const std::vector<Run>& runs) const {
  Extents extents;
  for (const Run& run : runs) extents.push_back(run.count);
  if (count_of(extents) == 0) return filled(x.type, extents, 0);

  Extents strides = strides_of(x.extents);
  std::int64_t first = 0;
  std::vector<Interval> intervals;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    const std::int64_t step = run.count == 1 ? 1 : run.step;
    first += run.first * strides[i];
    strides[i] *= step;
    if (run.count == x.extents[i] && step == 1) continue;
    const std::int64_t end = run.first + run.count * step;
    intervals.push_back({static_cast<int>(i), run.first, end < 0 ? unset : std::min(end, x.extents[i]), step});
  }
  if (intervals.empty()) return x;
  return x.is_constant() ? folder_.view(x, extents, first, strides)
                         : result(x.type, builder_.slice(name_, x.value, intervals));
}

Operand Algebra::slice(const Operand& x, int axis, Run run) const {
  std::vector<Run> runs = all_of(x);
  runs[static_cast<std::size_t>(axis)] = run;
  return slice(x, runs);
}

Operand Algebra::concat(std::vector<Operand> parts, int axis) const {
  const Operand lead = parts.front();
  for (const Operand& part : parts)
    if (part.type != lead.type) throw Refusal("its inputs differ in type");
  std::erase_if(parts, [&](const Operand& part) { return part.rank() == lead.rank() && part.extent(axis) == 0; });
  if (parts.size() < 2) return parts.empty() ? lead : parts.front();
  if (!std::ranges::all_of(parts, &Operand::is_constant)) {
    std::vector<Value> values;
    values.reserve(parts.size());
    for (const Operand& part : parts) values.push_back(value(part));
    return result(lead.type, builder_.concat(name_, values, axis));
  }

  // Each row of the result is a row of each part in turn.
  const auto position = static_cast<std::size_t>(axis);
  const std::int64_t inner = strides_of(lead.extents)[position];
  Extents extents = lead.extents;
  extents[position] = 0;
  Extents starts{0};
  for (const Operand& part : parts) {
    Extents expected = extents;
    if (part.rank() == lead.rank()) expected[position] = part.extent(axis);
    if (part.extents != expected)
      fault(part, text_of(lead.extents) + " and " + text_of(part.extents) + " cannot be joined");
    extents[position] += part.extent(axis);
    count_of(extents);
    starts.push_back(extents[position] * inner);
  }
  return folder_.derive(lead.type, extents, parts, [parts, starts](std::int64_t index) {
    const std::int64_t column = index % starts.back();
    const auto part = static_cast<std::size_t>(std::ranges::upper_bound(starts, column) - starts.begin() - 1);
    return parts[part].at(index / starts.back() * (starts[part + 1] - starts[part]) + column - starts[part]);
  });
}

}  // namespace constshape::tool::onnx
