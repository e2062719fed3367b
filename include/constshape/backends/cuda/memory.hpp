#pragma once

// Typed memory that a GPU can reach.

#include <constshape/backends/common/owner.hpp>
#include <constshape/backends/cuda/allocation.hpp>
#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/device_views.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/shape/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::cuda {

/// Device memory, at first undefined. If it could not be allocated or has been moved from, `status()` says so, as does
/// each copy. It is freed once its device is idle.
template <class T, class S>
class DeviceBuffer {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.
  using OnDevice = void;     ///< Not part of the interface.

  const Status& status() const { return memory_.status(); }  ///< A failure if it holds no memory.
  T* data() { return on_device(); }
  const T* data() const { return on_device(); }
  static constexpr std::size_t size() { return Shape::size; }

  /// Of all its elements. For a temporary it does not compile.
  DeviceView<T, Shape> view() & CONSTSHAPE_DETAIL_LIFETIME_BOUND { return *this; }
  DeviceView<const T, Shape> view() const& CONSTSHAPE_DETAIL_LIFETIME_BOUND { return *this; }
  DeviceView<T, Shape> view() const&& {
    detail::ErrorOf<detail::DanglingView<DeviceBuffer>>::report();
    return DeviceView<T, Shape>(static_cast<T*>(nullptr));
  }

  /// `upload` copies from a view, a buffer or a container on the host, and `download` to one. Each follows the work
  /// that is already on the stream, or with no stream all of the device's, and returns when the copy is complete.
  template <class From>
  Status upload(const From& from, cudaStream_t stream = nullptr) {
    if constexpr (fits<const From, const T>)
      return status() ? memory_->upload(detail::bind_argument<const T, Shape, 1>(from), stream) : status();
    else
      return {};
  }

  template <class To>
  Status download(To&& to, cudaStream_t stream = nullptr) const {
    if constexpr (fits<To, T>)
      return status() ? memory_->download(detail::bind_argument<T, Shape, 1>(to), stream) : status();
    else
      return {};
  }

 private:
  template <class OnHost, class Element>
  static constexpr bool fits = !detail::Report<detail::ViewCheck<OnHost, Element, Shape, 1>>::failed;

  T* on_device() const { return status() ? static_cast<T*>(memory_->on_device()) : nullptr; }

  detail::Owner<detail::Allocation, detail::WaitAndDelete> memory_{std::in_place, detail::MemoryKind::device,
                                                                   size() * sizeof(T)};
};

/// Pinned host memory, set to zero, that the GPU can work on in place. A Jetson's CPU and GPU share their memory, so
/// there this saves copies. It is freed once its device is idle. If `status()` is a failure, its pointers and
/// views are null, and asking for an element prints that failure and aborts.
template <class T, class S>
class MappedBuffer {
 public:
  using Shape = ShapeOf<S>;  ///< The shape type.

  const Status& status() const { return memory_.status(); }  ///< A failure if it holds no memory.
  T* data() { return on_host(); }
  const T* data() const { return on_host(); }
  static constexpr std::size_t size() { return Shape::size; }

  /// `view` is for the host, and `device_view` for the GPU. For a temporary they do not compile.
  View<T, Shape> view() & CONSTSHAPE_DETAIL_LIFETIME_BOUND { return View<T, Shape>(data()); }
  View<const T, Shape> view() const& CONSTSHAPE_DETAIL_LIFETIME_BOUND { return View<const T, Shape>(data()); }
  View<T, Shape> view() const&& {
    detail::ErrorOf<detail::DanglingView<MappedBuffer>>::report();
    return View<T, Shape>(static_cast<T*>(nullptr));
  }
  DeviceView<T, Shape> device_view() & CONSTSHAPE_DETAIL_LIFETIME_BOUND { return DeviceView<T, Shape>(on_device()); }
  DeviceView<const T, Shape> device_view() const& CONSTSHAPE_DETAIL_LIFETIME_BOUND {
    return DeviceView<const T, Shape>(on_device());
  }
  DeviceView<T, Shape> device_view() const&& {
    detail::ErrorOf<detail::DanglingView<MappedBuffer>>::report();
    return DeviceView<T, Shape>(static_cast<T*>(nullptr));
  }

  T* begin() { return elements().data(); }
  T* end() { return begin() + size(); }
  const T* begin() const { return elements().data(); }
  const T* end() const { return begin() + size(); }
  T& operator[](detail::IntegerOrConstant auto index) { return begin()[index]; }
  const T& operator[](detail::IntegerOrConstant auto index) const { return begin()[index]; }
  T& operator()(detail::IntegerOrConstant auto... coordinates) { return elements()(coordinates...); }
  const T& operator()(detail::IntegerOrConstant auto... coordinates) const { return elements()(coordinates...); }

 private:
  T* on_host() const { return status() ? static_cast<T*>(memory_->on_host()) : nullptr; }
  T* on_device() const { return status() ? static_cast<T*>(memory_->on_device()) : nullptr; }

  View<T, Shape> elements() const {
    if (!status()) detail::abort_on_use(detail::Allocation::noun, status());
    return View<T, Shape>(on_host());
  }

  detail::Owner<detail::Allocation, detail::WaitAndDelete> memory_{std::in_place, detail::MemoryKind::mapped,
                                                                   size() * sizeof(T)};
};

}  // namespace constshape::cuda
