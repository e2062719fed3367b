#pragma once

#include <constshape/shape/shape_value.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

using namespace constshape::detail;

/// Coordinates, by position in a shape.
struct Index {
  std::int64_t values[max_rank]{};

  std::int64_t& operator[](int position) { return values[position]; }
  std::int64_t operator[](int position) const { return values[position]; }
};

/// Calls `visit` with each index of a shape, in memory order.
template <class Visit>
void for_each_index(const ShapeValue& shape, const Visit& visit) {
  Index index;
  for (std::int64_t left = shape.size(); left > 0; --left) {
    visit(static_cast<const Index&>(index));
    for (int i = shape.rank() - 1; i >= 0 && ++index[i] == shape[i]; --i) index[i] = 0;
  }
}

/// Along an extent of 1, every coordinate gives the one element.
inline std::size_t flat(const ShapeValue& shape, const Index& index) {
  std::int64_t offset = 0;
  for (int i = 0; i < shape.rank(); ++i) offset = offset * shape[i] + (shape[i] == 1 ? 0 : index[i]);
  return static_cast<std::size_t>(offset);
}

/// A tensor in its declared layout. A double holds every element type exactly, and keeps sums accurate.
struct Array {
  ShapeValue shape;
  std::vector<double> values;

  Array() = default;
  explicit Array(const ShapeValue& extents) : shape(extents), values(static_cast<std::size_t>(extents.size())) {}

  double& operator[](const Index& index) { return values[flat(shape, index)]; }
  double operator[](const Index& index) const { return values[flat(shape, index)]; }

  bool contains(const Index& index) const {
    for (int i = 0; i < shape.rank(); ++i)
      if (index[i] < 0 || index[i] >= shape[i]) return false;
    return true;
  }

  /// Sets each element to `value(its index)`.
  template <class Value>
  void fill(const Value& value) {
    double* next = values.data();
    for_each_index(shape, [&](const Index& index) { *next++ = value(index); });
  }
};

}  // namespace constshape::reference::detail
