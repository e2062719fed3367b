#pragma once

// What kernels can find wrong with a run: an index out of range, or an overflow of fp16. Their records are on the
// host, so that a good run needs no copy to find that out.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/diagnostics/printable.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

namespace constshape::cuda::detail {

/// `what` is such as "a weight".
inline Status beyond_fp16(const GraphView& graph, const Node& layer, const std::string& what) {
  const std::string name =
      graph.name(layer).empty() ? "at line " + std::to_string(layer.where.line) : printable_name(graph.name(layer));
  return Status::error(std::string(layer.kind) + " " + name + ": " + what + " is beyond fp16's 65504. Leave out Fp16.");
}

class RunFaults {
 public:
  Status allocate_for(const DevicePlan& plan) {
    plan_ = plan.common;
    if (checks_indices(plan_.graph)) CONSTSHAPE_DETAIL_TRY(allocate(bad_index_, device_bad_index_, sizeof(BadIndex)));
    return plan.fp16 && plan_.step_count > 0 ? allocate(overflows_, device_overflows_, steps() * sizeof(int))
                                             : Status();
  }

  /// A step with several outputs is never in fp16, and is then given its own.
  void bind(Operands& io, int step) const {
    io.bad_index = static_cast<BadIndex*>(device_bad_index_);
    if (overflows_) io.later_outputs[overflow_output - 1] = static_cast<int*>(device_overflows_) + step;
  }

  /// Clears the records, and gives the first. The stream must be idle.
  Status take() const {
    Status index = take_bad_index();
    Status overflow = take_overflow();
    return index ? std::move(overflow) : std::move(index);
  }

 private:
  std::size_t steps() const { return static_cast<std::size_t>(plan_.step_count); }

  Status take_bad_index() const {
    if (!bad_index_) return {};
    const IndexStatus found = index_status(plan_.graph, std::exchange(*static_cast<BadIndex*>(bad_index_.get()), {}));
    return found ? Status() : Status::error(std::string(found.message().view()));
  }

  Status take_overflow() const {
    const std::span flags(static_cast<int*>(overflows_.get()), overflows_ ? steps() : 0);
    const auto first = std::find(flags.begin(), flags.end(), 1);
    if (first == flags.end()) return {};
    std::fill(first, flags.end(), 0);
    return beyond_fp16(plan_.graph, plan_.graph[plan_.steps[first - flags.begin()].head], "an input or a result");
  }

  PlanView plan_{};
  MappedMemory bad_index_;
  MappedMemory overflows_;  ///< A word for each step.
  void* device_bad_index_ = nullptr;
  void* device_overflows_ = nullptr;
};

}  // namespace constshape::cuda::detail
