#pragma once

// Lays a graph out from top to bottom. Each run of boxes without a fork or a join is a straight track, and so is each
// wire that skips a rank. Tracks are ordered by a walk up from the outputs, so nested branches never cross, and wires
// turn only between ranks, so none passes through a box.

#include <constshape/graph/node.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace constshape::detail {

class GraphLayout {
 public:
  /// A layer, with the activations and the like that only follow it.
  struct Box {
    std::vector<int> nodes;
    std::vector<std::size_t> sources{};  ///< The boxes that it reads.
    int readers = 0;
    int rank = 0;
    int last_read = 0;  ///< The rank of its lowest reader.
    std::size_t track = 0;
    std::size_t wire = 0;  ///< The track by which its result passes other ranks.
  };

  GraphLayout(const GraphView& graph, int box_width) : box_width_(box_width) {
    make_boxes(graph);
    assign_ranks();
    make_tracks();
    order_tracks(graph);
    place_tracks();
  }

  const std::vector<Box>& boxes() const { return boxes_; }
  int ranks() const { return ranks_; }
  int width() const { return width_; }
  int centre(std::size_t track) const { return tracks_[track].centre.value_or(0); }

 private:
  static constexpr int gap = 16;
  static constexpr std::size_t most_in_a_box = 4;

  struct Track {
    int first;
    int last;
    int width;  ///< 0 for a wire.
    bool ordered = false;
    std::optional<int> centre{};
  };

  static bool only_follows(const Node& node) { return node.op->elementwise && node.inputs.count == 1; }
  std::size_t box_of(int id) const { return box_of_[static_cast<std::size_t>(id)]; }

  void make_boxes(const GraphView& graph) {
    std::vector<int> reads(static_cast<std::size_t>(graph.size()));
    for (int i = 0; i < graph.totals.edges; ++i) ++reads[static_cast<std::size_t>(graph.edges[i])];
    for (int id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      const int input = only_follows(node) ? graph.input_of(node) : 0;
      if (input >= graph.totals.inputs && reads[static_cast<std::size_t>(input)] == 1 &&
          boxes_[box_of(input)].nodes.size() < most_in_a_box) {
        box_of_.push_back(box_of(input));
        boxes_[box_of(input)].nodes.push_back(id);
        continue;
      }
      Box box{{id}};
      for (int i = 0; i < node.inputs.count; ++i) {
        box.sources.push_back(box_of(graph.input_of(node, i)));
        ++boxes_[box.sources.back()].readers;
      }
      box_of_.push_back(boxes_.size());
      boxes_.push_back(box);
    }
  }

  /// A box goes just below its sources. One with none, such as a constant, goes just above its first reader.
  void assign_ranks() {
    for (Box& box : boxes_) {
      for (const std::size_t source : box.sources) box.rank = std::max(box.rank, boxes_[source].rank + 1);
      ranks_ = std::max(ranks_, box.rank + 1);
    }
    for (Box& box : boxes_)
      if (box.sources.empty() && box.readers > 0) box.rank = ranks_;
    for (const Box& box : boxes_) {
      for (const std::size_t source : box.sources) {
        boxes_[source].rank = std::min(boxes_[source].rank, box.rank - 1);
        boxes_[source].last_read = std::max(boxes_[source].last_read, box.rank);
      }
    }
  }

  void make_tracks() {
    for (Box& box : boxes_) {
      if (box.sources.size() == 1 && boxes_[box.sources[0]].readers == 1) {
        box.track = boxes_[box.sources[0]].track;
      } else {
        box.track = tracks_.size();
        tracks_.push_back({box.rank, box.rank, box_width_});
      }
      box.wire = box.track;
      tracks_[box.track].last = box.rank;
      if (box.last_read <= box.rank + 1) continue;
      if (box.readers == 1) {
        tracks_[box.track].last = box.last_read - 1;
      } else {
        box.wire = tracks_.size();
        tracks_.push_back({box.rank + 1, box.last_read - 1, 0});
      }
    }
  }

  /// Depth first, so that all of a join's first branch is to the left of its second.
  void order_tracks(const GraphView& graph) {
    struct Visit {
      std::size_t box;
      bool by_wire;
    };
    std::vector<Visit> waiting(boxes_.size());  // Last come those that no output needs.
    for (std::size_t box = 0; box < boxes_.size(); ++box) waiting[box].box = box;
    for (int i = graph.totals.outputs.count - 1; i >= 0; --i) waiting.push_back({box_of(graph.output(i)), false});
    std::vector<char> seen(boxes_.size());
    while (!waiting.empty()) {
      const Visit visit = waiting.back();
      waiting.pop_back();
      const Box& box = boxes_[visit.box];
      for (const std::size_t track : {visit.by_wire ? box.wire : box.track, box.track}) {
        if (!tracks_[track].ordered) order_.push_back(track);
        tracks_[track].ordered = true;
      }
      if (seen[visit.box] != 0) continue;
      seen[visit.box] = 1;
      for (auto source = box.sources.rbegin(); source != box.sources.rend(); ++source)
        waiting.push_back({*source, boxes_[*source].rank + 1 < box.rank});
    }
  }

  /// Packs the tracks from the left (`sign` is 1) or from the right (-1), and gives their centres. A track that has a
  /// centre keeps it. A wire with nothing to lean on gets none.
  std::vector<std::optional<int>> packed(int sign) const {
    std::vector<std::optional<int>> centres(tracks_.size());
    std::vector<std::optional<int>> skyline(static_cast<std::size_t>(ranks_));
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const std::size_t index = order_[sign > 0 ? i : order_.size() - 1 - i];
      const Track& track = tracks_[index];
      const auto first = skyline.begin() + track.first;
      const auto end = skyline.begin() + track.last + 1;
      std::optional<int> edge = *std::max_element(first, end);
      if (track.centre) edge = sign * *track.centre - track.width / 2;
      if (!edge && track.width == 0) continue;
      centres[index] = sign * (edge.value_or(0) + track.width / 2);
      std::fill(first, end, edge.value_or(0) + track.width + gap);
    }
    return centres;
  }

  /// Halfway between the two packings, every fork is symmetrical. Outer wires come last, and so move no box.
  void place_tracks() {
    const auto left = packed(1);
    const auto right = packed(-1);
    for (std::size_t i = 0; i < tracks_.size(); ++i)
      if (left[i] && right[i]) tracks_[i].centre = (left[i].value_or(0) + right[i].value_or(0)) / 2;
    for (const int sign : {1, -1}) {
      const auto centres = packed(sign);
      for (std::size_t i = 0; i < tracks_.size(); ++i) tracks_[i].centre = centres[i];
    }
    int low = 0;
    for (std::size_t i = 0; i < tracks_.size(); ++i) low = std::min(low, centre(i) - tracks_[i].width / 2);
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
      tracks_[i].centre = centre(i) - low;
      width_ = std::max(width_, centre(i) + tracks_[i].width / 2);
    }
  }

  int box_width_;
  std::vector<Box> boxes_;
  std::vector<std::size_t> box_of_;  ///< For each node.
  std::vector<Track> tracks_;
  std::vector<std::size_t> order_;  ///< Of the tracks, from left to right.
  int ranks_ = 0;
  int width_ = 0;
};

}  // namespace constshape::detail
