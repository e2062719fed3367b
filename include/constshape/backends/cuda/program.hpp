#pragma once

// The part of the engine that does not depend on the network's type.

#include <constshape/backends/common/operands.hpp>
#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/chain.hpp>
#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/run_faults.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/backends/cuda/tensor_addresses.hpp>
#include <constshape/backends/cuda/weight_uploader.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <algorithm>
#include <cstddef>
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

  Program(const DevicePlan& plan, const KernelEntry* kernels, std::span<const float> weights, cudaStream_t stream,
          PreparedInt8 int8 = {})
      : plan_(plan),
        kernels_(kernels, static_cast<std::size_t>(plan.common.step_count)),
        stream_(stream),
        int8_(std::move(int8)),
        status_(build(weights)) {}

  const Status& status() const { return status_; }
  const PreparedInt8& int8() const { return int8_; }

  /// There is a binding for each input, then for each output.
  Status enqueue(std::span<const Binding> bindings) {
    CONSTSHAPE_DETAIL_TRY(check(bindings));
    bool capturing = false;
    CONSTSHAPE_DETAIL_TRY(find_capture(stream_, capturing));
    enqueued_ = true;
    return submit(bindings, chain_, capturing);
  }

  Status run(std::span<const Binding> bindings) { return run(bindings, chain_); }

  Status wait() const {
    CONSTSHAPE_DETAIL_TRY(check({}));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(wait_for(stream_));
    return faults_.take();
  }

  std::size_t state_size() const { return static_cast<std::size_t>(graph().totals.state) * state_word_bytes; }
  Status reset() { return write_state(std::vector<std::byte>(state_size())); }
  Status read_state(std::span<std::byte> to) const { return copy_state(to.data(), state_.get()); }
  Status write_state(std::span<const std::byte> from) { return copy_state(state_.get(), from.data()); }

  /// Waits for the whole device: the stream may be gone, and a captured graph can run on any other.
  Status wait_until_unused() const { return enqueued_ ? wait_for_device(device_) : Status(); }

  // For the profiler, which runs a copy of the links, as the last run left them, with events between them.
  const DevicePlan& plan() const { return plan_; }
  const KernelEntry& kernel(int step) const { return kernels_[static_cast<std::size_t>(step)]; }
  const std::vector<Chain::Link>& links() const { return chain_.links; }

  Status run(std::span<const Binding> bindings, Chain& chain) {
    CONSTSHAPE_DETAIL_TRY(check(bindings));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(finish(submit(bindings, chain, false), stream_));
    return faults_.take();
  }

 private:
  const GraphView& graph() const { return plan_.common.graph; }
  std::size_t input_count() const { return static_cast<std::size_t>(graph().totals.inputs); }

  Status copy_state(void* to, const void* from) const {
    CONSTSHAPE_DETAIL_TRY(check({}));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    return state_size() == 0 ? Status() : copy_and_wait(to, from, state_size(), stream_);
  }

  Status build(std::span<const float> weights) {
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaGetDevice(&device_));
    CONSTSHAPE_DETAIL_TRY(refuse_capture(stream_));
    CONSTSHAPE_DETAIL_TRY(int8_.status);
    const bool is_one_kernel = !kernels_.empty() && kernels_[0].scope == Scope::network;
    CONSTSHAPE_DETAIL_TRY(addresses_.allocate_for(plan_, is_one_kernel, device_));
    CONSTSHAPE_DETAIL_TRY(faults_.allocate_for(plan_));
    CONSTSHAPE_DETAIL_TRY(allocate(state_, state_size()));
    if (const std::vector<std::byte> zeros(state_size()); !zeros.empty())
      CONSTSHAPE_DETAIL_TRY(copy_and_wait(state_.get(), zeros.data(), zeros.size(), stream_));
    CONSTSHAPE_DETAIL_TRY(link_steps(weights));
    locate_tensors();
    return chain_.instantiate();
  }

  Status link_steps(std::span<const float> weights) {
    WeightUploader uploader(graph(), weights, int8_, stream_, constants_);
    std::vector<Operands> steps(kernels_.size() + 1);
    std::size_t scratch_bytes = 0;
    std::size_t split_tiles = 0;
    bool fuses = false;
    for (int step = 0; step < plan_.common.step_count; ++step) {
      Operands& io = steps[static_cast<std::size_t>(step)];
      CONSTSHAPE_DETAIL_TRY(uploader.upload(plan_.common.steps[step], kernel(step), io));
      faults_.bind(io, step);
      scratch_bytes = std::max(scratch_bytes, kernel(step).scratch_bytes);
      split_tiles = std::max(split_tiles, kernel(step).split_tiles);
      fuses = fuses || kernel(step).scope != Scope::step;
    }

    const Operands* table = nullptr;
    unsigned* arrivals = nullptr;
    if (fuses) CONSTSHAPE_DETAIL_TRY(uploader.copy(steps, table));
    CONSTSHAPE_DETAIL_TRY(uploader.copy(std::vector<unsigned>(split_tiles), arrivals));
    CONSTSHAPE_DETAIL_TRY(allocate(scratch_, scratch_bytes));
    for (int step = 0; step < plan_.common.step_count; ++step)
      if (const Launch& launch = kernel(step).launch; launch.kernel != nullptr)
        chain_.links.push_back(
            {step,
             launch,
             {steps[static_cast<std::size_t>(step)], fuses ? table + step : nullptr, scratch_.get(), arrivals}});
    return {};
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

  Status submit(std::span<const Binding> bindings, Chain& chain, bool capturing) {
    bool moved = false;
    const Status bound = addresses_.bind(bindings, moved);
    if (moved) locate_tensors();
    CONSTSHAPE_DETAIL_TRY(bound);
    for (std::size_t i = 0; i < input_count(); ++i)
      CONSTSHAPE_DETAIL_TRY(bindings[i].copy_to(addresses_.of_port(i), stream_));
    CONSTSHAPE_DETAIL_TRY(capturing ? chain.launch_each(stream_) : chain.replay(stream_));
    for (std::size_t i = input_count(); i < bindings.size(); ++i)
      CONSTSHAPE_DETAIL_TRY(bindings[i].copy_from(addresses_.of_port(i), stream_));
    return {};
  }

  void locate_tensors() {
    for (Chain::Link& link : chain_.links) {
      Operands& io = link.arguments.io;
      const Scope scope = kernel(link.step).scope;
      if (scope == Scope::network) {
        locate_ports(io);
        continue;
      }
      const Step* const step = plan_.common.steps + link.step;
      const auto address_of = [&](int id) { return addresses_.of_node(id); };
      bind_tensors(io, graph(), step[scope == Scope::two_steps ? 1 : 0], address_of,
                   static_cast<std::byte*>(state_.get()));
      if (scope == Scope::two_steps) io.inputs[0] = address_of(operand(graph(), *step, 0));
    }
  }

  void locate_ports(Operands& io) const {
    for (std::size_t i = 0; i < input_count(); ++i) io.inputs[i] = addresses_.of_port(i);
    io.output = addresses_.of_port(input_count());
    for (std::size_t i = 1; i < static_cast<std::size_t>(graph().totals.outputs.count); ++i)
      io.later_outputs[i - 1] = addresses_.of_port(input_count() + i);
  }

  DevicePlan plan_;
  std::span<const KernelEntry> kernels_;
  cudaStream_t stream_;
  PreparedInt8 int8_;
  int device_ = 0;
  bool enqueued_ = false;  ///< Only `enqueue` leaves work running.
  TensorAddresses addresses_;
  RunFaults faults_;
  DeviceMemory scratch_;
  DeviceMemory state_;
  std::vector<DeviceMemory> constants_;  ///< The weights, and what else is uploaded once.
  Chain chain_;
  Status status_;  ///< Last, because `build` fills the others.
};

}  // namespace constshape::cuda::detail
