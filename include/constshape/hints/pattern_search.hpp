#pragma once

// Finds the sizes along one axis that a network accepts.
//
// When the input grows by the network's period, the common multiple of its strides, every extent grows by a fixed
// amount. Extents that agree at two sizes one period apart therefore agree at all the later ones. So it traces every
// size until the answers have repeated, and then bisects for the two ends of that pattern.
//
// A block that reads an extent can do anything with it. If what it reads changes with the size, no pattern can be
// trusted, and the answer is only about a range of sizes, each of which is traced.

#include <constshape/graph/list.hpp>
#include <constshape/hints/replay.hpp>
#include <constshape/hints/size_set.hpp>

#include <cstdint>

namespace constshape::detail {

/// One axis of an input, whose other axes keep a size that works.
struct SizeLine {
  Size declared;
  Size working;
  int axis = 0;

  constexpr std::int64_t start() const { return working.along[axis]; }

  constexpr Overrides at(std::int64_t extent) const {
    Size size = working;
    size.along[axis] = extent;
    return {declared, size};
  }
};

class PatternSearch {
 public:
  /// A pattern that still holds this far on is taken to have no end.
  static constexpr std::int64_t horizon = 1 << 16;

  SizeLine line;
  std::int64_t period = 1;
  /// In sizes. A block's own arithmetic, or a resize, can have a period that no stride shows.
  std::int64_t least_evidence = 0;
  std::uint64_t told = 0;  ///< To the blocks, at the size that works. 0 if they ask nothing.

  constexpr SizeSet solve(const auto& ask) const {
    const auto answer = [&](std::int64_t size) { return size < 1 ? Answer::no : ask(line.at(size), judge); };
    const auto told_the_same = [this](const Graph& graph) { return graph.told() == told ? Answer::yes : Answer::no; };
    const std::int64_t further = line.start() + divide_up(ample(period), period) * period;
    if (told == 0 || ask(line.at(further), told_the_same) == Answer::yes) return extrapolate(answer);
    return those_nearby([&](std::int64_t size) { return answer(size) == Answer::yes; });
  }

  /// Asks about each size near the one that works, and claims no other.
  constexpr SizeSet those_nearby(const auto& belongs) const {
    const std::int64_t reach = smaller(ample(period), most_traces / 3);
    SizeSet sizes;
    sizes.traced_from_ = larger(1, line.start() - reach);
    sizes.traced_to_ = line.start() + reach;
    Answers answers;
    for (std::int64_t size = sizes.traced_from_; size <= sizes.traced_to_; ++size) {
      const bool member = belongs(size);
      if (member && sizes.empty()) sizes.first = size;
      if (!sizes.empty()) answers.add(member);
      if (!member) continue;
      sizes.last = std::optional(size);
      sizes.period = answers.period();
    }
    for (int i = 0; !sizes.empty() && i < sizes.period; ++i)
      if (answers.works[i]) sizes.add_to_pattern(sizes.first + i);
    return sizes;
  }

  /// How many sizes to trace in a row where the strides do not tell the whole period.
  static constexpr std::int64_t ample(std::int64_t of_strides) { return larger(128, 4 * of_strides); }

 private:
  /// For sizes in a row.
  struct Answers {
    List<bool> works{};
    List<int> border{};  ///< As Knuth, Morris and Pratt have it: the longest start of the answers that ends them too.

    constexpr int count() const { return works.size(); }
    constexpr int period() const { return count() - border[count() - 1]; }

    constexpr void add(bool answer) {
      int match = count() > 0 ? border[count() - 1] : 0;
      while (match > 0 && works[match] != answer) match = border[match - 1];
      border.push_back(count() > 0 && works[match] == answer ? match + 1 : 0);
      works.push_back(answer);
    }
  };

  struct Run {
    SizeSet sizes;
    std::int64_t furthest = 0;  ///< Of the sizes that work.
    bool repeats = false;
  };

