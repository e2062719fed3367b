#pragma once

// The part of the engine that does not depend on the network's type.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/backends/common/operands.hpp>
#include <constshape/backends/common/owner.hpp>
#include <constshape/backends/cpu/aligned.hpp>
#include <constshape/backends/cpu/packed_weights.hpp>
#include <constshape/backends/cpu/pass.hpp>
#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/backends/cpu/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// What a pass must do, however its kernels do it.
struct PassCost {
  std::int64_t macs = 0;
  std::int64_t tensor_bytes = 0;  ///< Read and written in the arena.

  PassCost(const PlanView& plan, Range steps) {
    const GraphView& graph = plan.graph;
    std::map<int, std::map<int, std::int64_t>> parts;  // For each tensor, the elements that each view of it gives.
    for (int s = steps.first; s < steps.end; ++s) {
      const Step& step = plan.steps[s];
      const Node& head = graph[step.head];
      macs += head.macs;
      for (int i = s == steps.first ? 0 : 1; i < operand_count(graph, step); ++i) {
        const int source = operand(graph, step, i);
        const int view = head.op->reads_strided && i < head.inputs.count ? graph.input_of(head, i) : source;
        const std::int64_t seen = elements_seen(graph, view, source);
        parts[source][view] = picks(head) ? smaller(seen, head.shape.size()) : seen;
      }
    }
    for (const auto& [source, views] : parts) {
      const std::int64_t size = graph[source].shape.size();
      std::int64_t read = 0;
      for (const auto& [view, count] : views) read += count;
      tensor_bytes += smaller(read, size) * (bytes_of(graph[source]) / size);
    }
    const Step& last = plan.steps[steps.end - 1];
    const bool writes_only_its_part = graph[last.head].op->step_per_input;
    tensor_bytes += bytes_of(graph[writes_only_its_part ? operand(graph, last, 0) : last.result]);
  }

  /// Whether a layer, such as a slice or a lookup, reads at most one element of a tensor or a table for each result.
  static bool picks(const Node& node) { return node.op->restrides || node.op->checks_indices; }

  /// Threads take some microseconds to meet, and to pass tensors between their caches.
  bool deserves_threads() const { return macs + 2 * tensor_bytes >= 1'000'000; }
};

/// A plan with its memory. A copy has an arena of its own, and shares the packed weights.
class Program {
 public:
  static constexpr const char* noun = "engine";

  /// The arena holds the plan's tensors, and after them scratch memory for each thread.
  Program(const KernelSet& kernels, std::span<const float> weights, PreparedInt8 int8, Team team)
      : kernels_(kernels),
        plan_(*kernels.plan),
        table_(kernels.table()),
        team_(team),
        weights_(std::make_shared<PackedWeights>(plan_, table_, weights, std::move(int8))),
        arena_(static_cast<std::size_t>(smaller(plan_.arena_bytes + team.size * kernels.scratch_bytes, max_bytes))),
        state_(state_size()) {
    bind();
  }

  Program(const Program& other)
      : kernels_(other.kernels_),
        plan_(other.plan_),
        table_(other.table_),
        team_(other.team_),
        weights_(other.weights_),
        arena_(other.arena_.clone()),
        state_(other.state_.clone()) {
    bind();
  }

  Program& operator=(const Program&) = delete;
  ~Program() = default;

  const Status& status() const { return int8().status; }
  /// Of the last run.
  IndexStatus index_status() const { return constshape::detail::index_status(plan_.graph, bad_index_); }
  const KernelSet& kernels() const { return kernels_; }
  const PlanView& plan() const { return plan_; }
  const KernelEntry& kernel(int step) const { return table_[step]; }
  const PackedWeights& weights() const { return *weights_; }
  const PreparedInt8& int8() const { return weights_->int8(); }
  std::byte* tensor(int id) { return arena_.data() + plan_.offset_of(id); }

  std::span<std::byte> state() { return {state_.data(), state_size()}; }
  int threads() const { return team_.size; }
  int threads(int pass) const { return threads_[static_cast<std::size_t>(pass)]; }

  int pass_count() const { return static_cast<int>(passes_.size()); }
  const Pass& pass(int index) const { return passes_[static_cast<std::size_t>(index)]; }

  void run() {
    bad_index_ = {};
    if (!calls_.empty()) {
      for (const KernelCall& call : calls_) call.run(call.io, call.share);
      return;
    }
    if (!status()) abort_on_use(noun, status());
    for (int index = 0; index < pass_count(); ++index) run(index);
  }

  void run(int index) {
    if (threads(index) == 1) {
      run(index, {0, pass(index).tasks()});
      return;
    }
    std::pair<Program*, int> context(this, index);
    team_.run(
        team_.size,
        [](void* given, int member) {
          const auto [self, shared_pass] = *static_cast<std::pair<Program*, int>*>(given);
          self->run_share(shared_pass, member);
        },
        &context);
  }

  void run(int index, Range tasks, int thread = 0) {
    pass(index).run(tasks, arena_.data() + (plan_.arena_bytes + thread * kernels_.scratch_bytes));
  }

 private:
  std::size_t state_size() const { return static_cast<std::size_t>(plan_.graph.totals.state) * state_word_bytes; }

  void bind() {
    for (int s = 0; s < plan_.step_count; ++s) {
      Operands io;
      bind_tensors(io, plan_.graph, plan_.steps[s], [&](int id) { return tensor(id); }, state_.data());
      io.bad_index = &bad_index_;
      weights_->bind(io, plan_, s);
      if (s == 0 || kernel(s - 1).ring_bytes == 0) passes_.emplace_back(s);
      passes_.back().add(kernel(s), io, weights_->packed(s));
    }
    for (const Pass& each : passes_)
      threads_.push_back(PassCost(plan_, each.steps()).deserves_threads() ? std::min(team_.size, each.tasks()) : 1);
    bool is_plain = status().ok();
    for (int index = 0; index < pass_count(); ++index)
      is_plain = is_plain && threads(index) == 1 && !pass(index).is_chain();
    for (int index = 0; is_plain && index < pass_count(); ++index)
      calls_.push_back(pass(index).as_call(arena_.data() + plan_.arena_bytes));
  }

  /// Each thread takes neighbouring tasks, so it tends to read what it wrote in the pass before.
  void run_share(int index, int thread) {
    const auto start = [&](std::int64_t share) {
      return static_cast<int>(share * pass(index).tasks() / threads(index));
    };
    if (thread < threads(index)) run(index, {start(thread), start(thread + 1)}, thread);
  }

  KernelSet kernels_;
  PlanView plan_;
  const KernelEntry* table_;
  Team team_;
  std::shared_ptr<const PackedWeights> weights_;
  AlignedBytes arena_;
  AlignedBytes state_;
  BadIndex bad_index_;
  std::vector<Pass> passes_;
  std::vector<int> threads_;  ///< For each pass.
  std::vector<KernelCall>
      calls_;  ///< A whole run, if it has no threads or chains. A stream's may take only nanoseconds.
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
