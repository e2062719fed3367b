#pragma once

#include <cstdint>

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// A network holds an int64 in int32. This gives the largest magnitude that int64 inputs may have, if every int64 that
/// leads to an output is to fit, and warns if that is less than int32 allows or rests on what floats are cast.
/// It refuses a model that no inputs are small enough for.
std::int32_t int64_input_limit(Graph& graph);

}  // namespace constshape::tool::ir
