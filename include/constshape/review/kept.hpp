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
struct KeptCosts {
  Kept<LayerFacts, outline<D>.totals.nodes> layers;
  NetworkFacts total;

  constexpr explicit KeptCosts(const Costs& costs) : layers(costs.layers), total(costs.total) {}
};

template <class D>
inline constexpr KeptCosts<D> kept_costs{declared_costs<D>()};

template <class D, Axis Along, int Input>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): clang takes an Axis in a template argument for a cast
inline constexpr Kept<ReceptiveField, outline<D>.totals.nodes> kept_fields{receptive_fields(graph_of<D>, Along, Input)};

template <class D, int Pass>
inline constexpr int pass_size = run_pass(graph_of<D>, Pass).size();

template <class D, int Pass, int Size = pass_size<D, Pass>>
inline constexpr Kept<Finding, Size> kept_pass{run_pass(graph_of<D>, Pass)};

/// A pass that finds nothing need not be run again.
template <class D, int Pass>
inline constexpr Kept<Finding, 0> kept_pass<D, Pass, 0>{List<Finding>()};

template <class D, int... Pass>
constexpr auto keep_findings(std::integer_sequence<int, Pass...> /*passes*/) {
  List<Finding> found;
  (found.append(kept_pass<D, Pass>.items, pass_size<D, Pass>), ...);
  return Kept<Finding, (pass_size<D, Pass> + ...)>(in_layer_order(found, graph_of<D>.size()));
}

template <class D, bool WithNotes>
inline constexpr auto kept_findings =
    keep_findings<D>(std::make_integer_sequence<int, WithNotes ? count_passes(graph_of<D>) : 1>{});

}  // namespace constshape::detail
