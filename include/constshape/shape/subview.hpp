#pragma once

// Views of a part of a view or a buffer. The part's shape is static, and its position need not be.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/strided_view.hpp>
#include <constshape/shape/strides.hpp>
#include <constshape/shape/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape {
namespace detail {

/// The types of the views of some memory. The CUDA back end adds its own.
template <bool OnDevice>
struct Views;

template <>
struct Views<false> {
  template <class T, class Shape>
  using Packed = View<T, Shape>;
  template <class T, class Shape>
  using Strided = StridedView<T, Shape>;
};

CONSTSHAPE_HOST_DEVICE constexpr Misfit check_start(std::int64_t start, std::int64_t last, Axis axis) {
  if (start >= 0 && start <= last) return {};
  return {"the part starts at %lld, and fits only from 0 to %lld.", start, last, axis};
}

/// Selects neighbouring axes of a shape, and gives them new extents.
template <Axis A, std::int64_t Count>
struct Section {
  static constexpr int count = 1;
  static constexpr std::int64_t extents[1] = {Count};
  static constexpr int first(const ShapeValue& shape) { return shape.position(A); }
  static constexpr Fault lacking(const ShapeValue& shape) { return no_such_axis(shape, A); }
};

template <std::int64_t... Extents>
struct SpatialSection {
  static constexpr int count = sizeof...(Extents);
  static constexpr std::int64_t extents[sizeof...(Extents) + 1] = {Extents...};
  static constexpr int first(const ShapeValue& shape) {
    return is_image(shape.layout()) && facts(shape.layout()).spatial_rank == count ? facts(shape.layout()).first_spatial
                                                                                   : -1;
  }
  static constexpr Fault lacking(const ShapeValue& shape) {
    if (!is_image(shape.layout()))
      return make_fault(FaultKind::wrong_layout, {"crop_view needs an image, such as NHWC or NCHW, and this is ",
                                                  say(shape), ". Use subview along each axis."});
    return make_fault(FaultKind::wrong_list_length,
                      {"there are ", say(count, Label::got), " extents for the ",
                       say(facts(shape.layout()).spatial_rank, Label::expected), " spatial axes of ", say(shape),
                       ". Give one for each, outermost first."});
  }
};

template <class Whole, class Selection>
struct PartShape {
  static constexpr int first = Selection::first(Whole::value);
  static constexpr ShapeValue value = [] {
    ShapeValue shape = Whole::value;
    for (int i = 0; first >= 0 && i < Selection::count; ++i) shape[first + i] = Selection::extents[i];
    return shape;
  }();

  /// The outermost axis along which the part is too large, or -1.
  static constexpr int too_large = [] {
    for (int i = 0; i < value.rank(); ++i)
      if (value[i] > Whole::value[i]) return i;
    return -1;
  }();

  static constexpr bool exists = first >= 0 && is_sound(value) && too_large < 0;
  static constexpr Fault fault() {
    if (first < 0) return Selection::lacking(Whole::value);
    if (too_large < 0) return unsound(value);
    return make_fault(
        FaultKind::out_of_range,
        {"along ", say(value.axis_at(too_large)), ", the part has ", say(value[too_large], Label::got), ", and ",
         say(Whole::value), " only ", say(Whole::value[too_large], Label::limit), ". Take a smaller part."});
  }
};

template <class Tensor, class Selection, class... Starts>
struct PartCheck {
  static constexpr bool failed = true;
  static constexpr bool passed = false;
  static constexpr Fault fault() {
    return make_fault(FaultKind::no_view, {"the whole has ", say("no static shape", Label::got),
                                           ". Make a View or a StridedView of it first."});
  }
};

template <Shaped Tensor, class Selection, class... Starts>
struct PartCheck<Tensor, Selection, Starts...> {
  using Whole = ShapeIn<Tensor>;
  using Part = PartShape<Whole, Selection>;

  /// A start that is not a constant is taken for 0.
  static constexpr Misfit misfit() {
    const std::int64_t starts[] = {value_of(Starts{})..., 0};
    for (int i = 0, at = Part::first; Part::exists && i < Selection::count && i < int{sizeof...(Starts)}; ++i, ++at)
      if (const Misfit found = check_start(starts[i], Whole::value[at] - Part::value[at], Whole::value.axis_at(at)))
        return found;
    return {};
  }

  static constexpr bool passed = !had_error<Whole> && !is_temporary_owner<Tensor> && Part::exists &&
                                 sizeof...(Starts) == Selection::count && !misfit();
  static constexpr bool failed = !passed && !had_error<Whole>;

