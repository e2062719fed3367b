#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/history/layer.hpp>
#include <constshape/primitives/history.hpp>

namespace constshape::detail {

template <>
struct Lowering<HistoryOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const ShapeValue frame = frame_shape(s.node());
    LoopNest nest;
    nest.add(frame, all_axes, s.out, s.in, {frame, is_channels_first(frame.layout())});
    History<OutputOf<S>> g{nest.merge().loops(), s.layer().options<FrameChoice>()};
    if (s.node().axes != 0) {
      const int time = first_of(s.node().axes);
      g.frames = static_cast<int>(s.in.shape()[time]);
      g.in_step = s.in.stride_at(time);
      g.out_step = s.out.stride_at(time);
    }
    return g;
  }
};

}  // namespace constshape::detail
