#pragma once

// Whether a network fits its target.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/review/layer_facts.hpp>

#include <cstdint>
#include <span>

namespace constshape {

/// What a target can afford. A limit that is left out is not checked.
struct Budget {
  std::int64_t ram_bytes = INT64_MAX;    ///< For the arena, and any state.
  std::int64_t flash_bytes = INT64_MAX;  ///< For the weights, as they are embedded.
  std::int64_t macs = INT64_MAX;         ///< For one run.
};

namespace detail {

constexpr bool affords(const Budget& budget, const NetworkFacts& total) {
  return total.arena_bytes + total.state_bytes <= budget.ram_bytes && total.flash_bytes <= budget.flash_bytes &&
         total.macs <= budget.macs;
}

/// A network that has such a layer fits no target. -1 if there is none.
constexpr int first_without_kernel(const GraphView& graph) {
  for (int id = 0; id < graph.size(); ++id)
    if (design_obstacle(graph, graph[id]) != Obstacle::none) return id;
  return -1;
}

constexpr const LayerFacts& costliest(const Costs& costs, std::int64_t LayerFacts::* cost) {
  const LayerFacts* most = costs.layers.begin();
  for (const LayerFacts& layer : costs.layers)
    if (layer.*cost > most->*cost) most = &layer;
  return *most;
}

/// One limit of a budget, and the words for it.
struct Expense {
  const char* option;
  const char* unit;
  const char* resource;
  std::int64_t spent;
  std::int64_t limit;
  const LayerFacts& layer;
  std::int64_t share;
  const char* hint;
};

/// All the limits come before any layer, so that a message that has to be cut short still has them.
constexpr Fault overspent(std::span<const Expense> expenses) {
  Fault fault;
  int passed = 0;
  for (const Expense& e : expenses) {
    if (e.spent <= e.limit) continue;
    append(fault, {passed == 0 ? "the network needs " : " It needs ", say(e.spent, Label::got), e.unit, ", and .",
                   say(e.option, Label::option), " allows ", say(e.limit, Label::limit), "."});
    if (++passed > 1) continue;
    fault.kind = FaultKind::over_budget;
    fault.layer << e.layer.name;
    fault.where = e.layer.where;
  }
  for (const Expense& e : expenses) {
    if (e.spent <= e.limit) continue;
    append(fault, {" The layer that costs most", passed > 1 ? e.resource : "", " is "});
    append_layer(fault, e.layer.sort, e.layer.name, e.layer.where);
    append(fault, {", with ", say(e.share, Label::value), ". ", e.hint});
  }
  return fault;
}

/// Every limit that is passed, if one is; or else the layer that no engine can run.
constexpr Fault check_budget(const GraphView& graph, const Costs& costs, const Budget& budget) {
  const NetworkFacts& total = costs.total;
  const LayerFacts& heaviest = costliest(costs, &LayerFacts::flash_bytes);
  const LayerFacts& busiest = costliest(costs, &LayerFacts::macs);
  const Expense expenses[] = {
      {"ram_bytes", total.state_bytes > 0 ? " bytes of arena and state" : " bytes of arena", " RAM",
       total.arena_bytes + total.state_bytes, budget.ram_bytes, total.peak, total.peak_bytes,
       "Shrink the tensors that are live there, or the input."},
      {"flash_bytes", " bytes of weights", " flash", total.flash_bytes, budget.flash_bytes, heaviest,
       heaviest.flash_bytes, "Give it fewer inputs or outputs."},
      {"macs", " MACs", " MACs", total.macs, budget.macs, busiest, busiest.macs, "Narrow it, or shrink its input."}};
  const int id = first_without_kernel(graph);
  if (id < 0 || !affords(budget, total)) return overspent(expenses);
  return no_kernel_at(graph, graph[id], design_obstacle(graph, graph[id]));
}

}  // namespace detail
}  // namespace constshape
