#pragma once

// Kernels without their types. These are the same for every instruction set, so that an engine can run the kernels of a
// file that is built for another.

#include <constshape/padding/taps.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::any_target {

using constshape::detail::Operands, constshape::detail::PlacedWindow, constshape::detail::PlanView;

/// The numbers from `first` to `end - 1`.
struct Range {
  int first;
  int end;

  CONSTSHAPE_DETAIL_INLINE constexpr int count() const { return end - first; }
  CONSTSHAPE_DETAIL_INLINE constexpr Range within(int low, int high) const {
    return {first < low ? low : first, end < high ? end : high};
  }
};

/// What one thread is given of one kernel.
struct Share {
  Range tasks;
  const std::byte* packed = nullptr;
  std::byte* scratch = nullptr;  ///< The thread's own.
};

/// How a kernel would make its output a row at a time, in a chain.
struct RowFlow {
  int rows = 0;  ///< 0 if it cannot.
  std::int64_t row_bytes = 0;
  PlacedWindow down{};

  /// How many a window spans.
  constexpr int input_rows() const { return (down.kernel - 1) * down.dilation + 1; }
};

struct KernelEntry {
  const char* name = nullptr;
  int tasks = 0;
  std::int64_t packed_bytes = 0;
  void (*pack)(const Operands&, std::byte*) = nullptr;
  void (*run)(const Operands&, const Share&) = nullptr;
  RowFlow flow{};
  std::int64_t ring_bytes = 0;  ///< Of its output, if it feeds the next step in a chain.

  template <class Impl>
  static constexpr KernelEntry of(std::int64_t ring_bytes) {
    return {Impl::name, Impl::tasks, Impl::packed_bytes, Impl::pack, Impl::run, Impl::flow, ring_bytes};
  }
};

/// Keeps a core busy for some tens of microseconds, and returns how many multiply-adds that took.
using Saturate = std::int64_t (*)();

/// Those of a network, with the plan that they run.
struct KernelSet {
  const char* instruction_set;
  const PlanView* plan;
  const KernelEntry* (*table)();
  std::int64_t scratch_bytes;

  // Only a variant brings these.
  void (*construct_statics)() = nullptr;
  Saturate saturate_float = nullptr;
  Saturate saturate_int8 = nullptr;
};

}  // namespace constshape::cpu::any_target
