#pragma once

#include <constshape/ops/conv/reference.hpp>
#include <constshape/ops/multi_head/layer.hpp>

namespace constshape::reference::detail {

inline const Reference projection_reference{ProjectionOp::id, convolution};

}  // namespace constshape::reference::detail
