// The builder's layers on images.

#include <constshape/ops/layers.hpp>

#include <algorithm>

#include "core/builder.hpp"
#include "core/recording.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

/// Equal pads on both sides are written once.
template <class Options>
Options with_even_pads(Options o) {
  if (spell(o.pad) == "0" && o.pad_before.count == o.pad_after.count && spell(o.pad_before) == spell(o.pad_after)) {
    o.pad = o.pad_before;
    o.pad_before = o.pad_after = 0;
  }
  return o;
}

template <class O>
Designated<O>& window(Designated<O>& options) {
  return options("kernel", &O::kernel)("stride", &O::stride)("dilation", &O::dilation)("pad", &O::pad)(
      "pad_before", &O::pad_before)("pad_after", &O::pad_after);
}

template <class Options>
Value windowed(Recording& recording, Channels channels, const std::string& name, Value x, const AnyPolicy& policy,
               Tensor (*layer)(const LayerName&, Tensor, const AnyPolicy&, const Options&), const Options& options,
               const std::string& text, const std::optional<Kernel>& kernel = {}) {
  return recording.add(x, [=](Tracer& tracer, const Operand& given) {
    const Operand in = tracer.as_image(given, channels);
    const std::vector<Argument> arguments{in.result, spell(policy), text};
    const Tracer::Layer call = [&](const LayerName& own) { return layer(own, in.tensor, policy, options); };
    std::string use = std::to_string(in.order.size()) + (requires { options.output_padding; } ? " transposed" : "");
    if constexpr (requires { options.groups; }) use += " in groups " + spell(options.groups);
    if constexpr (requires { options.multiplier; }) use += " times " + spell(options.multiplier);
    return kernel ? tracer.call(name, in, arguments, call, *kernel, use) : tracer.call(name, in, arguments, call);
  });
}

Value on_image(Recording& recording, Channels channels, std::string_view name, Value x, const std::string& options,
               const std::function<Tensor(const LayerName&, Tensor)>& layer) {
  return recording.add(x, [=, name = std::string(name)](Tracer& tracer, const Operand& given) {
    const Operand in = tracer.as_image(given, channels);
    return tracer.call(name, in, {in.result, options}, [&](const LayerName& own) { return layer(own, in.tensor); });
  });
}

std::string block_options(const BlockOptions& o) {
  return Designated(o)("block", &BlockOptions::block)("order", &BlockOptions::order).text();
}

}  // namespace

Value Builder::conv(Name name, Value x, const AnyPolicy& policy, const ConvOptions& options, const Kernel& kernel) {
  const ConvOptions o = with_even_pads(options);
  const std::int64_t channels = rank(x) < 3 ? 0 : (channels_ == Channels::first ? extents(x)[1] : extents(x).back());
  if (o.groups > 1 && o.groups == channels && o.filters > 0 && o.filters % channels == 0) {
    using O = DepthwiseOptions;
    const O each{o.filters / channels, o.kernel, o.stride, o.dilation, o.pad, o.pad_before, o.pad_after, o.bias};
    return windowed(recording_, channels_, name_or(name, "depthwise_conv"), x, policy, depthwise_conv, each,
                    window(Designated(each)("multiplier", &O::multiplier))("bias", &O::bias).text(), kernel);
  }
  using O = ConvOptions;
  return windowed(recording_, channels_, name_or(name, "conv"), x, policy, constshape::conv, o,
                  window(Designated(o)("filters", &O::filters))("groups", &O::groups)("bias", &O::bias).text(), kernel);
}

Value Builder::conv_transpose(Name name, Value x, const AnyPolicy& policy, const ConvTransposeOptions& options,
                              const Kernel& kernel) {
  using O = ConvTransposeOptions;
  const O o = with_even_pads(options);
  Designated text(o);
  window(text("filters", &O::filters))("output_padding", &O::output_padding)("groups", &O::groups)("bias", &O::bias);
  return windowed(recording_, channels_, name_or(name, "conv_transpose"), x, policy, constshape::conv_transpose, o,
                  text.text(), kernel);
}

