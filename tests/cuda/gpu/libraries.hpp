#pragma once

// A layer's time in cuDNN or cuBLAS, with no bias, residual or activation. In float, TF32 is ruled out. In fp16 the
// tensors are fp16 too, and the sums float.

#include <constshape/backends/cuda/product.hpp>

#include <cublas_v2.h>
#include <cudnn.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "stopwatch.hpp"

#define REQUIRE_LIBRARY(call) ::bench::require_library(call, #call)

namespace bench {

inline void require_library(cudnnStatus_t status, const std::string& call) {
  if (status != CUDNN_STATUS_SUCCESS) throw std::runtime_error(call + " failed: " + cudnnGetErrorString(status));
}

inline void require_library(cublasStatus_t status, const std::string& call) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(call + " failed: " + cublasGetStatusString(status));
}

/// Its handles last as long as the program.
class Libraries {
 public:
  explicit Libraries(const Stopwatch& stopwatch) : stopwatch_(stopwatch) {
    REQUIRE_LIBRARY(cudnnCreate(&cudnn_));
    REQUIRE_LIBRARY(cudnnSetStream(cudnn_, stopwatch.stream()));
    REQUIRE_LIBRARY(cublasCreate(&cublas_));
    REQUIRE_LIBRARY(cublasSetStream(cublas_, stopwatch.stream()));
    // Without this, each captured call may allocate.
    REQUIRE_LIBRARY(cublasSetWorkspace(cublas_, cublas_workspace_.get(), cublas_workspace_bytes));
  }

  float dense(const Conv& g, bool fp16) const {
    const MatrixSizes p = product_of(g);
    const DeviceMemory in = filled(p.rows * p.depth);
    const DeviceMemory weights = filled(p.depth * p.columns);
    const DeviceMemory out = filled(p.rows * p.columns);
    const cudaDataType type = fp16 ? CUDA_R_16F : CUDA_R_32F;
    const auto time = [&](cublasOperation_t order, int pitch) {
      return stopwatch_.in_graph([&] {
        REQUIRE_LIBRARY(cublasGemmEx(cublas_, order, CUBLAS_OP_N, p.columns, p.rows, p.depth, &one, weights.get(), type,
                                     pitch, in.get(), type, p.depth, &zero, out.get(), type, p.columns,
                                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
      });
    };
    return std::min(time(CUBLAS_OP_N, p.columns), time(CUBLAS_OP_T, p.depth));
  }

  /// The better of the two layouts, or NaN if neither works.
  float convolution(const Conv& g, int groups, bool fp16) const {
    return std::fmin(in_layout(CUDNN_TENSOR_NHWC, g, groups, fp16), in_layout(CUDNN_TENSOR_NCHW, g, groups, fp16));
  }

 private:
  static constexpr float one = 1;
  static constexpr float zero = 0;
  static constexpr std::size_t cublas_workspace_bytes = 32 << 20;

  /// Small normal numbers, read as float or as fp16.
  static DeviceMemory filled(int count) {
    return uploaded(std::vector<unsigned>(static_cast<std::size_t>(count), 0x2C2C2C2C));
  }

  /// cuDNN pads both sides alike, so a larger pad at the end becomes more input.
  static int input_along(const Conv& g, int axis) {
    const PlacedWindow& w = g.windows[axis];
    return std::max(g.input[axis], w.position(g.space[loop::depth + axis] - 1, w.kernel - 1) + 1 - w.pad_before);
  }

  template <auto Destroy, class Descriptor>
  static std::unique_ptr<Descriptor, Release<Destroy>> describe(cudnnStatus_t (*create)(Descriptor**)) {
    Descriptor* descriptor = nullptr;
    REQUIRE_LIBRARY(create(&descriptor));
    return std::unique_ptr<Descriptor, Release<Destroy>>(descriptor);
  }

  /// cuDNN ranks its algorithms outside a graph, where launches weigh more, so its first few are all timed.
  float in_layout(cudnnTensorFormat_t format, const Conv& g, int groups, bool fp16) const {
    const PlacedWindow& h = g.windows[1];
    const PlacedWindow& w = g.windows[2];
    const cudnnDataType_t type = fp16 ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
    const DeviceMemory in = filled(groups * g.channels * input_along(g, 1) * input_along(g, 2));
    const DeviceMemory weights = filled(g.taps() * g.channels * g.filters());
    const DeviceMemory out = filled(volume(g.space));
    const auto x = describe<cudnnDestroyTensorDescriptor>(cudnnCreateTensorDescriptor);
    const auto y = describe<cudnnDestroyTensorDescriptor>(cudnnCreateTensorDescriptor);
    const auto filter = describe<cudnnDestroyFilterDescriptor>(cudnnCreateFilterDescriptor);
    const auto conv = describe<cudnnDestroyConvolutionDescriptor>(cudnnCreateConvolutionDescriptor);
    REQUIRE_LIBRARY(cudnnSetTensor4dDescriptor(x.get(), format, type, 1, groups * g.channels, input_along(g, 1),
                                               input_along(g, 2)));
    REQUIRE_LIBRARY(
        cudnnSetTensor4dDescriptor(y.get(), format, type, 1, g.filters(), g.space[loop::height], g.space[loop::width]));
    REQUIRE_LIBRARY(
        cudnnSetFilter4dDescriptor(filter.get(), type, format, g.filters(), g.channels, h.kernel, w.kernel));
    REQUIRE_LIBRARY(cudnnSetConvolution2dDescriptor(conv.get(), h.pad_before, w.pad_before, h.stride, w.stride,
                                                    h.dilation, w.dilation, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    REQUIRE_LIBRARY(cudnnSetConvolutionGroupCount(conv.get(), groups));
    REQUIRE_LIBRARY(cudnnSetConvolutionMathType(conv.get(), fp16 ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH));

    cudnnConvolutionFwdAlgoPerf_t ranked[3]{};
    int found = 0;
    if (cudnnFindConvolutionForwardAlgorithm(cudnn_, x.get(), filter.get(), conv.get(), y.get(), 3, &found, ranked) !=
        CUDNN_STATUS_SUCCESS)
      return NAN;
    float best = NAN;
    for (const auto& algorithm : std::span(ranked, static_cast<std::size_t>(found))) {
      if (algorithm.status != CUDNN_STATUS_SUCCESS || algorithm.time > 3 * ranked[0].time) continue;
      try {
        if (fp16) REQUIRE_LIBRARY(cudnnSetConvolutionMathType(conv.get(), algorithm.mathType));
        // What the search reports may be for another kind of math.
        std::size_t bytes = 0;
        REQUIRE_LIBRARY(cudnnGetConvolutionForwardWorkspaceSize(cudnn_, x.get(), filter.get(), conv.get(), y.get(),
                                                                algorithm.algo, &bytes));
        bytes = std::max(bytes, algorithm.memory);
        const DeviceMemory workspace = allocated(bytes);
        const auto forward = [&] {
          REQUIRE_LIBRARY(cudnnConvolutionForward(cudnn_, &one, x.get(), in.get(), filter.get(), weights.get(),
                                                  conv.get(), algorithm.algo, workspace.get(), bytes, &zero, y.get(),
                                                  out.get()));
        };
        best = std::fmin(best, stopwatch_.in_graph(forward));
      } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "cuDNN's algorithm %d is left out: %s\n", algorithm.algo, error.what());
      }
    }
    return best;
  }

  const Stopwatch& stopwatch_;
  DeviceMemory cublas_workspace_ = allocated(cublas_workspace_bytes);
  cudnnHandle_t cudnn_ = nullptr;
  cublasHandle_t cublas_ = nullptr;
};

}  // namespace bench
