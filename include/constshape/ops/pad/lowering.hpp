#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/pad/layer.hpp>

namespace constshape::detail {

template <>
struct Lowering<PadOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<PadOp::Options>();
    const LoopNest nest = s.in_order();
    Padding<OutputOf<S>> g{nest.loops(), {{1, 1, 1, 1, 1, 1}}, {}, o.mode, o.value};
    for (int i = 0; i < loop_count; ++i) {
      if (nest[i].extent == 1) continue;
      g.input[i] = static_cast<int>(s.in.shape()[nest[i].position]);
      g.before[i] = static_cast<int>(o.before[nest[i].position]);
    }
    return g;
  }
};

}  // namespace constshape::detail
