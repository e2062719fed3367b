#pragma once

// A network's schedule and arenas, each made in a constant evaluation of its own, and only if it is asked for.

#include <constshape/graph/trace.hpp>
#include <constshape/plan/arena.hpp>
#include <constshape/plan/overlap.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/plan/tight_arena.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::detail {

struct PlanView {
  GraphView graph;
  const Step* steps;
  int step_count;
  const Storage* storage;
  const std::int64_t* offsets;
  std::int64_t arena_bytes;

  /// Where in the arena a node's tensor starts, in bytes.
  constexpr std::int64_t offset_of(int id) const { return offsets[storage[id].block]; }

  /// Of a step whose layer has `work_bytes`.
  constexpr std::int64_t work_offset(const Step& step) const { return offsets[storage[step.head].work_block]; }

  /// Whether a step's output starts within its input, so that its kernel must go from the end to the start.
  constexpr bool walks_backwards(const Step& step) const {
    if (step.part > 0 || graph[step.head].inputs.count == 0) return false;
    const int input = operand(graph, step, 0);
    const std::int64_t ahead = offset_of(step.result) - offset_of(input);
    return ahead > 0 && ahead < bytes_of(graph[input]);
  }
};

template <class Declaration>
struct FrozenSchedule {
  static constexpr Totals totals = outline<Declaration>.totals;

  int step_count = 0;
  int block_count = 0;
  Storage storage[static_cast<std::size_t>(totals.nodes)]{};
  Lifetime blocks[static_cast<std::size_t>(totals.nodes) + totals.work_blocks]{};
  // A step has at least one edge of its own, and so has each part of a concat.
  Step steps[static_cast<std::size_t>(totals.edges)]{};

  constexpr explicit FrozenSchedule(const bool* not_in_place = nullptr, Epilogues epilogues = Epilogues::common) {
    constexpr GraphView graph = graph_of<Declaration>;  // For a reference, nvcc may not instantiate it in time.
    const Schedule schedule(graph, not_in_place, epilogues);
    copy_n(schedule.storage.begin(), totals.nodes, storage);
    copy_n(schedule.blocks.begin(), block_count = schedule.blocks.size(), blocks);
    copy_n(schedule.steps.begin(), step_count = schedule.steps.size(), steps);
  }
};

template <class Declaration>
inline constexpr FrozenSchedule<Declaration> schedule_of{};

template <class Declaration>
inline constexpr Timetable timetable_of{schedule_of<Declaration>.steps, schedule_of<Declaration>.step_count,
                                        schedule_of<Declaration>.storage, schedule_of<Declaration>.blocks,
                                        schedule_of<Declaration>.block_count};

template <int Count>
struct FrozenArena {
  std::int64_t bytes = 0;
  std::int64_t offsets[static_cast<std::size_t>(Count)]{};

  constexpr explicit FrozenArena(const Arena& arena) : bytes(arena.bytes) {
    copy_n(arena.offsets.begin(), Count, offsets);
  }

  constexpr Arena thawed() const {
    Arena arena{{}, bytes};
    arena.offsets.append(offsets, Count);
    return arena;
  }
};

/// For kernels that work in any order: no two live blocks overlap.
template <class D>
inline constexpr FrozenArena<schedule_of<D>.block_count> arena_of{
    ArenaPlanner(schedule_of<D>.blocks, schedule_of<D>.block_count).plan()};

template <class D>
inline constexpr FrozenList<Overlap, schedule_of<D>.block_count> overlaps_of{
    find_overlaps(graph_of<D>, timetable_of<D>)};

template <class D>
inline constexpr FrozenArena<schedule_of<D>.block_count> tight_arena_of{
    TightPlanner(schedule_of<D>.blocks, overlaps_of<D>.items, schedule_of<D>.block_count)
        .improve(arena_of<D>.thawed())};

template <class D, int Count>
constexpr PlanView plan_in(const FrozenSchedule<D>& schedule, const FrozenArena<Count>& arena) {
  return {graph_of<D>, schedule.steps, schedule.step_count, schedule.storage, arena.offsets, arena.bytes};
}

template <class D>
inline constexpr PlanView plan_of = plan_in(schedule_of<D>, arena_of<D>);

template <class D>
inline constexpr PlanView tight_plan_of = plan_in(schedule_of<D>, tight_arena_of<D>);

}  // namespace constshape::detail
