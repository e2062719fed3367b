#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/pool/layer.hpp>
#include <constshape/primitives/index_maps.hpp>

namespace constshape::reference::detail {

/// Calls `visit` with the index of each input in an output's window, and returns what their average is divided by.
template <class Visit>
double for_each_pooled(const Call& call, const Index& at, const Visit& visit) {
  const Node& node = call.node;
  Index first = at;
  ShapeValue window = keep_only(node.shape, 0);
  double divisor = 1;
  for (int i = 0; i < call.layout.spatial_rank; ++i) {
    const int position = call.layout.first_spatial + i;
    const std::int64_t input = call.in().shape[position];
    const Taps<int> adaptive = adaptive_window(static_cast<int>(at[position]), static_cast<int>(node.shape[position]),
                                               static_cast<int>(input));
    first[position] = adaptive.first;
    window[position] = adaptive.count();
    divisor *= static_cast<double>(
        is_windowed(node) ? node.windows[i].divisor(node.pooling.counts_pad, at[position], input) : window[position]);
  }
  if (is_windowed(node))
    for_each_tap(call, at, [&](std::int64_t /*tap*/, const Index& from) { visit(from); });
  else
    for_each_index(window, [&](Index from) {
      for (int i = 0; i < window.rank(); ++i) from[i] += first[i];
      visit(from);
    });
  return divisor;
}

/// In int8, padding stands for 0, so it adds nothing once the zero point is taken from each element. A tie is exact.
inline void pool(const Call& call, Array& out) {
  const Pooling& p = call.node.pooling;
  const double zero_point = call.in_int8 && p.average ? PadRecord{call.record}.element() : 0;
  out.fill([&](const Index& at) {
    double sum = 0;
    double largest = p.empty_max;
    const double divisor = for_each_pooled(call, at, [&](const Index& from) {
      const double value = call.in()[from];
      sum += value - zero_point;
      if (value > largest || (p.nan_wins && std::isnan(value))) largest = value;
    });
    if (!p.average) return largest;
    if (!call.in_int8) return sum / divisor;
    return std::isnan(sum / divisor) ? zero_point : std::round(sum / divisor + zero_point);
  });
}

inline const Reference pool_reference{PoolOp::id, pool};
inline const Reference adaptive_pool_reference{AdaptivePoolOp::id, pool};

}  // namespace constshape::reference::detail
