#pragma once

// Layers that keep every element, and move it.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/padding/taps.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

/// How channels become a block: `dcr` is depth, column, row (TensorFlow), and `crd` column, row, depth (PyTorch).
enum class BlockOrder : std::int32_t { dcr, crd };  // NOLINT(performance-enum-size): a whole word

/// For `depth_to_space` and `space_to_depth`.
struct BlockOptions {
  std::int64_t block = unset;            ///< The side of a block of pixels. Required.
  detail::Optional<BlockOrder> order{};  ///< Required, since frameworks disagree.
};

/// For `channel_shuffle`.
struct ShuffleOptions {
  std::int64_t groups = unset;  ///< It must divide the channels. Required.
};

namespace detail {

/// Its options are, for each axis of its output, the position in its input.
struct TransposeOp : MoveOp {
  static constexpr OperatorId id = operator_id("transpose");
  static constexpr Traits traits{.restrides = true, .channels = ChannelUse::placed};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    int to = 0;
    while (layer.word(to) != position) ++to;
    return same_cell(to);
  }

  /// Named axes keep their names, so their order changes no value.
  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    return a.node.shape.layout() != Layout::none || OperatorDefaults::same_options(a, b);
  }
};

struct DepthToSpaceOp : MoveOp {
  static constexpr OperatorId id = operator_id("depth_to_space");
  static constexpr Traits traits{.channels = ChannelUse::first};

  struct Options {
    int block = 1;
    BlockOrder order = BlockOrder::dcr;
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    if (!has(spatial_axes(layer.node.shape), position)) return position == 0 ? same_cell(0) : AxisMap{};
    const int block = layer.options<Options>().block;
    return layer.node.op->id == id ? sliding(position, 1, block, 0, 0) : sliding(position, block, 1, 0, block - 1);
  }
};

struct SpaceToDepthOp : DepthToSpaceOp {
  static constexpr OperatorId id = operator_id("space_to_depth");
  static constexpr Traits traits{.rescales = true, .channels = ChannelUse::first};
};

/// Its options are `ShuffleOptions`.
struct ShuffleOp : MoveOp {
  static constexpr OperatorId id = operator_id("channel_shuffle");
  static constexpr Traits traits{.channels = ChannelUse::first};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    return layer.node.shape.axis_at(position) == Axis::C ? AxisMap{} : same_cell(position);
  }
};

constexpr Tensor permute(const LayerName& name, const char* kind, Tensor x, const Axes& order) {
  Draft layer(name, kind, operator_of<TransposeOp>, x);
  if (!layer.select(order)) return x;
  if (order.size() != layer.in.rank())
    return layer.refuse(
        FaultKind::wrong_list_length,
        {"the new order has ", say(order.size(), Label::got), " axes, and ", say(layer.in), " has ",
         say(layer.in.rank(), Label::expected), ". List each of them; squeeze or reshape can drop one."});
  layer.node.shape = {};
  for (const Axis axis : order) {
    layer.node.shape.append(axis, layer.in.extent(axis));
    layer.add_options(layer.in.position(axis));
  }
  return layer.commit();
}

constexpr bool set_block(Draft& layer, const BlockOptions& options) {
  if (layer.layout.spatial_rank != 2)
    return layer.refuse(FaultKind::wrong_layout, {"its input is ", say(layer.in), ". Give it NHWC or NCHW."});
  if (!layer.at_least(1, "block", options.block) || !layer.at_most(max_window_number, "block", options.block))
    return false;
  if (!options.order) return layer.refuse_missing("order", " It is dcr in TensorFlow and crd in PyTorch.");
  layer.add_options(DepthToSpaceOp::Options{static_cast<int>(options.block), *options.order});
  return true;
}

}  // namespace detail

/// Puts the axes in this order. Named axes keep their names, and numbered ones are numbered again.
constexpr Tensor transpose(const LayerName& name, Tensor x, const Axes& order) {
  return detail::permute(name, "transpose", x, order);
}

/// Transposes to a layout that has the same axes, such as from NCHW to NHWC.
constexpr Tensor to_layout(const LayerName& name, Tensor x, Layout layout) {
  Axes order;
  for (int i = 0; i < detail::facts(layout).rank; ++i) order.push_back(detail::facts(layout).axes[i]);
  return detail::permute(name, "to_layout", x, order);
}

/// `depth_to_space`, or pixel shuffle, turns channels into blocks of pixels, and `space_to_depth` turns them back.
constexpr Tensor depth_to_space(const LayerName& name, Tensor x, const BlockOptions& options) {
  detail::Draft layer(name, "depth_to_space", detail::operator_of<detail::DepthToSpaceOp>, x);
  if (!detail::set_block(layer, options)) return x;
  const std::int64_t area = options.block * options.block;
  if (!layer.divides("channels", layer.in.extent(Axis::C), "the square of block", area)) return x;
  layer.node.shape = layer.in.with(Axis::C, layer.in.extent(Axis::C) / area)
                         .with(Axis::H, layer.in.extent(Axis::H) * options.block)
                         .with(Axis::W, layer.in.extent(Axis::W) * options.block);
  return layer.commit();
}

constexpr Tensor space_to_depth(const LayerName& name, Tensor x, const BlockOptions& options) {
  detail::Draft layer(name, "space_to_depth", detail::operator_of<detail::SpaceToDepthOp>, x);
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
  detail::Draft layer(name, "channel_shuffle", detail::operator_of<detail::ShuffleOp>, x);
  layer.add_options(options);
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

CONSTSHAPE_DETAIL_SLIPS(transpose, .example = "transpose(x, {Axis::N, Axis::C, Axis::H, Axis::W})", .takes_axis = true)

}  // namespace constshape
