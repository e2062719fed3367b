#pragma once

// What has a static shape, and whether it can stand where another type is expected.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/container.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/expect.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/strides.hpp>

#include <type_traits>
#include <utility>

namespace constshape {

/// A view or a buffer: contiguous memory whose element type and shape are static.
template <class T>
concept Typed = StaticShape<typename std::remove_cvref_t<T>::Shape> && requires(T& typed) { typed.data(); };

namespace detail {

template <class T>
using ShapeIn = typename std::remove_cvref_t<T>::Shape;

/// A strided view has no `data`, so that no code can take it for contiguous memory.
template <class T>
concept HasStrides = StaticShape<ShapeIn<T>> && requires(T& view) { view.origin(); };

template <class T>
concept Shaped = Typed<T> || HasStrides<T>;

CONSTSHAPE_DETAIL_MAY_CALL_HOST
template <Shaped Tensor>
CONSTSHAPE_HOST_DEVICE constexpr auto* origin_of(Tensor& tensor) {
  if constexpr (Typed<Tensor>)
    return tensor.data();
  else
    return tensor.origin();
}

template <Shaped Tensor>
CONSTSHAPE_HOST_DEVICE constexpr AxisNumbers strides_of([[maybe_unused]] Tensor& tensor) {
  if constexpr (Typed<Tensor>)
    return packed_strides(extents_of<ShapeIn<Tensor>>());
  else
    return tensor.strides();
}

template <Shaped T>
using Pointee = std::remove_pointer_t<decltype(origin_of(std::declval<T&>()))>;

template <class T>
inline constexpr bool is_on_device = requires { typename std::remove_cvref_t<T>::OnDevice; };

/// Whether its elements outlive it.
template <class T>
inline constexpr bool is_view = requires { typename std::remove_cvref_t<T>::Borrows; };

template <class T>
inline constexpr bool is_temporary_owner = !std::is_lvalue_reference_v<T> && !is_view<T>;

constexpr Fault temporary_buffer() {
  return make_fault(FaultKind::no_view, {"the buffer is ", say("a temporary", Label::got),
                                         ", and would die before its view. Give it a name first."});
}

template <class T>
concept TemporaryBuffer = Shaped<T> && is_temporary_owner<T>;

/// For a use of a temporary buffer that is never needed to pass it to a function.
template <class Buffer>
struct DanglingView {
  static constexpr bool failed = true;
  static constexpr Fault fault() { return temporary_buffer(); }
};

/// Checks that `Got` can stand for memory of `T` and `Shape`. `Argument` counts from 1, or is 0 outside a call.
template <class Got, class T, class Shape, int Argument = 0, bool DeviceAllowed = false,
          Spacing Needed = (Argument > 0 ? Spacing::strided : Spacing::packed)>
struct ViewCheck : ContainerCheck<Got, T, Shape, Needed, Argument> {};

template <Shaped Got, class T, class Shape, int Argument, bool DeviceAllowed, Spacing Needed>
struct ViewCheck<Got, T, Shape, Argument, DeviceAllowed, Needed> {
  using Compared = Difference<Of<std::remove_const_t<Pointee<Got>>, ShapeIn<Got>>, Of<std::remove_const_t<T>, Shape>>;
  static constexpr bool misplaced = is_on_device<Got> && !DeviceAllowed;
  static constexpr bool loses_const = std::is_const_v<Pointee<Got>> && !std::is_const_v<T> && !had_error<Shape>;
  static constexpr bool has_gaps = Needed == Spacing::packed && !Typed<Got>;
  // A View may be made of a temporary buffer, since that is how one is passed to a function.
  static constexpr bool dangles = Needed == Spacing::strided && Argument == 0 && is_temporary_owner<Got>;
  static constexpr bool loses_result =
      Argument > 0 && !std::is_const_v<T> && is_temporary_owner<Got> && !had_error<Shape>;
  static constexpr bool failed = Compared::failed || loses_const || misplaced || has_gaps || dangles || loses_result;

  /// Whether there is anything to convert: not after this error, nor after an earlier one.
  static constexpr bool passed = !failed && !had_error<Shape> && !had_error<ShapeIn<Got>>;

  static constexpr Fault fault() {
    const Phrase noun = Argument > 0 ? "argument " : "the view";
    const Phrase number = Argument > 0 ? say(Argument, Label::argument) : "";
    if (Compared::failed)
      return Compared::describe(FaultKind::wrong_view, {noun, number, " is "}, " Declare it with the expected type.");
    if (misplaced || loses_const)
      return make_fault(
          FaultKind::wrong_view,
          {noun, number, " is ", say(misplaced ? "in device memory" : "const", Label::got),
           misplaced ? ", and is used on the host. Copy it first." : ", and is written to. Drop the const."});
    if (dangles) return temporary_buffer();
    if (loses_result) return lost_result(Argument);
    return make_fault(FaultKind::no_view, {"the view is ", say("strided", Label::got), ", and contiguous elements are ",
                                           "expected. Take a StridedView, or fill a Buffer with copy_elements."});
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

/// For two arguments that no constructor of a view takes.
template <class T, class... Arguments>
struct WrongPair {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_view,
                      {"for a pointer and a size, write ", say("View(std::span(data, size))", Label::expected),
                       ". For padded rows, write ", say("StridedView(data, Pitch{bytes})", Label::expected),
                       ". In both, data must point to ", std::is_const_v<T> ? "" : "non-const ",
                       say_type<std::remove_const_t<T>>(Label::element), "."});
  }
};

/// What a view's constructor checks as a container. One that is none gets an error that says so.
template <class T>
concept Unshaped = !Shaped<T> && (std::is_class_v<std::remove_cvref_t<T>> || std::is_array_v<std::remove_cvref_t<T>>);

/// Memory, and a size or a pitch. Any other pair in braces is left to the other overloads of a user's function.
template <class First, class Second>
concept MemoryAndSize = !std::is_arithmetic_v<std::remove_cvref_t<First>> &&
                        (IntegerOrConstant<Second> || requires(Second pitch) { pitch.bytes; });

template <class Pointer, class T>
concept PointerTo = std::is_pointer_v<std::remove_reference_t<Pointer>> && std::is_convertible_v<Pointer, T*>;

}  // namespace detail
}  // namespace constshape
