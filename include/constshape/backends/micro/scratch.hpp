#pragma once

// Where the DSP kernels keep their scratch memory: in a gap of the arena if the step leaves one, or else past its end.

#include <constshape/backends/micro/int8_columns.hpp>
#include <constshape/plan/int8_lowering.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/plan/runnable.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace constshape::micro::detail {

inline constexpr std::int64_t max_extra_bytes = 2048;

/// A step that would need more room than there is has none, and uses the direct kernel.
struct Scratch {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

constexpr Scratch find_scratch(const PlanView& plan, const Timetable& table, int s) {
  const Node& head = plan.graph[plan.steps[s].head];
  if (int8_form(plan.graph, head) != Int8Form::convolution || head.depthwise || head.op == Op::conv_transpose ||
      obstacle(plan.graph, head, {}) == Obstacle::size)
    return {};
  Scratch scratch{0, column_bytes(int8_filters(plan.graph, plan.steps[s], Lowering(plan, s)))};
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
inline constexpr Scratch scratch_of =
    dsp::available ? find_scratch(tight_plan_of<D>, timetable_of<D>, Index) : Scratch{};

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