Value Builder::max_pool(Name name, Value x, const AnyPolicy& policy, const MaxPoolOptions& options) {
  const MaxPoolOptions o = with_even_pads(options);
  Designated text(o);
  return windowed(recording_, channels_, std::string(name), x, policy, constshape::max_pool, o, window(text).text());
}

Value Builder::avg_pool(Name name, Value x, const AnyPolicy& policy, const AvgPoolOptions& options) {
  const AvgPoolOptions o = with_even_pads(options);
  Designated text(o);
  window(text)("count_include_pad", &AvgPoolOptions::count_include_pad);
  return windowed(recording_, channels_, std::string(name), x, policy, constshape::avg_pool, o, text.text());
}

Value Builder::global_pool(Name name, Value x, Reduction reduction, bool keep_axes) {
  return on_image(recording_, channels_, name, x, keep_axes ? "" : "{.keep_axes = false}",
                  [=](const LayerName& own, Tensor in) {
                    return reduction == Reduction::max ? global_max_pool(own, in, {keep_axes})
                                                       : global_avg_pool(own, in, {keep_axes});
                  });
}

Value Builder::adaptive_pool(Name name, Value x, Reduction reduction, const PerAxis& size) {
  return on_image(
      recording_, channels_, name, x, "{.size = " + spell(size) + "}", [=](const LayerName& own, Tensor in) {
        return reduction == Reduction::max ? adaptive_max_pool(own, in, {size}) : adaptive_avg_pool(own, in, {size});
      });
}

Value Builder::lrn(Name name, Value x, const LrnOptions& options) {
  using O = LrnOptions;
  Designated text(options);
  text("size", &O::size)("alpha", &O::alpha)("beta", &O::beta)("bias", &O::bias)("divide_alpha", &O::divide_alpha);
  text("before", &O::before)("within_channel", &O::within_channel);
  return on_image(recording_, channels_, name, x, text.text(),
                  [=](const LayerName& own, Tensor in) { return constshape::lrn(own, in, options); });
}

Value Builder::resize_nearest(Name name, Value x, const NearestOptions& options) {
  using O = NearestOptions;
  Designated text(options);
  text("size", &O::size)("factor", &O::factor)("coordinates", &O::coordinates)("rounding", &O::rounding);
  return on_image(recording_, channels_, name, x, text.text(),
                  [=](const LayerName& own, Tensor in) { return constshape::resize_nearest(own, in, options); });
}

Value Builder::resize_bilinear(Name name, Value x, const BilinearOptions& options) {
  using O = BilinearOptions;
  return on_image(recording_, channels_, name, x,
                  Designated(options)("size", &O::size)("factor", &O::factor)("coordinates", &O::coordinates).text(),
                  [=](const LayerName& own, Tensor in) { return constshape::resize_bilinear(own, in, options); });
}

Value Builder::depth_to_space(Name name, Value x, std::int64_t block, BlockOrder order) {
  return on_image(recording_, channels_, name, x, block_options({block, order}),
                  [=](const LayerName& own, Tensor in) { return constshape::depth_to_space(own, in, {block, order}); });
}

Value Builder::space_to_depth(Name name, Value x, std::int64_t block, BlockOrder order) {
  return on_image(recording_, channels_, name, x, block_options({block, order}),
                  [=](const LayerName& own, Tensor in) { return constshape::space_to_depth(own, in, {block, order}); });
}

Value Builder::channel_shuffle(Name name, Value x, std::int64_t groups) {
  return on_image(recording_, channels_, name, x, "{.groups = " + spell(groups) + "}",
                  [=](const LayerName& own, Tensor in) { return constshape::channel_shuffle(own, in, {groups}); });
}

}  // namespace constshape::tool
