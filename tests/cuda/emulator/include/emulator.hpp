#pragma once

// How a test steers and watches the emulated GPU.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

namespace emulator {

/// The order of a grid's blocks, a block's warps and a warp's lanes. A thread runs until it has to wait, and a warp
/// until all of it is at a barrier, so a missing barrier has its worst effect in one order or another.
enum class Order : std::uint8_t { forwards, backwards, shuffled };

inline constexpr Order orders[] = {Order::forwards, Order::backwards, Order::shuffled};
inline Order order = Order::forwards;

/// Calls `kernel` as each thread of each block, and returns when all are done.
void launch(dim3 grid, dim3 block, const std::function<void()>& kernel);

struct Counts {
  int calls = 0;  ///< Of the runtime, but for those that release something.
  int allocations = 0;
  int copies = 0;
  int graph_launches = 0;
  int node_updates = 0;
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
