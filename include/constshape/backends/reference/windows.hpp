#pragma once

// Convolutions, dense layers and pools.

#include <constshape/backends/reference/call.hpp>
#include <constshape/primitives/index_maps.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace constshape::reference::detail {

/// Calls `visit(tap, index)` for each tap of an output's window that falls on the input.
template <class Visit>
void for_each_tap(const Call& call, const Index& output, const Visit& visit) {
  const int rank = call.node.op == Op::dense ? 0 : call.layout.spatial_rank;
  const PlacedWindow* windows = call.node.windows;
  std::int64_t number = 0;
  for_each_index({Layout::none, {windows[0].kernel, windows[1].kernel, windows[2].kernel}}, [&](const Index& tap) {
    Index from = output;
    bool inside = true;
    for (int i = 0; i < rank; ++i) {
      const int position = call.layout.first_spatial + i;
      const std::int64_t extent = call.in().shape[position];
      from[position] = call.node.op == Op::conv_transpose ? windows[i].source(output[position], tap[i], extent)
                                                          : windows[i].position(output[position], tap[i]);
      inside = inside && from[position] >= 0 && from[position] < extent;
    }
    if (inside) visit(number, from);
    ++number;
  });
}

/// A dense layer is a convolution with one tap.
inline void convolution(const Call& call, Array& out) {
  const int axis = first_of(call.node.axes);
  const std::int64_t filters = out.shape[axis];
  const std::int64_t group_filters = filters / call.node.groups;
  const std::int64_t group_channels = call.in().shape[axis] / call.node.groups;
  std::vector<double> row(static_cast<std::size_t>(filters));
  double* sums = row.data();

  for_each_index(keep_only(out.shape, ~call.node.axes), [&](Index at) {
    for (std::int64_t f = 0; f < filters; ++f) sums[f] = call.values(Role::bias, static_cast<std::size_t>(f), 0);
    for_each_tap(call, at, [&](std::int64_t tap, Index from) {
      for (from[axis] = 0; from[axis] < call.in().shape[axis]; ++from[axis]) {
        const double value = call.in()[from];
        const float* weights = call.values.tensors[0] + (tap * group_channels + from[axis] % group_channels) * filters;
        const std::int64_t first = from[axis] / group_channels * group_filters;
        for (std::int64_t f = first; f < first + group_filters; ++f) sums[f] += value * double{weights[f]};
      }
    });
    for (at[axis] = 0; at[axis] < filters; ++at[axis]) out[at] = sums[at[axis]];
  });
}

inline double maximum(const Node& node, double so_far, double value) {
  return value > so_far || (node.nan_wins && std::isnan(value)) ? value : so_far;
}

inline void pool(const Call& call, Array& out) {
  const bool average = call.node.reduction == Reduction::mean;
  out.fill([&](const Index& at) {
    double result = average ? 0 : double{call.node.value};
    for_each_tap(call, at, [&](std::int64_t /*tap*/, const Index& from) {
      result = average ? result + call.in()[from] : maximum(call.node, result, call.in()[from]);
    });
    double divisor = 1;
    for (int i = 0; average && i < call.layout.spatial_rank; ++i) {
      const int position = call.layout.first_spatial + i;
      divisor *= static_cast<double>(
          call.node.windows[i].divisor(call.node.counts_pad, at[position], call.in().shape[position]));
    }
    return result / divisor;
  });
}

inline void adaptive_pool(const Call& call, Array& out) {
  const bool average = call.node.reduction == Reduction::mean;
  const AxisSet spatial = spatial_axes(out.shape);
  out.fill([&](const Index& at) {
    Index first = at;
    ShapeValue window = keep_only(out.shape, 0);
    for (int i = 0; i < window.rank(); ++i) {
      if (!has(spatial, i)) continue;
      const Taps<int> inputs = adaptive_window(static_cast<int>(at[i]), static_cast<int>(out.shape[i]),
                                               static_cast<int>(call.in().shape[i]));
      first[i] = inputs.first;
      window[i] = inputs.count();
    }
    double result = average ? 0 : -std::numeric_limits<double>::infinity();
    for_each_index(window, [&](Index from) {
      for (int i = 0; i < window.rank(); ++i) from[i] += first[i];
      result = average ? result + call.in()[from] : maximum(call.node, result, call.in()[from]);
    });
    return average ? result / static_cast<double>(window.size()) : result;
  });
}

}  // namespace constshape::reference::detail
