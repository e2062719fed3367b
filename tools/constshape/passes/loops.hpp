#pragma once

#include "ir/loop.hpp"

namespace constshape::tool::ir {

// Each gives what `Control::repeat` does.

/// Empty unless each trip is a step of one recurrent cell, and nothing else.
std::optional<Tensors> as_recurrent_layer(const WhileLoop& loop);
Tensors unrolled(const WhileLoop& loop);

}  // namespace constshape::tool::ir
