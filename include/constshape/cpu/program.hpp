#pragma once

// The part of the engine that does not depend on the network's type.

#include <constshape/cpu/aligned.hpp>
#include <constshape/cpu/int8/entry.hpp>
#include <constshape/cpu/vector.hpp>
#include <constshape/plan/kernels.hpp>
#include <constshape/weights/fold.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

struct KernelEntry {
  void (*run)(const Operands&) = nullptr;
  std::vector<float> (*pack)(const std::vector<float>&) = nullptr;  ///< Null if the weights are read as they are.
  Int8Entry int8{};                                                 ///< In place of those, for an int8 vector kernel.
};

/// A plan with its memory. A copy has an arena of its own, and shares the packed weights, which never change.
class Program {
 public:
  /// The arena holds the plan's tensors, and after them the kernels' scratch memory.
  Program(const PlanView& plan, std::int64_t arena_bytes, const KernelEntry* kernels, std::span<const float> weights,
          PreparedInt8 int8)
      : plan_(plan),
        kernels_(kernels),
        int8_(std::make_shared<PreparedInt8>(std::move(int8))),
        arena_(static_cast<std::size_t>(arena_bytes)) {
    std::map<std::pair<std::vector<double>, std::uintptr_t>, std::shared_ptr<const PackedStep>> known;
    for (int s = 0; s < plan.step_count; ++s) {
      auto& step = known[{weights_key(plan.graph, plan.steps[s]), reinterpret_cast<std::uintptr_t>(kernels[s].pack)}];
      if (kernels[s].int8.pack != nullptr && int8_->status)
        step = std::make_shared<PackedStep>(PackedStep{kernels[s].int8.pack(operands(s)), AlignedBytes(0)});
      if (!step) step = pack(fold_weights(plan.graph, plan.steps[s], weights), kernels[s]);
      packed_.push_back(step);
    }
  }

  const PreparedInt8& int8() const { return *int8_; }

  void run() {
    int8_->abort_if_refused();
    for (int s = 0; s < plan_.step_count; ++s) {
      const PackedStep& step = *packed_[static_cast<std::size_t>(s)];
      Operands io = operands(s);
      io.weights = reinterpret_cast<const float*>(step.weights.data());
      io.biases = reinterpret_cast<const float*>(step.biases.data());
      if (kernels_[s].run != nullptr)
        kernels_[s].run(io);
      else
        kernels_[s].int8.run(io, step.weights.data(), arena_.data() + plan_.arena_bytes);
    }
  }

  std::byte* tensor(int id) { return arena_.data() + plan_.offset_of(id); }

 private:
  struct PackedStep {
    AlignedBytes weights;
    AlignedBytes biases;
  };

  Operands operands(int step) {
    Operands io = bind_tensors(plan_, plan_.steps[step], arena_.data());
    int8_->bind(io, plan_.graph, plan_.steps[step], int8_->values.data(), int8_->words.data());
    return io;
  }

  static std::shared_ptr<const PackedStep> pack(StepWeights folded, const KernelEntry& kernel) {
    if (kernel.pack != nullptr) folded.weights = kernel.pack(folded.weights);
    return std::make_shared<PackedStep>(PackedStep{aligned_copy(folded.weights), aligned_copy(folded.biases)});
  }

  static AlignedBytes aligned_copy(const std::vector<float>& values) {
    AlignedBytes copy(values.size() * sizeof(float));
    if (!values.empty()) std::memcpy(copy.data(), values.data(), values.size() * sizeof(float));
    return copy;
  }

  PlanView plan_;
  const KernelEntry* kernels_;
  std::vector<std::shared_ptr<const PackedStep>> packed_;  ///< For each step.
  std::shared_ptr<const PreparedInt8> int8_;
  AlignedBytes arena_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
