#pragma once

// One layer of a network by itself, on the tensors that the reference computed, so that what is timed is checked too.

#include <constshape/backends/cuda/chain.hpp>
#include <constshape/backends/cuda/weight_uploader.hpp>

#include <span>
#include <vector>

#include "stopwatch.hpp"
#include "subject.hpp"
#include "tensors.hpp"

namespace bench {

class Layer {
 public:
  /// `first` is its first step. A concat has several.
  Layer(const Subject& subject, int first, const Expected& expected)
      : expected_(expected), result_(subject.plan.steps[first].result), output_(expected.unwritten(result_)) {
    const PlanView& plan = subject.plan;
    WeightUploader uploader(plan.graph, expected.floats(), expected.int8(), nullptr, memories_);
    for (int index = first; index < plan.step_count && plan.steps[index].result == result_; ++index) {
      const Step& step = plan.steps[index];
      const KernelEntry& kernel = subject.kernels[index];
      Arguments arguments;
      require(uploader.upload(step, kernel, arguments.io));
      for (int i = 0; i < operand_count(plan.graph, step); ++i)
        arguments.io.inputs[i] = keep(uploaded(expected.as_stored(operand(plan.graph, step, i))));
      arguments.io.output = output_.get();
      arguments.scratch = keep(allocated(kernel.scratch_bytes));
      for (const Launch& launch : kernel.launches)
        if (launch.kernel != nullptr) links_.push_back({index, launch, arguments});
    }
  }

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

  const Expected& expected_;
  int result_;
  DeviceMemory output_;
  std::vector<DeviceMemory> memories_;
  std::vector<Chain::Link> links_;
};

}  // namespace bench
