#pragma once

// Words for lists of axes, extents and the indices of a product. Each keeps the order of its first argument.

#include <algorithm>
#include <vector>

#include "ir/extents.hpp"

namespace constshape::tool::ir {

/// The letters of an Einstein sum, as numbers: one for each axis of a tensor.
using Indices = std::vector<int>;

template <class T>
std::vector<T> chained(std::vector<T> first, const std::vector<T>& second) {
  for (const T& entry : second) first.push_back(entry);
  return first;
}

/// The entries at these places.
template <class T>
std::vector<T> permuted(const std::vector<T>& list, const Positions& places) {
  std::vector<T> entries;
  entries.reserve(places.size());
  for (const int place : places) entries.push_back(at(list, place));
  return entries;
}

inline Indices except(Indices indices, const Indices& others) {
  std::erase_if(indices, [&](int index) { return std::ranges::count(others, index) > 0; });
  return indices;
}

inline Indices among(const Indices& indices, const Indices& others) { return except(indices, except(indices, others)); }

/// Where each index is in `list`. For one that is not there, its length.
inline Positions places_of(Indices indices, const Indices& list) {
  for (int& index : indices) index = static_cast<int>(std::ranges::find(list, index) - list.begin());
  return indices;
}

}  // namespace constshape::tool::ir
