#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/container.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/strides.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape {

/// The bytes from the start of one row to that of the next. A constant such as `2048_c` is checked by the compiler.
template <detail::IntegerOrConstant Bytes>
struct Pitch {
  Bytes bytes;  ///< Required.
};

/// Deduces the type of the number. What only converts to one, as a cv::Mat's step does, gives a size_t.
template <class Bytes>
CONSTSHAPE_HOST_DEVICE Pitch(const Bytes&)
    -> Pitch<std::conditional_t<detail::IntegerOrConstant<Bytes>, Bytes, std::size_t>>;

namespace detail {

/// The outermost axis of a row: the one after H, or else the last.
template <class Shape>
inline constexpr int row_position =
    Shape::value.position(Axis::H) >= 0 ? Shape::value.position(Axis::H) + 1 : rank_of<Shape> - 1;

/// The rows of all planes and images follow each other at the one pitch.
template <class T, class Shape>
CONSTSHAPE_HOST_DEVICE constexpr Location<T> locate_rows(T* origin, std::int64_t pitch) {
  const AxisNumbers extents = extents_of<Shape>();
  constexpr std::int64_t element = sizeof(T);
  std::int64_t rows = 1;
  std::int64_t row = element;
  for (int i = 0; i < max_rank; ++i) (i < row_position<Shape> ? rows : row) *= extents[i];
  const std::int64_t most = PTRDIFF_MAX / rows;

  Location<T> found{origin, packed_strides(extents), {}};
  if (pitch < row)
    found.misfit = {"the pitch is %lld bytes, and a row has %lld. Give it in bytes, not in elements.", pitch, row};
  else if (pitch % element != 0)
    found.misfit = {"the pitch is %lld bytes, and must be a multiple of the %lld of an element.", pitch, element};
  else if (pitch > most)
    found.misfit = {"the pitch is %lld bytes, and these rows fit in no memory beyond %lld.", pitch, most};
  else
    for (int i = 0; i < row_position<Shape>; ++i)
      found.strides[i] = static_cast<std::ptrdiff_t>(found.strides[i] / (row / element) * (pitch / element));
  return found;
}

/// The same in `count` elements. The last row needs no padding after it.
template <class T, class Shape>
constexpr Location<T> locate_rows(T* origin, std::int64_t pitch, std::ptrdiff_t count) {
  Location<T> found = locate_rows<T, Shape>(origin, pitch);
  const std::ptrdiff_t needed = last_offset(extents_of<Shape>(), found.strides) + 1;
  if (!found.misfit && count != at_run_time && count < needed)
    found.misfit = {"the container has %lld elements, and rows at this pitch need %lld.", count, needed};
  return found;
}

template <class T, class Shape, class Bytes, std::ptrdiff_t Count = at_run_time>
struct PitchCheck {
  static constexpr Misfit misfit() {
    if constexpr (std::integral<Bytes> || had_error<Shape>)
      return {};
    else
      return locate_rows<T, Shape>(nullptr, Bytes::value, Count).misfit;
  }
  static constexpr bool failed = bool{misfit()};
  static constexpr Fault fault() { return misfit().fault(FaultKind::wrong_view); }
};

/// For rows in a flat container, whose size is that of no shape.
template <class Got, class T, class Shape, class Bytes>
struct RowsCheck {
  using Elements = ContainerCheck<Got, T, Shape, Spacing::strided, 0, false>;
  using Rows = PitchCheck<T, Shape, Bytes, AdapterOf<Got>::static_mapping().extents[0]>;
  static constexpr bool failed = Elements::failed || Rows::failed;
  static constexpr Fault fault() { return Elements::failed ? Elements::fault() : Rows::fault(); }
};

template <class T, class Shape, bool Refused, class Container>
constexpr Location<T> locate_rows_in([[maybe_unused]] Container& container, [[maybe_unused]] std::int64_t pitch) {
  if constexpr (Refused || had_error<Shape>)
    return {};
  else
    return locate_rows<T, Shape>(AdapterOf<Container>::data(container), pitch, AdapterOf<Container>::size(container));
}

}  // namespace detail
}  // namespace constshape
