#pragma once

// Whether a network fits its target.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/review/layer_facts.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// What a target can afford. A limit that is left out is not checked.
struct Budget {
  std::int64_t ram_bytes = INT64_MAX;    ///< For the arena.
  std::int64_t flash_bytes = INT64_MAX;  ///< For the weights, as they are embedded.
  std::int64_t macs = INT64_MAX;         ///< For one run.
};

namespace detail {

constexpr bool affords(const Budget& budget, const NetworkFacts& total) {
  return total.arena_bytes <= budget.ram_bytes && total.flash_bytes <= budget.flash_bytes && total.macs <= budget.macs;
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
  std::int64_t spent;
  std::int64_t limit;
  const LayerFacts& layer;
  std::int64_t share;
  const char* way_out;
};

constexpr Fault overspent(const Expense& e) {
  Fault fault = make_fault(FaultKind::over_budget, {"the network needs ", say(e.spent, Label::got), e.unit, ", and .",
                                                    say(e.option, Label::option), " allows ",
                                                    say(e.limit, Label::limit), ". The layer that costs most is "});
  append_layer(fault, e.layer.sort, e.layer.name, e.layer.where);
  append(fault, {", with ", say(e.share, Label::value), ". ", e.way_out});
  fault.layer << e.layer.name;
  fault.where = e.layer.where;
  return fault;
}

/// The first limit that is passed, if one is.
constexpr Fault check_budget(const GraphView& /*graph*/, const Costs& costs, const Budget& budget) {
  const NetworkFacts& total = costs.total;
  const LayerFacts& heaviest = costliest(costs, &LayerFacts::flash_bytes);
  const LayerFacts& busiest = costliest(costs, &LayerFacts::macs);
  const Expense expenses[] = {
      {"ram_bytes", " bytes of arena", total.arena_bytes, budget.ram_bytes, total.peak, total.peak_bytes,
       "Shrink the tensors that are live there, or the input."},
      {"flash_bytes", " bytes of weights", total.flash_bytes, budget.flash_bytes, heaviest, heaviest.flash_bytes,
       "Give it fewer inputs or outputs."},
      {"macs", " MACs", total.macs, budget.macs, busiest, busiest.macs, "Narrow it, or shrink its input."}};
  for (const Expense& expense : expenses)
    if (expense.spent > expense.limit) return overspent(expense);
  return {};
}

}  // namespace detail
}  // namespace constshape
