#pragma once

// Convolutions over one to three spatial axes; the input's layout says how many.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/common/windows.hpp>
#include <constshape/ops/conv/dense.hpp>
#include <constshape/ops/conv/weights.hpp>
#include <constshape/padding/policy.hpp>

#include <cstdint>

namespace constshape {

/// For `conv`. Pads are for the policies that take them: give `pad`, or `pad_before` and `pad_after`.
struct ConvOptions {
  std::int64_t filters = unset;  ///< Output channels. Required.
  PerAxis kernel{};              ///< The taps of the window along each spatial axis. Required.
  PerAxis stride = 1;            ///< From one window to the next.
  PerAxis dilation = 1;          ///< From one tap to the next.
  PerAxis pad = 0;               ///< At both ends of each axis.
  PerAxis pad_before = 0;        ///< At the start alone.
  PerAxis pad_after = 0;         ///< At the end alone.
  std::int64_t groups = 1;       ///< Each group of filters reads its own share of the channels.
  bool bias = true;              ///< Whether it adds a bias.
};

/// For `depthwise_conv`.
struct DepthwiseOptions {
  std::int64_t multiplier = 1;  ///< Filters for each input channel.
  PerAxis kernel{};             ///< The taps of the window along each spatial axis. Required.
  PerAxis stride = 1;           ///< From one window to the next.
  PerAxis dilation = 1;         ///< From one tap to the next.
  PerAxis pad = 0;              ///< At both ends of each axis.
  PerAxis pad_before = 0;       ///< At the start alone.
  PerAxis pad_after = 0;        ///< At the end alone.
  bool bias = true;             ///< Whether it adds a bias.
};

/// For `conv_transpose`. Here the pads are outputs that are cropped.
struct ConvTransposeOptions {
  std::int64_t filters = unset;  ///< Output channels. Required.
  PerAxis kernel{};              ///< The taps of the window along each spatial axis. Required.
  PerAxis stride = 1;            ///< From one window to the next.
  PerAxis dilation = 1;          ///< From one tap to the next.
  PerAxis pad = 0;               ///< At both ends of each axis.
  PerAxis pad_before = 0;        ///< At the start alone.
  PerAxis pad_after = 0;         ///< At the end alone.
  PerAxis output_padding{};      ///< Outputs added at the end. Left out it is 0, but for the Tf policies.
  std::int64_t groups = 1;       ///< Each group of filters reads its own share of the channels.
  bool bias = true;              ///< Whether it adds a bias.
};

namespace detail {

struct ConvOp : FiltersOp {
  static constexpr OperatorId id = operator_id("conv");
  static constexpr Traits traits = traits_with(Walk::by_pixel, ChannelUse::first);

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    if (position == 0) return same_cell(0);
    return has(layer.node.axes, position) ? AxisMap{} : window_map(layer.node, position);
  }
};

struct ConvTransposeOp : ConvOp {
  static constexpr OperatorId id = operator_id("conv_transpose");
  static constexpr Traits traits = traits_with(Walk::any, ChannelUse::first);
};

constexpr bool check_groups(const Draft& layer, std::int64_t channels, std::int64_t filters, std::int64_t groups) {
  return layer.at_least(1, "filters", filters) && layer.at_least(1, "groups", groups) &&
         layer.divides("filters", filters, "groups", groups) && layer.divides("channels", channels, "groups", groups);
}

constexpr Tensor convolve(Draft& layer, const WindowOptions& windows, std::int64_t filters, std::int64_t groups,
                          bool bias, bool depthwise = false) {
  if (!layer.needs_image()) return layer.input();
  Node& node = layer.node;
  const std::int64_t channels = layer.in[layer.layout.channel];
  if (((filters < 1 || groups != 1) && !check_groups(layer, channels, filters, groups)) ||
      !place_windows(layer, windows))
    return layer.input();

  if (groups > 1 || depthwise) layer.add_options(FiltersOp::Options{groups, depthwise ? 1 : 0});
  node.axes = AxisSet{1} << layer.layout.channel;
  add_filters(
      layer,
      checked_mul(checked_mul(std::int64_t{node.windows[0].kernel} * node.windows[1].kernel, node.windows[2].kernel),
                  checked_mul(channels / groups, filters)),
      filters, bias);
  // Each weight is used once at each output position, or at each input position if transposed.
  ShapeValue positions = windows.op == WindowOp::conv ? node.shape : layer.in;
  positions[layer.layout.channel] = node.counts[0];
  node.macs = positions.size();
  node.shape[layer.layout.channel] = filters;
  return layer.commit();
}

}  // namespace detail

/// A convolution over one to three spatial axes.
constexpr Tensor conv(const LayerName& name, Tensor x, const AnyPolicy& policy, const ConvOptions& o) {
  detail::Draft layer(name, "conv", detail::operator_of<detail::ConvOp>, x);
  return detail::convolve(layer,
                          {policy, WindowOp::conv, o.kernel, o.stride, o.dilation, o.pad, o.pad_before, o.pad_after,
                           detail::no_output_padding},
                          o.filters, o.groups, o.bias);
}

/// A convolution with a group for each input channel.
constexpr Tensor depthwise_conv(const LayerName& name, Tensor x, const AnyPolicy& policy, const DepthwiseOptions& o) {
  detail::Draft layer(name, "depthwise_conv", detail::operator_of<detail::ConvOp>, x);
  const std::int64_t channels = layer.in.extent(Axis::C);
  if (!layer.at_least(1, "multiplier", o.multiplier) ||
      (o.multiplier > 1 && channels > 0 && !layer.at_most(detail::overflowed / channels, "multiplier", o.multiplier)))
    return x;

  return detail::convolve(layer,
                          {policy, WindowOp::conv, o.kernel, o.stride, o.dilation, o.pad, o.pad_before, o.pad_after,
                           detail::no_output_padding},
                          detail::checked_mul(channels, o.multiplier), channels, o.bias, true);
}

/// Also known as deconvolution. Its pads crop the output.
constexpr Tensor conv_transpose(const LayerName& name, Tensor x, const AnyPolicy& policy,
                                const ConvTransposeOptions& o) {
  detail::Draft layer(name, "conv_transpose", detail::operator_of<detail::ConvTransposeOp>, x);
  return detail::convolve(layer,
                          {policy, WindowOp::conv_transpose, o.kernel, o.stride, o.dilation, o.pad, o.pad_before,
                           o.pad_after, o.output_padding},
                          o.filters, o.groups, o.bias);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(conv, ConvOptions,
                               .example = R"(conv("conv1", x, TfSame{}, {.filters = 8, .kernel = 3}))",
                               .needs_name = true, .needs_policy = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(depthwise_conv, DepthwiseOptions,
                               .example = R"(depthwise_conv("conv1", x, TfSame{}, {.kernel = 3}))", .needs_name = true,
                               .needs_policy = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(conv_transpose, ConvTransposeOptions,
                               .example = R"(conv_transpose("up", x, TfSame{}, {.filters = 8, .kernel = 3}))",
                               .needs_name = true, .needs_policy = true)

}  // namespace constshape
