#pragma once

// A network can be run in another layout than it was trained in. Most layers never notice, but flatten then lists
// the features in another order, and the weights after it must be reordered to match.

#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/weights/channel_order.hpp>
#include <constshape/weights/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace constshape::detail {

/// Whether its kernel has a row for each feature of its input, and its results are features of its own.
inline bool weighs_features(const Node& node) { return is_dense(node) || is<RecurrentOp>(node); }

/// Why no reordering of weights can be right.
enum class Lost : std::uint8_t { no, moved, unknown };

struct FeatureOrder {
  std::vector<std::size_t> theirs;  ///< For each of our features, the source's. Empty if they agree.
  Lost lost = Lost::no;

  friend bool operator==(const FeatureOrder&, const FeatureOrder&) = default;

  /// For a layer that cannot pass an order on.
  Lost dropped() const { return std::max(lost, theirs.empty() ? Lost::no : Lost::moved); }

  /// Reorders `values`, which has `run` values for each feature and may repeat for each sample.
  template <class T>
  void apply(std::span<T> values, std::size_t run) const {
    if (theirs.empty()) return;
    const std::vector<T> saved(values.begin(), values.end());
    for (std::size_t row = 0; row < values.size() / run; ++row) {
      const std::size_t feature = row % theirs.size();
      copy_n(&saved[(row - feature + theirs[feature]) * run], static_cast<int>(run), &values[row * run]);
    }
  }
};

class TrainedOrder {
 public:
  TrainedOrder(const GraphView& graph, Source source, const SourceOptions& options)
      : graph_(graph), source_(source), channels_(graph, source, options) {
    orders_.resize(static_cast<std::size_t>(graph.size()));
    for (bool settled = false; !settled;) settled = follow_one_run();
  }

  const ChannelOrder& channels() const { return channels_; }
  const FeatureOrder& features(int id) const { return orders_[static_cast<std::size_t>(id)]; }

  /// Only a list of features can carry another order.
  Lost dropped_by(const Node& node, int first_input = 0) const {
    Lost lost = Lost::no;
    for (int i = first_input; i < edges_of(node); ++i)
      lost = std::max(lost, features(graph_.input_of(node, i)).dropped());
    return lost;
  }

 private:
  /// A state passes no order on to the next run. False if one has just lost its own, which its readers must learn.
  bool follow_one_run() {
    bool settled = true;
    for (int id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op->updates) {
        Lost& lost = orders_[static_cast<std::size_t>(node.owner)].lost;
        settled = settled && dropped_by(node) <= lost;
        lost = std::max(lost, dropped_by(node));
      } else if (!node.op->awaits_update) {
        orders_[static_cast<std::size_t>(id)] = find_order(node);
      }
    }
    return settled;
  }

  FeatureOrder find_order(const Node& node) const {
    if (is<InputOp>(node) || weighs_features(node)) return {};
    const int input = graph_.input_of(node);
    const ShapeValue& in = graph_[input].shape;
    const AxisMap along = node.inputs.count > 0 && in.rank() > 1 ? map_axis(graph_, node, 1) : same_cell(1);
    // A product sums its features with those of another tensor, whose order is not ours.
    if (along.kind == AxisMap::Kind::mixing && node.inputs.count > 1) return {{}, dropped_by(node)};
    const bool reduces = along.kind == AxisMap::Kind::mixing && node.shape.size() < in.size();
    if (reduces && in.layout() == Layout::nc) return {};
    const bool flattens = node.op->view && is_map(in) && node.shape.rank() == 2 && in[0] == node.shape[0];
    if (node.shape.layout() != Layout::nc)
      return {{}, std::max(dropped_by(node), flattens ? flattened(node).dropped() : Lost::no)};
    if (node.shape[1] == 1) return {};
    if (flattens && features(input).lost == Lost::no) return flattened(node);
    if (node.op->step_per_input && has(node.axes, 1)) return concatenated(node);
    // A slice that goes backwards keeps their number, and so does a running sum.
    if (node.op->listed || along.kind == AxisMap::Kind::unknown || along.kind == AxisMap::Kind::sliding)
      return {{}, dropped_by(node)};
    return common_order(node);
  }

  /// For a layer that keeps each feature in its place.
  FeatureOrder common_order(const Node& node) const {
    const int input = graph_.input_of(node);
    FeatureOrder order = features(input);
    for (int i = 1; i < node.inputs.count; ++i) {
      const FeatureOrder& other = features(graph_.input_of(node, i));
      if (is_uniform(input) && order.theirs.empty()) order = other;
      const bool agrees = other.theirs == order.theirs || is_uniform(graph_.input_of(node, i));
      order.lost = std::max({order.lost, other.lost, agrees ? Lost::no : Lost::moved});
    }
    if (!order.theirs.empty() && order.theirs.size() != static_cast<std::size_t>(node.shape[1]))
      return {{}, Lost::moved};
    return order;
  }

  /// Whether all features are equal, so that their order does not matter.
  bool is_uniform(int id) const {
    return graph_[id].op->repeats && graph_.input_shape(graph_[id]).extent(Axis::C) <= 1;
  }

  FeatureOrder flattened(const Node& node) const {
    const int image = graph_.input_of(node);
    // Keras's Flatten puts the channels last even in a channels-first model. Its Reshape does not.
    const bool keras_flatten =
        source_ == Source::keras && std::string_view(node.kind) == "flatten" && !channels_.is_stated(image);
    const ShapeValue& shape = graph_[image].shape;
    const auto channels = static_cast<std::size_t>(shape.extent(Axis::C));
    const auto pixels = static_cast<std::size_t>(shape.size() / shape[0]) / channels;
    const bool ours_first = channels_lead(shape);
    const Channels theirs = keras_flatten ? Channels::last : channels_.of(image);
    if (!depends_on_layout(shape) || theirs == (ours_first ? Channels::first : Channels::last)) return {};
    if (theirs == Channels::unknown) return {{}, Lost::unknown};
    const std::size_t rows = ours_first ? channels : pixels;
    const std::size_t columns = ours_first ? pixels : channels;
    FeatureOrder order;
    for (std::size_t i = 0; i < rows * columns; ++i) order.theirs.push_back(i % columns * rows + i / columns);
    return order;
  }

  FeatureOrder concatenated(const Node& node) const {
    FeatureOrder whole;
    bool differs = false;
    for (int i = 0; i < node.inputs.count; ++i) {
      const FeatureOrder& part = features(graph_.input_of(node, i));
      const std::size_t first = whole.theirs.size();
      for (std::size_t f = 0; f < static_cast<std::size_t>(graph_.input_shape(node, i)[1]); ++f)
        whole.theirs.push_back(first + (part.theirs.empty() ? f : part.theirs[f]));
      differs = differs || !part.theirs.empty();
      whole.lost = std::max(whole.lost, part.lost);
    }
    if (!differs) whole.theirs.clear();
    return whole;
  }

  GraphView graph_;
  Source source_;
  ChannelOrder channels_;
  std::vector<FeatureOrder> orders_;
};

}  // namespace constshape::detail
