#pragma once

// Where the framework that trained a network had the channels of each of its maps. The declaration need not say, since
// it may run in another layout, but the layers around a map tell: PyTorch convolves with the channels first, and its
// Linear, LayerNorm and LSTM need them last.

#include <constshape/graph/operator_defaults.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/weights/axis_order.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/source.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace constshape::detail {

/// A constant has no input, but its first edge is the tensor whose shape it took.
inline int edges_of(const Node& node) { return node.inputs.count > 0 || is<InputOp>(node) ? node.inputs.count : 1; }

inline bool slides_filters(const Node& node) { return node.op->filters && is_windowed(node); }

enum class Channels : std::uint8_t { first, last, unknown };

class ChannelOrder {
 public:
  ChannelOrder(const GraphView& graph, Source source, const SourceOptions& options)
      : graph_(graph),
        told_(source == Source::keras ? options.channels_first.value_or(false) : options.channels_first) {
    maps_.resize(static_cast<std::size_t>(graph.size()));
    for (int id = 0; id < graph.size(); ++id) add(id, graph[id]);
  }

  /// Once the user has placed the channels, and up to the next convolution, the source's order is taken to be ours.
  bool is_stated(int id) const { return map(id).stated; }

  Channels of(int id) const {
    if (is_stated(id)) return channels_lead(graph_[id].shape) ? Channels::first : Channels::last;
    if (told_) return *told_ ? Channels::first : Channels::last;
    const unsigned signs = map(region_of(id)).signs;
    if (signs == sign_of_last) return Channels::last;
    return signs == sign_of_first || !has_pixels(graph_[id].shape) ? Channels::first : Channels::unknown;
  }

  /// Whether a convolution reads a map that a reshape has made in another layout than the source convolves in. Either
  /// the reshape is not the source's, or the source transposes after it.
  bool reads_foreign_reshape(const Node& convolution) const {
    const ShapeValue& in = graph_.input_shape(convolution);
    return map(graph_.input_of(convolution)).reshaped && depends_on_layout(in) &&
           channels_lead(in) != told_.value_or(true);
  }

  /// How the source saved the `axes` of a tensor like this node's. Where the layers do not tell, the saved shape may.
  std::optional<Arrangement> arrangement(int id, const ShapeValue& shape, AxisSet axes,
                                         const std::vector<std::int64_t>& saved) const {
    Arrangement first = arrange_image(shape, axes, true);
    Arrangement last = arrange_image(shape, axes, false);
    if (of(id) != Channels::unknown) return of(id) == Channels::first ? first : last;
    if (without_ones(saved) != without_ones(last.shape)) return first;
    if (without_ones(saved) == without_ones(first.shape) && depends_on_layout(keep_only(shape, axes)))
      return std::nullopt;
    return last;
  }

 private:
  static constexpr unsigned sign_of_first = 1;
  static constexpr unsigned sign_of_last = 2;

  /// Maps that have no convolution or recurrent layer between them form a region, for which one of them holds the
  /// signs.
  struct Map {
    bool stated = false;
    bool reshaped = false;  ///< It is stated by a reshape, with no transposition since.
    int joined_to = -1;
    unsigned signs = 0;
  };

  const Map& map(int id) const { return maps_[static_cast<std::size_t>(id)]; }
  Map& map(int id) { return maps_[static_cast<std::size_t>(id)]; }

  int region_of(int id) const {
    while (map(id).joined_to >= 0) id = map(id).joined_to;
    return id;
  }

  void add(int id, const Node& node) {
    note_stated_order(node, map(id));
    if (is_stated(id)) return;
    const bool joins = has_pixels(node.shape) && !slides_filters(node) && !is<RecurrentOp>(node);
    const unsigned needs = needs_of(node);
    // Images are channels-first by custom. Sequences come in either order, so only an Ncw is a sign.
    if (has_pixels(node.shape))
      map(id).signs = needs | (node.shape.rank() > 3 || channels_lead(node.shape) ? sign_of_first : 0);
    for (int i = 0; i < node.inputs.count; ++i) {
      const int input = graph_.input_of(node, i);
      if (!has_pixels(graph_[input].shape)) continue;
      const int theirs = region_of(input);
      const int ours = region_of(id);
      if (is_stated(input)) {
        if (joins) map(ours).signs |= channels_lead(graph_[input].shape) ? sign_of_first : sign_of_last;
        continue;
      }
      map(theirs).signs |= needs;
      if (!joins || theirs == ours) continue;
      map(theirs).signs |= map(ours).signs;
      map(ours).joined_to = theirs;
    }
  }

  /// Weights that are not a kernel tell only if they vary along the channels alone.
  static unsigned needs_of(const Node& node) {
    if (is<RecurrentOp>(node)) return sign_of_last;
    const bool by_channel = is_map(node.shape) && node.axes == only(node.shape.position(Axis::C));
    if (node.op->role_count > 0 && !node.op->filters && !by_channel) return 0;
    return node.op->channels == ChannelUse::first ? sign_of_first
                                                  : (node.op->channels == ChannelUse::last ? sign_of_last : 0);
  }

  /// Not those that a broadcast has made of one.
  bool has_own_pixels(int id) const {
    return has_pixels(graph_[id].op->repeats ? graph_.input_shape(graph_[id]) : graph_[id].shape);
  }

  void note_stated_order(const Node& node, Map& ours) const {
    if (slides_filters(node)) return;
    if (is<RecurrentOp>(node)) {  // Every framework gives its features last, so only that order goes on being stated.
      ours.stated = is_stated(graph_.input_of(node)) && !channels_lead(node.shape);
      return;
    }
    ours.reshaped = node.op->view && has_pixels(node.shape) && !keeps_channels(graph_.input_shape(node), node.shape);
    ours.stated = ours.reshaped || node.op->channels == ChannelUse::placed;
    if (ours.stated) return;
    bool all_stated = true;
    for (int i = 0; i < edges_of(node); ++i) {
      const int input = graph_.input_of(node, i);
      if (!is_map(graph_[input].shape)) continue;
      ours.stated = ours.stated || is_stated(input);
      all_stated = all_stated && (is_stated(input) || !has_own_pixels(input));
      ours.reshaped = ours.reshaped || (!is_dense(node) && map(input).reshaped);
    }
    ours.stated = ours.stated && all_stated;
  }

  GraphView graph_;
  std::optional<bool> told_;  ///< Keras has its channels last unless told otherwise.
  std::vector<Map> maps_;
};

}  // namespace constshape::detail
