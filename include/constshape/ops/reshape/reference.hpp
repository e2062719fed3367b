#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/reshape/layer.hpp>

namespace constshape::reference::detail {

inline const Reference reshape_reference{ReshapeOp::id, same_values};

}  // namespace constshape::reference::detail
