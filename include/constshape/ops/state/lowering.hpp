#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/state/layer.hpp>
#include <constshape/primitives/state.hpp>

namespace constshape::detail {

// State lies in its declared layout, whatever the plan makes of the tensors.

template <>
struct Lowering<StateOp::id> {
  template <class S>
  static constexpr auto geometry() {
    LoopNest nest = S::site.in_order();
    return StateCopy<OutputOf<S>>{nest.merge().loops()};
  }
};

template <>
struct Lowering<UpdateOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Strided& in = S::site.in;
    LoopNest nest;
    nest.add(in.shape(), all_axes, {in.shape(), false}, in);
    return StateCopy<OutputOf<S>>{nest.merge().loops(), 1};
  }
};

}  // namespace constshape::detail
