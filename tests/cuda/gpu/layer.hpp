#pragma once

// One launch of a network by itself, on the tensors that the reference computed, so that what is timed is checked too.

#include <constshape/backends/cuda/chain.hpp>
#include <constshape/backends/cuda/weight_uploader.hpp>

#include <cstddef>
#include <utility>
#include <vector>

#include "stopwatch.hpp"
#include "subject.hpp"
#include "tensors.hpp"

namespace bench {

class Layer {
 public:
  /// `first` is its first step. A concat has a launch for each part, which are timed together.
  Layer(const Subject& subject, int first, const Expected& expected) : subject_(subject), expected_(expected) {
    const PlanView& plan = subject.plan.common;
    const int last = first + (subject.kernels[first].scope == Scope::two_steps ? 1 : 0);
    result_ = plan.steps[last].result;
    const bool has_parts = plan.graph[plan.steps[first].head].op->step_per_input;
    output_ = expected.unwritten(result_);
    if (has_parts) write_idle_parts(first);
    add_link(first, last);
    for (int part = first + 1; has_parts && part < plan.step_count && plan.steps[part].part > 0; ++part)
      add_link(part, part);
  }

  bool has_launch() const { return !links_.empty(); }

  /// In a chain of copies of itself, so that its start overlaps with another kernel's end as it does in the network.
  float microseconds(const Stopwatch& stopwatch) const {
    Chain chain;
    for (int i = 0; i < Stopwatch::calls; ++i) chain.links.insert(chain.links.end(), links_.begin(), links_.end());
    require(chain.instantiate());
    return stopwatch.on_device([&] { require(chain.replay(stopwatch.stream())); }, 1) / Stopwatch::calls;
  }

  double error() const { return expected_.error(result_, output_.get()); }

 private:
  void* keep(DeviceMemory memory) { return memories_.emplace_back(std::move(memory)).get(); }

  void* place_in(void* owner, int id) const {
    return static_cast<std::byte*>(owner) + subject_.plan.placements[id].start;
  }

  const void* input(int step, int index) {
    const int id = operand(subject_.plan.common.graph, subject_.plan.common.steps[step], index);
    return place_in(keep(uploaded(expected_.as_stored(id))), id);
  }

  /// Those that earlier layers wrote in place.
  void write_idle_parts(int first) {
    const PlanView& plan = subject_.plan.common;
    std::vector<std::byte> memory(expected_.bytes(result_), std::byte{0xFF});
    for (int part = first; part < plan.step_count && plan.steps[part].result == result_; ++part)
      if (subject_.plan.duties[part] == Duty::idle) expected_.store(operand(plan.graph, plan.steps[part], 0), memory);
    output_ = uploaded(memory);
  }

  void add_link(int first, int last) {
    const PlanView& plan = subject_.plan.common;
    const KernelEntry& kernel = subject_.kernels[first];
    if (kernel.launch.kernel == nullptr) return;
    WeightUploader uploader(plan.graph, expected_.floats(), expected_.int8(), nullptr, memories_);
    std::vector<Operands> steps;
    for (int step = first; step <= last; ++step) {
      require(uploader.upload(plan.steps[step], subject_.kernels[step], steps.emplace_back()));
      steps.back().later_outputs[overflow_output - 1] = keep(allocated(sizeof(int)));
    }
    Arguments arguments{steps.front()};
    require(uploader.copy(steps, arguments.steps));
    require(uploader.copy(std::vector<unsigned>(kernel.split_tiles), arguments.arrivals));
    arguments.scratch = keep(allocated(kernel.scratch_bytes));
    for (int i = 0; i < operand_count(plan.graph, plan.steps[last]); ++i)
      arguments.io.inputs[i] = input(i == 0 ? first : last, i);
    arguments.io.output = place_in(output_.get(), result_);
    links_.push_back({first, kernel.launch, arguments});
  }

  const Subject& subject_;
  const Expected& expected_;
  int result_ = 0;
  DeviceMemory output_;
  std::vector<DeviceMemory> memories_;
  std::vector<Chain::Link> links_;
};

}  // namespace bench
