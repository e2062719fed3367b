#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/rows.hpp>

namespace constshape::detail {

/// The product of two tensors, both of which are known only at run time. `a` and `b` are their strides, and the row is
/// over the axes that are summed.
struct Product : Rows {
  int a_offset = 0;
  int b_offset = 0;

  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    const V sum = fold<K, Arithmetic::add>(team, [&](int i) {
      constexpr Product g = K::value();
      const Point term = point_at(g.row.space, i);
      return load<V, g.a[inner]>(io.in(0) + (g.a_offset + dot(at, g.a) + dot(term, g.row.a))) *
             load<V, g.b[inner]>(io.in(1) + (g.b_offset + dot(at, g.b) + dot(term, g.row.b)));
    });
    if (team.writes && team.rank == 0) write<K>(at, io, 0, sum);
  }
};

}  // namespace constshape::detail
