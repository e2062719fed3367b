#pragma once

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// The greatest magnitude that each of a network's ends may have. 0 allows all that its type holds.
struct Int64Limits {
  std::vector<std::int32_t> inputs;   ///< Beyond it, something on the way may overflow.
  std::vector<std::int32_t> outputs;  ///< Beyond it, a cast from a float has saturated.
};

/// A network holds an int64 in int32. This finds the limits within which that is exact, and warns of them. It refuses a
/// model in which an int64 can go wrong unseen from its ends.
Int64Limits int64_limits(Graph& graph);

}  // namespace constshape::tool::ir
