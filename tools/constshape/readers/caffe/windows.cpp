// Convolutions, pools and the inner product.

#include <algorithm>

#include "readers/caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

/// An option that can be given for all axes, or as `_h` and `_w`.
struct Spatial {
  const char* name;
  Extents general;
  bool has_sides = false;
  std::int64_t height = 0;
  std::int64_t width = 0;
};

Extents resolved(Layer& layer, const Spatial& option, std::int64_t otherwise) {
  layer.require(!option.has_sides || option.general.empty(),
                std::string("the ") + option.name + " is given both for all axes and with _h or _w; keep one of them");
  if (option.has_sides) return {option.height, option.width};
  if (option.general.size() > 1) return option.general;
  Extents each(static_cast<std::size_t>(std::max(layer.rank() - 2, 1)),
               option.general.empty() ? otherwise : option.general[0]);
  return each;
}

Extents given(const google::protobuf::RepeatedField<std::uint32_t>& values) { return {values.begin(), values.end()}; }
Extents given(bool is_there, std::uint32_t value) { return is_there ? Extents{value} : Extents{}; }

/// The library would ask for these too, but by its own names for them.
std::int64_t outputs_of(Layer& layer, std::uint32_t num_output) {
  layer.require(num_output > 0, "it needs a num_output of at least 1");
  return num_output;
}

/// Of a convolution or a pool, whose fields for all axes are passed in.
Sliding window_of(Layer& layer, const auto& p, const Extents& kernel, const Extents& stride, const Extents& pad) {
  layer.require(!kernel.empty() || (p.has_kernel_h() && p.has_kernel_w()),
                "it needs a kernel_size, or both kernel_h and kernel_w");
  const Extents pads = resolved(layer, {"pad", pad, p.has_pad_h() || p.has_pad_w(), p.pad_h(), p.pad_w()}, 0);
  return {CaffeDown{},
          resolved(layer, {"kernel", kernel, p.has_kernel_h() || p.has_kernel_w(), p.kernel_h(), p.kernel_w()}, 0),
          resolved(layer, {"stride", stride, p.has_stride_h() || p.has_stride_w(), p.stride_h(), p.stride_w()}, 1),
          resolved(layer, {"dilation", {}}, 1),
          pads,
          pads};
}

Tensor weighted(Layer& layer, const Op& op, Tensor x, bool bias) {
  Tensors inputs = layer.blobs(bias ? 2 : 1);
  inputs.insert(inputs.begin(), x);
  return make(op, inputs, layer.name);
}

/// Each bottom gives a top, with the same weights.
Tensors convolution(Layer& layer) {
  const schema::Convolution& p = layer.fields.convolution_param();
  if (layer.axis(p.axis()) != 1) throw Refusal("the channels must be axis 1");
  const std::int64_t filters = outputs_of(layer, p.num_output());
  Sliding window = window_of(layer, p, given(p.kernel_size()), given(p.stride()), given(p.pad()));
  window.dilation = resolved(layer, {"dilation", given(p.dilation())}, 1);
  const Conv op{window, filters, p.group(), KernelOrder::oihw, layer.fields.type() == "Deconvolution"};
  Tensors tops = layer.inputs();
  for (Tensor& x : tops) x = weighted(layer, op, x, p.bias_term());
  return tops;
}

Tensor inner_product(Layer& layer) {
  const schema::InnerProduct& p = layer.fields.inner_product_param();
  const Dense op{outputs_of(layer, p.num_output()), p.transpose() ? KernelOrder::hwio : KernelOrder::oihw};
  return weighted(layer, op, flattened(layer.x(), layer.axis(p.axis()), layer.rank() - 1), p.bias_term());
}

Reduction reduction_of(Layer& layer, schema::Pooling::Method method) {
  if (method == schema::Pooling::STOCHASTIC) throw Refusal("stochastic pooling has no counterpart");
  layer.require(layer.rank() == 4, "Caffe pools only blobs of four axes");
  return method == schema::Pooling::MAX ? Reduction::max : Reduction::mean;
}

Tensor pooled(Layer& layer, const Pool& op, const std::string& name) {
  for (std::size_t i = 0; i < 2; ++i)
    layer.require(op.window.before[i] < op.window.kernel[i] || op.window.kernel[i] < 1,
                  "Caffe refuses a pool whose pad is not smaller than its kernel");
  return make(op, {layer.x()}, name);
}

Tensor pooling(Layer& layer) {
  const schema::Pooling& p = layer.fields.pooling_param();
  const Reduction reduction = reduction_of(layer, p.pool());
  layer.require(p.has_pad_h() == p.has_pad_w(), "Caffe needs both pad_h and pad_w");
  const bool has_kernel = p.has_kernel_size() || p.has_kernel_h() || p.has_kernel_w();
  Sliding window =
      window_of(layer, p, given(p.has_kernel_size() || (p.global_pooling() && !has_kernel), p.kernel_size()),
                given(p.has_stride(), p.stride()), given(p.has_pad(), p.pad()));
  if (p.global_pooling()) {
    layer.require(!window.is_padded() && all_equal(window.stride, 1) && !has_kernel,
                  "Caffe refuses a global pool with a kernel, a stride or a pad");
    return make(GlobalPool{reduction}, {layer.x()}, layer.name);
  }
  if (p.round_mode() != schema::Pooling::FLOOR && p.ceil_mode()) window.policy = CaffeUp{};
  return pooled(layer, {window, reduction}, layer.name);
}

/// Level i of the pyramid has 2^i bins along each axis.
Tensor spatial_pyramid(Layer& layer) {
  const schema::Spp& p = layer.fields.spp_param();
  const Reduction reduction = reduction_of(layer, p.pool());
  layer.require(p.pyramid_height() >= 1 && p.pyramid_height() <= 30, "pyramid_height must be from 1 to 30");
  Tensors levels;
  for (std::uint32_t level = 0; level < p.pyramid_height(); ++level) {
    const std::int64_t bins = std::int64_t{1} << level;
    Extents kernel;
    Extents pads;
    for (const int axis : {2, 3}) {
      kernel.push_back((layer.x()->extent(axis) - 1) / bins + 1);
      pads.push_back((kernel.back() * bins - layer.x()->extent(axis) + 1) / 2);
    }
    const Tensor pool = pooled(layer, {{CaffeUp{}, kernel, kernel, {1, 1}, pads, pads}, reduction},
                               layer.name + "/" + std::to_string(bins));
    if (p.pyramid_height() == 1) return pool;
    levels.push_back(flattened(pool, 1, 3));
  }
  return concat(levels, 1, layer.name);
}

}  // namespace

LayerTypes window_layers() {
  return {{"Convolution", {.expand = convolution, .most_bottoms = max_layers, .has_blobs = true}},
          {"Deconvolution", {.expand = convolution, .most_bottoms = max_layers, .has_blobs = true}},
          {"InnerProduct", {.expand = inner_product, .has_blobs = true}},
          {"Pooling", {pooling}},
          {"SPP", {spatial_pyramid}}};
}

}  // namespace constshape::tool::caffe
