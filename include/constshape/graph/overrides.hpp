#pragma once

#include <constshape/shape/shape_value.hpp>

#include <cstdint>

namespace constshape::detail {

inline constexpr Axis size_axes[max_spatial_rank] = {Axis::D, Axis::H, Axis::W};

/// A tensor's extents along D, H and W, and 0 for an axis that it lacks.
struct Size {
  std::int64_t along[max_spatial_rank]{};

  constexpr bool empty() const { return along[0] == 0 && along[1] == 0 && along[2] == 0; }
  friend constexpr bool operator==(const Size& a, const Size& b) {
    return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2];
  }
};

constexpr Size size_of(const ShapeValue& shape) {
  return {{shape.extent(Axis::D), shape.extent(Axis::H), shape.extent(Axis::W)}};
}

constexpr std::int64_t longest_of(const Size& size) {
  return larger(size.along[0], larger(size.along[1], size.along[2]));
}

constexpr ShapeValue resized(ShapeValue shape, const Size& size) {
  for (int i = 0; i < max_spatial_rank; ++i)
    if (size.along[i] != 0) shape[shape.position(size_axes[i])] = size.along[i];
  return shape;
}

/// A change that a trace makes to a network, to see whether it would help.
struct Overrides {
  Size inputs{};  ///< The inputs of this size are changed, so that a pair of images stays a pair.
  Size input_size{};
  Layout input_layout = Layout::none;  ///< The same extents, read in this layout.
  int layer = -1;
  Size output_size{};  ///< Of that layer.

  constexpr ShapeValue applied_to_input(const ShapeValue& shape) const {
    if (inputs.empty() || size_of(shape) != inputs) return shape;
    return input_layout == Layout::none ? resized(shape, input_size) : ShapeValue(input_layout, shape.extents());
  }
};

}  // namespace constshape::detail
