#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/concat/layer.hpp>

namespace constshape::detail {

template <>
struct Lowering<ConcatOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    LoopNest nest;
    nest.add(s.in.shape(), all_axes, s.out, s.in);
    return copy_of<S>(nest, 0, s.layer().word(s.part) * s.out.stride_at(first_of(s.node().axes)));
  }
};

}  // namespace constshape::detail