  constexpr SizeSet extrapolate(const auto& answer) const {
    const std::int64_t start = line.start();
    // Where twice the size works, a gap is not the end.
    const bool doubles = answer(2 * start) == Answer::yes || answer(2 * start - 1) == Answer::yes;
    const std::int64_t longest_gap = larger(period, least_evidence);
    Run run = scan(start, 1, larger(longest_gap, doubles ? start : 0), answer);
    const bool ends = !run.repeats;
    const std::int64_t origin = ends ? run.furthest : start;
    if (ends) run = scan(origin, -1, longest_gap, answer);

    SizeSet& sizes = run.sizes;
    const std::int64_t step = common_multiple(sizes.period, period);
    sizes.first = run.repeats ? end_of(sizes, origin, -step, (origin - 1) / step, answer) : run.furthest;
    const std::int64_t far_steps = horizon / step + 1;
    if (ends)
      sizes.last = origin;
    else if (answer(origin + far_steps * step) != Answer::yes)
      sizes.last = end_of(sizes, origin, step, far_steps - 1, answer);
    return sizes;
  }

  /// What the target can address is no property of the network. A size that does not divide says nothing of the next.
  static constexpr Answer judge(const Graph& graph) {
    const FaultKind kind = graph.fault().kind;
    if (kind == FaultKind::none || kind == FaultKind::overflow) return Answer::yes;
    return kind == FaultKind::indivisible ? Answer::not_this_one : Answer::no;
  }

  /// From a size that works, until the answers have repeated or no more sizes work.
  constexpr Run scan(std::int64_t start, int direction, std::int64_t longest_gap, const auto& answer) const {
    Run run{.sizes = {}, .furthest = start};
    Answers answers;
    answers.add(true);
    for (std::int64_t gap = 0; !run.repeats && gap < longest_gap;) {
      const std::int64_t size = start + direction * answers.count();
      const Answer said = answer(size);
      const bool works_here = said == Answer::yes;
      answers.add(works_here);
      const int count = answers.count();
      if (said == Answer::no) ++gap;
      if (works_here) {
        gap = 0;
        run.furthest = size;
        run.sizes.period = answers.period();
      }
      run.repeats = answers.period() == run.sizes.period && count >= larger(2 * run.sizes.period, least_evidence) &&
                    count >= 2 * common_multiple(run.sizes.period, period);
    }
    for (int i = 0; i < run.sizes.period; ++i)
      if (answers.works[i]) run.sizes.add_to_pattern(start + direction * i);
    return run;
  }

  /// The last size of the pattern, at most `steps` steps and a part of one from `origin`.
  static constexpr std::int64_t end_of(const SizeSet& sizes, std::int64_t origin, std::int64_t step, std::int64_t steps,
                                       const auto& answer) {
    const auto works = [&](std::int64_t size) { return answer(size) == Answer::yes; };
    const std::int64_t taken = bisect(0, steps + 1, [&](std::int64_t k) { return works(origin + k * step); });
    std::int64_t end = origin + larger(taken - 1, 0) * step;
    const int direction = step < 0 ? -1 : 1;
    for (std::int64_t size = end + direction; size > 0 && works(size) == sizes.in_pattern(size); size += direction)
      if (sizes.in_pattern(size)) end = size;
    return end;
  }
};

constexpr bool rescales_by_a_fraction(const GraphView& graph) {
  for (int id = graph.totals.inputs; id < graph.size(); ++id) {
    for (int axis = 0; graph[id].op->rescales && axis < max_spatial_rank; ++axis) {
      const std::int64_t in = larger(1, graph.input_shape(graph[id]).extent(size_axes[axis]));
      const std::int64_t out = larger(1, graph[id].shape.extent(size_axes[axis]));
      if (larger(in, out) % smaller(in, out) != 0) return true;
    }
  }
  return false;
}

template <class Declaration>
constexpr PatternSearch pattern_search(const SizeLine& line) {
  Graph graph({line.declared, line.working});
  Declaration::trace(graph);
  std::int64_t period = 1;  // Along every axis, since a transposition can turn one into another.
  for (int axis = 0; axis < max_spatial_rank; ++axis)
    period = common_multiple(period, period_along(graph.view(), axis));
  return {line, period,
          graph.size_was_asked() || rescales_by_a_fraction(graph.view()) ? PatternSearch::ample(period) : 0,
          graph.told()};
}

}  // namespace constshape::detail
