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
    int integrated = 0;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, device));
    most_reread_ = integrated != 0 ? 0 : 64 << 10;
    return allocate(arena_, static_cast<std::size_t>(plan.arena_bytes));
  }

  /// There is a binding for each input, then for each output. Says whether any address has changed.
  bool bind(std::span<const Binding> bindings) {
    bool moved = false;
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      void* const in_place = usable_in_place(bindings, i) ? bindings[i].data : nullptr;
      moved = moved || in_place != ports_[i].in_place;
      ports_[i].in_place = in_place;
    }
    return moved;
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
    if (own.kind == MemoryKind::mapped && ports_[port].reread && own.bytes > most_reread_) return false;
    bool usable = own.kind != MemoryKind::host && !own.strided && own.is_aligned();
    if (port < inputs)
      for (const Binding& output : bindings.subspan(inputs)) usable = usable && !output.overlaps(own);
    return usable;
  }

  DevicePlan plan_{};
  DeviceMemory arena_;
  std::vector<Port> ports_;

  /// Of pinned memory, beyond which one copy is quicker than reading it again. An integrated GPU does not cache it.
  std::size_t most_reread_ = 0;
};

}  // namespace constshape::cuda::detail
