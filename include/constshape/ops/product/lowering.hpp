#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/product/layer.hpp>
#include <constshape/primitives/product.hpp>

namespace constshape::detail {

constexpr Product product_geometry(const Site& s) {
  const auto o = s.layer().options<ProductOp::Options>();
  const auto loop = [&](int number) {
    LoopNest::Loop made{.out = number < max_rank ? s.out.stride_at(number) : 0};
    for (int t = 0; t < 2; ++t) {
      const Strided& factor = t == 0 ? s.in : s.second;
      for (int i = 0; i < factor.shape().rank(); ++i) {
        if (o.loop_of[t][i] != number) continue;
        made.extent = static_cast<int>(factor.shape()[i]);
        (t == 0 ? made.a : made.b) = factor.stride_at(i);
      }
    }
    return made;
  };
  LoopNest outputs;
  LoopNest sums;
  for (int i = 0; i < max_rank; ++i) {
    outputs.add(loop(i));
    sums.add(loop(ProductOp::first_sum + i));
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
