// Convolutions, pools and the dense layer.

#include <algorithm>

#include "readers/tflite/int8.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Sliding window_of(Tensor x, schema::Padding padding, const Extents& kernel, const Extents& stride,
                  const Extents& dilation = {1, 1}) {
  if (padding != schema::Padding::SAME && padding != schema::Padding::VALID) throw Refusal("its padding is unknown");
  for (const Extents* list : {&kernel, &stride, &dilation})
    if (std::ranges::min(*list) < 1) throw Refusal("it has a kernel, a stride or a dilation of " + text_of(*list));
  if (x->extents.size() != kernel.size() + 2)
    fault(x, "it needs an input with " + std::to_string(kernel.size() + 2) + " axes");
  return {padding == schema::Padding::SAME ? AnyPolicy(TfSame{}) : AnyPolicy(TfValid{}), kernel, stride, dilation};
}

Sliding window_of_volume(const Call& call, Tensor x, const Extents& k) {
  const auto& o = call.options<schema::Conv3DOptions>();
  return window_of(x, o.padding(), {k[0], k[1], k[2]}, {o.stride_d(), o.stride_h(), o.stride_w()},
                   {o.dilation_d(), o.dilation_h(), o.dilation_w()});
}

Tensor kernel_of(Call& call, int rank) {
  const Tensor kernel = call.known(1, "kernel");
  if (kernel->rank() != rank || kernel->size() == 0)
    throw Refusal("its kernel has the shape " + text_of(kernel->extents));
  if (call.op.is_quantised) return int8_kernel(call, call.op.code == Code::DEPTHWISE_CONV_2D ? 3 : 0);
  // Converters of 2018 marked signed weights as UINT8, and the kernels that read them as they are still take that so.
  if (call.tensor(1).type() == FileType::UINT8)
    throw Refusal("it has UINT8 weights in a float layer. Convert the model again");
  return kernel;
}

Tensor weighted(Call& call, const Op& op, Tensor x, Tensor kernel, std::size_t bias) {
  Tensors inputs{x, kernel};
  if (call.has(bias)) inputs.push_back(call.op.is_quantised ? int8_bias(call, bias) : call.known(bias, "bias"));
  return make(op, inputs, {call.names.weights, call.rescaling().quantization});
}

/// TFLite leaves the groups to follow from the shapes. Taking them from those that the file records, and not from
/// those that --input-shape leads to, makes the wrong number of channels a fault.
std::int64_t groups_of(Call& call, std::int64_t channels_in_group) {
  const Extents& recorded = call.tensor(0).declared;
  const std::int64_t channels = recorded.size() == 4 && recorded[3] > 0 ? recorded[3] : call.data()->extent(-1);
  return channels % channels_in_group == 0 ? channels / channels_in_group : 1;
}

template <class Options>
Tensor convolution(Call& call) {
  const auto& o = call.options<Options>();
  const Tensor kernel = kernel_of(call, 4);
  const Extents& k = kernel->extents;
  const Sliding window =
      window_of(call.data(), o.padding(), {k[1], k[2]}, {o.stride_h(), o.stride_w()}, {o.dilation_h(), o.dilation_w()});
  if (call.op.code == Code::CONV_2D)
    return weighted(call, Conv{window, k[0], groups_of(call, k[3]), KernelOrder::ohwi}, call.data(), kernel, 2);
  if (k[0] != 1) throw Refusal("its kernel has the shape " + text_of(k));
  return weighted(call, Conv{window, k[3], groups_of(call, 1), KernelOrder::hwio}, call.data(), kernel, 2);
}

Tensor volume_convolution(Call& call) {
  const Tensor kernel = kernel_of(call, 5);
  const Conv op{window_of_volume(call, call.data(), kernel->extents), kernel->extent(-1), 1, KernelOrder::hwio};
  return weighted(call, op, call.data(), kernel, 2);
}

