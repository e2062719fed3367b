#pragma once

// A tensor that outgrows the cache costs more to write and read back than to compute. So where one step alone reads it,
// the two steps form a chain, and take turns a row at a time. The tensor is then only a ring of the rows in one window.

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The least tensor that is worth a ring.
inline constexpr std::int64_t chain_bytes = 512 * 1024;

/// Listed after an engine's network, it chains tensors of any size. It is for tests.
struct EagerChains {};

inline constexpr int max_chain_steps = 8;

/// Rows that two threads both need are made twice, and each window along a chain adds to them.
inline constexpr int max_chain_windows = 2;

/// For each step, whether it feeds the next through a ring.
constexpr List<bool> find_links(const GraphView& graph, const Timetable& table, const RowFlow* flows, bool eager) {
  const auto can_feed = [&](int s) {
    const Step& next = table.steps[s + 1];
    const int id = table.steps[s].result;
    const int block = table.storage[id].block;
    return operand(graph, next, 0) == id && table.blocks[block].last == s + 1 &&
           (next.residual < 0 || table.storage[next.residual].block != block) &&
           (eager || (bytes_of(graph[id]) >= chain_bytes && flows[s].rows >= 2 * flows[s + 1].input_rows()));
  };
  List<bool> links(table.step_count, false);
  for (int s = 0, steps = 1, windows = 0; s + 1 < table.step_count; ++s) {
    steps += 1;
    windows += flows[s + 1].input_rows() > 1 ? 1 : 0;
    const bool has_room = steps <= max_chain_steps && windows <= max_chain_windows;
    links[s] = has_room && flows[s].rows > 0 && flows[s + 1].rows > 0 && can_feed(s);
    if (!links[s]) {
      steps = 1;
      windows = 0;
    }
  }
  return links;
}

/// A plan in which rings take no room, and all that a chain reads lives until its end.
template <class D, const auto& links>
struct ChainedPlan {
  static constexpr FrozenSchedule<D> schedule = [] {
    bool chained[plan_of<D>.step_count]{};
    for (int s = 0; s < plan_of<D>.step_count; ++s) chained[s] = links.items[s] || (s > 0 && links.items[s - 1]);
    FrozenSchedule<D> made(chained);
    for (int b = 0; b < made.block_count; ++b) {
      Lifetime& block = made.blocks[b];
      if (block.first >= 0 && links.items[block.first]) block.bytes = 0;
      while (block.last >= 0 && links.items[block.last]) ++block.last;
    }
    return made;
  }();

  static constexpr FrozenArena<schedule.block_count> arena{ArenaPlanner(schedule.blocks, schedule.block_count).plan()};
  static constexpr PlanView view = plan_in(schedule, arena);
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
