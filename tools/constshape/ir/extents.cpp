#include "ir/extents.hpp"

#include <algorithm>

#include "core/refusal.hpp"

namespace constshape::tool::ir {

std::int64_t count_of(const Extents& extents) {
  constexpr std::size_t most_axes = 32;
  constexpr std::int64_t most_elements = std::int64_t{1} << 53;
  if (extents.size() > most_axes) throw Refusal("a tensor has " + std::to_string(extents.size()) + " axes");
  std::int64_t count = 1;
  for (const std::int64_t extent : extents) {
    if (extent < 0 || extent > most_elements / count) throw Refusal("a tensor of " + text_of(extents) + " is absurd");
    count *= std::max<std::int64_t>(extent, 1);
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : count;
}

std::int64_t count_of(const Extents& extents, std::int64_t first, std::int64_t end) {
  return count_of({extents.begin() + first, extents.begin() + end});
}

std::string text_of(const Extents& extents) {
  constexpr std::size_t longest = 100;
  std::string text;
  for (const std::int64_t extent : extents) {
    if (text.size() > longest) return text + "...";
    text += (text.empty() ? "" : "x") + std::to_string(extent);
  }
  return extents.empty() ? "a scalar" : text;
}

Extents strides_of(const Extents& extents) {
  Extents strides(extents.size(), 1);
  for (std::size_t i = extents.size(); i-- > 1;) strides[i - 1] = strides[i] * extents[i];
  return strides;
}

Extents broadcast_strides(const Extents& extents, const Extents& target) {
  Extents strides = strides_of(extents);
  for (std::size_t i = 0; i < strides.size(); ++i)
    if (extents[i] == 1) strides[i] = 0;
  strides.insert(strides.begin(), target.size() - strides.size(), 0);
  return strides;
}

std::optional<Extents> common_extents(const Extents& a, const Extents& b) {
  Extents common = a.size() < b.size() ? b : a;
  const Extents& shorter = a.size() < b.size() ? a : b;
  auto extent = common.end() - std::ssize(shorter);
  for (const std::int64_t other : shorter) {
    if (*extent == 1) *extent = other;
    if (*extent++ != other && other != 1) return std::nullopt;
  }
  return common;
}

bool all_equal(const Extents& values, std::int64_t value) {
  return std::ranges::count(values, value) == std::ssize(values);
}

int position_in(const Extents& extents, std::int64_t axis) {
  const std::int64_t rank = std::ssize(extents);
  if (axis < -rank || axis >= rank)
    throw Refusal("there is no axis " + std::to_string(axis) + " in " + text_of(extents));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Positions positions_in(const Extents& extents, const Extents& axes) {
  Positions found;
  for (const std::int64_t axis : axes) {
    if (std::ranges::count(found, position_in(extents, axis)) > 0)
      throw Refusal("axis " + std::to_string(axis) + " is given twice");
    found.push_back(position_in(extents, axis));
  }
  return found;
}

Positions positions_from(int first, int end) {
  Positions positions;
  for (int i = first; i < end; ++i) positions.push_back(i);
  return positions;
}

Extents with_unit_axes(const Extents& extents, const Extents& axes) {
  Extents larger(extents.size() + axes.size(), 1);
  count_of(larger);
  const Positions units = positions_in(larger, axes);
  auto next = extents.begin();
  for (int axis = 0; axis < std::ssize(larger); ++axis)
    if (std::ranges::count(units, axis) == 0) at(larger, axis) = *next++;
  return larger;
}

Extents without_axis(Extents extents, int axis) {
  extents.erase(extents.begin() + axis);
  return extents;
}

Extents reduced_extents(const Extents& extents, const Positions& axes, bool keep_axes) {
  Extents left;
  for (int axis = 0; axis < std::ssize(extents); ++axis)
    if (const bool reduced = std::ranges::count(axes, axis) > 0; !reduced || keep_axes)
      left.push_back(reduced ? 1 : at(extents, axis));
  return left;
}

Runs all_of(const Extents& extents) {
  Runs runs;
  for (const std::int64_t extent : extents) runs.push_back({0, extent});
  return runs;
}

Run run_between(std::int64_t extent, std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
                std::int64_t step) {
  if (step == 0) throw Refusal("a step is 0");
  step = std::clamp(step, -extent - 1, extent + 1);
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = extent + low;
  const auto within = [&](std::int64_t place) { return std::clamp(place < 0 ? place + extent : place, low, high); };
  const std::int64_t first = begin ? within(*begin) : (step > 0 ? low : high);
  const std::int64_t last = end ? within(*end) : (step > 0 ? high : low);
  const std::int64_t distance = step > 0 ? last - first : first - last;
  return distance > 0 ? Run{first, (distance - 1) / std::abs(step) + 1, step} : Run{0, 0};
}

}  // namespace constshape::tool::ir
