#pragma once

// Brute force: the set of input rows on which each row of each tensor depends. It visits every tap of every row, with
// the index maps that the kernels use and the frameworks' recordings check. It shares nothing with the review.

#include <constshape/constshape.hpp>
#include <constshape/plan/loops.hpp>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace review_test {

namespace cs = constshape;
using cs::detail::GraphView;
using cs::detail::Node;
using cs::detail::Op;

inline constexpr int most_rows = 256;

struct Row {
  std::bitset<most_rows> inputs;
  int first = most_rows;
  int last = -1;
  bool at_border = false;  ///< Some tap on the way fell on padding, or was clamped.
};

class Dependencies {
 public:
  explicit Dependencies(const GraphView& graph) : graph_(graph) {
    for (int id = 0; id < graph.size(); ++id) {
      std::vector<Row> rows(static_cast<std::size_t>(height(id)));
      for (int o = 0; Row & row : rows) {
        if (id == 0) row = {std::bitset<most_rows>().set(static_cast<std::size_t>(o)), o, o};
        for (int i = 0; i < graph[id].inputs.count; ++i) gather(row, graph[id], o, graph.input_of(graph[id], i));
        ++o;
      }
      rows_.push_back(rows);
    }
  }

  int height(int id) const { return static_cast<int>(graph_[id].shape.extent(cs::Axis::H)); }
  const Row& at(int id, int row) const { return rows_[static_cast<std::size_t>(id)][static_cast<std::size_t>(row)]; }

 private:
  void read(Row& row, int from, int position) const {
    if (position < 0 || position >= height(from)) {
      row.at_border = true;
      return;
    }
    const Row& source = at(from, position);
    row.inputs |= source.inputs;
    row.first = source.first < row.first ? source.first : row.first;
    row.last = source.last > row.last ? source.last : row.last;
    row.at_border = row.at_border || source.at_border;
  }

  void read_range(Row& row, int from, int first, int end) const {
    for (int position = first; position < end; ++position) read(row, from, position);
  }

  void read_resized(Row& row, const Node& node, int o, int from) const {
    const cs::detail::Resampling axis = resampling(graph_, node, 0);
    const cs::detail::Blend blend = axis.blend(o);
    const int position = node.linear ? blend.low : axis.nearest(node.rounding, o);
    // A weight that is 0 but for the rounding of floats is no dependency.
    if (!node.linear || blend.fraction < 0.9999F) read(row, from, position);
    if (node.linear && blend.fraction > 0.0001F) read(row, from, blend.high);
    row.at_border = row.at_border || position == 0 || position == height(from) - 1;
  }

  void gather(Row& row, const Node& node, int o, int from) const {
    const cs::detail::PlacedWindow& w = node.windows[0];
    const int h = node.shape.position(cs::Axis::H);
    const int block = static_cast<int>(node.groups);
    const auto number = [&](int i) { return static_cast<int>(graph_.number(node, i)); };
    if (node.op == Op::conv || node.op == Op::pool) {
      for (int tap = 0; tap < w.kernel; ++tap) read(row, from, w.position(o, tap));
    } else if (node.op == Op::conv_transpose) {
      for (int tap = 0; tap < w.kernel; ++tap)
        if ((o + w.pad_before - tap * w.dilation) % w.stride == 0) read(row, from, w.source(o, tap, height(from)));
    } else if (node.op == Op::adaptive_pool) {
      const auto taps = cs::detail::adaptive_window(o, static_cast<int>(node.shape[h]), height(from));
      read_range(row, from, taps.first, taps.last);
    } else if (node.op == Op::resize) {
      read_resized(row, node, o, from);
    } else if (node.op == Op::slice) {
      read(row, from, number(2 * h) + o * number(2 * h + 1));
    } else if (node.op == Op::pad) {
      read(row, from, o - number(h));
      read(row, from, cs::detail::padded_source(node.pad_mode, o - number(h), height(from)));
    } else if (node.op == Op::lrn) {
      read_range(row, from, o - number(1), o - number(1) + number(0));
    } else if (node.op == Op::space_to_depth) {
      read_range(row, from, o * block, (o + 1) * block);
    } else if (node.op == Op::reduce || node.op == Op::softmax || node.op == Op::broadcast) {
      read_range(row, from, 0, height(from));
    } else {
      read(row, from, node.op == Op::depth_to_space ? o / block : o);
    }
  }

  GraphView graph_;
  std::vector<std::vector<Row>> rows_;
};

}  // namespace review_test
