#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/cumsum/layer.hpp>
#include <constshape/primitives/cumsum.hpp>

namespace constshape::detail {

template <>
struct Lowering<CumsumOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Rows rows = S::site.rows();
    const auto o = S::site.layer().template options<CumsumOp::Options>();
    const Loops& others = rows;
    return RunningSum<OutputOf<S>>{others,   rows.row.space[inner], rows.row.a[inner], rows.row.out[inner], o.exclusive,
                                   o.reverse};
  }
};

}  // namespace constshape::detail
