#pragma once

// Shapes and axes, by position in the model's own order.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/axes.hpp"

namespace constshape::tool::ir {

/// An entry of a list, by an index of any type.
template <class List>
decltype(auto) at(List&& list, std::integral auto index) {
  return list[static_cast<std::size_t>(index)];
}

/// Refuses a negative extent and an absurd count.
std::int64_t count_of(const Extents& extents);
/// The same for the axes from `first` up to but not including `end`.
std::int64_t count_of(const Extents& extents, std::int64_t first, std::int64_t end);
std::string text_of(const Extents& extents);
/// Row-major.
Extents strides_of(const Extents& extents);
/// Those with which a tensor is read when it is broadcast to `target`.
Extents broadcast_strides(const Extents& extents, const Extents& target);
/// The shape that NumPy's broadcasting gives the two, if they fit together.
std::optional<Extents> common_extents(const Extents& a, const Extents& b);
bool all_equal(const Extents& values, std::int64_t value);

/// Counts a negative axis from the end, and refuses one that is out of range.
int position_in(const Extents& extents, std::int64_t axis);
/// The same for a list, in which none may come twice.
Positions positions_in(const Extents& extents, const Extents& axes);
/// From `first` up to but not including `end`.
Positions positions_from(int first, int end);

/// With axes of extent 1 at these places of the result.
Extents with_unit_axes(const Extents& extents, const Extents& axes);
Extents without_axis(Extents extents, int axis);
/// What a reduction over these axes leaves.
Extents reduced_extents(const Extents& extents, const Positions& axes, bool keep_axes);

/// `count` positions along an axis, `step` apart.
struct Run {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;

  std::int64_t last() const { return first + (count - 1) * step; }
  friend bool operator==(const Run&, const Run&) = default;
};

using Runs = std::vector<Run>;

/// The runs that take all of a tensor.
Runs all_of(const Extents& extents);
/// Python's `begin:end:step`. An end that is left out, or lies outside the axis, is that of the axis.
Run run_between(std::int64_t extent, std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
                std::int64_t step);

}  // namespace constshape::tool::ir