/// The file gives the size of the output. It is the gradient of the convolution that leads back from there.
Sliding fitted(const Sliding& window, Tensor x, const Extents& output) {
  bool usual = true;
  Sliding padded = window;
  for (int i = 0; i < std::ssize(window.kernel); ++i) {
    const Window w = window.along(i, x->extent(i + 1));
    const std::int64_t size = at(output, i + 1);
    const Placed back = place(window.policy, WindowOp::conv, window.along(i, size));
    if (back.fault != FaultKind::none || back.output != w.input)
      fault(x, "the model fixes its output at " + text_of(output) + ", which this input does not give");
    usual = usual && place(window.policy, WindowOp::conv_transpose, w).output == size;
    const std::int64_t surplus = w.full() - back.window.pad_before - size;
    at(padded.before, i) = back.window.pad_before;
    at(padded.after, i) = std::max<std::int64_t>(surplus, 0);
    padded.output_padding.push_back(std::max<std::int64_t>(-surplus, 0));
  }
  if (window.policy.name == TfSame::name) padded.policy = TorchDown{};
  return usual ? window : padded;
}

Tensor transposed_convolution(Call& call) {
  const int rank = call.op.code == Code::TRANSPOSE_CONV ? 4 : 5;
  const Extents output = call.integers(0, "output shape");
  if (std::ssize(output) != rank) throw Refusal("its output has the shape " + text_of(output));
  const Tensor saved = kernel_of(call, rank);
  const Tensor x = call.data(2);
  const auto& o = call.options<schema::TransposeConvOptions>();
  const Sliding window =
      rank == 4 ? window_of(x, o.padding(), {saved->extent(1), saved->extent(2)}, {o.stride_h(), o.stride_w()})
                : window_of_volume(call, x, saved->extents);
  const Tensor kernel = rank == 4 ? saved : transpose(saved, {3, 0, 1, 2, 4});
  return weighted(call, Conv{fitted(window, x, output), kernel->extent(0), 1, KernelOrder::ohwi, true}, x, kernel, 3);
}

/// TFLite cuts any input into rows as long as the kernel's.
Tensor as_rows(Call& call, std::int64_t features) {
  const Tensor x = call.data();
  // If the rows were samples they stay so, and the wrong size is a fault of the dense layer.
  const Extents& recorded = call.tensor(0).extents;
  const bool by_sample = x->rank() > 1 && x->extent(-1) != features && !recorded.empty() &&
                         count_of(recorded, 1, std::ssize(recorded)) == features;
  const std::int64_t samples = x->rank() > 1 ? x->extent(0) : 1;
  return reshape(x, {by_sample || x->size() % features != 0 ? samples : x->size() / features, -1});
}

Tensor fully_connected(Call& call) {
  const auto& options = call.options<schema::FullyConnectedOptions>();
  if (options.weights_format() != 0 || (options.quant_spec() && options.quant_spec()->size() > 0))
    throw Refusal("its weights are packed in a special format");
  const Tensor kernel = kernel_of(call, 2);
  const Tensor x = options.keep_num_dims() ? call.data() : as_rows(call, kernel->extent(1));
  return weighted(call, Dense{kernel->extent(0), KernelOrder::ohwi}, x, kernel, 2);
}

Tensor pooled(const Call& call, Tensor x, Reduction reduction, const Label& label) {
  const auto& o = call.options<schema::Pool2DOptions>();
  return make(Pool{window_of(x, o.padding(), {o.kernel_h(), o.kernel_w()}, {o.stride_h(), o.stride_w()}), reduction},
              {x}, label);
}

}  // namespace

Translators windows() {
  return {
      {Code::AVERAGE_POOL_2D,
       {[](Call& c) { return pooled(c, c.data(), Reduction::mean, c.name); }, Int8::keeps_scale}},
      {Code::CONV_2D, {convolution<schema::Conv2DOptions>, Int8::supported}},
      {Code::CONV_3D, {volume_convolution}},
      {Code::CONV_3D_TRANSPOSE, {transposed_convolution}},
      {Code::DEPTHWISE_CONV_2D, {convolution<schema::DepthwiseConv2DOptions>, Int8::supported}},
      {Code::FULLY_CONNECTED, {fully_connected, Int8::supported}},
      {Code::L2_POOL_2D,
       {[](Call& c) { return unary(F::sqrt, pooled(c, power(c.data(), 2), Reduction::mean, {}), c.name); }}},
      {Code::MAX_POOL_2D, {[](Call& c) { return pooled(c, c.data(), Reduction::max, c.name); }, Int8::keeps_scale}},
      {Code::TRANSPOSE_CONV, {transposed_convolution, Int8::supported}},
  };
}

}  // namespace constshape::tool::tflite
