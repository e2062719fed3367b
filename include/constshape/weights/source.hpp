#pragma once

// How each framework names its tensors and orders their axes.

#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/weights/axis_order.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape {

/// For `load_weights` and `compare`.
struct SourceOptions {
  /// Takes the name that the source would give a tensor, and returns its name in the file. Left out, they are equal.
  std::function<std::string(const std::string&)> rename{};
  /// Whether it ran channels-first. Left out, that is false for Keras, and for the others the layers tell.
  std::optional<bool> channels_first{};
  /// Dense layers saved as inputs x units, as for ONNX's MatMul. Keras's always are. Left out, there are none.
  std::vector<std::string> matmul_layers{};
  /// Tensors of the file that the network need not use, by their names there. "fc.*" stands for all that start so.
  /// Left out, it must use them all.
  std::vector<std::string> allow_unused{};
};

namespace detail {

inline constexpr std::string_view source_names[] = {"Keras", "PyTorch", "Caffe", "ONNX", "constshape"};

inline std::string renamed(const std::string& name, const SourceOptions& options) {
  return options.rename ? options.rename(name) : name;
}

/// Caffe numbers a layer's blobs. Batch norm has its mean, its variance and their scale factor first.
inline constexpr std::string_view caffe_scale_factor = ".2";

inline std::string native_name(const GraphView& graph, const Node& node, Role role) {
  return compose({graph.name(node), ".", to_text(role).view()});
}

inline std::vector<std::int64_t> native_shape(const GraphView& graph, const Node& node, Role role) {
  const ShapeValue shape = parameter_shape(graph, node, role);
  return {shape.extents().begin(), shape.extents().end()};
}

/// What can follow a layer's name in a framework's name for one of its tensors. The first is the usual one.
inline std::vector<std::string> suffixes(Source source, const Node& node, Role role) {
  const int slot = slot_of(node, role);
  const RoleFacts& facts = node.op->roles[slot];
  if (*facts.pytorch == '\0') return {""};
  if (source == Source::caffe) {
    int blob = facts.use != RoleFacts::Use::statistic && node.statistics > 0 ? 3 : 0;
    for (int earlier = 0; earlier < slot; ++earlier)
      blob += node.counts[earlier] > 0 && node.op->roles[earlier].use == facts.use ? 1 : 0;
    return {compose({".", blob})};
  }
  if (source != Source::keras) return {facts.pytorch};
  const std::string suffix = facts.keras;
  // Keras 2 adds ":0", and has its own name for a depthwise kernel.
  if (!is_kernel(node, role)) return {suffix, suffix + ":0"};
  return {suffix, suffix + ":0", "/depthwise_kernel", "/depthwise_kernel:0"};
}

/// How a saved tensor maps to ours.
struct Arrangement {
  using Loop = SavedOrder::Loop;

  std::vector<std::int64_t> shape;  ///< As saved.
  std::vector<Loop> loops;          ///< Over the saved values, outermost first.

  static Arrangement of(const SavedOrder& order) {
    return {{order.shape.extents().begin(), order.shape.extents().end()},
            {order.loops, order.loops + order.loop_count}};
  }

  void add(const ShapeValue& ours, int position) {
    shape.push_back(ours[position]);
    loops.push_back({ours[position],
                     ShapeValue(Layout::none, ours.extents().subspan(static_cast<std::size_t>(position) + 1)).size()});
  }

  /// From the saved order to ours.
  template <class T>
  void rearrange(std::span<T> ours) const {
    const std::vector<T> saved(ours.begin(), ours.end());
    std::vector<std::int64_t> at(loops.size());
    std::int64_t offset = 0;
    for (const T value : saved) {
      ours[static_cast<std::size_t>(offset)] = value;
      for (std::size_t i = loops.size(); i-- > 0;) {
        offset += loops[i].our_stride;
        if (++at[i] < loops[i].extent) break;
        offset -= at[i] * loops[i].our_stride;
        at[i] = 0;
      }
    }
  }
};

/// The `axes` of a tensor, which was saved with its channels first or last.
inline Arrangement arrange_image(const ShapeValue& shape, AxisSet axes, bool channels_first) {
  const ShapeValue ours = keep_only(shape, axes);
  const int channel = is_map(shape) ? shape.position(Axis::C) : -1;
  std::vector<int> order;
  for (int i = 0; i < shape.rank(); ++i)
    if (i != channel) order.push_back(i);
  if (channel >= 0) order.insert(channels_first ? order.begin() + 1 : order.end(), channel);
  Arrangement saved;
  for (const int position : order)
    if (has(axes, position)) saved.add(ours, position);
  return saved;
}

/// Where a weight file's metadata has a layer's `weight_axes`.
inline std::string axes_key(const GraphView& graph, const Node& node) { return compose({graph.name(node), ".axes"}); }

/// For a layer whose weights the library saved with the same axes in another order.
inline std::optional<Arrangement> arrange_native(const GraphView& graph, const Node& node, const Metadata& metadata) {
  const auto found = metadata.find(axes_key(graph, node));
  const auto our_names = weight_axes(node);
  if (found == metadata.end() || found->second == our_names.view() || found->second.size() != our_names.view().size())
    return std::nullopt;
  const ShapeValue ours = keep_only(node.shape, node.axes);
  const std::string names = " " + found->second + " ";
  std::map<std::size_t, int> positions;  // By where their names are.
  for (int i = 0; i < ours.rank(); ++i)
    if (ours[i] > 1) positions[names.find(compose({" ", to_text(ours.axis_at(i)).view(), " "}))] = i;
  if (positions.contains(std::string::npos)) return std::nullopt;
  Arrangement saved;
  for (const auto& [at, position] : positions) saved.add(ours, position);
  return saved;
}

}  // namespace detail
}  // namespace constshape
