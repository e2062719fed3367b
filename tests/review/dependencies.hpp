#pragma once

// Brute force: the set of input rows on which each row of each tensor depends. It visits every tap of every row, with
// the index maps that the kernels use and the frameworks' recordings check. It shares nothing with the review.

#include <constshape/constshape.hpp>
#include <constshape/ops/resize/lowering.hpp>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace review_test {

namespace cs = constshape;
using namespace cs::detail;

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
    const cs::detail::Resampling axis = resampling({graph_, node}, 0);
    const auto options = LayerView{graph_, node}.options<ResizeOp::Options>();
    const bool linear = options.linear != 0;
    const cs::detail::Blend blend = axis.blend(o);
    const int position = linear ? blend.low : axis.nearest(options.rounding, o);
    // A weight that is 0 but for the rounding of floats is no dependency.
    if (!linear || blend.fraction < 0.9999F) read(row, from, position);
    if (linear && blend.fraction > 0.0001F) read(row, from, blend.high);
    row.at_border = row.at_border || position == 0 || position == height(from) - 1;
  }

  void gather(Row& row, const Node& node, int o, int from) const {
    const cs::detail::PlacedWindow& w = node.windows[0];
    const int h = node.shape.position(cs::Axis::H);
    const LayerView layer{graph_, node};
    if (is<ConvOp>(node) || is<PoolOp>(node)) {
      for (int tap = 0; tap < w.kernel; ++tap) read(row, from, w.position(o, tap));
    } else if (is<ConvTransposeOp>(node)) {
      for (int tap = 0; tap < w.kernel; ++tap)
        if ((o + w.pad_before - tap * w.dilation) % w.stride == 0) read(row, from, w.source(o, tap, height(from)));
    } else if (is<AdaptivePoolOp>(node)) {
      const auto taps = cs::detail::adaptive_window(o, static_cast<int>(node.shape[h]), height(from));
      read_range(row, from, taps.first, taps.last);
    } else if (is<ResizeOp>(node)) {
      read_resized(row, node, o, from);
    } else if (is<SliceOp>(node)) {
      const auto slice = layer.options<SliceOp::Options>();
      read(row, from, static_cast<int>(slice.first[h] + o * slice.step[h]));
    } else if (is<PadOp>(node)) {
      const auto pad = layer.options<PadOp::Options>();
      const int position = o - static_cast<int>(pad.before[h]);
      read(row, from, position);
      read(row, from, padded_source(pad.mode, position, height(from)));
    } else if (is<LrnOp>(node)) {
      const auto lrn = layer.options<LrnOp::Options>();
      read_range(row, from, o - lrn.before, o - lrn.before + lrn.size);
    } else if (is<SpaceToDepthOp>(node)) {
      const int block = layer.options<SpaceToDepthOp::Options>().block;
      read_range(row, from, o * block, (o + 1) * block);
    } else if (is<ReduceOp>(node) || is<SoftmaxOp>(node) || is<BroadcastOp>(node)) {
      read_range(row, from, 0, height(from));
    } else {
      read(row, from, is<DepthToSpaceOp>(node) ? o / layer.options<DepthToSpaceOp::Options>().block : o);
    }
  }

  GraphView graph_;
  std::vector<std::vector<Row>> rows_;
};

}  // namespace review_test
