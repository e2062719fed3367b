#pragma once

// The ways out that an error offers: which searches a fault calls for, and how their results are worded.

#include <constshape/graph/trace.hpp>
#include <constshape/hints/size_search.hpp>
#include <constshape/hints/suspects.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace constshape::detail {

/// For each search. An error should not keep its reader waiting, and compilers trace about 3,000 layers a second.
inline constexpr Effort effort_for_an_error{.traces = 300, .layers = 16'000, .past_period = 4};
inline constexpr Effort effort_at_run_time{.traces = 1000, .layers = 100'000, .past_period = 64};

/// A search that is not called for has no budget.
struct HintSearches {
  Suspects suspects;
  SizeSearch below;
  SizeSearch above;
  SizeSearch smallest;
};

constexpr void suspect_policies(Suspects& suspects, const Graph& graph, int axis) {
  std::int64_t met[2]{};
  int count = 0;
  for (const Phrase& fact : graph.fault().facts)
    if (fact.label == Label::got && count < 2) met[count++] = fact.numbers[0];
  if (graph.fault().kind == FaultKind::mismatched_extent && axis >= 0)
    suspect_branches(suspects, graph.view(), axis, met[0], met[1]);
  suspect_rounding(suspects, graph.view());
}

constexpr HintSearches searches_for(const Graph& graph, Effort effort) {
  using enum FaultKind;
  const Outcome outcome = outcome_of(graph);
  const int image = image_at_fault(graph);
  const bool too_small = outcome.kind == window_too_large;
  const bool differs = is_mismatch(outcome.kind);
  const bool misfit = (outcome.kind == requirement && graph.size_was_asked()) || outcome.kind == bad_reshape ||
                      (outcome.numbered && differs) ||
                      (outcome.along >= 0 && (differs || outcome.kind == indivisible || outcome.kind == out_of_range ||
                                              outcome.kind == extent_below_one));
  HintSearches searches;
  if (image < 0 || !(too_small || misfit) || outcome.cost > effort.layers / 16) return searches;

  const ShapeValue& input = graph.view()[image].shape;
  searches.suspects.budget = effort.layers / 4;
  suspect_layout(searches.suspects, input, outcome);
  if (too_small) {
    searches.smallest = smallest_search(size_of(input), effort);
    return searches;
  }
  suspect_policies(searches.suspects, graph, outcome.along);
  if (outcome.along < 0) effort.layers /= 8;  // The size is less often the cause.
  searches.below = nearest_search(size_of(input), -1, effort);
  searches.above = nearest_search(size_of(input), 1, effort);
  return searches;
}

/// A forgotten pad is the commonest fault that no size removes, and a search in vain is the slowest.
constexpr SizeSearch unless_ruled_out(SizeSearch search, const Suspects& suspects) {
  if (suspects.rule_out_size()) search.give_up();
  return search;
}

constexpr Phrase say(const Size& size, Label label = Label::none) {
  std::int64_t extents[max_spatial_rank]{};
  std::size_t rank = 0;
  for (const std::int64_t extent : size.along)
    if (extent != 0) extents[rank++] = extent;
  return say(std::span<const std::int64_t>(extents, rank), label);
}

/// "input", or "input 1" if another input has another size, and so was not changed with it.
constexpr Text<16> input_text(const GraphView& graph, int image) {
  Text<16> text("input");
  for (int id = 0; id < graph.totals.inputs; ++id)
    if (const Size size = size_of(graph[id].shape); !size.empty() && size != size_of(graph[image].shape))
      return text << " " << image;
  return text;
}

/// "input sizes", or "sizes of input 1".
constexpr Text<32> size_text(std::string_view input, std::string_view size) {
  return input == "input" ? Text<32>("input ") << size : Text<32>(size) << " of " << input;
}

constexpr void append_layout_hint(Fault& fault, std::string_view input, const ShapeValue& declared, Layout layout) {
  const ShapeValue meant(layout, declared.extents());
  append(fault, {" The ", input, " looks ", is_channels_first(layout) ? "channels-first" : "channels-last",
                 ": declare it as ", say_layout(meant, Label::input_looks_like), " ", say(meant.extents()), "."});
}

/// Writes " with .pad = 1" or " and .pad = {1, 0}". Nothing given is the same as 0.
constexpr void append_option(Fault& fault, const char* start, const std::int64_t* values, int rank) {
  bool uniform = true;
  for (int i = 1; i < rank; ++i) uniform = uniform && values[i] == values[0];
  fault.message << start << (uniform ? "" : "{");
  for (int i = 0; i < (uniform ? 1 : rank); ++i) fault.message << (i > 0 ? ", " : "") << larger(0, values[i]);
  fault.message << (uniform ? "" : "}");
}

constexpr void append_changed_pads(Fault& fault, const GivenPads& given, const GivenPads& pads, int rank) {
  bool repadded = false;
  bool extended = false;
  for (int i = 0; i < rank; ++i) {
    repadded = repadded || pads.before[i] != given.before[i] || pads.after[i] != given.after[i];
    extended = extended || larger(0, pads.output_padding[i]) != larger(0, given.output_padding[i]);
  }
  if (repadded) append_option(fault, " with .pad = ", pads.before, rank);
  if (extended)
    append_option(fault, repadded ? " and .output_padding = " : " with .output_padding = ", pads.output_padding, rank);
}

constexpr void append_rewrite_hint(Fault& fault, const GraphView& graph, const Overrides& change, bool cures) {
  const Node& node = graph[change.layer];
  append(fault, {" The cause may be ", node.kind});
  if (node.name.count > 0) append(fault, {" `", say(graph.name(node), Label::none, 40), "`"});
  if (node.where.line > 0) append(fault, {" on line ", say(node.where.line, Label::cause_on_line)});
  append(fault, {": ", say(node.policy, Label::none, 40), " gives ", say(size_of(node.shape)), " there, and "});
  const List<Rewrite> rewrites = rewrites_of(graph, node);
  for (const Rewrite& rewrite : rewrites) {
    if (rewrite.size != change.output_size) continue;
    append(fault, {say(rewrite.policy, rewrite.policy == node.policy ? Label::none : Label::policy_that_fits)});
    append_changed_pads(fault, given_pads_of(graph, node), rewrite.pads, facts(node.shape.layout()).spatial_rank);
  }
  append(fault, {" gives ", say(change.output_size), cures ? ", which fits." : ", which gets past this fault."});
}

constexpr void append_nearest_sizes(Fault& fault, std::string_view input, const SizeSearch& below,
                                    const SizeSearch& above) {
  // Branches with different strides agree on a 1x1 input, which helps nobody.
  bool near = below.found;
  for (int i = 0; i < max_spatial_rank; ++i)
    near = near && (above.found || 2 * below.size.along[i] >= below.declared.along[i]);
  if (near && above.found)
    append(fault, {" The nearest ", size_text(input, "sizes").view(), " that work are ",
                   say(below.size, Label::input_that_works), " and ", say(above.size, Label::input_that_works), "."});
  else if (near || above.found)
    append(fault, {" The nearest ", near ? "smaller " : "larger ", size_text(input, "size").view(), " that works is ",
                   say(near ? below.size : above.size, Label::input_that_works), "."});
}

constexpr Fault with_hints(const Graph& graph, const HintSearches& searches) {
  Fault fault = graph.fault();
  const int image = image_at_fault(graph);
  if (image < 0) return fault;
  const Text<16> input = input_text(graph.view(), image);
  if (searches.suspects.found) {
    const Overrides change = searches.suspects.next();
    if (change.layer >= 0)
      append_rewrite_hint(fault, graph.view(), change, searches.suspects.cures);
    else
      append_layout_hint(fault, input, graph.view()[image].shape, change.input_layout);
  }
  if (searches.smallest.found)
    append(fault, {" The smallest ", size_text(input, "size").view(), " that works is ",
                   say(searches.smallest.size, Label::smallest_input), "."});
  append_nearest_sizes(fault, input, searches.below, searches.above);
  return fault;
}

/// At run time. `trace(graph)` declares the network in a new graph, and is called many times.
template <class Trace>
Fault fault_with_hints(const Trace& trace) {
  Graph graph;
  trace(graph);
  const auto finish = [&](const auto& search) { return search.done() ? search : advance(search, trace, INT32_MAX); };
  const HintSearches searches = searches_for(graph, effort_at_run_time);
  const Suspects suspects = finish(searches.suspects);
  return with_hints(graph, {suspects, finish(unless_ruled_out(searches.below, suspects)),
                            finish(unless_ruled_out(searches.above, suspects)), finish(searches.smallest)});
}

template <class Declaration>
constexpr HintSearches searches_for() {
  Graph graph;
  Declaration::trace(graph);
  return searches_for(graph, effort_for_an_error);
}

template <class D, HintSearches Ways = searches_for<D>(), Suspects Tried = finished<D, Ways.suspects>()>
inline constexpr HintSearches hint_searches{Tried, finished<D, unless_ruled_out(Ways.below, Tried)>(),
                                            finished<D, unless_ruled_out(Ways.above, Tried)>(),
                                            finished<D, Ways.smallest>()};

/// At compile time: `Traced`, with the ways out in its fault.
template <class D>
struct Hinted : Traced<D> {
  static constexpr Fault fault() {
    if constexpr (outline<D>.traced && !outline<D>.valid) {
      Graph graph;
      D::trace(graph);
      return with_hints(graph, hint_searches<D>);
    } else {
      return Traced<D>::fault();
    }
  }
};

}  // namespace constshape::detail
