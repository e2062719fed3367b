#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/slice/layer.hpp>

namespace constshape::reference::detail {

inline void slice(const Call& call, Array& out) {
  const auto o = call.options<SliceOp::Options>();
  out.fill([&](Index at) {
    for (int i = 0; i < out.shape.rank(); ++i) at[i] = o.first[i] + at[i] * o.step[i];
    return call.in()[at];
  });
}

inline const Reference slice_reference{SliceOp::id, slice};

}  // namespace constshape::reference::detail
