#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/product/layer.hpp>
#include <constshape/primitives/product.hpp>

namespace constshape::detail {

constexpr Product product_geometry(const Site& s) {
  const auto o = s.layer().options<ProductOp::Options>();
  LoopNest::Loop loops[ProductOp::loops];
  for (int i = 0; i < s.in.shape().rank(); ++i) {
    loops[o.loop_of[0][i]].extent = static_cast<int>(s.in.shape()[i]);
    loops[o.loop_of[0][i]].a = s.in.stride_at(i);
  }
  for (int i = 0; i < s.second.shape().rank(); ++i) {
    loops[o.loop_of[1][i]].extent = static_cast<int>(s.second.shape()[i]);
    loops[o.loop_of[1][i]].b = s.second.stride_at(i);
  }
  LoopNest outputs;
  LoopNest sums;
  for (int i = 0; i < max_rank; ++i) {
    loops[i].out = s.out.stride_at(i);
    outputs.add(loops[i]);
    sums.add(loops[ProductOp::first_sum + i]);
  }
  return {{outputs.merge().loops(), sums.merge().loops()}, s.in.offset(), s.second.offset()};
}

template <>
struct Lowering<ProductOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return product_geometry(S::site);
  }
};

}  // namespace constshape::detail
