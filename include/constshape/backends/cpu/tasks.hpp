#pragma once

// A kernel's work is a list of tasks that is fixed by its geometry. Each output belongs to one task and is computed the
// same way whoever runs it, so results do not depend on how threads share the list.

#include <constshape/backends/cpu/kernel_entry.hpp>
#include <constshape/backends/cpu/vector.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

using namespace any_target;

/// The base of every kernel. Each adds a `name`, a count of `tasks`, and `run(const Operands&, const Share&)`.
struct Kernel {
  static constexpr std::int64_t scratch_bytes = 0;
  static constexpr std::int64_t packed_bytes = 0;

  /// A kernel that has its own order of weights writes them here, on `packed_bytes` of zeros.
  static constexpr void (*pack)(const Operands& io, std::byte* to) = nullptr;

  /// A kernel that has rows adds `Chained<FromRing, ToRing>`, whose tasks are [row][part of a row].
  static constexpr RowFlow flow{};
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
