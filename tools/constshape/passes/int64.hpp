#pragma once

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// A network holds an int64 in int32. If one that leads to an output may not fit, this warns how large the inputs and
/// the floats that are cast may be. It refuses a model that no inputs are small enough for.
void check_int64_range(Graph& graph);

}  // namespace constshape::tool::ir
