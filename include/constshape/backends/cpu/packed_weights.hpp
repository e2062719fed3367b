#pragma once

// The weights of each step, as its kernel reads them. They never change, so copies of an engine share them.

#include <constshape/backends/cpu/aligned.hpp>
#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/weights/fold.hpp>
#include <constshape/weights/int8_pools.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// All lie in one block, in the order of the steps, so a kernel that prefetches past its own fetches the next one's.
class PackedWeights {
 public:
  PackedWeights(const PlanView& plan, const KernelEntry* kernels, std::span<const float> weights, PreparedInt8 int8)
      : int8_(std::move(int8)), block_(lay_out(plan, kernels)) {
    for (int s = 0; s < plan.step_count && int8_.status; ++s)
      if (place(s).owner == s) fill(plan, s, kernels[s], fold_weights(plan.graph, plan.steps[s], weights));
  }

  const PreparedInt8& int8() const { return int8_; }
  const std::byte* packed(int step) const { return block_.data() + place(step).weights; }
  std::int64_t bytes(int step) const { return place(step).end - place(step).biases; }

  void bind(Operands& io, const PlanView& plan, int step) const {
    io.weights = reinterpret_cast<const float*>(packed(step));
    io.biases = reinterpret_cast<const float*>(block_.data() + place(step).biases);
    int8_.bind(io, plan.graph, plan.steps[step], int8_.values.data(), int8_.words.data());
  }

 private:
  struct Place {
    int owner;  ///< The first step that has these weights. Those of a shared block are kept once.
    std::int64_t biases;
    std::int64_t weights;
    std::int64_t end;
  };

  const Place& place(int step) const { return places_[static_cast<std::size_t>(step)]; }

  /// Returns the size of the block.
  std::size_t lay_out(const PlanView& plan, const KernelEntry* kernels) {
    std::map<std::vector<double>, std::vector<int>> steps_by_key;
    std::int64_t end = 0;
    for (int s = 0; s < plan.step_count; ++s) {
      std::vector<int>& alike = steps_by_key[weights_key(plan.graph, plan.steps[s])];
      int owner = s;
      for (const int other : alike)
        if (kernels[other].pack == kernels[s].pack) owner = other;
      if (owner != s) {
        places_.push_back(place(owner));
        continue;
      }
      alike.push_back(s);
      const FoldedCounts counts = folded_counts(plan.graph, plan.steps[s]);
      const std::int64_t weights = end + in_whole_lines(counts.biases * 4);
      const std::int64_t bytes = kernels[s].pack != nullptr ? kernels[s].packed_bytes : counts.weights * 4;
      places_.push_back({s, end, weights, weights + in_whole_lines(bytes)});
      end = places_.back().end;
    }
    return static_cast<std::size_t>(smaller(end, max_bytes));
  }

  void fill(const PlanView& plan, int step, const KernelEntry& kernel, const StepWeights& folded) {
    const auto copy = [&](const std::vector<float>& values, std::int64_t offset) {
      if (!values.empty()) std::memcpy(block_.data() + offset, values.data(), values.size() * sizeof(float));
    };
    copy(folded.biases, place(step).biases);
    if (kernel.pack == nullptr) {
      copy(folded.weights, place(step).weights);
      return;
    }
    Operands io;
    bind(io, plan, step);
    io.weights = folded.weights.data();
    kernel.pack(io, block_.data() + place(step).weights);
  }

  PreparedInt8 int8_;
  std::vector<Place> places_;
  AlignedBytes block_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
