#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/reduce/layer.hpp>
#include <constshape/primitives/int8_rows.hpp>

namespace constshape::detail {

constexpr Reduce reduce_geometry(const Site& s) {
  constexpr Arithmetic by_reduction[] = {Arithmetic::add, Arithmetic::add, Arithmetic::max, Arithmetic::min,
                                         Arithmetic::mul};
  const auto reduction = s.layer().options<Reduction>();
  Reduce g{s.rows(true), by_reduction[static_cast<int>(reduction)]};
  if (reduction == Reduction::mean) g.divisor = volume(g.row.space);
  return g;
}

template <>
struct Lowering<ReduceOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Reduce g = reduce_geometry(S::site);
    if constexpr (S::site.in_int8())
      return Int8Reduce{{g}, g.arithmetic};
    else
      return g;
  }
};

template <>
struct Lowering<ArgmaxOp::id> {
  template <class S>
  static constexpr auto geometry() {
    constexpr Site s = S::site;
    if constexpr (s.in_int8())
      return Int8Argmax{{s.rows(true)}};
    else
      return Argmax{s.rows(true), s.layer().options<ArgmaxOp::Options>().nan_wins};
  }
};

}  // namespace constshape::detail
