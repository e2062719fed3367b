#pragma once

// The analyses of a declared network, each in a constant evaluation of its own, and only if it is asked for.

#include <constshape/plan/network.hpp>
#include <constshape/review/findings.hpp>
#include <constshape/review/layer_facts.hpp>
#include <constshape/review/receptive_field.hpp>

#include <utility>

namespace constshape::detail {

template <class D>
constexpr Costs declared_costs() {
  return costs_of(graph_of<D>, timetable_of<D>, overlaps_of<D>.items, tight_arena_of<D>.bytes);
}

template <class D>
struct FrozenCosts {
  FrozenList<LayerFacts, outline<D>.totals.nodes> layers;
  NetworkFacts total;

  constexpr explicit FrozenCosts(const Costs& costs) : layers(costs.layers), total(costs.total) {}
};

template <class D>
inline constexpr FrozenCosts<D> frozen_costs{declared_costs<D>()};

// NOLINTBEGIN(modernize-avoid-c-style-cast): clang takes an Axis in a template argument for a cast
template <class D, Axis Along, int Input>
inline constexpr FrozenList<ReceptiveField, outline<D>.totals.nodes> frozen_fields{
    receptive_fields(graph_of<D>, Along, Input)};
// NOLINTEND(modernize-avoid-c-style-cast)

template <class D, int Pass>
inline constexpr int pass_size = run_pass(graph_of<D>, Pass).size();

template <class D, int Pass, int Size = pass_size<D, Pass>>
inline constexpr FrozenList<Finding, Size> frozen_pass{run_pass(graph_of<D>, Pass)};

/// A pass that finds nothing need not be run again.
template <class D, int Pass>
inline constexpr FrozenList<Finding, 0> frozen_pass<D, Pass, 0>{List<Finding>()};

template <class D, int... Pass>
constexpr auto freeze_findings(std::integer_sequence<int, Pass...> /*passes*/) {
  List<Finding> found;
  (found.append(frozen_pass<D, Pass>.items, pass_size<D, Pass>), ...);
  return FrozenList<Finding, (pass_size<D, Pass> + ...)>(in_layer_order(found, graph_of<D>.size()));
}

template <class D, bool WithNotes>
inline constexpr auto frozen_findings =
    freeze_findings<D>(std::make_integer_sequence<int, WithNotes ? count_passes(graph_of<D>) : 1>{});

}  // namespace constshape::detail
