#pragma once

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// The magnitudes that the int64 at a network's ends may have. 0 allows all that int32 holds.
struct Int64Limits {
  std::int32_t inputs = 0;   ///< Beyond it, something on the way may overflow.
  std::int32_t outputs = 0;  ///< Beyond it, a cast from a float has saturated.
};

/// A network holds an int64 in int32. If one that leads to an output may not fit, this warns how large the inputs and
/// the floats that are cast may be. It refuses a model that no inputs are small enough for.
Int64Limits int64_limits(Graph& graph);

}  // namespace constshape::tool::ir
