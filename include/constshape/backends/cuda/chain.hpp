#pragma once

// Kernels that run one after another, as one CUDA graph.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>

#include <cstddef>
#include <cstring>
#include <vector>

namespace constshape::cuda::detail {

/// It has no branches, because the arena's plan reuses memory in the order of the steps.
class Chain {
 public:
  struct Link {
    int step = 0;
    Launch launch;
    Arguments arguments;
    cudaEvent_t before = nullptr;  ///< Events to record around it, if it is being timed.
    cudaEvent_t after = nullptr;
  };

  /// Their arguments may be changed at any time. Launches that are already on a stream keep those that they had.
  std::vector<Link> links;

  Status instantiate() {
    cudaGraph_t graph = nullptr;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGraphCreate(&graph, 0));
    graph_.reset(graph);
    for (std::size_t i = 1; i < links.size(); ++i) links[i - 1].arguments.next = links[i].launch.start;
    for (Link& link : links) {
      CONSTSHAPE_DETAIL_TRY(add_event(link.before));
      CONSTSHAPE_DETAIL_TRY(add_node(link));
      CONSTSHAPE_DETAIL_TRY(add_event(link.after));
    }
    cudaGraphExec_t executable = nullptr;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    executable_.reset(executable);
    return {};
  }

  Status replay(cudaStream_t stream) {
    for (std::size_t i = 0; i < links.size(); ++i) CONSTSHAPE_DETAIL_TRY(update(nodes_[i], links[i]));
    return CONSTSHAPE_DETAIL_CUDA_CALL(cudaGraphLaunch(executable_.get(), stream));
  }

  /// For a stream that is being captured, which takes kernels but refuses a graph.
  Status launch_each(cudaStream_t stream) {
    for (std::size_t i = 0; i < links.size(); ++i) {
      void* arguments = &links[i].arguments;
      const cudaKernelNodeParams p = parameters_of(links[i].launch, &arguments);
      cudaLaunchAttribute early{};
      early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      early.val.programmaticStreamSerializationAllowed = 1;
      const cudaLaunchConfig_t launch{p.gridDim, p.blockDim, p.sharedMemBytes,
                                      stream,    &early,     nodes_[i].starts_early ? 1U : 0U};
      CONSTSHAPE_DETAIL_CUDA_TRY(cudaLaunchKernelExC(&launch, p.func, p.kernelParams));
    }
    return {};
  }

 private:
  struct GraphNode {
    cudaGraphNode_t handle = nullptr;
    Arguments arguments;  ///< As the executable graph has them.
    bool starts_early = false;
  };

  static cudaKernelNodeParams parameters_of(const Launch& kernel, void** arguments) {
    return {reinterpret_cast<void*>(kernel.kernel),
            dim3(kernel.blocks),
            dim3(kernel.threads),
            kernel.dynamic_shared_bytes,
            arguments,
            nullptr};
  }

  /// A kernel may start before the last one ends if it has the wait of `await_inputs`. That depends on the target that
  /// its code was compiled for, which may be older than the GPU.
  Status add_node(Link& link) {
    void* arguments = &link.arguments;
    const cudaKernelNodeParams parameters = parameters_of(link.launch, &arguments);
    if (parameters.sharedMemBytes > 0)
      CONSTSHAPE_DETAIL_CUDA_TRY(cudaFuncSetAttribute(parameters.func, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                      static_cast<int>(parameters.sharedMemBytes)));
    cudaGraphNode_t last = last_;
    [[maybe_unused]] const bool follows_kernel = !nodes_.empty() && nodes_.back().handle == last;
    GraphNode& node = nodes_.emplace_back(GraphNode{nullptr, link.arguments});
#if CUDART_VERSION >= 13000
    cudaFuncAttributes code{};
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaFuncGetAttributes(&code, parameters.func));
    node.starts_early = follows_kernel && link.launch.start != Start::after_last && code.ptxVersion >= 90;
#endif
    const std::size_t dependencies = last != nullptr && !node.starts_early ? 1 : 0;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGraphAddKernelNode(&node.handle, graph_.get(), dependencies > 0 ? &last : nullptr,
                                                      dependencies, &parameters));
    last_ = node.handle;
#if CUDART_VERSION >= 13000
    const cudaGraphEdgeData edge{cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic, {}};
    if (node.starts_early) CONSTSHAPE_DETAIL_CUDA_TRY(cudaGraphAddDependencies(graph_.get(), &last, &last_, &edge, 1));
#endif
    return {};
  }

  Status add_event(cudaEvent_t event) {
    if (event == nullptr) return {};
    cudaGraphNode_t last = last_;
    return CONSTSHAPE_DETAIL_CUDA_CALL(cudaGraphAddEventRecordNode(
        &last_, graph_.get(), last != nullptr ? &last : nullptr, last != nullptr ? 1 : 0, event));
  }

  Status update(GraphNode& node, Link& link) {
    if (std::memcmp(&link.arguments, &node.arguments, sizeof node.arguments) == 0) return {};
    void* arguments = &link.arguments;
    const cudaKernelNodeParams parameters = parameters_of(link.launch, &arguments);
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGraphExecKernelNodeSetParams(executable_.get(), node.handle, &parameters));
    node.arguments = link.arguments;
    return {};
  }

  LaunchGraph graph_;  ///< Kept because it owns the nodes' handles.
  ExecutableGraph executable_;
  std::vector<GraphNode> nodes_;  ///< Of the kernels.
  cudaGraphNode_t last_ = nullptr;
};

}  // namespace constshape::cuda::detail
