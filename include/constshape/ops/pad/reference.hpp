#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/pad/layer.hpp>
#include <constshape/primitives/index_maps.hpp>

namespace constshape::reference::detail {

inline void pad(const Call& call, Array& out) {
  const auto o = call.options<PadOp::Options>();
  const double constant =
      call.in_int8 && o.mode == PadMode::constant ? PadRecord{call.record}.element() : double{o.value};
  out.fill([&](Index at) {
    for (int i = 0; i < out.shape.rank(); ++i)
      at[i] = padded_source(o.mode, static_cast<int>(at[i] - o.before[i]), static_cast<int>(call.in().shape[i]));
    return call.in().contains(at) ? call.in()[at] : constant;
  });
}

inline const Reference pad_reference{PadOp::id, pad};

}  // namespace constshape::reference::detail
