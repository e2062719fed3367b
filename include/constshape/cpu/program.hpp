#pragma once

// The part of the engine that does not depend on the network's type.

#include <constshape/cpu/aligned.hpp>
#include <constshape/cpu/packed_weights.hpp>
#include <constshape/cpu/tasks.hpp>
#include <constshape/cpu/team.hpp>
#include <constshape/plan/kernels.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// What a step must do, however its kernel does it.
struct StepCost {
  std::int64_t macs = 0;
  std::int64_t tensor_bytes = 0;  ///< Read and written.

  StepCost(const GraphView& graph, const Step& step) : macs(graph[step.head].macs) {
    for (int i = 0; i < operand_count(graph, step); ++i) tensor_bytes += bytes_of(graph[operand(graph, step, i)]);
    tensor_bytes += graph[step.head].op == Op::concat ? tensor_bytes : bytes_of(graph[step.result]);
  }

  /// Threads take some microseconds to meet, and to pass tensors between their caches.
  bool deserves_threads() const { return macs + 2 * tensor_bytes >= 1'000'000; }
};

/// A plan with its memory. A copy has an arena of its own, and shares the packed weights.
class Program {
 public:
  /// The arena holds the plan's tensors, and after them `scratch_bytes` for each thread.
  Program(const PlanView& plan, const KernelEntry* kernels, std::int64_t scratch_bytes, std::span<const float> weights,
          PreparedInt8 int8, Team team)
      : plan_(plan),
        kernels_(kernels),
        scratch_bytes_(scratch_bytes),
        team_(team),
        weights_(std::make_shared<PackedWeights>(plan, kernels, weights, std::move(int8))),
        arena_(static_cast<std::size_t>(smaller(plan.arena_bytes + team.size * scratch_bytes, max_bytes))) {
    bind();
  }

  Program(const Program& other)
      : plan_(other.plan_),
        kernels_(other.kernels_),
        scratch_bytes_(other.scratch_bytes_),
        team_(other.team_),
        weights_(other.weights_),
        arena_(other.arena_.clone()) {
    bind();
  }

  Program& operator=(const Program& other) { return *this = Program(other); }
  Program(Program&&) = default;
  Program& operator=(Program&&) = default;
  ~Program() = default;

  const PlanView& plan() const { return plan_; }
  const KernelEntry& kernel(int step) const { return kernels_[step]; }
  const PackedWeights& weights() const { return *weights_; }
  const PreparedInt8& int8() const { return weights_->int8(); }
  std::byte* tensor(int id) { return arena_.data() + plan_.offset_of(id); }

  int threads() const { return team_.size; }
  int threads(int step) const { return call(step).threads; }

  void run() {
    int8().abort_if_refused();
    for (int step = 0; step < plan_.step_count; ++step) run(step);
  }

  void run(int step) {
    if (threads(step) == 1) return run(step, {0, kernel(step).tasks});
    std::pair<Program*, int> context(this, step);
    team_.run(
        team_.size,
        [](void* given, int member) {
          const auto [self, shared_step] = *static_cast<std::pair<Program*, int>*>(given);
          self->run_share(shared_step, member);
        },
        &context);
  }

  void run(int step, Range tasks, int thread = 0) {
    kernel(step).run(call(step).io,
                     {tasks, call(step).packed, arena_.data() + (plan_.arena_bytes + thread * scratch_bytes_)});
  }

 private:
  struct Call {
    Operands io;
    const std::byte* packed;
    int threads;
  };

  const Call& call(int step) const { return calls_[static_cast<std::size_t>(step)]; }

  void bind() {
    for (int s = 0; s < plan_.step_count; ++s) {
      Operands io = bind_tensors(plan_, plan_.steps[s], arena_.data());
      weights_->bind(io, plan_, s);
      const bool shared = StepCost(plan_.graph, plan_.steps[s]).deserves_threads();
      calls_.push_back({io, weights_->packed(s), shared ? static_cast<int>(smaller(team_.size, kernel(s).tasks)) : 1});
    }
  }

  /// Each thread takes neighbouring tasks, so it tends to read what it wrote in the step before.
  void run_share(int step, int thread) {
    const auto start = [&](std::int64_t share) { return static_cast<int>(share * kernel(step).tasks / threads(step)); };
    if (thread < threads(step)) run(step, {start(thread), start(thread + 1)}, thread);
  }

  PlanView plan_;
  const KernelEntry* kernels_;
  std::int64_t scratch_bytes_;
  Team team_;
  std::shared_ptr<const PackedWeights> weights_;
  AlignedBytes arena_;
  std::vector<Call> calls_;  ///< For each step.
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
