#pragma once

#include <constshape/ops/conv/lowering.hpp>
#include <constshape/ops/multi_head/layer.hpp>

namespace constshape::detail {

template <>
struct Lowering<ProjectionOp::id> : Lowering<DenseOp::id> {};

}  // namespace constshape::detail
