#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/common/windows.hpp>
#include <constshape/padding/policy.hpp>

#include <optional>

namespace constshape {

/// For `max_pool`. Pads are for the policies that take them: give `pad`, or `pad_before` and `pad_after`.
struct MaxPoolOptions {
  PerAxis kernel{};        ///< The taps of the window along each spatial axis. Required.
  PerAxis stride{};        ///< Required, except under the Caffe policies, where it is 1.
  PerAxis dilation = 1;    ///< From one tap to the next.
  PerAxis pad = 0;         ///< At both ends of each axis.
  PerAxis pad_before = 0;  ///< At the start alone.
  PerAxis pad_after = 0;   ///< At the end alone.
};

/// For `avg_pool`.
struct AvgPoolOptions {
  PerAxis kernel{};                            ///< The taps of the window along each spatial axis. Required.
  PerAxis stride{};                            ///< Required, except under the Caffe policies, where it is 1.
  PerAxis dilation = 1;                        ///< From one tap to the next.
  PerAxis pad = 0;                             ///< At both ends of each axis.
  PerAxis pad_before = 0;                      ///< At the start alone.
  PerAxis pad_after = 0;                       ///< At the end alone.
  detail::Optional<bool> count_include_pad{};  ///< Whether pads count. Required if a Torch or ONNX policy pads.
};

/// For the adaptive pools.
struct AdaptivePoolOptions {
  PerAxis size{};  ///< Of the output. Required.
};

namespace detail {

struct PoolOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("pool");
  static constexpr Traits traits{.family = Family::sampling, .walk = Walk::by_pixel, .channels = ChannelUse::first};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const ShapeValue& out = layer.node.shape;
    if (!has(spatial_axes(out), position)) return same_cell(position);
    if (is_windowed(layer.node)) return window_map(layer.node, position);
    const std::int64_t input = layer.input_shape()[position];
    if (larger(input, out[position]) > max_window_number) return {};  // Their product could overflow.
    return sliding(position, input, out[position], 0, input - 1);
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const Node& node = layer.node;
    Int8Form form{
        .kind = node.pooling.average ? Int8Kind::average : Int8Kind::plain, .scale = Scale::input, .terms = 1};
    for (int i = 0; i < facts(node.shape.layout()).spatial_rank; ++i) {
      const int position = facts(node.shape.layout()).first_spatial + i;
      const std::int64_t input = layer.input_shape()[position];
      form.terms = checked_mul(
          form.terms, is_windowed(node) ? node.windows[i].kernel : smaller(input, input / node.shape[position] + 2));
    }
    return form;
  }
};

/// Its windows follow from its sizes.
struct AdaptivePoolOp : PoolOp {
  static constexpr OperatorId id = operator_id("adaptive_pool");
  static constexpr Traits traits{.family = Family::sampling, .channels = ChannelUse::first};
};

constexpr bool place_pool(Draft& layer, const AnyPolicy& policy, const auto& o) {
  const PerAxis stride = o.stride.given() ? o.stride : PerAxis(policy.pool_stride);
  return layer.needs_image() && place_windows(layer, {policy, WindowOp::pool, o.kernel, stride, o.dilation, o.pad,
                                                      o.pad_before, o.pad_after, no_output_padding});
}

constexpr bool choose_divisor(Draft& layer, const AnyPolicy& policy, std::optional<bool> count_include_pad) {
  bool padded = false;
  for (const PlacedWindow& window : layer.node.windows) padded = padded || window.pad_before + window.pad_after > 0;
  layer.node.pooling.counts_pad = counts_pad(policy, count_include_pad.value_or(false));
  if (!padded) return true;
  if (policy.divisor == Divisor::as_told && !count_include_pad)
    return layer.refuse_missing("count_include_pad", " Left out, it is true in PyTorch and false in ONNX.");
  return count_include_pad.value_or(layer.node.pooling.counts_pad) == layer.node.pooling.counts_pad ||
         layer.refuse(FaultKind::bad_option,
                      {".", say("count_include_pad", Label::option), " contradicts ", say(policy.name, Label::policy),
                       ". Remove it, or name a Torch or ONNX policy."});
}

