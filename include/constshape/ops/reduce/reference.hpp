#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/reduce/layer.hpp>
#include <constshape/primitives/lanes.hpp>

namespace constshape::reference::detail {

inline double reduced(Reduction reduction, const std::vector<double>& row) {
  double result = row[0];
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (reduction == Reduction::sum || reduction == Reduction::mean) result += row[i];
    if (reduction == Reduction::prod) result *= row[i];
    if (reduction == Reduction::max && !std::isnan(result)) result = greater_of(result, row[i]);
    if (reduction == Reduction::min && !std::isnan(result)) result = lesser_of(result, row[i]);
  }
  return reduction == Reduction::mean ? result / static_cast<double>(row.size()) : result;
}

inline void reduce(const Call& call, Array& out) {
  const auto reduction = call.options<Reduction>();
  const bool sums_int8 = int8_kind(call.graph, call.node) == Int8Kind::sum;
  double* next = out.values.data();
  for_each_row(call, [&](const Index& /*start*/, const std::vector<double>& row) {
    const double result = reduced(sums_int8 ? Reduction::sum : reduction, row);
    *next++ = sums_int8
                  ? MeanRecord{call.record}.result(static_cast<std::int32_t>(result), static_cast<int>(row.size()))
                  : result;
  });
}

inline void argmax(const Call& call, Array& out) {
  const bool nan_wins = call.options<ArgmaxOp::Options>().nan_wins != 0;
  double* next = out.values.data();
  for_each_row(call, [&](const Index& /*start*/, const std::vector<double>& row) {
    std::size_t best = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool one_is_nan = std::isnan(row[i]) != std::isnan(row[best]);
      if (one_is_nan ? std::isnan(row[i]) == nan_wins : row[i] > row[best]) best = i;
    }
    *next++ = static_cast<double>(best);
  });
}

inline const Reference reduce_reference{ReduceOp::id, reduce};
inline const Reference argmax_reference{ArgmaxOp::id, argmax};

}  // namespace constshape::reference::detail
