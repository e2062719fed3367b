#include "onnx/values/operand.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace constshape::tool::onnx {

std::int64_t Operand::size() const { return count_of(extents); }

int Operand::position(std::int64_t axis) const {
  if (axis < -rank() || axis >= rank())
    throw Refusal("there is no axis " + std::to_string(axis) + " in " + text_of(extents));
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

Positions Operand::positions(const Extents& axes) const {
  Positions found;
  for (const std::int64_t axis : axes) {
    if (std::ranges::count(found, position(axis)) > 0)
      throw Refusal("axis " + std::to_string(axis) + " is given twice");
    found.push_back(position(axis));
  }
  return found;
}

std::int64_t Operand::index_along(int axis, std::int64_t index) const {
  if (index < -extent(axis) || index >= extent(axis))
    throw Refusal("the index " + std::to_string(index) + " is outside axis " + std::to_string(axis) + " of " +
                  text_of(extents));
  return index < 0 ? index + extent(axis) : index;
}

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

Positions positions_from(int first, int end) {
  Positions positions;
  for (int i = first; i < end; ++i) positions.push_back(i);
  return positions;
}

Extents with_unit_axes(const Operand& x, const Extents& axes) {
  Operand larger{.extents = Extents(x.extents.size() + axes.size(), 1)};
  count_of(larger.extents);
  const Positions units = larger.positions(axes);
  auto next = x.extents.begin();
  for (int axis = 0; axis < larger.rank(); ++axis)
    if (std::ranges::count(units, axis) == 0) larger.extents[static_cast<std::size_t>(axis)] = *next++;
  return larger.extents;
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

std::int64_t to_integer(double number) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  if (std::isnan(number)) return 0;
  if (std::abs(number) >= 0x1p63) return number > 0 ? largest : -largest;
  return static_cast<std::int64_t>(number);
}

Operand constant(Type type, Extents extents, std::vector<double> values) {
  const auto count = static_cast<std::int64_t>(values.size());
  auto at = [kept = std::move(values)](std::int64_t i) { return kept[static_cast<std::size_t>(i)]; };
  return {type, std::move(extents), std::make_shared<Elements>(Elements{std::move(at), 1, count})};
}

Operand constant(Type type, Extents extents, const Extents& values) {
  return constant(type, std::move(extents), std::vector<double>(values.begin(), values.end()));
}

Operand filled(Type type, Extents extents, double value) {
  count_of(extents);
  return {type, std::move(extents), std::make_shared<Elements>(Elements{[value](std::int64_t) { return value; }})};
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

}  // namespace constshape::tool::onnx
