// Layers on images.

#include <algorithm>

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

PerAxis per_axis(const Extents& values) {
  if (values.size() > max_rank)
    throw Refusal("an option has " + std::to_string(values.size()) + " entries, more than any tensor has axes");
  PerAxis list;
  for (const std::int64_t value : values) list.values[list.count++] = value;
  return list;
}

/// Equal pads on both sides are written once.
template <class O>
O options_of(const Sliding& window) {
  O o;
  o.kernel = per_axis(window.kernel);
  o.stride = per_axis(window.stride);
  o.dilation = per_axis(window.dilation);
  if (!window.is_padded()) return o;
  (window.before == window.after ? o.pad : o.pad_before) = per_axis(window.before);
  if (window.before != window.after) o.pad_after = per_axis(window.after);
  return o;
}

template <class O>
Designated<O>& window_fields(Designated<O>& text) {
  return text("kernel", &O::kernel)("stride", &O::stride)("dilation", &O::dilation)("pad", &O::pad)(
      "pad_before", &O::pad_before)("pad_after", &O::pad_after);
}

/// `fields` lists the options other than the bias.
template <class O>
Operand convolved(const Site& site, const Conv& op, const char* kind, O o, auto layer, auto fields) {
  const Operand x = site.as_image(site.reals());
  o.bias = site.node.inputs.size() > 2;
  Designated text(o);
  fields(text)("bias", &O::bias);
  return site.call_with_kernel(
      kind, x, {spell(op.window.policy), text.text()},
      [&](const LayerName& own) { return layer(own, x.tensor, op.window.policy, o); }, op.order,
      std::to_string(x.order.size()) + " axes in groups " + spell(op.groups));
}

template <class O>
using Windowed = constshape::Tensor (*)(const LayerName&, constshape::Tensor, const AnyPolicy&, const O&);

}  // namespace

Operand lower(const Site& site, const Conv& op) {
  if (op.transposed) {
    using O = ConvTransposeOptions;
    O o = options_of<O>(op.window);
    o.filters = op.filters;
    o.groups = op.groups;
    if (!op.window.output_padding.empty()) o.output_padding = per_axis(op.window.output_padding);
    return convolved(site, op, "conv_transpose", o, Windowed<O>{conv_transpose}, [](auto& text) -> auto& {
      return window_fields(text("filters", &O::filters))("output_padding", &O::output_padding)("groups", &O::groups);
    });
  }
  const Tensor x = site.node.inputs[0];
  const std::int64_t channels = x->rank() < 3 ? 0 : x->extent(x->graph->dialect.channels == Channels::first ? 1 : -1);
  if (op.groups > 1 && op.groups == channels && op.filters > 0 && op.filters % channels == 0) {
    using O = DepthwiseOptions;
    O o = options_of<O>(op.window);
    o.multiplier = op.filters / channels;
    return convolved(site, op, "depthwise_conv", o, Windowed<O>{depthwise_conv},
                     [](auto& text) -> auto& { return window_fields(text("multiplier", &O::multiplier)); });
  }
  using O = ConvOptions;
  O o = options_of<O>(op.window);
  o.filters = op.filters;
  o.groups = op.groups;
  return convolved(site, op, "conv", o, Windowed<O>{conv}, [](auto& text) -> auto& {
    return window_fields(text("filters", &O::filters))("groups", &O::groups);
  });
}

Operand lower(const Site& site, const Pool& op) {
  const Operand x = site.as_image(site.reals());
  const AnyPolicy& policy = op.window.policy;
  auto mean = options_of<AvgPoolOptions>(op.window);
  if (policy.divisor == Divisor::as_told && (op.window.is_padded() || !policy.takes_pads))
    mean.count_include_pad = op.counts_pad;
  Designated text(mean);
  window_fields(text)("count_include_pad", &AvgPoolOptions::count_include_pad);
  return site.call(x, {spell(policy), text.text()}, [&](const LayerName& own) {
    return op.reduction == Reduction::max ? max_pool(own, x.tensor, policy, options_of<MaxPoolOptions>(op.window))
                                          : avg_pool(own, x.tensor, policy, mean);
  });
}

