#pragma once

// WHILE. The converter spells a TensorArray as a tensor that each trip cuts open and joins again around a new row.
// That would copy the whole array in every trip, so the rows are collected instead, and joined once at the end.

#include "readers/tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// Completes an operation whose branches are a WHILE's condition and its body, which were read from these two graphs.
void complete_while(Operation& operation, const Subgraph& condition, const Subgraph& body);

}  // namespace constshape::tool::tflite
