#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/slice/layer.hpp>

namespace constshape::detail {

template <>
struct Lowering<SliceOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<SliceOp::Options>();
    LoopNest nest;
    int start = 0;
    for (int i = 0; i < s.node().shape.rank(); ++i) {
      nest.add({s.extent(i), s.out.stride_at(i), s.in.stride_at(i) * static_cast<int>(o.step[i])});
      start += s.in.stride_at(i) * static_cast<int>(o.first[i]);
    }
    return copy_of<S>(nest, start);
  }
};

}  // namespace constshape::detail
