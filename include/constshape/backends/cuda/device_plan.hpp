#pragma once

// A network's plan for a GPU, and the geometry of each step in it. Each stage is a constant evaluation of its own.

#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/cuda/device_planner.hpp>
#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/backends/cuda/target.hpp>
#include <constshape/plan/plan.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cuda::detail {

struct DevicePlan {
  PlanView common;  ///< Its steps and its order of axes hold, but it has no arena.
  const Placement* placements;
  const Duty* duties;
  const int* blocks;            ///< For each owner. -1 if it is not in the arena.
  const std::int64_t* offsets;  ///< For each block.
  std::int64_t arena_bytes;
  bool fp16;
  bool is_small;

  constexpr std::int64_t offset_of(int id) const {
    return offsets[blocks[placements[id].owner]] + placements[id].start;
  }

  constexpr std::int64_t bytes_of(int id) const {
    return common.graph[id].shape.size() * placements[id].element_bytes(common.graph[id]);
  }

  constexpr Strided strides_of(int id) const {
    const Restriding same_axes{true, {0, 1, 2, 3, 4, 5}, {1, 1, 1, 1, 1, 1}};
    if (!placements[id].nested) return as_stored(common, id);
    return {common.graph[id].shape, as_stored(common, placements[id].owner), same_axes};
  }

  /// A step's site, with the strides of what its tensors are nested in.
  constexpr Site site(int index) const {
    const Step& step = common.steps[index];
    Site made = site_of(common, index);
    made.out = strides_of(step.result);
    for (int i = 0; i < smaller(2, operand_count(common.graph, step)); ++i)
      if (const int id = operand(common.graph, step, i); placements[id].nested)
        (i == 0 ? made.in : made.second) = strides_of(id);
    return made;
  }

  /// Whether a step's operand is kept in fp16.
  constexpr bool reads_fp16(int index, int i) const {
    const Step& step = common.steps[index];
    return i < operand_count(common.graph, step) && placements[operand(common.graph, step, i)].fp16;
  }
};

template <class D>
inline constexpr FrozenSchedule<D> device_schedule_of{nullptr, Epilogues::extended};

template <class D>
inline constexpr PlanView device_steps_of{graph_of<D>,
                                          device_schedule_of<D>.steps,
                                          device_schedule_of<D>.step_count,
                                          device_schedule_of<D>.storage,
                                          nullptr,
                                          0};

template <class D, int Index>
struct PackedSite {
  static constexpr Site site = site_of(device_steps_of<D>, Index);
};

template <std::size_t Steps>
struct AllTraits {
  StepTraits of[Steps + 1];
};

template <std::size_t Nodes, std::size_t Steps>
struct FrozenPlanner {
  Placement placements[Nodes]{};
  Duty duties[Steps + 1]{};
  int blocks[Nodes]{};
  Lifetime lifetimes[Nodes]{};
  int block_count = 0;
  bool is_small = false;

  constexpr FrozenPlanner(const PlanView& plan, const StepTraits* traits, const Target& target) {
    const DevicePlanner planner(plan, traits, target);
    copy_n(planner.placements.begin(), planner.placements.size(), placements);
    copy_n(planner.duties.begin(), planner.duties.size(), duties);
    const DeviceBlocks assigned(plan, placements, duties);
    copy_n(assigned.block.begin(), assigned.block.size(), blocks);
    copy_n(assigned.lifetimes.begin(), block_count = assigned.lifetimes.size(), lifetimes);
    is_small = planner.is_small;
  }
};

/// The steps are a pack only in a function. As the class's they would make each member cost as much as all.
template <class D, class... Extras>
class DevicePlanOf {
  static constexpr int count = device_steps_of<D>.step_count;
  static constexpr Target target = target_of<Extras...>(Target{}.architecture);

  template <int Index>
  using PackedKernel = StepKernel<D, PackedSite<D, (Index < count ? Index : count - 1)>, Extras...>;

  template <int Index>
  struct TraitsAt {
    static constexpr StepTraits value =
        traits_of(PackedKernel<Index>::geometry(), PackedKernel<Index + 1>::geometry(), target);
  };

  template <int... Index>
  static constexpr AllTraits<count> all_traits(std::integer_sequence<int, Index...> /*steps*/) {
    return {{TraitsAt<Index>::value...}};
  }

  static constexpr AllTraits<count> traits = all_traits(std::make_integer_sequence<int, count>{});
  static constexpr FrozenPlanner<graph_of<D>.size(), count> planned{device_steps_of<D>, traits.of, target};
  static constexpr FrozenArena<planned.block_count> arena{ArenaPlanner(planned.lifetimes, planned.block_count).plan()};

 public:
  static constexpr DevicePlan plan{device_steps_of<D>, planned.placements, planned.duties, planned.blocks,
                                   arena.offsets,      arena.bytes,        target.fp16,    planned.is_small};

  template <int Index>
  struct SiteAt {
    static constexpr Site site = plan.site(Index);
  };

  template <int Index>
  using GeometryAt = typename Fix<StepKernel<D, SiteAt<Index>, Extras...>>::Type;
};

}  // namespace constshape::cuda::detail
