#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/container.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/shape.hpp>
#include <constshape/shape/view_check.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape {

/// Contiguous elements that someone else owns. `T` may be const. Usable in device code.
template <class T, class S>
class View {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.
  using Borrows = void;      ///< Not part of the interface.

  /// The caller vouches that `data` holds `Shape::size` elements.
  template <detail::PointerTo<T> Pointer>
  CONSTSHAPE_HOST_DEVICE constexpr explicit View(Pointer&& data) : data_(data) {}

  template <class Pointer>
    requires(std::is_pointer_v<std::remove_reference_t<Pointer>> && !detail::PointerTo<Pointer, T>)
  explicit View(Pointer&&) = delete;  // The pointer is to const, or to another type than the view's.

  /// From an array, a std::vector, a std::span or another container of exactly these elements. What its type does not
  /// tell is checked at run time, where a misfit ends the program.
  template <detail::Unshaped Container>
  constexpr explicit View(Container&& container)  // NOLINT(bugprone-forwarding-reference-overload)
      : View(*find_in<detail::Report<detail::ViewCheck<Container, T, Shape>>::failed>(container)) {}

  /// As that constructor, but it returns a misfit.
  template <detail::Unshaped Container>
  static constexpr ViewOrError<View> try_from(Container&& container) {
    return find_in<detail::Report<detail::ViewCheck<Container, T, Shape>>::failed>(container);
  }

  /// From a buffer or a view. A wrong shape is an error that names the axis.
  template <detail::Shaped Other>
    requires(!std::is_same_v<std::remove_cvref_t<Other>, View> && !detail::TemporaryBuffer<Other>)
  CONSTSHAPE_HOST_DEVICE constexpr View(Other&& other) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (detail::Report<detail::ViewCheck<Other, T, Shape>>::passed) data_ = detail::origin_of(other);
  }

  /// A temporary buffer can be passed to a function that takes a view. It dies at the end of that statement.
  template <detail::TemporaryBuffer Other>
  CONSTSHAPE_HOST_DEVICE constexpr View(
      Other&& other CONSTSHAPE_DETAIL_LIFETIME_BOUND)  // NOLINT(bugprone-forwarding-reference-overload)
      : View(other) {}

  /// Not part of the interface: it gives an error that says what to write.
  template <detail::TemporaryBuffer Other>
  constexpr View& operator=(Other&& /*other*/) {
    detail::ErrorOf<detail::DanglingView<Other>>::report();
    return *this;
  }

  /// Not part of the interface: it gives an error that says what to write.
  template <class First, class Second>
    requires detail::MemoryAndSize<First, Second>
  constexpr View(First&& /*first*/, Second /*second*/) {
    detail::ErrorOf<detail::WrongPair<T, First, Second>>::report();
  }

  CONSTSHAPE_HOST_DEVICE constexpr T* data() const { return data_; }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }
  CONSTSHAPE_HOST_DEVICE constexpr T* begin() const { return data_; }
  CONSTSHAPE_HOST_DEVICE constexpr T* end() const { return data_ + size(); }
  CONSTSHAPE_HOST_DEVICE constexpr T& operator[](detail::IntegerOrConstant auto index) const { return data_[index]; }

  /// The element at these coordinates, which are in memory order.
  CONSTSHAPE_HOST_DEVICE constexpr T& operator()(detail::IntegerOrConstant auto... coordinates) const {
    if constexpr (detail::Report<detail::CoordinateCheck<sizeof...(coordinates), Shape>>::failed ||
                  detail::had_error<Shape>)
      return *data_;
    else
      return data_[Shape::index(static_cast<std::int64_t>(coordinates)...)];
  }

 private:
  template <bool Refused>
  static constexpr ViewOrError<View> find_in(auto& container) {
    const auto found = detail::locate_in<T, Shape, detail::Spacing::packed, Refused>(container);
    return {View(found.origin), found.misfit};
  }

  T* data_ = nullptr;
};

/// Elements held in place and set to zero, like a std::array. Make a large one static, or put it on the heap.
template <class T, class S>
class Buffer {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.

  CONSTSHAPE_HOST_DEVICE constexpr T* data() { return elements_; }
  CONSTSHAPE_HOST_DEVICE constexpr const T* data() const { return elements_; }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }

  /// Of all its elements. For a temporary it does not compile.
  CONSTSHAPE_HOST_DEVICE constexpr View<T, Shape> view() & CONSTSHAPE_DETAIL_LIFETIME_BOUND {
    return View<T, Shape>(data());
  }
  CONSTSHAPE_HOST_DEVICE constexpr View<const T, Shape> view() const& CONSTSHAPE_DETAIL_LIFETIME_BOUND {
    return View<const T, Shape>(data());
  }
  constexpr View<T, Shape> view() const&& {
    detail::ErrorOf<detail::DanglingView<Buffer>>::report();
    return View<T, Shape>(static_cast<T*>(nullptr));
  }

  CONSTSHAPE_HOST_DEVICE constexpr T* begin() { return data(); }
  CONSTSHAPE_HOST_DEVICE constexpr T* end() { return data() + size(); }
  CONSTSHAPE_HOST_DEVICE constexpr const T* begin() const { return data(); }
  CONSTSHAPE_HOST_DEVICE constexpr const T* end() const { return data() + size(); }
  CONSTSHAPE_HOST_DEVICE constexpr T& operator[](detail::IntegerOrConstant auto index) { return elements_[index]; }
  CONSTSHAPE_HOST_DEVICE constexpr const T& operator[](detail::IntegerOrConstant auto index) const {
    return elements_[index];
  }
  CONSTSHAPE_HOST_DEVICE constexpr T& operator()(detail::IntegerOrConstant auto... coordinates) {
    return view()(coordinates...);
  }
  CONSTSHAPE_HOST_DEVICE constexpr const T& operator()(detail::IntegerOrConstant auto... coordinates) const {
    return view()(coordinates...);
  }

 private:
  T elements_[static_cast<std::size_t>(Shape::size)]{};
};

}  // namespace constshape
