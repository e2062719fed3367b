#pragma once

// Lets a search be written as plain loops, although compilers limit the steps of each constant evaluation. Each round
// runs it from the start, reads the answers of the earlier rounds from a log, and traces the network for some more.

#include <constshape/graph/graph.hpp>
#include <constshape/graph/overrides.hpp>
#include <constshape/hints/trial.hpp>

#include <cstdint>

namespace constshape::detail {

/// What a trace says about a size.
enum class Answer : std::uint8_t { no, yes, not_this_one };

inline constexpr int most_traces = 3000;
inline constexpr int most_traced_layers = 120'000;

/// `Search` has `solve(ask)`, where `ask(overrides, judge)` gives the answer of `judge(graph)`.
template <class Search>
struct Replay {
  Search search;
  Answer log[most_traces]{};
  int traces = 0;
  int layers = 0;
  bool solved = false;

  constexpr bool done() const { return solved || traces == most_traces || layers >= most_traced_layers; }
  constexpr void give_up() { layers = most_traced_layers; }

  /// Once it is solved.
  constexpr auto result() const {
    int asked = 0;
    return search.solve([&](const Overrides& /*overrides*/, const auto& /*judge*/) {
      return asked < traces ? log[asked++] : Answer::no;
    });
  }
};

/// Once the round is spent every answer is no, so a search must come to an end on those.
template <class Search, class Trace>
constexpr Replay<Search> advance(Replay<Search> replay, const Trace& trace, int layers) {
  int asked = 0;
  int cost = 0;
  replay.solved = true;
  replay.search.solve([&](const Overrides& overrides, const auto& judge) {
    if (asked < replay.traces) return replay.log[asked++];
    replay.solved = replay.solved && layers > cost && asked < most_traces;
    if (!replay.solved) return Answer::no;
    Graph graph(overrides);
    trace(graph);
    layers -= cost = cost_of(graph);
    replay.layers += cost;
    ++replay.traces;
    return replay.log[asked++] = judge(graph);
  });
  return replay;
}

/// The last of the numbers from `yes` towards `no` for which `holds` does. Neither end is asked about.
constexpr std::int64_t bisect(std::int64_t yes, std::int64_t no, const auto& holds) {
  while (no - yes > 1 || yes - no > 1) {
    const std::int64_t middle = yes + (no - yes) / 2;
    (holds(middle) ? yes : no) = middle;
  }
  return yes;
}

}  // namespace constshape::detail
