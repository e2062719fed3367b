#pragma once

// The part of the engine that does not depend on the network's type.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/backends/common/operands.hpp>
#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/chain.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/backends/cuda/weight_uploader.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape::cuda::detail {

/// A plan with its memory on the device, as one CUDA graph. The graph's kernels work on the caller's device memory
/// where it lies: when an address changes, the nodes that use it are updated.
class Program {
 public:
  static constexpr const char* noun = "engine";

  Program(const PlanView& plan, const KernelEntry* kernels, std::span<const float> weights, cudaStream_t stream,
          PreparedInt8 int8 = {})
      : plan_(plan),
        stream_(stream),
        int8_(std::move(int8)),
        status_(build({kernels, static_cast<std::size_t>(plan.step_count)}, weights)) {}

  const Status& status() const { return status_; }
  const PreparedInt8& int8() const { return int8_; }

  /// There is a binding for each input, then for each output.
  Status enqueue(std::span<const Binding> bindings) {
    CONSTSHAPE_DETAIL_TRY(check(bindings));
    bool capturing = false;
    CONSTSHAPE_DETAIL_TRY(find_capture(stream_, capturing));
    enqueued_ = true;
    return submit(bindings, capturing);
  }

  Status run(std::span<const Binding> bindings) {
    CONSTSHAPE_DETAIL_TRY(check(bindings));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(finish(submit(bindings, false), stream_));
    return take_bad_index();
  }

  Status wait() const {
    CONSTSHAPE_DETAIL_TRY(check({}));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(wait_for(stream_));
    return take_bad_index();
  }

  Status reset() {
    CONSTSHAPE_DETAIL_TRY(check({}));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    return clear_state();
  }

  /// Waits for the whole device: the stream may be gone, and a captured graph can run on any other.
  Status wait_until_unused() const { return enqueued_ ? wait_for_device(device_) : Status(); }

 private:
  struct PortPlace {
    int tensor = 0;
    bool reread = false;       ///< By a convolution, a pool, a product or attention.
    void* in_place = nullptr;  ///< The caller's memory, or null if the tensor passes through the arena.
  };

  std::size_t input_count() const { return static_cast<std::size_t>(plan_.graph.totals.inputs); }

  Status build(std::span<const KernelEntry> kernels, std::span<const float> weights) {
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGetDevice(&device_));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(int8_.status);
    for (int port = 0; port < plan_.graph.ports(); ++port)
      ports_.push_back({behind_views(plan_.graph, plan_.graph.port_node(port))});
    for (PortPlace& port : ports_) port.reread = is_reread(port.tensor);

    std::size_t scratch_bytes = 0;
    for (const KernelEntry& kernel : kernels)
      if (kernel.scratch_bytes > scratch_bytes) scratch_bytes = kernel.scratch_bytes;
    CONSTSHAPE_DETAIL_TRY(allocate(arena_, static_cast<std::size_t>(plan_.arena_bytes)));
    CONSTSHAPE_DETAIL_TRY(allocate(scratch_, scratch_bytes));
    CONSTSHAPE_DETAIL_TRY(allocate(state_, static_cast<std::size_t>(plan_.graph.totals.state) * sizeof(float)));
    CONSTSHAPE_DETAIL_TRY(clear_state());
    void* bad_index = nullptr;
    if (checks_indices(plan_.graph)) CONSTSHAPE_DETAIL_TRY(allocate(bad_index_, bad_index, sizeof(BadIndex)));

