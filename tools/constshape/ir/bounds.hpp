#pragma once

// Interval arithmetic over the graph. It proves that a cast need not wrap round, and that an int64 fits in int32.

#include <functional>

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// Of all that a type can hold.
Bounds bounds_of(Type type);
/// For any input that a network can be given. NaN is left out of account.
Bounds bounds_of(Tensor x);
/// Of the exact result of a node, before it is rounded or wraps round, given those of its inputs.
Bounds exact_bounds(const Node& node, const std::function<Bounds(Tensor)>& of_input);

}  // namespace constshape::tool::ir
