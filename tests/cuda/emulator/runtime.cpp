// The runtime's memory, streams and graphs. Work on a stream is done as late as CUDA allows, which is when something
// waits for it, so a missing wait gives a wrong result.

#include <constshape/backends/cuda/launch.hpp>

#include <emulator.hpp>

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <utility>

#include "poisoned.hpp"

using constshape::cuda::detail::Arguments;
using constshape::detail::Operands;

// NOLINTBEGIN(readability-identifier-naming): CUDA's names

struct CUstream_st {};

struct CUevent_st {
  double milliseconds = -1;  ///< Until it is recorded.
};

struct CUgraphNode_st {
  std::size_t index = 0;
  std::function<void(bool starts_early)> work;
  bool follows = true;  ///< The node before it.
  bool starts_early = false;
  bool is_kernel = true;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

struct Memory {
  emulator::Allocation allocation;
  std::size_t bytes;
  bool mapped;
};

struct Work {
  int device;
  cudaStream_t stream;
  std::function<void()> run;
};

std::map<const void*, Memory> memories;
std::list<Work> waiting;
std::map<const void*, std::size_t> allowed_shared_bytes;  ///< For each kernel.
double clock_milliseconds = 0;
int handles = 0;
int current_device = 0;
cudaError_t last_error = cudaSuccess;

/// One stream at a time may be captured.
struct Capture {
  cudaStream_t stream = nullptr;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  CUgraph_st graph;
};

Capture capture;  // NOLINT(bugprone-throwing-static-initialization): a test may die for want of memory

bool is_captured(cudaStream_t stream) {
  return capture.status != cudaStreamCaptureStatusNone && capture.stream == stream;
}

cudaError_t spoil_capture() {
  capture.status = cudaStreamCaptureStatusInvalidated;
  return last_error = cudaErrorStreamCaptureUnsupported;
}

/// Counts a call, and makes it unless it is the one that is to fail.
cudaError_t call(const std::function<void()>& work) {
  if (emulator::counts.calls++ == emulator::failure.call) return last_error = emulator::failure.error;
  work();
  return cudaSuccess;
}

void submit(cudaStream_t stream, const std::function<void()>& work) {
  if (is_captured(stream))
    capture.graph.nodes.push_back({capture.graph.nodes.size(), [work](bool /*starts_early*/) { work(); }});
  else
    waiting.push_back({current_device, stream, work});
}

/// Even a wait that reports a failure leaves nothing running.
cudaError_t wait_for(const std::function<bool(const Work&)>& is_awaited) {
  for (const Work& work : waiting)
    if (is_awaited(work)) work.run();
  waiting.remove_if(is_awaited);
  return call([] {});
}

cudaError_t allocate(void** address, std::size_t bytes, bool mapped) {
  if (is_captured(capture.stream)) return spoil_capture();
  emulator::Allocation allocation = emulator::poisoned(bytes);
  if (!allocation) return cudaErrorMemoryAllocation;
  return call([&] {
    ++emulator::counts.allocations;
    *address = allocation.get();
    memories[*address] = {std::move(allocation), bytes, mapped};
  });
}

/// CUDA may wait for its streams here, or not.
cudaError_t release(void* address, bool mapped) {
  emulator::require(memories.contains(address) && memories[address].mapped == mapped, "memory was wrongly freed");
  memories.erase(address);
  return cudaSuccess;
}

template <class Handle, class... From>
cudaError_t create(Handle** handle, const From&... from) {
  return call([&] {
    *handle = new Handle{from...};
    ++handles;
  });
}

template <class Handle>
cudaError_t destroy(Handle* handle) {
  delete handle;
  --handles;
  return cudaSuccess;
}

/// All of the allocation that holds an address which a kernel was given.
std::span<const std::byte> allocation_at(const void* address) {
  if (address == nullptr) return {};
  auto found = memories.upper_bound(address);
  emulator::require(found-- != memories.begin(), "a kernel was given host or freed memory");
  const std::span memory(static_cast<const std::byte*>(found->first), found->second.bytes);
  emulator::require(std::less<const void*>{}(address, memory.data() + memory.size()),
                    "a kernel was given host or freed memory");
  return memory;
}

/// The only kernels that the runtime takes are the library's, whose parameter is known.
std::function<void(bool)> launch_of(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                                    void** parameters) {
  emulator::require(grid.x > 0 && block.x > 0 && block.x * block.y * block.z <= 1024,
                    "a launch must have a block, of 1 to 1024 threads");
  emulator::require(shared_bytes <= std::max<std::size_t>(allowed_shared_bytes[kernel], 48 << 10),
                    "cudaFuncSetAttribute must allow dynamic shared memory beyond 48 KiB");
  return [=, arguments = *static_cast<const Arguments*>(parameters[0])](bool starts_early) {
    emulator::require(!starts_early || emulator::target >= 90, "only code for sm_90 or later can wait for its inputs");
    const Operands& io = arguments.io;
    for (const float* weights : {io.weights, io.biases}) allocation_at(weights);
    emulator::Pending tensors{allocation_at(io.output), allocation_at(arguments.scratch),
                              allocation_at(arguments.arrivals)};
    for (const void* input : io.inputs) tensors.push_back(allocation_at(input));
    if (!starts_early) tensors.clear();
    emulator::launch(
        grid, block, [&] { reinterpret_cast<void (*)(Arguments)>(const_cast<void*>(kernel))(arguments); }, tensors,
        shared_bytes);
    if (emulator::launch_time) clock_milliseconds += emulator::launch_time(grid, block);
  };
}

std::function<void(bool)> launch_of(const cudaKernelNodeParams& p) {
  return launch_of(p.func, p.gridDim, p.blockDim, p.sharedMemBytes, p.kernelParams);
}

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                     std::size_t dependency_count, CUgraphNode_st made) {
  made.index = graph->nodes.size();
  made.follows = graph->nodes.empty() || (dependency_count == 1 && dependencies[0] == &graph->nodes.back());
  return call([&] { *node = &graph->nodes.emplace_back(made); });
}

}  // namespace

