#pragma once

// The part of a buffer that does not depend on its type.

#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/runtime.hpp>

#include <cstddef>

namespace constshape::cuda::detail {

/// Memory on the current device, or mapped to it. Any of that device's streams may use it.
class Allocation {
 public:
  static constexpr const char* noun = "buffer";

  Allocation(MemoryKind kind, std::size_t bytes) : bytes_(bytes), status_(allocate_as(kind)) {}

  const Status& status() const { return status_; }
  void* on_host() const { return mapped_memory_.get(); }
  void* on_device() const { return on_device_; }

  Status wait_until_unused() const { return on_device_ != nullptr ? wait_for_device(device_) : Status(); }

  Status upload(const Binding& from, cudaStream_t stream) const {
    CONSTSHAPE_DETAIL_TRY(prepare_copy(from, stream));
    return finish(from.copy_to(on_device_, stream), stream);
  }

  Status download(const Binding& to, cudaStream_t stream) const {
    CONSTSHAPE_DETAIL_TRY(prepare_copy(to, stream));
    return finish(to.copy_from(on_device_, stream), stream);
  }

 private:
  /// The default stream stands for them all: by itself it would not wait for a non-blocking one.
  Status prepare_copy(const Binding& host, cudaStream_t stream) const {
    CONSTSHAPE_DETAIL_TRY(host.check(1));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream));
    return stream == nullptr ? wait_for_device(device_) : Status();
  }

  Status allocate_as(MemoryKind kind) {
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGetDevice(&device_));
    if (kind == MemoryKind::mapped) return allocate(mapped_memory_, on_device_, bytes_);
    CONSTSHAPE_DETAIL_TRY(allocate(device_memory_, bytes_));
    on_device_ = device_memory_.get();
    return {};
  }

  std::size_t bytes_;
  int device_ = 0;
  DeviceMemory device_memory_;
  MappedMemory mapped_memory_;
  void* on_device_ = nullptr;
  Status status_;  ///< Last, because allocating fills the others.
};

}  // namespace constshape::cuda::detail
