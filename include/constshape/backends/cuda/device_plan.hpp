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

/// What a step's kernel depends on beside its geometry. nvcc pays for the whole graph in each evaluation that can
/// reach it, so these are worked out for all steps at once, and point to nothing.
struct StepFacts {
  Duty duty = Duty::alone;
  bool has_nested = false;
  bool fp16_input = false;
  bool fp16_second = false;
  bool fp16_output = false;
};

constexpr List<StepFacts> facts_of_steps(const DevicePlan& plan) {
  List<StepFacts> all(plan.common.step_count, {});
  for (int s = 0; s < plan.common.step_count; ++s) {
    const Step& step = plan.common.steps[s];
    const int count = operand_count(plan.common.graph, step);
    const Placement in = count > 0 ? plan.placements[operand(plan.common.graph, step, 0)] : Placement{};
    const Placement second = count > 1 ? plan.placements[operand(plan.common.graph, step, 1)] : Placement{};
    const Placement out = plan.placements[step.result];
    all[s] = {plan.duties[s], in.nested || second.nested || out.nested, in.fp16, second.fp16, out.fp16};
  }
  return all;
}

template <std::size_t Steps>
struct AllTraits {
  StepTraits of[Steps + 1];
};

template <std::size_t Nodes, std::size_t Steps>
struct FrozenPlanner {
  Placement placements[Nodes]{};
  Duty duties[Steps + 1]{};
  bool is_small = false;

  constexpr FrozenPlanner(const PlanView& plan, const StepTraits* traits, const Target& target) {
    const DevicePlanner planner(plan, traits, target);
    copy_n(planner.placements.begin(), planner.placements.size(), placements);
    copy_n(planner.duties.begin(), planner.duties.size(), duties);
    is_small = planner.is_small;
  }
};

template <std::size_t Nodes>
struct FrozenBlocks {
  int of_owners[Nodes]{};
  Lifetime lifetimes[Nodes]{};
  int count = 0;

  constexpr FrozenBlocks(const PlanView& plan, const Placement* placements, const Duty* duties) {
    const DeviceBlocks blocks(plan, placements, duties);
    copy_n(blocks.block.begin(), blocks.block.size(), of_owners);
    copy_n(blocks.lifetimes.begin(), count = blocks.lifetimes.size(), lifetimes);
  }
};

/// Engines that differ only in their tiles share one. The steps are a pack only in a function: as the class's they
/// would make each member cost as much as all.
template <class D, int Multiprocessors, bool InFp16, bool Fuses, class... UserLayers>
class PlanFor {
  static constexpr int count = device_steps_of<D>.step_count;
  static constexpr auto nodes = static_cast<std::size_t>(graph_of<D>.size());
  static constexpr Target target{.multiprocessors = Multiprocessors, .fp16 = InFp16, .fuses = Fuses};

  /// Before any tensor is nested. The step after the last repeats it.
  template <int Index>
  using Packed = typename Fix<StepKernel<D, PackedSite<D, (Index < count ? Index : count - 1)>, UserLayers...>>::Type;

  template <class K, class Next>
  struct TraitsOf {
    static constexpr StepTraits value = traits_of(K::value(), Next::value(), target);
  };

  template <int... Index>
  static constexpr AllTraits<count> all_traits(std::integer_sequence<int, Index...> /*steps*/) {
    return {{TraitsOf<Packed<Index>, Packed<Index + 1>>::value...}};
  }

  static constexpr AllTraits<count> traits = all_traits(std::make_integer_sequence<int, count>{});
  static constexpr FrozenPlanner<nodes, count> planned{device_steps_of<D>, traits.of, target};
  static constexpr FrozenBlocks<nodes> blocks{device_steps_of<D>, planned.placements, planned.duties};
  static constexpr FrozenArena<blocks.count> arena{ArenaPlanner(blocks.lifetimes, blocks.count).plan()};

 public:
  static constexpr DevicePlan plan{device_steps_of<D>, planned.placements, planned.duties, blocks.of_owners,
                                   arena.offsets,      arena.bytes,        InFp16,         planned.is_small};

 private:
  static constexpr FrozenList<StepFacts, count> all_facts{facts_of_steps(plan)};

  template <int Index>
  struct NestedSite {
    static constexpr Site site = plan.site(Index);
  };

 public:
  template <int Index>
  struct At {
    static constexpr StepFacts facts = all_facts.items[Index];
  };

  template <int Index>
  static constexpr auto geometry_at() {
    if constexpr (At<Index>::facts.has_nested && At<Index>::facts.duty != Duty::idle)
      return typename Fix<StepKernel<D, NestedSite<Index>, UserLayers...>>::Type{};
    else
      return Packed<Index>{};
  }
};

template <class D, int Multiprocessors, bool InFp16, bool Fuses, class... UserLayers>
PlanFor<D, Multiprocessors, InFp16, Fuses, UserLayers...> plan_for(TypeList<UserLayers...> /*layers*/);

template <class D, class... Extras>
struct PlanChoice {
  static constexpr Target target = target_of<Extras...>(Target{}.architecture);
  using Type = decltype(plan_for<D, target.multiprocessors, target.fp16, target.fuses>(user_layers_among<Extras...>()));
};

template <class D, class... Extras>
using DevicePlanOf = typename PlanChoice<D, Extras...>::Type;

}  // namespace constshape::cuda::detail
