#pragma once

// Where the DSP kernels keep their scratch memory: in a gap of the arena if the step leaves one, or else past its end.

#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/micro/int8_columns.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/plan/runnable.hpp>

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace constshape::micro::detail {

inline constexpr std::int64_t max_extra_bytes = 2048;

/// A step that would need more room than there is has none, and uses the direct kernel.
struct Scratch {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

constexpr Scratch find_scratch(const PlanView& plan, const Timetable& table, int s, std::int64_t bytes) {
  Scratch scratch{0, bytes};
  for (int b = 0; b < table.block_count && table.blocks[b].first <= s; ++b) {
    const std::int64_t end = plan.offsets[b] + tightly_aligned(table.blocks[b].bytes);
    if (table.blocks[b].last < s || end <= scratch.offset || plan.offsets[b] >= scratch.offset + scratch.bytes)
      continue;
    scratch.offset = end;  // Past each block in the way, and then from the first again.
    b = -1;
  }
  return scratch.offset + scratch.bytes <= plan.arena_bytes + max_extra_bytes ? scratch : Scratch{};
}

template <class D, int Index>
inline constexpr Scratch scratch_of = [] {
  constexpr Node head = graph_of<D>[plan_of<D>.steps[Index].head];
  if constexpr (dsp::available && int8_kind(graph_of<D>, head) == Int8Kind::convolution &&
                design_obstacle(graph_of<D>, head) == Obstacle::none)
    if constexpr (std::is_same_v<typename KernelAt<D, Index>::Geometry, Int8Conv>)
      return find_scratch(tight_plan_of<D>, timetable_of<D>, Index, column_bytes(KernelAt<D, Index>::value()));
  return Scratch{};
}();

template <class D, int... Index>
constexpr std::int64_t with_scratch(std::integer_sequence<int, Index...> /*steps*/) {
  std::int64_t bytes = tight_arena_of<D>.bytes;
  const Scratch scratches[] = {Scratch{}, scratch_of<D, Index>...};
  for (const Scratch scratch : scratches) bytes = larger(bytes, scratch.offset + scratch.bytes);
  return bytes;
}

template <class D>
constexpr std::int64_t memory_of() {
  return with_scratch<D>(std::make_integer_sequence<int, dsp::available ? schedule_of<D>.step_count : 0>{});
}

}  // namespace constshape::micro::detail
