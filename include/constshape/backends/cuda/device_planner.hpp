#pragma once

// Decides where each tensor lies on the device and in what precision, and which steps need no launch of their own.

#include <constshape/backends/cuda/fp16_tensors.hpp>
#include <constshape/backends/cuda/fusion_costs.hpp>
#include <constshape/backends/cuda/nesting.hpp>
#include <constshape/backends/cuda/placement.hpp>
#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

class DevicePlanner {
 public:
  List<Placement> placements;  ///< For each node.
  List<Duty> duties;           ///< For each step.
  bool is_small = false;       ///< It should be one kernel, if the target has the shared memory for its arena.

  /// `plan` has no arena yet.
  constexpr DevicePlanner(const PlanView& plan, const StepTraits* traits, const Target& target)
      : placements(plan.graph.size(), {}), duties(plan.step_count, Duty::alone), plan_(plan) {
    place_tensors(traits, target);
    const bool may_be_small = is_quicker_in_one_block(traits, target);
    bool may_pair = false;
    for (int s = 0; s < plan.step_count; ++s) may_pair = may_pair || traits[s].fills_patches;
    if (!target.fuses || (!may_be_small && !may_pair)) return;
    const DeviceBlocks blocks(plan, placements.begin(), duties.begin());
    constexpr auto room = static_cast<std::int64_t>(Target{}.shared_bytes());
    is_small = may_be_small && ArenaPlanner(blocks.lifetimes.begin(), blocks.lifetimes.size()).plan().bytes <= room;
    if (!is_small) pair_steps(traits, blocks);
  }

 private:
  constexpr int owner_of(int id) const { return placements[id].owner; }
  constexpr int port_owner(int port) const { return owner_of(plan_.graph.port_node(port)); }

  constexpr void place_tensors(const StepTraits* traits, const Target& target) {
    const GraphView& graph = plan_.graph;
    const Nesting nesting(plan_, traits, target.fp16);
    const List<bool> idle = nesting.idle_steps();
    for (int s = 0; s < plan_.step_count; ++s) duties[s] = idle[s] ? Duty::idle : Duty::alone;

    List<int> owners(graph.size(), 0);
    for (int id = 0; id < graph.size(); ++id) owners[id] = nesting.outermost(behind_views(graph, id)).outer;
    Fp16Tensors in_fp16(graph, owners.begin());
    if (target.fp16) in_fp16.find(plan_, traits, idle.begin());

    for (int id = 0; id < graph.size(); ++id) {
      Placement placement{owners[id], 0, owners[id] != behind_views(graph, id), in_fp16.has(id)};
      if (placement.nested) {
        const Strided owner(graph[placement.owner].shape, plan_.storage[placement.owner].reordered);
        const Nest nest = nesting.outermost(id);
        for (int i = 0; i < max_rank; ++i)
          placement.start += placement.element_bytes(graph[id]) * nest.first[i] * owner.stride_at(i);
      }
      placements[id] = placement;
    }
  }

  /// Such a kernel has an argument for each port, and none for state.
  constexpr bool is_quicker_in_one_block(const StepTraits* traits, const Target& target) const {
    const GraphView& graph = plan_.graph;
    if (graph.totals.state > 0 || graph.totals.inputs > max_operands || graph.totals.outputs.count > max_operands)
      return false;
    for (int port = 1; port < graph.ports(); ++port)
      for (int other = 0; other < port; ++other)
        if (port_owner(port) == port_owner(other)) return false;
    double work = 0;
    int launches = 0;
    for (int s = 0; s < plan_.step_count; ++s) {
      if (duties[s] == Duty::idle) continue;
      if (traits[s].cycles_in_block < 0) return false;
      work += traits[s].cycles_in_block;
      ++launches;
    }
    return launches > 1 && launches <= most_steps_in_kernel &&
           work <= work / target.multiprocessors + (launches - 1) * launch_cycles;
  }

  /// Only the second may read the tensor between the two, and only through its windows.
  constexpr void pair_steps(const StepTraits* traits, const DeviceBlocks& blocks) {
    for (int s = 0; s + 1 < plan_.step_count; ++s) {
      const int between = plan_.steps[s].result;
      const Step& next = plan_.steps[s + 1];
      if (!traits[s].fills_patches || operand(plan_.graph, next, 0) != between || placements[between].nested ||
          blocks.has_nested[between] || blocks.last_use[between] != s + 1 ||
          (next.residual >= 0 && owner_of(next.residual) == between))
        continue;
      duties[s] = Duty::fills_patches;
      duties[s + 1] = Duty::reads_patches;
    }
  }

  /// Each is inlined, and a kernel that outgrows the instruction cache gains nothing.
  static constexpr int most_steps_in_kernel = 64;

  PlanView plan_;
};

}  // namespace constshape::cuda::detail
