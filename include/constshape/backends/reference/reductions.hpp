#pragma once

// Layers that work along whole axes.

#include <constshape/backends/reference/call.hpp>
#include <constshape/primitives/lanes.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

/// Calls `visit(start, row)` for each row: the elements along the layer's axes, and the index of the first.
template <class Visit>
void for_each_row(const Call& call, const Visit& visit) {
  std::vector<double> row;
  for_each_index(keep_only(call.in().shape, ~call.node.axes), [&](const Index& start) {
    row.clear();
    for_each_along(call.in().shape, call.node.axes, start, [&](const Index& at) { row.push_back(call.in()[at]); });
    visit(start, row);
  });
}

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
  double* next = out.values.data();
  for_each_row(call, [&](const Index& /*start*/, const std::vector<double>& row) {
    *next++ = reduced(call.node.reduction, row);
  });
}

inline void argmax(const Call& call, Array& out) {
  double* next = out.values.data();
  for_each_row(call, [&](const Index& /*start*/, const std::vector<double>& row) {
    std::size_t best = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool one_is_nan = std::isnan(row[i]) != std::isnan(row[best]);
      if (one_is_nan ? std::isnan(row[i]) == call.node.nan_wins : row[i] > row[best]) best = i;
    }
    *next++ = static_cast<double>(best);
  });
}

inline void softmax(const Call& call, Array& out) {
  for_each_row(call, [&](const Index& start, const std::vector<double>& row) {
    const double largest = reduced(Reduction::max, row);
    double sum = 0;
    for (const double x : row) sum += std::exp(x - largest);
    for_each_along(out.shape, call.node.axes, start,
                   [&](const Index& at) { out[at] = std::exp(call.in()[at] - largest) / sum; });
  });
}

inline void layer_norm(const Call& call, Array& out) {
  for_each_row(call, [&](const Index& start, const std::vector<double>& row) {
    const double mean = reduced(Reduction::mean, row);
    double variance = 0;
    for (const double x : row) variance += (x - mean) * (x - mean) / static_cast<double>(row.size());
    for_each_along(out.shape, call.node.axes, start, [&](const Index& at) {
      const double normal = (call.in()[at] - mean) / std::sqrt(variance + double{call.node.value});
      out[at] = normal * call.parameter(Role::weight, at, 1) + call.parameter(Role::bias, at, 0);
    });
  });
}

inline void lrn(const Call& call, Array& out) {
  ShapeValue window = out.shape;
  for (int i = 0; i < window.rank(); ++i) window[i] = has(call.node.axes, i) ? call.number(0) : 1;
  const auto real = [&](int index) { return double{call.graph.real(call.node, index)}; };
  out.fill([&](const Index& at) {
    double squares = 0;
    for_each_index(window, [&](Index from) {
      for (int i = 0; i < window.rank(); ++i) from[i] += at[i] - (has(call.node.axes, i) ? call.number(1) : 0);
      if (call.in().contains(from)) squares += call.in()[from] * call.in()[from];
    });
    return call.in()[at] / std::pow(real(2) + real(0) * squares, real(1));
  });
}

}  // namespace constshape::reference::detail
