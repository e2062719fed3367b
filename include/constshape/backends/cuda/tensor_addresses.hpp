#pragma once

// Where a run's tensors lie: in the arena, or for an input or an output in the caller's memory, if kernels can use it.

#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/runtime.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace constshape::cuda::detail {

class TensorAddresses {
 public:
  /// A network that is one kernel touches each port once.
  Status allocate_for(const DevicePlan& plan, bool is_one_kernel, int device) {
    plan_ = plan;
    const GraphView& graph = plan.common.graph;
    for (int port = 0; port < graph.ports(); ++port) {
      const int owner = plan.placements[graph.port_node(port)].owner;
      ports_.push_back({owner, !is_one_kernel && is_reread(owner)});
    }
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaDeviceGetAttribute(&integrated_, cudaDevAttrIntegrated, device));
    return allocate(arena_, static_cast<std::size_t>(plan.arena_bytes));
  }

  /// There is a binding for each input, then for each output. Sets `moved` if any address changes, even if it fails.
  Status bind(std::span<const Binding> bindings, bool& moved) {
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      bool usable = usable_in_place(bindings, i);
      if (usable && ports_[i].reread) CONSTSHAPE_DETAIL_TRY(is_quick_to_reread(bindings[i], usable));
      void* const in_place = usable ? bindings[i].data : nullptr;
      moved = moved || in_place != ports_[i].in_place;
      ports_[i].in_place = in_place;
    }
    return {};
  }

  /// A tensor that is several ports lies at the first, and is copied to the others. One that is only ever in shared
  /// memory has no address.
  void* of_node(int id) const {
    const Placement& placement = plan_.placements[id];
    for (const Port& port : ports_) {
      if (port.owner != placement.owner) continue;
      if (port.in_place != nullptr) return static_cast<std::byte*>(port.in_place) + placement.start;
      break;
    }
    return plan_.blocks[placement.owner] < 0 ? nullptr : static_cast<std::byte*>(arena_.get()) + plan_.offset_of(id);
  }

  void* of_port(std::size_t port) const { return of_node(ports_[port].owner); }

 private:
  struct Port {
    int owner = 0;
    bool reread = false;       ///< By a convolution, a pool, a product or attention.
    void* in_place = nullptr;  ///< The caller's memory, or null if the tensor passes through the arena.
  };

  bool is_reread(int owner) const {
    const PlanView& plan = plan_.common;
    for (const Step& step : std::span(plan.steps, static_cast<std::size_t>(plan.step_count))) {
      const Node& head = plan.graph[step.head];
      const int reread = head.op->reads_strided ? head.inputs.count : int{head.op->filters || is_windowed(head)};
      for (int i = 0; i < reread; ++i)
        if (plan_.placements[operand(plan.graph, step, i)].owner == owner) return true;
    }
    return false;
  }

  /// Kernels cannot use host or strided memory, an address that breaks their wide loads, or an input that they would
  /// overwrite.
  bool usable_in_place(std::span<const Binding> bindings, std::size_t port) const {
    const auto inputs = static_cast<std::size_t>(plan_.common.graph.totals.inputs);
    const Binding& own = bindings[port];
    bool usable = own.kind != MemoryKind::host && !own.strided && own.is_aligned();
    if (port < inputs)
      for (const Binding& output : bindings.subspan(inputs)) usable = usable && !output.overlaps(own);
    return usable;
  }

  /// Pinned memory is slow to read, and an integrated GPU does not cache it. There a device view is often pinned too.
  Status is_quick_to_reread(const Binding& tensor, bool& quick) const {
    constexpr std::size_t cached_bytes = 64 << 10;
    quick = tensor.kind == MemoryKind::device || (integrated_ == 0 && tensor.bytes <= cached_bytes);
    if (!quick || integrated_ == 0) return {};
    cudaPointerAttributes memory{};
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaPointerGetAttributes(&memory, tensor.data));
    quick = memory.type != cudaMemoryTypeHost;
    return {};
  }

  DevicePlan plan_{};
  DeviceMemory arena_;
  std::vector<Port> ports_;
  int integrated_ = 0;
};

}  // namespace constshape::cuda::detail
