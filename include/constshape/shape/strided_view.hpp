#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/container.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/pitch.hpp>
#include <constshape/shape/strides.hpp>
#include <constshape/shape/view_check.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace constshape {

/// Elements that someone else owns, and that may have gaps or lie in another order: rows with a pitch, a crop, a
/// channel or a column-major matrix. The shape is static, and the strides are not. `T` may be const. Usable in device
/// code.
template <class T, class S>
class StridedView {
  static constexpr auto strided = detail::Spacing::strided;

 public:
  using Shape = ShapeOf<S>;  ///< The shape type.
  using Borrows = void;      ///< Not part of the interface.

  /// Rows that lie a pitch apart. The caller vouches that `data` holds them all. A pitch that is too short, or splits
  /// an element, ends the program.
  template <detail::PointerTo<T> Pointer, class Bytes,
            class = typename detail::Report<detail::PitchCheck<T, Shape, Bytes>>::Done>
  CONSTSHAPE_HOST_DEVICE constexpr StridedView(Pointer&& data, Pitch<Bytes> pitch)
      : StridedView(*at(detail::locate_rows<T, Shape>(data, detail::value_of(pitch.bytes)))) {}

  template <class Pointer>
    requires std::is_pointer_v<std::remove_reference_t<Pointer>>
  explicit StridedView(Pointer&&) = delete;  // Add a Pitch{bytes}, or for contiguous elements make a View.

  /// The same in an array, a std::vector or a std::span, which must be long enough.
  template <detail::Flat Container, class Bytes>
  constexpr StridedView(Container&& container, Pitch<Bytes> pitch)
      : StridedView(
            *at(detail::locate_rows_in<T, Shape, detail::Report<detail::RowsCheck<Container, T, Shape, Bytes>>::failed>(
                container, detail::value_of(pitch.bytes)))) {}

  /// From a container of these elements, with its own strides. What its type does not tell is checked at run time,
  /// where a misfit ends the program.
  template <detail::Unshaped Container>
  constexpr explicit StridedView(Container&& container)  // NOLINT(bugprone-forwarding-reference-overload)
      : StridedView(*at(detail::locate_in<T, Shape, strided, detail::Report<Check<Container>>::failed>(container))) {}

  /// As those constructors, but it returns a misfit.
  template <detail::PointerTo<T> Pointer, class Bytes,
            class = typename detail::Report<detail::PitchCheck<T, Shape, Bytes>>::Done>
  CONSTSHAPE_HOST_DEVICE static constexpr ViewOrError<StridedView> try_from(Pointer&& data, Pitch<Bytes> pitch) {
    return at(detail::locate_rows<T, Shape>(data, detail::value_of(pitch.bytes)));
  }

  template <detail::Flat Container, class Bytes>
  static constexpr ViewOrError<StridedView> try_from(Container&& container, Pitch<Bytes> pitch) {
    return at(detail::locate_rows_in<T, Shape, detail::Report<detail::RowsCheck<Container, T, Shape, Bytes>>::failed>(
        container, detail::value_of(pitch.bytes)));
  }

  template <detail::Unshaped Container>
  static constexpr ViewOrError<StridedView> try_from(Container&& container) {
    return at(detail::locate_in<T, Shape, strided, detail::Report<Check<Container>>::failed>(container));
  }

  /// From a buffer or a view. A wrong shape is an error that names the axis.
  template <detail::Shaped Other>
    requires(!std::is_same_v<std::remove_cvref_t<Other>, StridedView>)
  CONSTSHAPE_HOST_DEVICE constexpr StridedView(Other&& other)  // NOLINT(bugprone-forwarding-reference-overload)
      : strides_(detail::strides_of(other)) {
    if constexpr (detail::Report<Check<Other>>::passed) origin_ = detail::origin_of(other);
  }

  /// Not part of the interface.
  CONSTSHAPE_HOST_DEVICE constexpr StridedView(T* origin, detail::AxisNumbers strides)
      : origin_(origin), strides_(strides) {}

  // It gives an error that says what to write.
  template <class First, class Second>
    requires detail::MemoryAndSize<First, Second>
  constexpr StridedView(First&& /*first*/, Second /*second*/) {
    detail::ErrorOf<detail::WrongPair<T, First, Second>>::report();
  }

  /// Points to its first element.
  CONSTSHAPE_HOST_DEVICE constexpr T* origin() const { return origin_; }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }

  /// `strides()[i]` is how many elements lie between neighbours along the shape's `i`th axis, if it has any.
  CONSTSHAPE_HOST_DEVICE constexpr detail::AxisNumbers strides() const { return strides_; }

  /// The element that a `View` of this shape has at that index.
  CONSTSHAPE_HOST_DEVICE constexpr T& operator[](detail::IntegerOrConstant auto index) const {
    const detail::AxisNumbers extents = detail::extents_of<Shape>();
    auto rest = static_cast<std::ptrdiff_t>(index);
    std::ptrdiff_t offset = 0;
    for (int i = detail::rank_of<Shape> - 1; i >= 0; rest /= extents[i--]) offset += rest % extents[i] * strides_[i];
    return origin_[offset];
  }

  /// The element at these coordinates, which are in the order of the shape's axes.
  CONSTSHAPE_HOST_DEVICE constexpr T& operator()(detail::IntegerOrConstant auto... coordinates) const {
    std::ptrdiff_t offset = 0;
    if constexpr (!detail::Report<detail::CoordinateCheck<sizeof...(coordinates), Shape>>::failed) {
      [[maybe_unused]] int position = 0;
      ((offset += static_cast<std::ptrdiff_t>(coordinates) * strides_[position++]), ...);
    }
    return origin_[offset];
  }

 private:
  template <class Other>
  using Check = detail::ViewCheck<Other, T, Shape, 0, false, strided>;

  CONSTSHAPE_HOST_DEVICE static constexpr ViewOrError<StridedView> at(const detail::Location<T>& found) {
    return {StridedView(found.origin, found.strides), found.misfit};
  }

  T* origin_ = nullptr;
  detail::AxisNumbers strides_;
};

}  // namespace constshape
