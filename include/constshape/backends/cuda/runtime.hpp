#pragma once

// Checked calls of the CUDA runtime, and owners of what they return.

#include <constshape/weights/status.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

/// Makes a call of the runtime, and gives its outcome as a Status.
#define CONSTSHAPE_DETAIL_CUDA_CALL(call) ::constshape::cuda::detail::outcome(call, #call)

/// Returns a Status from the enclosing function if it is a failure.
#define CONSTSHAPE_DETAIL_TRY(status) \
  if (::constshape::Status failure = (status); !failure) return failure

#define CONSTSHAPE_DETAIL_CUDA_TRY(call) CONSTSHAPE_DETAIL_TRY(CONSTSHAPE_DETAIL_CUDA_CALL(call))

namespace constshape::cuda::detail {

inline const char* advice_for(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return " There is no NVIDIA driver, or it is older than this program's CUDA. Install one, or use cpu::Engine.";
    case cudaErrorNoDevice: return " There is no GPU to run on. Check CUDA_VISIBLE_DEVICES, or use cpu::Engine.";
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorNoKernelImageForDevice: return " Build for this GPU: see nvcc's -arch, or CMAKE_CUDA_ARCHITECTURES.";
    case cudaErrorStreamCaptureImplicit:
      return " The default stream cannot be used while another is being captured. Pass a stream of your own.";
    default: return "";
  }
}

inline Status outcome(cudaError_t error, std::string_view call) {
  if (error == cudaSuccess) return {};
  static_cast<void>(cudaGetLastError());  // Else the caller would find it again, after a launch of their own.
  return Status::error(std::string(call.substr(0, call.find('('))) + " failed: " + cudaGetErrorString(error) + "." +
                       advice_for(error));
}

inline Status null_argument(std::size_t number) {
  return Status::error("argument " + std::to_string(number) + " is null. If it is a buffer, see its status().");
}

/// A destructor has nobody to tell. A release fails only once the context is broken, which the next call reports.
template <auto Function>
struct Release {
  void operator()(auto* handle) const { static_cast<void>(Function(handle)); }
};

enum class MemoryKind : std::uint8_t { host, device, mapped };

using DeviceMemory = std::unique_ptr<void, Release<cudaFree>>;
using MappedMemory = std::unique_ptr<void, Release<cudaFreeHost>>;
using LaunchGraph = std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, Release<cudaGraphDestroy>>;
using ExecutableGraph = std::unique_ptr<std::remove_pointer_t<cudaGraphExec_t>, Release<cudaGraphExecDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release<cudaEventDestroy>>;

inline Status allocate(DeviceMemory& memory, std::size_t bytes) {
  void* address = nullptr;
  if (bytes > 0) CONSTSHAPE_DETAIL_CUDA_TRY(cudaMalloc(&address, bytes));
  memory.reset(address);
  return {};
}

/// Host memory that kernels can reach, at `on_device`. It starts as zeros.
inline Status allocate(MappedMemory& memory, void*& on_device, std::size_t bytes) {
  void* address = nullptr;
  CONSTSHAPE_DETAIL_CUDA_TRY(cudaHostAlloc(&address, bytes, cudaHostAllocMapped));
  memory.reset(address);
  std::memset(address, 0, bytes);
  return CONSTSHAPE_DETAIL_CUDA_CALL(cudaHostGetDevicePointer(&on_device, address, 0));
}

inline Status enqueue_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  if (to == from || bytes == 0) return {};
  return CONSTSHAPE_DETAIL_CUDA_CALL(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

inline Status find_capture(cudaStream_t stream, bool& capturing) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  CONSTSHAPE_DETAIL_CUDA_TRY(cudaStreamIsCapturing(stream, &capture));
  capturing = capture != cudaStreamCaptureStatusNone;
  return {};
}

/// Comes before anything that waits or allocates, since to try either would spoil the caller's capture.
inline Status refuse_capture(cudaStream_t stream) {
  bool capturing = false;
  CONSTSHAPE_DETAIL_TRY(find_capture(stream, capturing));
  if (!capturing) return {};
  return Status::error("the stream is being captured, so nothing can wait for it. Only enqueue can be captured.");
}

inline Status wait_for(cudaStream_t stream) { return CONSTSHAPE_DETAIL_CUDA_CALL(cudaStreamSynchronize(stream)); }

/// Waits even after a failure, so that nothing still uses the caller's memory.
inline Status finish(const Status& submitted, cudaStream_t stream) {
  const Status finished = wait_for(stream);
  return submitted ? finished : submitted;
}

/// Waits for every stream of a device, which need not be the current one.
inline Status wait_for_device(int device) {
  int current = 0;
  CONSTSHAPE_DETAIL_CUDA_TRY(cudaGetDevice(&current));
  if (current != device) CONSTSHAPE_DETAIL_CUDA_TRY(cudaSetDevice(device));
  Status waited = CONSTSHAPE_DETAIL_CUDA_CALL(cudaDeviceSynchronize());
  if (current != device) CONSTSHAPE_DETAIL_CUDA_TRY(cudaSetDevice(current));
  return waited;
}

/// cudaFree need not wait for the kernels that use its memory. If the wait fails, a leak is the lesser harm.
struct WaitAndDelete {
  void operator()(auto* object) const {
    if (object->wait_until_unused()) delete object;
  }
};

inline Status copy_and_wait(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  CONSTSHAPE_DETAIL_TRY(enqueue_copy(to, from, bytes, stream));
  return wait_for(stream);
}

}  // namespace constshape::cuda::detail
