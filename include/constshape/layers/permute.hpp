#pragma once

// Layers that keep every element, and move it.

#include <constshape/graph/draft.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

struct BlockOptions {
  std::int64_t block = unset;
  std::optional<BlockOrder> order{};
};

struct ShuffleOptions {
  std::int64_t groups = unset;
};

namespace detail {

constexpr Tensor permute(const LayerName& name, const char* kind, Tensor x, const Axes& order) {
  Draft layer(name, kind, Op::transpose, x);
  if (!layer.select(order)) return x;
  if (order.size() != layer.in.rank())
    return layer.refuse(
        FaultKind::wrong_list_length,
        {"the new order has ", say(order.size(), Label::got), " axes, and ", say(layer.in), " has ",
         say(layer.in.rank(), Label::expected), ". List each of them; squeeze or reshape can drop one."});
  layer.node.shape = {};
  for (const Axis axis : order) {
    layer.node.shape.append(axis, layer.in.extent(axis));
    layer.add_number(layer.in.position(axis));
  }
  return layer.commit();
}

constexpr bool set_block(Draft& layer, const BlockOptions& options) {
  if (layer.layout.spatial_rank != 2)
    return layer.refuse(FaultKind::wrong_layout, {"its input is ", say(layer.in), ". Give it NHWC or NCHW."});
  if (!layer.at_least(1, "block", options.block) || !layer.at_most(max_window_number, "block", options.block))
    return false;
  if (!options.order) return layer.refuse_missing("order", " It is dcr in TensorFlow and crd in PyTorch.");
  layer.node.groups = options.block;
  layer.node.block_order = *options.order;
  return true;
}

}  // namespace detail

/// Puts the axes in this order. Named axes keep their names, and numbered ones are numbered again.
constexpr Tensor transpose(const LayerName& name, Tensor x, const Axes& order) {
  return detail::permute(name, "transpose", x, order);
}

constexpr Tensor to_layout(const LayerName& name, Tensor x, Layout layout) {
  Axes order;
  for (int i = 0; i < detail::facts(layout).rank; ++i) order.push_back(detail::facts(layout).axes[i]);
  return detail::permute(name, "to_layout", x, order);
}

/// Also known as pixel shuffle.
constexpr Tensor depth_to_space(const LayerName& name, Tensor x, const BlockOptions& options) {
  detail::Draft layer(name, "depth_to_space", detail::Op::depth_to_space, x);
  if (!detail::set_block(layer, options)) return x;
  const std::int64_t area = options.block * options.block;
  if (!layer.divides("channels", layer.in.extent(Axis::C), "the square of block", area)) return x;
  layer.node.shape = layer.in.with(Axis::C, layer.in.extent(Axis::C) / area)
                         .with(Axis::H, layer.in.extent(Axis::H) * options.block)
                         .with(Axis::W, layer.in.extent(Axis::W) * options.block);
  return layer.commit();
}

constexpr Tensor space_to_depth(const LayerName& name, Tensor x, const BlockOptions& options) {
  detail::Draft layer(name, "space_to_depth", detail::Op::space_to_depth, x);
  if (!detail::set_block(layer, options) || !layer.divides("H", layer.in.extent(Axis::H), "block", options.block) ||
      !layer.divides("W", layer.in.extent(Axis::W), "block", options.block))
    return x;
  layer.node.shape = layer.in.with(Axis::C, layer.in.extent(Axis::C) * options.block * options.block)
                         .with(Axis::H, layer.in.extent(Axis::H) / options.block)
                         .with(Axis::W, layer.in.extent(Axis::W) / options.block);
  return layer.commit();
}

/// Deals the channels of the groups out in turn, as in ShuffleNet.
constexpr Tensor channel_shuffle(const LayerName& name, Tensor x, ShuffleOptions options) {
  detail::Draft layer(name, "channel_shuffle", detail::Op::channel_shuffle, x);
  layer.node.groups = options.groups;
  return layer.needs_image() && layer.at_least(1, "groups", options.groups) &&
                 layer.divides("channels", layer.in.extent(Axis::C), "groups", options.groups)
             ? layer.commit()
             : x;
}

// The same, with no name.
constexpr Tensor transpose(Tensor x, const Axes& order, SourceLine at = SourceLine::here()) {
  return transpose(at, x, order);
}
constexpr Tensor to_layout(Tensor x, Layout layout, SourceLine at = SourceLine::here()) {
  return to_layout(at, x, layout);
}
constexpr Tensor depth_to_space(Tensor x, const BlockOptions& options, SourceLine at = SourceLine::here()) {
  return depth_to_space(at, x, options);
}
constexpr Tensor space_to_depth(Tensor x, const BlockOptions& options, SourceLine at = SourceLine::here()) {
  return space_to_depth(at, x, options);
}
constexpr Tensor channel_shuffle(Tensor x, ShuffleOptions options, SourceLine at = SourceLine::here()) {
  return channel_shuffle(at, x, options);
}

}  // namespace constshape
