#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/recurrent/layer.hpp>
#include <constshape/primitives/recurrence.hpp>

namespace constshape::detail {

constexpr RecurrentLoops recurrent_loops(const Site& s) {
  const auto o = s.layer().options<RecurrentOp::Options>();
  const int features = first_of(s.node().axes);
  const auto extent = [&](int position) { return position < 0 ? 1 : static_cast<int>(s.in.shape()[position]); };
  const auto in = [&](int position) { return position < 0 ? 0 : s.in.stride_at(position); };
  const auto out = [&](int position) { return position < 0 ? 0 : s.out.stride_at(position); };
  const bool last = o.last_only != 0;
  return {o.cell,
          o.first,
          extent(o.batch),
          extent(o.time),
          extent(features),
          o.units,
          o.backwards,
          o.skipped,
          in(o.batch),
          in(o.time),
          in(features),
          last ? o.units : out(o.batch),
          last ? 0 : out(o.time),
          last ? 1 : out(features)};
}

template <>
struct Lowering<RecurrentOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<RecurrentOp::Options>();
    const int biases = count_of(s.node(), RecurrentOp::hidden_bias) > 0 ? 2 : (final_biases(s.node()) > 0 ? 1 : 0);
    return Recurrence{recurrent_loops(s), biases, o.activation, o.gate_activation, o.cell_clip};
  }
};

}  // namespace constshape::detail
