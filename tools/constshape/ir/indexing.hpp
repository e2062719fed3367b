#pragma once

// Operations on indices and positions, whose values may be known only at run time.

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// As NumPy's take. With `from_end`, a negative index counts from the end.
Tensor take(Tensor x, Tensor indices, int axis, bool from_end, const Label& label);
/// As NumPy's take_along_axis, where a negative index counts from the end. Along the other axes, the indices may be
/// fewer than the elements.
Tensor take_along_axis(Tensor x, Tensor indices, int axis, const Label& label);

/// Floats that are 1 at each index, along a new axis at this place of the result. An index out of range gives zeros.
Tensor one_hot(Tensor indices, std::int64_t axis, const OneHot& op, const Label& label = {});
/// The same with other values than 1 and 0.
Tensor one_hot(Tensor indices, std::int64_t axis, const OneHot& op, Tensor on, Tensor off, const Label& label);

Tensor cumsum(Tensor x, const Cumsum& op, const Label& label);

/// Turns pairs along the last axis of `x`, which is one head. The tables have an angle for each pair along their last
/// axis, and as many others as `x`, to which they are broadcast.
Tensor rotary(Tensor x, Tensor cos, Tensor sin, Pairs pairs, const Label& label);

}  // namespace constshape::tool::ir
