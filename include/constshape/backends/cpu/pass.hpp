#pragma once

// What threads do between two meetings: one step, or a chain of them.

#include <constshape/backends/cpu/chains.hpp>
#include <constshape/backends/cpu/tasks.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// A whole kernel on one thread, with nothing left to work out.
struct KernelCall {
  void (*run)(const Operands&, const Share&);
  Operands io;
  Share share;
};

class Pass {
 public:
  explicit Pass(int first_step) : first_step_(first_step) {}

  void add(const KernelEntry& kernel, const Operands& io, const std::byte* packed) {
    const std::int64_t ring = stages_.empty() ? 0 : stages_.back().ring + stages_.back().kernel->ring_bytes;
    stages_.push_back({&kernel, io, packed, ring});
  }

  Range steps() const { return {first_step_, first_step_ + last() + 1}; }

  /// Those of a chain are the rows of its output.
  int tasks() const { return last() == 0 ? stage(0).kernel->tasks : stage(last()).kernel->flow.rows; }

  bool is_chain() const { return last() > 0; }

  /// For a pass that is no chain.
  KernelCall as_call(std::byte* scratch) const {
    return {stage(0).kernel->run, stage(0).io, {{0, tasks()}, stage(0).packed, scratch}};
  }

  void run(Range tasks, std::byte* scratch) const {
    if (last() == 0) {
      stage(0).kernel->run(stage(0).io, {tasks, stage(0).packed, scratch});
      return;
    }
    int next_rows[max_chain_steps]{};
    for (int row = tasks.first; row < tasks.end; ++row) make_row(last(), row, next_rows, scratch);
  }

 private:
  struct Stage {
    const KernelEntry* kernel;
    Operands io;
    const std::byte* packed;
    std::int64_t ring;  ///< Where in scratch memory its output's ring starts.
  };

  int last() const { return static_cast<int>(stages_.size()) - 1; }
  const Stage& stage(int index) const { return stages_[static_cast<std::size_t>(index)]; }

  /// First the stage before makes the rows that this one reads, unless its ring still has them.
  // NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than `max_chain_steps`.
  void make_row(int index, int row, int* next_rows, std::byte* scratch) const {
    const KernelEntry& kernel = *stage(index).kernel;
    Operands io = stage(index).io;
    if (index > 0) {
      const Stage& before = stage(index - 1);
      const int top = kernel.flow.down.position(row, 0);
      const int end = std::min(top + kernel.flow.input_rows(), before.kernel->flow.rows);
      int& next = next_rows[index - 1];
      for (next = std::max(next, top); next < end; ++next) make_row(index - 1, next, next_rows, scratch);
      io.inputs[0] = scratch + before.ring;
    }
    if (index < last()) {
      const int slot = row % stage(index + 1).kernel->flow.input_rows();
      io.output = scratch + (stage(index).ring + slot * kernel.flow.row_bytes);
    }
    const int row_tasks = kernel.tasks / kernel.flow.rows;
    kernel.run(io, {{row * row_tasks, (row + 1) * row_tasks}, stage(index).packed});
  }

  int first_step_;
  std::vector<Stage> stages_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
