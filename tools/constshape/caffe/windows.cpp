// Convolutions, pools and the inner product.

#include <cstdint>
#include <optional>

#include "caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

/// An option that can be given for all axes, or as `_h` and `_w`.
struct Spatial {
  const char* name;
  Extents general;
  bool has_sides;
  std::int64_t height;
  std::int64_t width;
};

PerAxis resolved(const Layer& layer, const Spatial& option, std::int64_t otherwise) {
  layer.require(!option.has_sides || option.general.empty(),
                std::string("the ") + option.name + " is given both for all axes and with _h or _w; keep one of them");
  if (option.has_sides) return {option.height, option.width};
  if (option.general.size() > 1) return per_axis(option.general);
  return option.general.empty() ? otherwise : option.general[0];
}

Extents listed(const google::protobuf::RepeatedField<std::uint32_t>& values) { return {values.begin(), values.end()}; }
Extents listed(bool given, std::uint32_t value) { return given ? Extents{value} : Extents{}; }

/// The library would ask for these too, but by its own names for them.
std::int64_t outputs_of(const Layer& layer, std::uint32_t num_output) {
  layer.require(num_output > 0, "it needs a num_output of at least 1");
  return num_output;
}

template <class Parameters>
PerAxis kernel_size_of(const Layer& layer, const Parameters& p, const Extents& general) {
  layer.require(!general.empty() || (p.has_kernel_h() && p.has_kernel_w()),
                "it needs a kernel_size, or both kernel_h and kernel_w");
  return resolved(layer, {"kernel", general, p.has_kernel_h() || p.has_kernel_w(), p.kernel_h(), p.kernel_w()}, unset);
}

template <class Options>
Options convolution_options(const Layer& layer) {
  const schema::Convolution& p = layer.fields.convolution_param();
  if (layer.axis(p.axis()) != 1) throw Refusal("the channels must be axis 1");
  return {
      .filters = outputs_of(layer, p.num_output()),
      .kernel = kernel_size_of(layer, p, listed(p.kernel_size())),
      .stride = resolved(
          layer, {"stride", listed(p.stride()), p.has_stride_h() || p.has_stride_w(), p.stride_h(), p.stride_w()}, 1),
      .dilation = resolved(layer, {"dilation", listed(p.dilation()), false, 0, 0}, 1),
      .pad = resolved(layer, {"pad", listed(p.pad()), p.has_pad_h() || p.has_pad_w(), p.pad_h(), p.pad_w()}, 0),
      .groups = p.group(),
      .bias = p.bias_term()};
}

Kernel kernel_of(const Layer& layer, bool bias, KernelOrder order = KernelOrder::oihw) {
  const std::vector<Stored> blobs = layer.blobs(bias ? 2 : 1);
  return {order, blobs[0], bias ? blobs[1] : Stored{}};
}

/// Each bottom gives a top, with the same weights.
Values convolution(const Layer& layer) {
  const auto options = convolution_options<ConvOptions>(layer);
  Values tops;
  for (const Value x : layer.bottoms)
    tops.push_back(layer.builder.conv(layer.name, x, CaffeDown{}, options, kernel_of(layer, options.bias)));
  return tops;
}

Values deconvolution(const Layer& layer) {
  const auto options = convolution_options<ConvTransposeOptions>(layer);
  Values tops;
  for (const Value x : layer.bottoms)
    tops.push_back(layer.builder.conv_transpose(layer.name, x, CaffeDown{}, options, kernel_of(layer, options.bias)));
  return tops;
}

Value inner_product(const Layer& layer) {
  const schema::InnerProduct& p = layer.fields.inner_product_param();
  const Value features = layer.flattened("", layer.x(), layer.axis(p.axis()), layer.rank() - 1);
  return layer.builder.dense(layer.name, features, {.units = outputs_of(layer, p.num_output()), .bias = p.bias_term()},
                             kernel_of(layer, p.bias_term(), p.transpose() ? KernelOrder::hwio : KernelOrder::oihw));
}

