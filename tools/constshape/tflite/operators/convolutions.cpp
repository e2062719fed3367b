#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>

#include <algorithm>

#include "tflite/int8.hpp"
#include "tflite/operators.hpp"
#include "tflite/operators/sliding.hpp"

namespace constshape::tool::tflite {
namespace {

bool is_zero(float value) { return value == 0; }
bool all_ones(const Extents& list) { return count_of(list) == 1; }

Sliding window_of_convolution(const Node& node) {
  if (node.code() == Code::CONV_3D) {
    const auto& o = node.options<schema::Conv3DOptions>();
    const Extents k = kernel_extents(node, 5);
    return slide_over(node, 0, o.padding(), {k[0], k[1], k[2]}, {o.stride_d(), o.stride_h(), o.stride_w()},
                      {o.dilation_d(), o.dilation_h(), o.dilation_w()});
  }
  const Extents k = kernel_extents(node, 4);
  const auto read = [&](const auto& o) {
    return slide_over(node, 0, o.padding(), {k[1], k[2]}, {o.stride_h(), o.stride_w()},
                      {o.dilation_h(), o.dilation_w()});
  };
  return node.code() == Code::CONV_2D ? read(node.options<schema::Conv2DOptions>())
                                      : read(node.options<schema::DepthwiseConv2DOptions>());
}

/// TFLite leaves the groups to follow from the shapes. Taking them from those that the file records, and not from
/// those that --input-shape leads to, makes the wrong number of channels a fault.
std::int64_t groups_of(const Node& node, std::int64_t channels_in_group) {
  const Extents& recorded = node.tensor(0).declared;
  const std::int64_t channels = recorded.size() == 4 && recorded[3] > 0 ? recorded[3] : node.extents(0).back();
  return channels % channels_in_group == 0 ? channels / channels_in_group : 1;
}

Operand convolve(const Node& node, const Sliding& window) {
  Kernel kernel{KernelOrder::hwio, kernel_weights(node), kernel_bias(node, 2)};
  const Extents saved = kernel.weight.extents;
  ConvOptions options{saved.back(),
                      per_axis(window.kernel),
                      per_axis(window.stride),
                      per_axis(window.dilation),
                      0,
                      window.given(node, window.before),
                      window.given(node, window.after)};
  if (node.code() == Code::CONV_2D) {
    kernel.order = KernelOrder::ohwi;
    options.filters = saved[0];
    options.groups = groups_of(node, saved[3]);
    if (window.dropped) kernel.weight.extents = without_axis(saved, *window.dropped);
  } else if (node.code() == Code::DEPTHWISE_CONV_2D) {
    if (saved[0] != 1) throw Refusal("its kernel has the shape " + describe(saved));
    options.groups = groups_of(node, 1);
    kernel.weight.extents = window.kernel;
    kernel.weight.extents.insert(kernel.weight.extents.end(), {1, saved[3]});
  }
  return with_open_bias(node, window, [=, policy = window.policy(node), x = window.x](const Stored& more) {
    ConvOptions all = options;
    const Stored bias = summed(kernel.bias, more);
    all.bias = static_cast<bool>(bias.read);
    return with_own_scale(
        node, node.builder().conv(node.names().weights, x, policy, all, {kernel.order, kernel.weight, bias}));
  });
}

/// If it convolves pixels that have been dealt out to a larger batch, the same window over them as they were.
std::optional<Sliding> undealt(Sliding window) {
  if (!window.origin || window.origin->code() != Code::SPACE_TO_BATCH_ND) return std::nullopt;
  const Node deal = *window.origin;
  if (deal.integers(1).size() != window.kernel.size() || !all_ones(window.stride) || !all_ones(window.dilation) ||
      (window.same && !all_ones(window.kernel)))
    return std::nullopt;
  std::tie(window.before, window.after) = read_pairs(deal, 2, window.kernel.size());
  window.x = deal.value(0);
  window.origin = deal.producer(0);
  window.dilation = deal.integers(1);
  window.same = false;
  return window;
}

bool fits(const Node& node, const Sliding& window) {
  for (std::size_t i = 0; i < window.kernel.size(); ++i)
    if (window.along(node, i).span() < 0) return false;
  return true;
}

Results convolution(const Node& node) {
  Sliding window = window_of_convolution(node);
  // The fault is put in the user's terms, without the pads that only fill the last block.
  if (const std::optional<Sliding> dilated = undealt(window); dilated && !fits(node, window)) {
    window = *dilated;
    if (window.before == Extents(window.before.size())) window.after = window.before;
  }
  absorb_pad(window, is_zero);
  return convolve(node, window);
}

bool pads_as_same(const Node& node, const Sliding& window) {
  for (std::size_t i = 0; i < window.kernel.size(); ++i) {
    const detail::PlacedWindow same = detail::place(TfSame{}, WindowOp::conv, window.along(node, i)).window;
    if (same.pad_before != window.before[i] || same.pad_after != window.after[i]) return false;
  }
  return window.is_padded();
}

}  // namespace

/// TensorFlow dilates by dealing the pixels out to a larger batch, convolving that, and gathering them again.
std::optional<Operand> match_dilated_convolution(const Node& node) {
  const std::optional<Node> conv = node.origin(0);
  if (!conv || (conv->code() != Code::CONV_2D && conv->code() != Code::DEPTHWISE_CONV_2D)) return std::nullopt;
  const std::optional<Sliding> dilated = undealt(window_of_convolution(*conv));
  if (!dilated) return std::nullopt;
  Sliding window = *dilated;
  const Extents block = node.integers(1);
  const Extents convolved = node.extents(conv->result());
  if (window.dilation != block ||
      node.extents(0) != (window.dropped ? without_axis(convolved, *window.dropped) : convolved))
    return std::nullopt;

  const auto [crop_before, crop_after] = read_pairs(node, 2, block.size());
  for (std::size_t i = 0; i < block.size(); ++i) {
    window.before[i] -= crop_before[i];
    window.after[i] -= crop_after[i];
    if (window.before[i] < 0 || window.after[i] < 0) return std::nullopt;
  }
  window.same = pads_as_same(*conv, window);
  absorb_pad(window, is_zero);

  const Operand wide = convolve(*conv, window);
  Operand result = wide.unshaped.value_or(node.value(wide));
  result.with_bias = wide.with_bias;
  return activated(*conv, result);
}

Translators convolution_translators() {
  static constexpr Translator all[] = {
      {Code::CONV_2D, convolution}, {Code::DEPTHWISE_CONV_2D, convolution}, {Code::CONV_3D, convolution}};
  return all;
}

}  // namespace constshape::tool::tflite