constexpr Tensor adaptive_pool(const LayerName& name, const char* kind, Tensor x, bool average, const PerAxis& size) {
  Draft layer(name, kind, operator_of<AdaptivePoolOp>, x);
  if (!layer.needs_image() || !at_least(layer, 1, "size", size)) return x;
  for (int i = 0; i < layer.layout.spatial_rank; ++i) layer.node.shape[layer.layout.first_spatial + i] = size.values[i];
  layer.node.pooling = {.average = average, .empty_max = minus_infinity};
  return layer.commit();
}

}  // namespace detail

/// The maximum of each window. Padding never wins. Whether NaN does is up to the policy.
constexpr Tensor max_pool(const LayerName& name, Tensor x, const AnyPolicy& policy, const MaxPoolOptions& options) {
  detail::Draft layer(name, "max_pool", detail::operator_of<detail::PoolOp>, x);
  layer.node.pooling = {.nan_wins = policy.nan_wins, .empty_max = policy.empty_max};
  return detail::place_pool(layer, policy, options) ? layer.commit() : x;
}

/// The mean of each window. The policy says whether the divisor counts the pads.
constexpr Tensor avg_pool(const LayerName& name, Tensor x, const AnyPolicy& policy, const AvgPoolOptions& options) {
  detail::Draft layer(name, "avg_pool", detail::operator_of<detail::PoolOp>, x);
  layer.node.pooling.average = true;
  return detail::place_pool(layer, policy, options) && detail::choose_divisor(layer, policy, options.count_include_pad)
             ? layer.commit()
             : x;
}

/// `adaptive_max_pool` and `adaptive_avg_pool` pool to a given size. As in PyTorch, output i of n covers the inputs
/// from floor(i * input / n) up to ceil((i + 1) * input / n).
constexpr Tensor adaptive_max_pool(const LayerName& name, Tensor x, const AdaptivePoolOptions& options) {
  return detail::adaptive_pool(name, "adaptive_max_pool", x, false, options.size);
}
constexpr Tensor adaptive_avg_pool(const LayerName& name, Tensor x, const AdaptivePoolOptions& options) {
  return detail::adaptive_pool(name, "adaptive_avg_pool", x, true, options.size);
}

// The same, with no name.
constexpr Tensor max_pool(Tensor x, const AnyPolicy& policy, const MaxPoolOptions& options,
                          SourceLine at = SourceLine::here()) {
  return max_pool(at, x, policy, options);
}
constexpr Tensor avg_pool(Tensor x, const AnyPolicy& policy, const AvgPoolOptions& options,
                          SourceLine at = SourceLine::here()) {
  return avg_pool(at, x, policy, options);
}
constexpr Tensor adaptive_max_pool(Tensor x, const AdaptivePoolOptions& options, SourceLine at = SourceLine::here()) {
  return adaptive_max_pool(at, x, options);
}
constexpr Tensor adaptive_avg_pool(Tensor x, const AdaptivePoolOptions& options, SourceLine at = SourceLine::here()) {
  return adaptive_avg_pool(at, x, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(max_pool, MaxPoolOptions,
                               .example = "max_pool(x, TfValid{}, {.kernel = 2, .stride = 2})", .needs_policy = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(avg_pool, AvgPoolOptions,
                               .example = "avg_pool(x, TfValid{}, {.kernel = 2, .stride = 2})", .needs_policy = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(adaptive_max_pool, AdaptivePoolOptions, .example = "adaptive_max_pool(x, {.size = 1})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(adaptive_avg_pool, AdaptivePoolOptions, .example = "adaptive_avg_pool(x, {.size = 1})")

}  // namespace constshape
