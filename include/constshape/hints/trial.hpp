#pragma once

// Every way out is found by tracing the network again, so none relies on a second copy of the shape rules.

#include <constshape/graph/graph.hpp>
#include <constshape/graph/overrides.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// How a trace ended.
struct Outcome {
  FaultKind kind = FaultKind::none;
  int along = -1;           ///< The index in `size_axes` of the axis at fault, or -1.
  int reached = 0;          ///< The number of nodes before the fault.
  int cost = 0;             ///< In layers.
  std::int64_t period = 0;  ///< After a mismatch: rounding along that axis repeats when the input grows by this.
  bool numbered = false;    ///< An axis at fault has only a number, so it may have come from a spatial one.

  constexpr bool valid() const { return kind == FaultKind::none; }
};

inline constexpr std::int64_t longest_period = 1 << 16;

constexpr std::int64_t common_multiple(std::int64_t a, std::int64_t b) {
  std::int64_t multiple = larger(a, b);
  while (multiple < longest_period && multiple % smaller(a, b) != 0) multiple += larger(a, b);
  return multiple;
}

/// The least common multiple of the strides that add up along each path.
constexpr std::int64_t period_along(const GraphView& graph, int axis) {
  List<std::int64_t> periods(graph.size(), 1);
  std::int64_t all = 1;
  for (int id = graph.totals.inputs; id < graph.size() && all < longest_period; ++id) {
    const Node& node = graph[id];
    const int window = axis - max_spatial_rank + facts(node.shape.layout()).spatial_rank;
    std::int64_t& period = periods[id] = node.inputs.count == 0 ? 1 : periods[graph.input_of(node)];
    if (node.inputs.count > 1) period = all;
    if (!is_transposed(node) && window >= 0) period *= node.windows[window].stride;
    if (node.op->rescales)
      period *= divide_up(larger(1, graph.input_shape(node).extent(size_axes[axis])),
                          larger(1, node.shape.extent(size_axes[axis])));
    if (all % period != 0) all = common_multiple(all, period);
  }
  return all;
}

/// In layers.
constexpr int cost_of(const Graph& graph) {
  constexpr int cost_of_a_fault = 12;
  return graph.layers() + cost_of_a_fault;
}

constexpr bool is_mismatch(FaultKind kind) {
  return kind == FaultKind::mismatched_extent || kind == FaultKind::misfit_operand;
}

constexpr Outcome outcome_of(const Graph& graph) {
  const Fault& fault = graph.fault();
  Outcome outcome{fault.kind, -1, graph.view().size(), cost_of(graph)};
  for (std::size_t i = 0; i < fault.facts.size && outcome.along < 0; ++i) {
    const Phrase& fact = fault.facts.items[i];
    const char letter = fact.text.size() == 1 ? fact.text.c_str()[0] : '\0';
    outcome.numbered = outcome.numbered || (fact.label == Label::axis && letter >= '0' && letter <= '9');
    if (fact.label == Label::axis || fact.label == Label::option)
      outcome.along = letter == 'D' ? 0 : (letter == 'H' ? 1 : (letter == 'W' ? 2 : -1));
  }
  if (is_mismatch(fault.kind) && outcome.along >= 0) outcome.period = period_along(graph.view(), outcome.along);
  return outcome;
}

/// The input whose size to change: the one that leads to the fault, or else the first that has a size. -1 if none has.
constexpr int image_at_fault(const Graph& traced) {
  const GraphView graph = traced.view();
  int source = traced.read_at_fault();
  while (source >= graph.totals.inputs && source < graph.size() && graph[source].inputs.count > 0)
    source = graph.input_of(graph[source]);
  if (source < graph.totals.inputs && !size_of(graph[source].shape).empty()) return source;
  for (int id = 0; id < graph.totals.inputs; ++id)
    if (!size_of(graph[id].shape).empty()) return id;
  return -1;
}

/// Runs a search until it ends or has traced about `layers` layers. A search has `done()`, `next()`, which gives the
/// overrides to try, `observe(outcome)` and `give_up()`.
template <class Search, class Trace>
constexpr Search advance(Search search, const Trace& trace, int layers) {
  int cost = 0;
  do {
    Graph graph(search.next());
    trace(graph);
    const Outcome outcome = outcome_of(graph);
    search.observe(outcome);
    layers -= cost = outcome.cost;
  } while (!search.done() && layers > cost);
  return search;
}

// Compilers limit the steps of each constant evaluation, so at compile time a search goes in rounds.

inline constexpr int layers_per_round = 1500;

/// A declaration whose inputs of one size have another.
template <class Declaration, Size From, Size To>
struct Resized {
  static constexpr bool follows_error = false;
  static constexpr void trace(Graph& graph) {
    graph.override_with({From, To});
    Declaration::trace(graph);
  }
};

template <class Declaration>
struct Tracer {
  constexpr void operator()(Graph& graph) const { Declaration::trace(graph); }
};

/// nvcc can fail to deduce `After` if it is `auto`.
template <class Declaration, class State, State Search,
          State After = advance(Search, Tracer<Declaration>{}, layers_per_round)>
constexpr State after_round(int /*preferred*/) {
  return After;
}

/// Chosen if the network's function cannot be evaluated for what was tried, say because it overruns an array.
template <class Declaration, class State, State Search>
constexpr State after_round(...) {
  State search = Search;
  search.give_up();
  return search;
}

/// For the host's compiler, nvcc writes `decltype(Search)` as a reference.
template <class Declaration, auto Search>
constexpr auto finished() {
  if constexpr (Search.done())
    return Search;
  else
    return finished<Declaration, after_round<Declaration, std::remove_cvref_t<decltype(Search)>, Search>(0)>();
}

}  // namespace constshape::detail