  static constexpr Fault fault() {
    if (is_temporary_owner<Tensor>) return temporary_buffer();
    if (!Part::exists) return Part::fault();
    if (sizeof...(Starts) == Selection::count) return misfit().fault(FaultKind::out_of_range);
    return make_fault(FaultKind::wrong_list_length,
                      {"there are ", say(int{sizeof...(Starts)}, Label::got), " starts for the ",
                       say(Selection::count, Label::expected), " extents of the crop. Give one for each."});
  }
};

template <class Shape, int Position>
inline constexpr Axis axis_at_position = Shape::value.axis_at(Position);

template <class Whole, class Part>
inline constexpr bool is_packed_part = first_unpacked(extents_of<Part>(), packed_strides(extents_of<Whole>())) < 0;

template <class Selection, class Tensor, int... I>
CONSTSHAPE_HOST_DEVICE constexpr auto part_at(Tensor& tensor, const std::int64_t (&starts)[sizeof...(I)],
                                              std::integer_sequence<int, I...> /*selected*/) {
  using Whole = ShapeIn<Tensor>;
  using Shape = ShapeType<PartShape<Whole, Selection>>;
  constexpr int first = PartShape<Whole, Selection>::first;
  const Misfit misfits[] = {check_start(starts[I], extent_at<Whole, first + I> - extent_at<Shape, first + I>,
                                        axis_at_position<Whole, first + I>)...};
  Misfit misfit;
  for (const Misfit& found : misfits)
    if (!misfit) misfit = found;

  const AxisNumbers strides = strides_of(tensor);
  auto* origin = origin_of(tensor);
  // A buffer that could not be allocated has no origin, and neither have its parts, so that an engine refuses them.
  if (!misfit && origin != nullptr) origin += ((static_cast<std::ptrdiff_t>(starts[I]) * strides[first + I]) + ...);

  if constexpr (Typed<Tensor> && is_packed_part<Whole, Shape>) {
    using Result = typename Views<is_on_device<Tensor>>::template Packed<Pointee<Tensor>, Shape>;
    return ViewOrError<Result>(Result(origin), misfit);
  } else {
    using Result = typename Views<is_on_device<Tensor>>::template Strided<Pointee<Tensor>, Shape>;
    return ViewOrError<Result>(Result(origin, strides), misfit);
  }
}

/// The caller has reported a fault. It does so itself, because each template on the way adds to the error.
template <class Selection, bool Passed, class Tensor, class... Starts>
CONSTSHAPE_HOST_DEVICE constexpr auto part_of([[maybe_unused]] Tensor& tensor, [[maybe_unused]] Starts... starts) {
  if constexpr (Passed) {
    return part_at<Selection>(tensor, {value_of(starts)...}, std::make_integer_sequence<int, sizeof...(Starts)>{});
  } else {
    using StandIn = View<float, UnknownShape>;
    return ViewOrError<StandIn>(StandIn(static_cast<float*>(nullptr)), {});
  }
}

}  // namespace detail

/// `Count` neighbours along an axis of a view or a buffer, from `start`. The result is a `View` if its elements are
/// sure to be contiguous, and otherwise a `StridedView`; on the device, it is their counterpart. A start that is out of
/// range ends the program, or if it is a constant such as `2_c`, does not compile. `try_subview` returns that misfit.
template <Axis A, std::int64_t Count, class Whole, detail::IntegerOrConstant Start>
CONSTSHAPE_HOST_DEVICE constexpr auto subview(Whole&& whole, Start start) {
  using Part = detail::Section<A, Count>;
  return *detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Start>>::passed>(whole, start);
}

template <Axis A, std::int64_t Count, class Whole, detail::IntegerOrConstant Start>
CONSTSHAPE_HOST_DEVICE constexpr auto try_subview(Whole&& whole, Start start) {
  using Part = detail::Section<A, Count>;
  return detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Start>>::passed>(whole, start);
}

/// One image of a batch: a `subview` along N, which keeps that axis with an extent of 1.
template <class Whole, detail::IntegerOrConstant Index>
CONSTSHAPE_HOST_DEVICE constexpr auto image_view(Whole&& batch, Index index) {
  using Part = detail::Section<Axis::N, 1>;
  return *detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Index>>::passed>(batch, index);
}

/// One channel: a `subview` along C, which keeps that axis with an extent of 1.
template <class Whole, detail::IntegerOrConstant Index>
CONSTSHAPE_HOST_DEVICE constexpr auto channel_view(Whole&& whole, Index index) {
  using Part = detail::Section<Axis::C, 1>;
  return *detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Index>>::passed>(whole, index);
}

/// A `subview` along every spatial axis, outermost first: `crop_view<height, width>(image, top, left)`.
/// `try_crop_view` returns a misfit.
template <std::int64_t... Extents, class Whole, detail::IntegerOrConstant... Starts>
CONSTSHAPE_HOST_DEVICE constexpr auto crop_view(Whole&& image, Starts... starts) {
  using Part = detail::SpatialSection<Extents...>;
  return *detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Starts...>>::passed>(image, starts...);
}

template <std::int64_t... Extents, class Whole, detail::IntegerOrConstant... Starts>
CONSTSHAPE_HOST_DEVICE constexpr auto try_crop_view(Whole&& image, Starts... starts) {
  using Part = detail::SpatialSection<Extents...>;
  return detail::part_of<Part, detail::Report<detail::PartCheck<Whole, Part, Starts...>>::passed>(image, starts...);
}

}  // namespace constshape
