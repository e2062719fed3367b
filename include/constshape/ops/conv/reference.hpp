#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/conv/layer.hpp>

namespace constshape::reference::detail {

/// Every int8 sum is exact in double.
inline void convolution(const Call& call, Array& out) {
  const auto o = call.options<FiltersOp::Options>();
  const ConvRecord record{call.record};
  const int axis = first_of(call.node.axes);
  const std::int64_t filters = out.shape[axis];
  const std::int64_t depth = count_of(call.node, Role::weight) / filters;
  const std::int64_t group_filters = filters / o.groups;
  const std::int64_t group_channels = call.in().shape[axis] / o.groups;
  const float* weights = call.values.find(Role::weight);
  const double zero_point = call.in_int8 ? record.input_zero_point() : 0;
  const auto weight = [&](std::int64_t term, std::int64_t f) -> double {
    if (!call.in_int8) return weights[term * filters + f];
    return call.int8_values[o.depthwise != 0 ? term * filters + f : f * depth + term];
  };
  std::vector<double> row(static_cast<std::size_t>(filters));
  double* sums = row.data();
  for_each_index(keep_only(out.shape, ~call.node.axes), [&](Index at) {
    for (int f = 0; f < filters; ++f)
      sums[f] = call.in_int8 ? record.bias(f) : double{call.values(Role::bias, static_cast<std::size_t>(f), 0)};
    for_each_tap(call, at, [&](std::int64_t tap, Index from) {
      for (from[axis] = 0; from[axis] < call.in().shape[axis]; ++from[axis]) {
        const double value = call.in()[from] - zero_point;
        const std::int64_t term = tap * group_channels + from[axis] % group_channels;
        const std::int64_t first = from[axis] / group_channels * group_filters;
        for (std::int64_t f = first; f < first + group_filters; ++f) sums[f] += value * weight(term, f);
      }
    });
    for (int f = 0; f < filters; ++f) {
      at[axis] = f;
      out[at] = call.in_int8 ? record.result(f, static_cast<std::int32_t>(sums[f])) : sums[f];
    }
  });
}

inline const Reference conv_reference{ConvOp::id, convolution};
inline const Reference conv_transpose_reference{ConvTransposeOp::id, convolution};
inline const Reference dense_reference{DenseOp::id, convolution};

}  // namespace constshape::reference::detail