    WeightUploader uploader(plan_.graph, weights, int8_, stream_, weights_);
    for (int step = 0; step < plan_.step_count; ++step) {
      const KernelEntry& kernel = kernels[static_cast<std::size_t>(step)];
      Operands io;
      CONSTSHAPE_DETAIL_TRY(uploader.upload(plan_.steps[step], kernel, io));
      io.bad_index = static_cast<BadIndex*>(bad_index);
      for (const Launch& launch : kernel.launches)
        if (launch.kernel != nullptr) chain_.links.push_back({step, launch, {io, scratch_.get()}});
    }
    locate_tensors();
    return chain_.instantiate();
  }

  /// For when the stream is idle.
  Status take_bad_index() const {
    if (!bad_index_) return {};
    const IndexStatus found = index_status(plan_.graph, std::exchange(*static_cast<BadIndex*>(bad_index_.get()), {}));
    return found ? Status() : Status::error(std::string(found.message().view()));
  }

  Status clear_state() {
    const std::vector<float> zeros(static_cast<std::size_t>(plan_.graph.totals.state));
    return zeros.empty() ? Status() : copy_and_wait(state_.get(), zeros.data(), std::span(zeros).size_bytes(), stream_);
  }

  Status check(std::span<const Binding> bindings) const {
    CONSTSHAPE_DETAIL_TRY(status_);
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      CONSTSHAPE_DETAIL_TRY(bindings[i].check(i + 1));
      for (std::size_t other = input_count(); other < i; ++other)
        if (bindings[other].overlaps(bindings[i]))
          return Status::error("arguments " + std::to_string(other + 1) + " and " + std::to_string(i + 1) +
                               " overlap. Give each output memory of its own.");
    }
    int current = 0;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGetDevice(&current));
    if (current == device_) return {};
    return Status::error("the engine is on device " + std::to_string(device_) + ", but this thread is on device " +
                         std::to_string(current) + ". Call cudaSetDevice first.");
  }

  Status submit(std::span<const Binding> bindings, bool capturing) {
    bind(bindings);
    for (std::size_t i = 0; i < input_count(); ++i)
      CONSTSHAPE_DETAIL_TRY(bindings[i].copy_to(address_of(ports_[i].tensor), stream_));
    CONSTSHAPE_DETAIL_TRY(capturing ? chain_.launch_each(stream_) : chain_.replay(stream_));
    for (std::size_t i = input_count(); i < ports_.size(); ++i)
      CONSTSHAPE_DETAIL_TRY(bindings[i].copy_from(address_of(ports_[i].tensor), stream_));
    return {};
  }

  bool is_reread(int tensor) const {
    for (const Step& step : std::span(plan_.steps, static_cast<std::size_t>(plan_.step_count))) {
      const Node& head = plan_.graph[step.head];
      const int reread = head.op->reads_strided ? head.inputs.count : int{head.op->filters || is_windowed(head)};
      for (int i = 0; i < reread; ++i)
        if (behind_views(plan_.graph, operand(plan_.graph, step, i)) == tensor) return true;
    }
    return false;
  }

  /// Kernels cannot use host or strided memory, an address that breaks their wide loads, or an input that they would
  /// overwrite.
  bool usable_in_place(std::span<const Binding> bindings, std::size_t port) const {
    // Pinned memory is slow to read, so beyond this size a copy is quicker than reading it again.
    constexpr std::size_t most_reread = 64 << 10;
    const Binding& own = bindings[port];
    if (own.kind == MemoryKind::mapped && ports_[port].reread && own.bytes > most_reread) return false;
    bool usable = own.kind != MemoryKind::host && !own.strided && own.is_aligned();
    if (port < input_count())
      for (const Binding& output : bindings.subspan(input_count())) usable = usable && !output.overlaps(own);
    return usable;
  }

  void bind(std::span<const Binding> bindings) {
    bool moved = false;
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      void* const in_place = usable_in_place(bindings, i) ? bindings[i].data : nullptr;
      moved = moved || in_place != ports_[i].in_place;
      ports_[i].in_place = in_place;
    }
    if (moved) locate_tensors();
  }

  void locate_tensors() {
    for (Chain::Link& link : chain_.links)
      bind_tensors(
          link.arguments.io, plan_.graph, plan_.steps[link.step], [&](int id) { return address_of(id); },
          static_cast<float*>(state_.get()));
  }

  /// A tensor that is several ports lies at the first, and is copied to the others.
  void* address_of(int id) const {
    const int tensor = behind_views(plan_.graph, id);
    void* const in_arena = static_cast<std::byte*>(arena_.get()) + plan_.offset_of(tensor);
    for (const PortPlace& port : ports_)
      if (port.tensor == tensor) return port.in_place != nullptr ? port.in_place : in_arena;
    return in_arena;
  }

  PlanView plan_;
  cudaStream_t stream_;
  PreparedInt8 int8_;
  int device_ = 0;
  bool enqueued_ = false;  ///< Only `enqueue` leaves work running.
  DeviceMemory arena_;
  DeviceMemory scratch_;
  DeviceMemory state_;
  MappedMemory bad_index_;  ///< On the host, so that a run with none needs no copy to find that out.
  std::vector<DeviceMemory> weights_;
  Chain chain_;
  std::vector<PortPlace> ports_;
  Status status_;  ///< Last, because `build` fills the others.
};

}  // namespace constshape::cuda::detail
