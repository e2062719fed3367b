#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/cumsum/layer.hpp>

namespace constshape::reference::detail {

inline void cumsum(const Call& call, Array& out) {
  const auto o = call.options<CumsumOp::Options>();
  const int along = first_of(call.node.axes);
  const std::int64_t length = out.shape[along];
  for_each_index(keep_only(out.shape, ~call.node.axes), [&](Index at) {
    double sum = 0;
    for (std::int64_t turn = 0; turn < length; ++turn) {
      at[along] = o.reverse != 0 ? length - 1 - turn : turn;
      const double earlier = sum;
      sum += call.in()[at];
      if (call.node.element == Element::int32) sum = static_cast<std::int32_t>(static_cast<std::int64_t>(sum));
      out[at] = o.exclusive != 0 ? earlier : sum;
    }
  });
}

inline const Reference cumsum_reference{CumsumOp::id, cumsum};

}  // namespace constshape::reference::detail
