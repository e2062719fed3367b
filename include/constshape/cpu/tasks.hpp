#pragma once

// A kernel's work is a list of tasks that is fixed by its geometry. Each output belongs to one task and is computed the
// same way whoever runs it, so results do not depend on how threads share the list.

#include <constshape/cpu/vector.hpp>
#include <constshape/formulas/geometry.hpp>
#include <constshape/padding/taps.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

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

/// The base of every kernel. Each adds a `name`, a count of `tasks`, and `run(const Operands&, const Share&)`.
struct Kernel {
  static constexpr std::int64_t scratch_bytes = 0;
  static constexpr std::int64_t packed_bytes = 0;

  /// A kernel that has its own order of weights writes them here, on `packed_bytes` of zeros.
  static constexpr void (*pack)(const Operands& io, std::byte* to) = nullptr;

  /// A kernel that has rows adds `Chained<FromRing, ToRing>`, whose tasks are [row][part of a row].
  static constexpr RowFlow flow{};
};

/// A kernel without its type.
struct KernelEntry {
  const char* name = nullptr;
  int tasks = 0;
  std::int64_t packed_bytes = 0;
  void (*pack)(const Operands&, std::byte*) = nullptr;
  void (*run)(const Operands&, const Share&) = nullptr;
  RowFlow flow{};
  std::int64_t ring_bytes = 0;  ///< Of its output, if it feeds the next step in a chain.

  template <class Chosen>
  static constexpr KernelEntry of(std::int64_t ring_bytes) {
    return {Chosen::name, Chosen::tasks, Chosen::packed_bytes, Chosen::pack, Chosen::run, Chosen::flow, ring_bytes};
  }
};

/// For tasks that are numbered [outer][inner], calls `visit(outer, range of inner)`.
template <int Outer, int Inner, class Visit>
CONSTSHAPE_DETAIL_INLINE void for_each_outer(Range tasks, const Visit& visit) {
  if constexpr (Outer == 1)
    visit(0, tasks);
  else
    for (int outer = tasks.first / Inner; outer * Inner < tasks.end; ++outer)
      visit(outer, Range{tasks.first - outer * Inner, tasks.end - outer * Inner}.within(0, Inner));
}

template <int N>
using Count = std::integral_constant<int, N>;

/// Cuts a length into pieces of a size, of which the last can be short. Calls `visit(start, Count<its size>)` for those
/// that are wanted.
template <int Length, int Size, class Visit>
CONSTSHAPE_DETAIL_INLINE void in_pieces(Range wanted, const Visit& visit) {
  constexpr int whole = Length / Size;
  if constexpr (whole > 0)
    for (int piece = wanted.first; piece < wanted.within(0, whole).end; ++piece) visit(piece * Size, Count<Size>{});
  if constexpr (Length % Size != 0)
    if (wanted.end > whole) visit(whole * Size, Count<Length % Size>{});
}

template <int Length, int Size, class Visit>
CONSTSHAPE_DETAIL_INLINE void in_pieces(const Visit& visit) {
  in_pieces<Length, Size>({0, Length / Size + 1}, visit);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
