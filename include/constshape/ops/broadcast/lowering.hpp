#pragma once

#include <constshape/ops/broadcast/layer.hpp>
#include <constshape/ops/common/lowering.hpp>

namespace constshape::detail {

template <>
struct Lowering<BroadcastOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return copy_of<S>(S::site.in_order());
  }
};

template <>
struct Lowering<ConstantOp::id> {
  template <class S>
  static constexpr auto geometry() {
    auto g = copy_of<S>(S::site.in_order());
    g.from_weights = 1;
    return g;
  }
};

}  // namespace constshape::detail
