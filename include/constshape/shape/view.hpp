#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/expect.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/shape.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace constshape {

/// A view or a buffer: memory whose element type and shape are static.
template <class T>
concept Typed = StaticShape<typename std::remove_cvref_t<T>::Shape> && requires(T& typed) { typed.data(); };

template <class T, class S>
class View;

namespace detail {

template <Typed T>
using Pointee = std::remove_pointer_t<decltype(std::declval<T&>().data())>;

template <class T>
inline constexpr bool is_on_device = requires { typename std::remove_cvref_t<T>::OnDevice; };

/// Checks that `Got` can stand for memory of `T` and `Shape`. `Argument` counts from 1, or is 0 outside a call.
template <class Got, class T, class Shape, int Argument = 0, bool DeviceAllowed = false>
struct ViewCheck {
  static constexpr bool failed = !had_error<Shape>;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_view,
                      {"argument ", say(Argument, Label::argument), " has no static shape. Pass a ",
                       "View or a Buffer of ", say(Shape::value, Label::expected), "."});
  }
};

template <Typed Got, class T, class Shape, int Argument, bool DeviceAllowed>
struct ViewCheck<Got, T, Shape, Argument, DeviceAllowed> {
  using Compared = Difference<Of<std::remove_const_t<Pointee<Got>>, typename std::remove_cvref_t<Got>::Shape>,
                              Of<std::remove_const_t<T>, Shape>>;
  static constexpr bool misplaced = is_on_device<Got> && !DeviceAllowed;
  static constexpr bool loses_const = std::is_const_v<Pointee<Got>> && !std::is_const_v<T> && !had_error<Shape>;
  static constexpr bool failed = Compared::failed || loses_const || misplaced;

  static constexpr Fault fault() {
    const Phrase noun = Argument > 0 ? "argument " : "the view";
    const Phrase number = Argument > 0 ? say(Argument, Label::argument) : "";
    if (Compared::failed)
      return Compared::describe(FaultKind::wrong_view, {noun, number, " is "}, " Declare it with the expected type.");
    return make_fault(
        FaultKind::wrong_view,
        {noun, number, " is ", say(misplaced ? "in device memory" : "const", Label::got),
         misplaced ? ", and is used on the host. Copy it first." : ", and is written to. Drop the const."});
  }
};

template <int Count, class Shape>
struct CoordinateCheck {
  static constexpr bool failed = Count != Shape::value.rank() && !had_error<Shape>;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_list_length, {"there are ", say(Count, Label::got), " coordinates for the ",
                                                     say(Shape::value.rank(), Label::expected), " axes of ",
                                                     say(Shape::value), ". Give one for each, or a flat index in []."});
  }
};

template <class Array>
inline constexpr std::size_t static_count = decltype(std::span(std::declval<Array&>()))::extent;

template <class Array>
concept StaticArray = requires(Array& array) { std::span(array); } && static_count<Array> != std::dynamic_extent;

/// The elements of a temporary array would die with it; those of a temporary span would not.
template <class Array>
inline constexpr bool outlives_call = std::is_lvalue_reference_v<Array> || std::ranges::enable_borrowed_range<Array>;

template <class Array, class T, class Shape>
struct ArrayCheck {
  using Elements = ViewCheck<View<typename decltype(std::span(std::declval<Array&>()))::element_type, Shape>, T, Shape>;
  static constexpr auto count = static_cast<std::int64_t>(static_count<Array>);
  static constexpr bool failed = !had_error<Shape> && (count != Shape::size || Elements::failed);

  static constexpr Fault fault() {
    if (count == Shape::size) return Elements::fault();
    return make_fault(FaultKind::wrong_view,
                      {"the array has ", say(count, Label::got), " elements, and ", say(Shape::value), " has ",
                       say(Shape::size, Label::expected), ". Size it with Shape::size."});
  }
};

}  // namespace detail

/// Contiguous elements that someone else owns. `T` may be const. Usable in device code.
template <class T, class S>
class View {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.

  /// The caller vouches that `data` holds `Shape::size` elements.
  template <class Pointer>
    requires(std::is_pointer_v<std::remove_reference_t<Pointer>> && std::convertible_to<Pointer, T*>)
  CONSTSHAPE_HOST_DEVICE constexpr explicit View(Pointer&& data) : data_(data) {}

  /// From a C array, a std::array or a std::span of exactly that many elements.
  template <detail::StaticArray Array>
    requires(!Typed<Array> && detail::outlives_call<Array>)
  constexpr explicit View(Array&& array) {
    if constexpr (!detail::Report<detail::ArrayCheck<Array, T, Shape>>::failed && !detail::had_error<Shape>)
      data_ = std::span(array).data();
  }

  /// From a buffer or a view. A wrong shape is an error that names the axis.
  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  template <Typed Other>
    requires(!std::is_same_v<std::remove_cvref_t<Other>, View>)
  CONSTSHAPE_HOST_DEVICE constexpr View(Other&& other) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (!detail::Report<detail::ViewCheck<Other, T, Shape>>::failed && !detail::had_error<Shape> &&
                  !detail::had_error<typename std::remove_cvref_t<Other>::Shape>)
      data_ = other.data();
  }

  CONSTSHAPE_HOST_DEVICE constexpr T* data() const { return data_; }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }
  CONSTSHAPE_HOST_DEVICE constexpr T* begin() const { return data_; }
  CONSTSHAPE_HOST_DEVICE constexpr T* end() const { return data_ + size(); }
  CONSTSHAPE_HOST_DEVICE constexpr T& operator[](std::integral auto index) const { return data_[index]; }

  /// The element at these coordinates, which are in memory order.
  CONSTSHAPE_HOST_DEVICE constexpr T& operator()(std::integral auto... coordinates) const {
    if constexpr (detail::Report<detail::CoordinateCheck<sizeof...(coordinates), Shape>>::failed ||
                  detail::had_error<Shape>)
      return *data_;
    else
      return data_[Shape::index(static_cast<std::int64_t>(coordinates)...)];
  }

 private:
  T* data_ = nullptr;
};

/// Elements held in place and set to zero, like a std::array. Make a large one static, or put it on the heap.
template <class T, class S>
class Buffer {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.

  CONSTSHAPE_HOST_DEVICE constexpr T* data() { return elements_; }
  CONSTSHAPE_HOST_DEVICE constexpr const T* data() const { return elements_; }
  static constexpr std::size_t size() { return Shape::size; }
  constexpr View<T, Shape> view() { return View<T, Shape>(data()); }  ///< Of all its elements.
  constexpr View<const T, Shape> view() const { return View<const T, Shape>(data()); }

  constexpr T* begin() { return data(); }
  constexpr T* end() { return data() + size(); }
  constexpr const T* begin() const { return data(); }
  constexpr const T* end() const { return data() + size(); }
  constexpr T& operator[](std::integral auto index) { return elements_[index]; }
  constexpr const T& operator[](std::integral auto index) const { return elements_[index]; }
  constexpr T& operator()(std::integral auto... coordinates) { return view()(coordinates...); }
  constexpr const T& operator()(std::integral auto... coordinates) const { return view()(coordinates...); }

 private:
  T elements_[static_cast<std::size_t>(Shape::size)]{};
};

}  // namespace constshape
