#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace constshape::tool {

/// Axes of a tensor, counted from 0 in the model's own order.
using Positions = std::vector<int>;

/// 0, 1, 2...
inline Positions in_order(std::size_t rank) {
  Positions order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The order that undoes a transposition.
inline Positions inverse(const Positions& order) {
  Positions back(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) back[static_cast<std::size_t>(order[i])] = static_cast<int>(i);
  return back;
}

}  // namespace constshape::tool