Reduction reduction_of(const Layer& layer, schema::Pooling::Method method) {
  if (method == schema::Pooling::STOCHASTIC) throw Refusal("stochastic pooling has no counterpart");
  layer.require(layer.rank() == 4, "Caffe pools only blobs of four axes");
  return method == schema::Pooling::MAX ? Reduction::max : Reduction::mean;
}

Value pooled(const Layer& layer, const std::string& name, Reduction reduction, const AnyPolicy& policy,
             const MaxPoolOptions& o) {
  for (int i = 0; i < 2; ++i)
    layer.require(o.pad.values[i] < o.kernel.values[i] || o.kernel.values[i] < 1,
                  "Caffe refuses a pool whose pad is not smaller than its kernel");
  if (reduction == Reduction::max) return layer.builder.max_pool(name, layer.x(), policy, o);
  return layer.builder.avg_pool(name, layer.x(), policy, {.kernel = o.kernel, .stride = o.stride, .pad = o.pad});
}

Value pooling(const Layer& layer) {
  const schema::Pooling& p = layer.fields.pooling_param();
  const Reduction reduction = reduction_of(layer, p.pool());
  layer.require(p.has_pad_h() == p.has_pad_w(), "Caffe needs both pad_h and pad_w");
  const MaxPoolOptions o{
      .kernel =
          p.global_pooling() ? PerAxis(unset) : kernel_size_of(layer, p, listed(p.has_kernel_size(), p.kernel_size())),
      .stride = resolved(layer,
                         {"stride", listed(p.has_stride(), p.stride()), p.has_stride_h() || p.has_stride_w(),
                          p.stride_h(), p.stride_w()},
                         1),
      .pad = resolved(layer, {"pad", listed(p.has_pad(), p.pad()), p.has_pad_h(), p.pad_h(), p.pad_w()}, 0)};
  if (p.global_pooling()) {
    const bool plain = o.pad.values[0] + o.pad.values[1] == 0 && o.stride.values[0] == 1 && o.stride.values[1] == 1;
    const bool has_kernel = p.has_kernel_size() || p.has_kernel_h() || p.has_kernel_w();
    layer.require(plain && !has_kernel, "Caffe refuses a global pool with a kernel, a stride or a pad");
    return layer.builder.global_pool(layer.name, layer.x(), reduction);
  }
  const bool floors = p.round_mode() == schema::Pooling::FLOOR || !p.ceil_mode();
  return pooled(layer, layer.name, reduction, floors ? AnyPolicy(CaffeDown{}) : AnyPolicy(CaffeUp{}), o);
}

/// Level i of the pyramid has 2^i bins along each axis.
Value spatial_pyramid(const Layer& layer) {
  const schema::Spp& p = layer.fields.spp_param();
  const Reduction reduction = reduction_of(layer, p.pool());
  layer.require(p.pyramid_height() >= 1 && p.pyramid_height() <= 30, "pyramid_height must be from 1 to 30");
  Values levels;
  for (std::uint32_t level = 0; level < p.pyramid_height(); ++level) {
    const std::int64_t bins = std::int64_t{1} << level;
    const auto kernel = [&](std::size_t axis) { return detail::divide_up(layer.extents()[axis], bins); };
    const auto pad = [&](std::size_t axis) { return (kernel(axis) * bins - layer.extents()[axis] + 1) / 2; };
    const Value pool =
        pooled(layer, layer.name + "/" + std::to_string(bins), reduction, CaffeUp{},
               {.kernel = {kernel(2), kernel(3)}, .stride = {kernel(2), kernel(3)}, .pad = {pad(2), pad(3)}});
    if (p.pyramid_height() == 1) return pool;
    levels.push_back(layer.flattened("", pool, 1, 3));
  }
  return layer.builder.concat(layer.name, levels, 1);
}

}  // namespace

LayerTypes window_layers() {
  return {{"Convolution", {.read = convolution, .most_bottoms = max_layers}},
          {"Deconvolution", {.read = deconvolution, .most_bottoms = max_layers}},
          {"InnerProduct", {one_top(inner_product)}},
          {"Pooling", {one_top(pooling)}},
          {"SPP", {one_top(spatial_pyramid)}}};
}

}  // namespace constshape::tool::caffe
