#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/rotary/layer.hpp>
#include <constshape/primitives/rotary.hpp>

namespace constshape::detail {

constexpr Rotate rotary_geometry(const Site& s) {
  const auto o = s.layer().options<RotaryOp::Options>();
  const int last = s.node().shape.rank() - 1;
  const int table_last = s.second.shape().rank() - 1;
  const int width = s.extent(last) / static_cast<int>(o.heads);
  const auto pairs = static_cast<int>(s.second.shape()[table_last]);

  Rotate g;
  g.offsets[0] = s.in.offset();
  g.offsets[1] = s.second.offset();
  g.offsets[2] = s.third.offset();
  g.in_step = s.in.stride_at(last);
  g.out_step = s.out.stride_at(last);
  g.partner = o.neighbours != 0 ? 1 : pairs;
  g.unturned = width - 2 * pairs;
  const auto set = [&](int loop, int extent, int out, int in, int in_table) {
    g.space[loop] = extent;
    g.out[loop] = out;
    g.a[loop] = in;
    g.b[loop] = in_table < 0 ? 0 : s.second.stride_at(in_table);
    g.c[loop] = in_table < 0 ? 0 : s.third.stride_at(in_table);
  };
  for (int i = 0; i < last; ++i)
    set(inner - 1 - last + i, s.extent(i), s.out.stride_at(i), s.in.stride_at(i), i + table_last - last);
  set(inner - 1, static_cast<int>(o.heads), width * g.out_step, width * g.in_step, -1);
  const int spacing = o.neighbours != 0 ? 2 : 1;
  set(inner, pairs, spacing * g.out_step, spacing * g.in_step, table_last);
  return g;
}

template <>
struct Lowering<RotaryOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return rotary_geometry(S::site);
  }
};

}  // namespace constshape::detail