int emulator::live_resources() { return handles + static_cast<int>(memories.size()); }

const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "an emulated error"; }

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] { *count = 2; });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { *device = current_device; });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] { current_device = device; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  return call([&] { *value = emulator::integrated ? 1 : 0; });
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) { return allocate(address, bytes, false); }
cudaError_t cudaFree(void* address) { return release(address, false); }
cudaError_t cudaFreeHost(void* address) { return release(address, true); }

cudaError_t cudaHostAlloc(void** address, std::size_t bytes, unsigned flags) {
  return flags == cudaHostAllocMapped ? allocate(address, bytes, true) : cudaErrorInvalidValue;
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return call([&] { *on_device = on_host; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const bool mapped = memories.at(allocation_at(address).data()).mapped;
  return call([&] { attributes->type = mapped ? cudaMemoryTypeHost : cudaMemoryTypeDevice; });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call([&] {
    ++emulator::counts.copies;
    submit(stream, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaMallocPitch(void** address, std::size_t* pitch, std::size_t width, std::size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return allocate(address, *pitch * height, false);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  emulator::require(width <= to_pitch && width <= from_pitch, "a row of a copy may not be longer than either pitch");
  return call([&] {
    ++emulator::counts.copies;
    submit(stream, [=] {
      for (std::size_t row = 0; row < height; ++row)
        std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                    static_cast<const std::byte*>(from) + row * from_pitch, width);
    });
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) { return create(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (is_captured(stream)) return spoil_capture();
  return wait_for([&](const Work& work) { return work.stream == stream; });
}

cudaError_t cudaDeviceSynchronize() {
  if (is_captured(capture.stream)) return spoil_capture();
  return wait_for([](const Work& work) { return work.device == current_device; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&] { capture = {stream, cudaStreamCaptureStatusActive, {}}; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call([&] { *status = is_captured(stream) ? capture.status : cudaStreamCaptureStatusNone; });
}

cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  const Capture ended = std::exchange(capture, {});
  return ended.status == cudaStreamCaptureStatusActive ? create(graph, ended.graph) : cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  emulator::require(start->milliseconds >= 0 && end->milliseconds >= start->milliseconds,
                    "both events must have been recorded, in order");
  return call([&] { *milliseconds = static_cast<float>(end->milliseconds - start->milliseconds); });
}

/// The least that a GPU of sm_80 or later allows.
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int value) {
  if (value > 99 << 10) return last_error = cudaErrorInvalidValue;
  return call([&] { allowed_shared_bytes[kernel] = static_cast<std::size_t>(value); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  return call([&] { attributes->ptxVersion = emulator::target; });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel, void** arguments) {
  const bool starts_early = launch->numAttrs > 0 && launch->attrs->val.programmaticStreamSerializationAllowed != 0;
  const auto work = launch_of(kernel, launch->gridDim, launch->blockDim, launch->dynamicSmemBytes, arguments);
  return call([&] { submit(launch->stream, [=] { work(starts_early); }); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) { return create(graph); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   std::size_t dependency_count, const cudaKernelNodeParams* parameters) {
  return add_node(node, graph, dependencies, dependency_count, {.work = launch_of(*parameters)});
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        std::size_t dependency_count, cudaEvent_t event) {
  const auto record = [event](bool /*starts_early*/) { event->milliseconds = clock_milliseconds; };
  return add_node(node, graph, dependencies, dependency_count, {.work = record, .is_kernel = false});
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, std::size_t count) {
  return call([&] {
    (*to)->follows = count == 1 && (*to)->index == (*from)->index + 1;
    (*to)->starts_early = edges != nullptr && edges->type == cudaGraphDependencyTypeProgrammatic;
    emulator::require(!(*to)->starts_early || (*from)->is_kernel, "only a kernel can let another start early");
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  for (const CUgraphNode_st& node : graph->nodes)
    emulator::require(node.follows, "each node of a graph must follow the one before");
  return create(executable, *graph);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return call([&] {
    ++emulator::counts.node_updates;
    executable->nodes.at(node->index).work = launch_of(*parameters);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (is_captured(stream)) return spoil_capture();
  return call([&] {
    ++emulator::counts.graph_launches;
    for (const CUgraphNode_st& node : executable->nodes) submit(stream, [node] { node.work(node.starts_early); });
  });
}

// NOLINTEND(readability-identifier-naming)
