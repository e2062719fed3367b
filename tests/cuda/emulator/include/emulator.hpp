#pragma once

// How a test steers and watches the emulated GPU.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace emulator {

/// The order of a grid's blocks, a block's warps and a warp's lanes. A thread runs until it has to wait, and a warp
/// until all of it is at a barrier, so a missing barrier has its worst effect in one order or another.
enum class Order : std::uint8_t { forwards, backwards, shuffled };

inline constexpr Order orders[] = {Order::forwards, Order::backwards, Order::shuffled};
inline Order order = Order::forwards;

/// Memory that the kernel before may still be using, if this one starts early.
using Pending = std::vector<std::span<const std::byte>>;

/// Calls `kernel` as each thread of each block, and returns when all are done. If memory is pending, each warp must
/// call `cudaGridDependencySynchronize`, and until then AddressSanitizer reports any use of that memory.
void launch(dim3 grid, dim3 block, const std::function<void()>& kernel, const Pending& pending = {},
            std::size_t dynamic_shared_bytes = 0);

/// What the kernels claim to be compiled for.
inline int target = 110;

/// Whether the GPU claims to share the CPU's memory, as a Jetson's does.
inline bool integrated = false;

/// What events measure: each launch moves their clock on by this many milliseconds.
inline std::function<double(dim3 grid, dim3 block)> launch_time;

struct Counts {
  int calls = 0;  ///< Of the runtime, but for those that release something.
  int allocations = 0;
  int copies = 0;
  int graph_launches = 0;
  int node_updates = 0;
  int early_starts = 0;  ///< Kernels that ran before their inputs were ready.
  int triggers = 0;      ///< Kernels that let the next one start beside them.
};

inline Counts counts;

/// Allocations, graphs and streams that have not been released.
int live_resources();

/// The call that `counts.calls` numbers thus returns `error` and does nothing.
struct Failure {
  int call = -1;
  cudaError_t error = cudaSuccess;
};

inline Failure failure;

}  // namespace emulator
