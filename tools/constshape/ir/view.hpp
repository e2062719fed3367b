#pragma once

// Which elements of a tensor a chain of reshapes, transpositions, slices and broadcasts picks. Exporters write one
// movement in many ways, and patterns that follow a view need know none of them.

#include <optional>

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// A loop over the row-major elements of a tensor. With a stride of 0 it repeats them.
struct Loop {
  std::int64_t extent;
  std::int64_t stride;

  friend bool operator==(const Loop&, const Loop&) = default;
};

/// Nested, with the outermost first.
using Loops = std::vector<Loop>;

struct View {
  Tensor base;
  std::vector<Loops> axes;
  std::int64_t offset = 0;
};

Loops loops_over(const Extents& extents, const Extents& strides);
std::int64_t extent_of(const Loops& loops);
/// Whether they stay on one element.
bool stands_still(const Loops& loops);
/// As few loops as will do.
Loops coalesced(const Loops& loops);
/// The same loops, dealt out to axes of these extents, if they divide so.
std::optional<std::vector<Loops>> divided(const Loops& loops, const Extents& extents);

/// All of a tensor, with its own axes.
View view_of(Tensor x);
/// As few loops as will do for all of its axes together.
Loops flattened(const View& view);
/// With loops that each keep to one axis of the base, if there are such.
std::optional<View> aligned(const View& view);
/// The view of `x`, of which element (i, j, ...) of the base reads that at `i * strides[0] + j * strides[1] + ...`.
std::optional<View> view_through(const View& view, Tensor x, const Extents& strides);
/// The same for an `x` that is broadcast to the base.
std::optional<View> view_through(const View& view, Tensor x);
/// The view of what the base was moved from, if it is a movement.
std::optional<View> source_of(const View& view);
/// As far back as `source_of` goes.
View first_source_of(View view);

/// The view's elements in these extents: a slice of its base, whose axes are then split, transposed, broadcast and
/// merged. Nothing if that cannot pick them.
Tensor tensor_from_base(const View& view, const Extents& extents);
/// The same from the earliest source that allows it.
Tensor tensor_of(const View& view, const Extents& extents);

}  // namespace constshape::tool::ir
