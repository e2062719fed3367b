#pragma once

// Extents and strides as plain numbers, which device code can work with too.

#include <constshape/shape/host_device.hpp>
#include <constshape/shape/shape.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// A number for each axis, outermost first.
struct AxisNumbers {
  std::ptrdiff_t values[max_rank]{};

  CONSTSHAPE_HOST_DEVICE constexpr std::ptrdiff_t operator[](int position) const { return values[position]; }
  CONSTSHAPE_HOST_DEVICE constexpr std::ptrdiff_t& operator[](int position) { return values[position]; }
};

template <class Shape>
inline constexpr int rank_of = Shape::value.rank();

template <class Shape, int Position>
inline constexpr auto extent_at = static_cast<std::ptrdiff_t>(Position < rank_of<Shape> ? Shape::value[Position] : 1);

/// Those beyond its rank are 1.
template <class Shape>
CONSTSHAPE_HOST_DEVICE constexpr AxisNumbers extents_of() {
  return {{extent_at<Shape, 0>, extent_at<Shape, 1>, extent_at<Shape, 2>, extent_at<Shape, 3>, extent_at<Shape, 4>,
           extent_at<Shape, 5>}};
}

/// The strides of elements that follow each other in order, `step` apart.
CONSTSHAPE_HOST_DEVICE constexpr AxisNumbers packed_strides(const AxisNumbers& extents, std::ptrdiff_t step = 1) {
  AxisNumbers strides;
  for (int i = max_rank - 1; i >= 0; step *= extents[i--]) strides[i] = step;
  return strides;
}

/// The outermost axis along which the elements are not packed, or -1. The stride of an extent of 1 means nothing.
constexpr int first_unpacked(const AxisNumbers& extents, const AxisNumbers& strides, std::ptrdiff_t step = 1) {
  const AxisNumbers packed = packed_strides(extents, step);
  for (int i = 0; i < max_rank; ++i)
    if (extents[i] > 1 && strides[i] != packed[i]) return i;
  return -1;
}

/// How far the last element is from the first.
CONSTSHAPE_HOST_DEVICE constexpr std::ptrdiff_t last_offset(const AxisNumbers& extents, const AxisNumbers& strides) {
  std::ptrdiff_t offset = 0;
  for (int i = 0; i < max_rank; ++i) offset += (extents[i] - 1) * strides[i];
  return offset;
}

/// An integer, or a constant of Hana's or of the standard library's.
template <class T>
concept IntegerOrConstant = std::integral<T> || StaticNumber<T>;

template <IntegerOrConstant T>
CONSTSHAPE_HOST_DEVICE constexpr std::int64_t value_of([[maybe_unused]] T number) {
  if constexpr (std::integral<T>)
    return static_cast<std::int64_t>(number);
  else
    return static_cast<std::int64_t>(T::value);
}

}  // namespace constshape::detail
