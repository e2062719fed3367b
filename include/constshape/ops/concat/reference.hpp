#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/concat/layer.hpp>

namespace constshape::reference::detail {

inline void concat(const Call& call, Array& out) {
  const int axis = first_of(call.node.axes);
  out.fill([&](Index at) {
    int part = 0;
    while (at[axis] >= call.in(part).shape[axis]) at[axis] -= call.in(part++).shape[axis];
    return call.in(part)[at];
  });
}

inline const Reference concat_reference{ConcatOp::id, concat};

}  // namespace constshape::reference::detail
