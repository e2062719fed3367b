#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/recurrent/layer.hpp>
#include <constshape/primitives/int8_recurrence.hpp>
#include <constshape/primitives/recurrence.hpp>

#include <cstdint>
#include <type_traits>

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
    if constexpr (std::is_same_v<InputOf<S>, std::int8_t>) {
      return Int8Recurrence{recurrent_loops(s), RecurrentOp::biases(s.node())};
    } else {
      const auto o = s.layer().options<RecurrentOp::Options>();
      return Recurrence{recurrent_loops(s), RecurrentOp::biases(s.node()), o.activation, o.gate_activation,
                        o.cell_clip};
    }
  }
};

}  // namespace constshape::detail
