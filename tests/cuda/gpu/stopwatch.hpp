#pragma once

#include <constshape/backends/cuda/runtime.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "tensors.hpp"

#define REQUIRE_CUDA(call) ::bench::require(CONSTSHAPE_DETAIL_CUDA_CALL(call))

namespace bench {

/// Its stream and its events last as long as the program.
class Stopwatch {
 public:
  static constexpr int calls = 20;

  Stopwatch() {
    REQUIRE_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    REQUIRE_CUDA(cudaEventCreate(&start_));
    REQUIRE_CUDA(cudaEventCreate(&stop_));
  }

  cudaStream_t stream() const { return stream_; }

  /// The GPU's time for one of `count` calls in a row, in microseconds.
  float on_device(const std::function<void()>& enqueue, int count = calls) const {
    return median([&] {
      enqueue();  // Keeps the GPU busy while the host makes the calls that are timed.
      REQUIRE_CUDA(cudaEventRecord(start_, stream_));
      for (int i = 0; i < count; ++i) enqueue();
      REQUIRE_CUDA(cudaEventRecord(stop_, stream_));
      REQUIRE_CUDA(cudaEventSynchronize(stop_));
      float milliseconds = 0;
      REQUIRE_CUDA(cudaEventElapsedTime(&milliseconds, start_, stop_));
      return milliseconds * 1000 / static_cast<float>(count);
    });
  }

  /// The same within a graph, so that a library does not pay for launching from the host.
  float in_graph(const std::function<void()>& enqueue) const {
    enqueue();  // A library loads its kernels on first use.
    require(wait_for(stream_));
    const ExecutableGraph graph = captured([&] {
      for (int i = 0; i < calls; ++i) enqueue();
    });
    return on_device([&] { REQUIRE_CUDA(cudaGraphLaunch(graph.get(), stream_)); }, 1) / calls;
  }

  /// The host's time for a call that waits.
  static float on_host(const std::function<void()>& run) {
    return median([&] {
      const auto start = Clock::now();
      for (int i = 0; i < calls; ++i) run();
      return std::chrono::duration<float, std::micro>(Clock::now() - start).count() / calls;
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// An idle GPU lowers its clocks, so the first times are dropped.
  static float median(const std::function<float()>& measure) {
    const auto warm = Clock::now() + std::chrono::milliseconds(2);
    while (Clock::now() < warm) measure();
    std::vector<float> times(7);
    for (float& time : times) time = measure();
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  /// The capture is ended whatever happens, so that the stream stays of use.
  ExecutableGraph captured(const std::function<void()>& enqueue) const {
    cudaGraph_t graph = nullptr;
    REQUIRE_CUDA(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    try {
      enqueue();
    } catch (...) {
      if (CONSTSHAPE_DETAIL_CUDA_CALL(cudaStreamEndCapture(stream_, &graph))) LaunchGraph(graph).reset();
      throw;
    }
    REQUIRE_CUDA(cudaStreamEndCapture(stream_, &graph));
    const LaunchGraph owner(graph);
    cudaGraphExec_t executable = nullptr;
    REQUIRE_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    return ExecutableGraph(executable);
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace bench
