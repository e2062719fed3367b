#pragma once

// Where a tensor lies on the device, and for how long.

#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

struct Placement {
  int owner = 0;           ///< The node whose memory holds it: itself, unless it is a view or is nested.
  std::int64_t start = 0;  ///< In bytes, from the start of the owner.
  bool nested = false;     ///< It has the owner's strides.
  bool fp16 = false;

  constexpr std::int64_t element_bytes(const Node& node) const { return fp16 ? 2 : facts(node.element).bytes; }
};

/// What a step does beside its neighbours.
enum class Duty : std::uint8_t {
  alone,
  idle,           ///< It would copy a tensor onto itself.
  fills_patches,  ///< Its launch runs the next step too, and its result stays in shared memory.
  reads_patches,
};

/// The blocks that the arena must hold.
class DeviceBlocks {
 public:
  List<Lifetime> lifetimes;  ///< In the order of their first steps.
  // For each owner.
  List<int> block;  ///< -1 if it has none.
  List<int> last_use;
  List<bool> has_nested;

  constexpr DeviceBlocks(const PlanView& plan, const Placement* placements, const Duty* duties)
      : block(plan.graph.size(), -1),
        last_use(plan.graph.size(), -1),
        has_nested(plan.graph.size(), false),
        plan_(plan),
        placements_(placements),
        duties_(duties) {
    find_uses();
    for (int id = 0; id < plan.graph.totals.inputs; ++id) new_block(id, -1);
    for (int s = 0; s < plan.step_count; ++s) {
      const Step& step = plan.steps[s];
      const int result = owner_of(step.result);
      if (duties[s] == Duty::fills_patches || block[result] >= 0) continue;
      if (const int reused = overwritten_by(s); reused >= 0)
        lifetimes[block[result] = block[reused]].last = last_use[result];
      else
        new_block(result, s);
      for (int i = 1; i < plan.graph[step.head].outputs; ++i) new_block(step.head + i, s);
    }
  }

 private:
  constexpr int owner_of(int id) const { return placements_[id].owner; }

  constexpr void find_uses() {
    const GraphView& graph = plan_.graph;
    for (int s = 0; s < plan_.step_count; ++s) {
      const Step& step = plan_.steps[s];
      last_use[owner_of(step.result)] = s;
      for (int i = 0; i < operand_count(graph, step); ++i)
        last_use[owner_of(operand(graph, step, i))] = duties_[s] == Duty::fills_patches ? s + 1 : s;
    }
    for (int i = 0; i < graph.totals.outputs.count; ++i) last_use[owner_of(graph.output(i))] = plan_.step_count;
    for (int id = 0; id < graph.size(); ++id)
      if (placements_[id].nested) has_nested[owner_of(id)] = true;
  }

  constexpr void new_block(int id, int step) {
    const Node& node = plan_.graph[id];
    const std::int64_t bytes = checked_mul(node.shape.size(), placements_[id].element_bytes(node));
    block[id] = lifetimes.push_back({bytes, step, last_use[id] < step ? step : last_use[id]});
  }

  /// The operand that the common schedule lets a step overwrite, if that is still safe. Else -1.
  constexpr int overwritten_by(int s) const {
    const Step& step = plan_.steps[s];
    if (duties_[s] != Duty::alone || has_nested[owner_of(step.result)]) return -1;
    for (int i = 0; i < operand_count(plan_.graph, step); ++i) {
      const int id = operand(plan_.graph, step, i);
      if (plan_.storage[id].block == plan_.storage[step.result].block && !has_nested[owner_of(id)] &&
          placements_[id].fp16 == placements_[step.result].fp16)
        return owner_of(id);
    }
    return -1;
  }

  PlanView plan_;
  const Placement* placements_;
  const Duty* duties_;
};

}  // namespace constshape::cuda::detail
