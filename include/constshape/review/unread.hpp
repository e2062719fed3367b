#pragma once

// The cells of an input on which no output depends.

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>

#include <cstdint>

namespace constshape::detail {

struct Unread {
  std::int64_t count = 0;
  Cells first_run;
  bool exact = true;  ///< If not, there may be more.
};

/// Goes back from the outputs with the cells that each tensor must supply, as sorted runs. Its work does not grow with
/// the input: once it has handled many runs, it takes the gaps between them as read.
class Demand {
 public:
  constexpr Demand(const GraphView& graph, int input, int position)
      : graph_(graph), input_(input), list_(graph.size(), {}), tensors_(list_.begin()) {
    tensors_[input].position = position;
    for (int id = graph.totals.inputs; id < graph.totals.nodes; ++id) follow(graph.nodes[id], tensors_[id]);
    for (int i = 0; i < graph.totals.outputs.count; ++i) need_all(graph.output(i));
    for (int id = graph.totals.nodes - 1; id >= graph.totals.inputs; --id) {
      if (graph.nodes[id].op->updates) need_all(id);
      for (int i = 0; tensors_[id].used && i < graph.nodes[id].inputs.count; ++i)
        pass_back(graph.nodes[id], tensors_[id], i);
    }
  }

  /// An input that nothing uses has another finding, so here it has no unread cells.
  constexpr Unread unread() const {
    const Tracked& input = tensors_[input_];
    Unread found{.first_run = {}, .exact = exact_};
    std::int64_t next = 0;
    for (int r = 0; input.used && r <= input.runs.count; ++r) {
      const std::int64_t end = r < input.runs.count ? runs_[input.runs.first + r].first : extent(input_);
      if (found.count == 0) found.first_run = {next, end - 1};
      found.count += end - next;
      if (r < input.runs.count) next = runs_[input.runs.first + r].last + 1;
    }
    return found;
  }

 private:
  struct Tracked {
    int position = -1;  ///< Of the axis. With -1, the tensor is one cell.
    bool used = false;  ///< A chain of layers leads to an output, whether or not it reads any cell.
    Extract runs{};
  };

  constexpr std::int64_t extent(int id) const { return graph_.nodes[id].shape[tensors_[id].position]; }

  constexpr void follow(const Node& node, Tracked& tensor) const {
    for (int i = 0; tensor.position < 0 && i < node.inputs.count; ++i)
      if (const int position = tensors_[graph_.edges[node.inputs.first + i]].position; position >= 0)
        if (const AxisMap map = map_axis(graph_, node, position, i); map.kind <= AxisMap::Kind::sliding)
          tensor.position = map.position;
  }

  constexpr void need_all(int id) {
    tensors_[id].used = true;
    tensors_[id].runs = {runs_.push_back({0, tensors_[id].position < 0 ? 0 : extent(id) - 1}), 1};
  }

  constexpr void pass_back(const Node& node, const Tracked& tensor, int input) {
    const int from = graph_.edges[node.inputs.first + input];
    Tracked& source = tensors_[from];
    source.used = true;
    if (tensor.runs.count == 0) return;
    const AxisMap map =
        source.position < 0 ? AxisMap{AxisMap::Kind::mixing} : map_axis(graph_, node, source.position, input);
    if (map.kind > AxisMap::Kind::sliding || map.position != tensor.position) {
      exact_ = exact_ && map.kind == AxisMap::Kind::mixing;
      need_all(from);
    } else if (map.kind == AxisMap::Kind::same && node.shape[map.position] <= extent(from)) {
      source.runs = unite(source.runs, tensor.runs);
    } else {
      pass_through(map, tensor.runs, from, map.border == PadMode::edge);
      if (map.border == PadMode::reflect || map.border == PadMode::symmetric)
        pass_through_mirrors(map, tensor.runs, from, map.border == PadMode::symmetric ? 1 : 0);
    }
  }

  constexpr void pass_through_mirrors(const AxisMap& pad, Extract runs, int from, int repeats_edge) {
    const std::int64_t mirrors[] = {-repeats_edge, 2 * (extent(from) - 1) + repeats_edge};
    for (const std::int64_t mirror : mirrors)
      pass_through(sliding(pad.position, -1, 1, mirror - pad.first, mirror - pad.first), runs, from, false);
  }

  /// With `clamps`, what lies past a border is read from the border.
  constexpr void pass_through(AxisMap map, Extract runs, int from, bool clamps) {
    const Cells all = span(runs);
    bool gapless = map.gapless();
    if (!afford(checked_mul(map.taps, gapless ? runs.count : all.last - all.first + 1))) {
      runs = {runs_.push_back(all), 1};
      map.first += smaller(0, (map.taps - 1) * map.spacing);
      map.last += larger(0, (map.taps - 1) * map.spacing);
      map.taps = 1;
      gapless = true;
    }
    for (std::int64_t tap = 0; tap < map.taps; ++tap)
      tensors_[from].runs = unite(tensors_[from].runs, read_by(map, tap, runs, gapless, extent(from) - 1, clamps));
  }

  constexpr Extract read_by(const AxisMap& map, std::int64_t tap, Extract runs, bool gapless, std::int64_t end,
                            bool clamps) {
    Extract read{runs_.size(), 0};
    const int direction = map.advance < 0 ? -1 : 1;  // So that what is read comes in order.
    for (int r = 0; r < runs.count; ++r) {
      const Cells run = runs_[runs.first + (direction > 0 ? r : runs.count - 1 - r)];
      const std::int64_t stop = direction > 0 ? run.last : run.first;
      for (std::int64_t cell = run.first + run.last - stop; (stop - cell) * direction >= 0; cell += direction) {
        const std::int64_t first = map.reads(cell, tap).first;
        const std::int64_t last = map.reads(cell = gapless ? stop : cell, tap).last;
        extend(read, {larger(0, clamps ? smaller(first, end) : first), smaller(end, clamps ? larger(last, 0) : last)});
      }
    }
    return read;
  }

  /// Adds to the newest list a run that starts no earlier than its others.
  constexpr void extend(Extract& list, Cells run) {
    if (run.first > run.last) return;
    if (Cells* newest = list.count > 0 ? runs_.end() - 1 : nullptr; newest && run.first <= newest->last + 1) {
      newest->last = larger(newest->last, run.last);
    } else {
      runs_.push_back(run);
      ++list.count;
    }
  }

  constexpr Extract unite(Extract a, Extract b) {
    if (a.count == 0 || b.count == 0 || a.first == b.first) return a.count == 0 ? b : a;
    if (!afford(a.count + b.count)) return {runs_.push_back(hull(span(a), span(b))), 1};
    Extract both{runs_.size(), 0};
    while (a.count + b.count > 0) {
      Extract& earlier = b.count == 0 || (a.count > 0 && runs_[a.first].first < runs_[b.first].first) ? a : b;
      extend(both, runs_[earlier.first++]);
      --earlier.count;
    }
    return both;
  }

  constexpr Cells span(Extract runs) const {
    return {runs_[runs.first].first, runs_[runs.first + runs.count - 1].last};
  }

  /// Keeps one evaluation within the steps that clang allows. A few runs are part of any layer's cost.
  constexpr bool afford(std::int64_t runs) {
    if (runs <= 4) return true;
    if (runs > runs_left_) return exact_ = false;
    runs_left_ -= runs;
    return true;
  }

  GraphView graph_;
  int input_;
  List<Tracked> list_;
  Tracked* tensors_;
  List<Cells> runs_;
  std::int64_t runs_left_ = 8000;
  bool exact_ = true;
};

}  // namespace constshape::detail