Operand lower(const Site& site, const GlobalPool& op) {
  const Operand x = site.as_image(site.reals());
  return site.call(x, {}, [&](const LayerName& own) {
    return op.reduction == Reduction::max ? global_max_pool(own, x.tensor, {}) : global_avg_pool(own, x.tensor, {});
  });
}

Operand lower(const Site& site, const LrnOptions& op) {
  using O = LrnOptions;
  const Operand x = site.as_image(site.reals());
  Designated text(op);
  text("size", &O::size)("alpha", &O::alpha)("beta", &O::beta)("bias", &O::bias)("divide_alpha", &O::divide_alpha);
  text("before", &O::before)("within_channel", &O::within_channel);
  return site.call(x, {text.text()}, [&](const LayerName& own) { return lrn(own, x.tensor, op); });
}

/// The library resizes the spatial axes of an image, so two axes that stay serve as its batch and its channels.
Operand lower(const Site& site, Resize op) {
  const Extents result = op.target;
  Extents extents = site.node.inputs[0]->extents;
  const auto stays = [&](int axis) { return axis < std::ssize(extents) && at(extents, axis) == at(op.target, axis); };
  while (std::ranges::count_if(in_order(extents.size()), stays) < 2) {
    for (Extents* list : {&extents, &op.target}) list->insert(list->begin(), 1);
    if (!op.factors.empty()) op.factors.insert(op.factors.begin(), 1);
  }
  const int rank = static_cast<int>(extents.size());
  if (rank > 5) throw Refusal("it resizes more than three axes");
  const bool first = site.node.graph->dialect.channels == Channels::first;
  Positions order;
  for (const int axis : {0, first ? 1 : rank - 1, rank - 1, 1, 2, 3})
    if (order.size() < 2 && stays(axis) && std::ranges::count(order, axis) == 0) order.push_back(axis);
  using O = NearestOptions;
  O o{.coordinates = op.coordinates, .rounding = op.linear ? std::nullopt : std::optional(op.rounding)};
  for (const int axis : in_order(extents.size())) {
    if (axis == order[0] || axis == order[1]) continue;
    order.push_back(axis);
    if (op.factors.empty())
      o.size.values[o.size.count++] = at(op.target, axis);
    else
      o.factor.values[o.factor.count++] = at(op.factors, axis);
  }
  if (!first) std::rotate(order.begin() + 1, order.begin() + 2, order.end());

  const Operand x =
      site.as_image(transposed(reshaped(site.tracer, {}, op.linear ? site.reals() : site.operand(), extents), order));
  Designated text(o);
  text("size", &O::size)("factor", &O::factor)("coordinates", &O::coordinates)("rounding", &O::rounding);
  const Operand y = site.call(x, {text.text()}, [&](const LayerName& own) {
    return op.linear ? resize_bilinear(own, x.tensor, {o.size, o.factor, {}, o.coordinates})
                     : resize_nearest(own, x.tensor, o);
  });
  return reshaped(site.tracer, {}, transposed(y, inverse(order)), result);
}

Operand lower(const Site& site, const ChannelShuffle& op) {
  const Operand x = site.as_image(site.operand());
  return site.call(x, {"{.groups = " + spell(op.groups) + "}"},
                   [&](const LayerName& own) { return channel_shuffle(own, x.tensor, {op.groups}); });
}

Operand lower(const Site& site, const PixelShuffle& op) {
  const Operand x = site.as_image(site.operand());
  const BlockOptions o{op.block, op.order};
  return site.call(x, {Designated(o)("block", &BlockOptions::block)("order", &BlockOptions::order).text()},
                   [&](const LayerName& own) {
                     return op.to_space ? depth_to_space(own, x.tensor, o) : space_to_depth(own, x.tensor, o);
                   });
}

}  // namespace constshape::tool::ir
