#pragma once

#include <constshape/cuda/runtime.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "layer.hpp"

#define REQUIRE_CUDA(call) ::bench::require(CONSTSHAPE_DETAIL_CUDA_CALL(call))

namespace bench {

/// Its stream and its events last as long as the program.
class Stopwatch {
 public:
  Stopwatch() {
    REQUIRE_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    REQUIRE_CUDA(cudaEventCreate(&start_));
    REQUIRE_CUDA(cudaEventCreate(&stop_));
  }

  cudaStream_t stream() const { return stream_; }

  /// For one call. The median over replays of a graph of many calls, so that nobody pays for launching from the host.
  float microseconds(const std::function<void()>& enqueue) const {
    constexpr int calls = 50;
    enqueue();  // A library loads its kernels on first use.
    require(wait_for(stream_));
    const ExecutableGraph graph = captured([&] {
      for (int i = 0; i < calls; ++i) enqueue();
    });

    // An idle GPU lowers its clocks, so the first replays are dropped.
    const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
    while (std::chrono::steady_clock::now() < warm) milliseconds(graph);
    std::vector<float> times(9);
    for (float& time : times) time = milliseconds(graph);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2] * 1000 / calls;
  }

 private:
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

  /// The first launch keeps the GPU busy while the host makes the second, which is the one that is timed.
  float milliseconds(const ExecutableGraph& graph) const {
    REQUIRE_CUDA(cudaGraphLaunch(graph.get(), stream_));
    REQUIRE_CUDA(cudaEventRecord(start_, stream_));
    REQUIRE_CUDA(cudaGraphLaunch(graph.get(), stream_));
    REQUIRE_CUDA(cudaEventRecord(stop_, stream_));
    REQUIRE_CUDA(cudaEventSynchronize(stop_));
    float elapsed = 0;
    REQUIRE_CUDA(cudaEventElapsedTime(&elapsed, start_, stop_));
    return elapsed;
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace bench
