#pragma once

// Views of memory that only the GPU can read.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/shape/strided_view.hpp>
#include <constshape/shape/subview.hpp>
#include <constshape/shape/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cuda {

/// Contiguous elements at an address that is valid on the device, which someone else owns. `T` may be const. Only
/// device code can read them, and nothing that works on the host accepts this view.
template <class T, class S>
class DeviceView {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.
  using OnDevice = void;     ///< Not part of the interface.
  using Borrows = void;      ///< Not part of the interface.

  /// The caller vouches that `data` holds `Shape::size` elements of device, managed or mapped memory.
  CONSTSHAPE_HOST_DEVICE constexpr explicit DeviceView(T* data) : data_(data) {}

  /// From a device buffer or a device view. A wrong shape is an error that names the axis.
  template <detail::Shaped Other>
    requires(detail::is_on_device<Other> && !std::is_same_v<std::remove_cvref_t<Other>, DeviceView> &&
             !detail::TemporaryBuffer<Other>)
  CONSTSHAPE_HOST_DEVICE constexpr DeviceView(Other&& other) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (detail::Report<detail::ViewCheck<Other, T, Shape, 0, true>>::passed) data_ = detail::origin_of(other);
  }

  /// A temporary buffer can be passed to a function that takes a view. It dies at the end of that statement.
  template <detail::TemporaryBuffer Other>
    requires detail::is_on_device<Other>
  CONSTSHAPE_HOST_DEVICE constexpr DeviceView(
      Other&& other CONSTSHAPE_DETAIL_LIFETIME_BOUND)  // NOLINT(bugprone-forwarding-reference-overload)
      : DeviceView(other) {}

  /// Not part of the interface: it gives an error that says what to write.
  template <detail::TemporaryBuffer Other>
  constexpr DeviceView& operator=(Other&& /*other*/) {
    detail::ErrorOf<detail::DanglingView<Other>>::report();
    return *this;
  }

  CONSTSHAPE_HOST_DEVICE constexpr T* data() const { return data_; }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }
  __device__ T& operator[](std::integral auto index) const { return data_[index]; }

  /// The element at these coordinates, which are in memory order.
  __device__ T& operator()(std::integral auto... coordinates) const {
    return data_[Shape::index(static_cast<std::int64_t>(coordinates)...)];
  }

 private:
  T* data_ = nullptr;
};

/// As `DeviceView`, for elements with gaps: rows from `cudaMallocPitch`, or a part of a device view or buffer.
template <class T, class S>
class DeviceStridedView {
  using Elements = StridedView<T, S>;

 public:
  using Shape = ShapeOf<S>;  ///< The shape type.
  using OnDevice = void;     ///< Not part of the interface.
  using Borrows = void;      ///< Not part of the interface.

  /// Rows that lie a pitch apart. The caller vouches that `data` holds them all, in device, managed or mapped memory. A
  /// pitch that is too short, or splits an element, ends the program.
  template <class Bytes, class = typename detail::Report<detail::PitchCheck<T, Shape, Bytes>>::Done>
  CONSTSHAPE_HOST_DEVICE constexpr DeviceStridedView(T* data, Pitch<Bytes> pitch) : elements_(data, pitch) {}

  /// As that constructor, but it returns a misfit.
  template <class Bytes, class = typename detail::Report<detail::PitchCheck<T, Shape, Bytes>>::Done>
  CONSTSHAPE_HOST_DEVICE static constexpr ViewOrError<DeviceStridedView> try_from(T* data, Pitch<Bytes> pitch) {
    const auto found = detail::locate_rows<T, Shape>(data, detail::value_of(pitch.bytes));
    return {DeviceStridedView(found.origin, found.strides), found.misfit};
  }

  /// From a device buffer or a device view. A wrong shape is an error that names the axis.
  template <detail::Shaped Other>
    requires(detail::is_on_device<Other> && !std::is_same_v<std::remove_cvref_t<Other>, DeviceStridedView>)
  CONSTSHAPE_HOST_DEVICE constexpr DeviceStridedView(Other&& other) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (detail::Report<detail::ViewCheck<Other, T, Shape, 0, true, detail::Spacing::strided>>::passed)
      elements_ = Elements(detail::origin_of(other), detail::strides_of(other));
  }

  /// Not part of the interface.
  CONSTSHAPE_HOST_DEVICE constexpr DeviceStridedView(T* origin, detail::AxisNumbers strides)
      : elements_(origin, strides) {}

  /// `origin`, `strides` and the indexing are those of a `StridedView`.
  CONSTSHAPE_HOST_DEVICE constexpr T* origin() const { return elements_.origin(); }
  CONSTSHAPE_HOST_DEVICE constexpr detail::AxisNumbers strides() const { return elements_.strides(); }
  CONSTSHAPE_HOST_DEVICE static constexpr std::size_t size() { return Shape::size; }
  __device__ T& operator[](std::integral auto index) const { return elements_[index]; }
  __device__ T& operator()(std::integral auto... coordinates) const { return elements_(coordinates...); }

 private:
  Elements elements_{nullptr, detail::AxisNumbers{}};
};

}  // namespace constshape::cuda

namespace constshape::detail {

template <>
struct Views<true> {
  template <class T, class Shape>
  using Packed = cuda::DeviceView<T, Shape>;
  template <class T, class Shape>
  using Strided = cuda::DeviceStridedView<T, Shape>;
};

}  // namespace constshape::detail
