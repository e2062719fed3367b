#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>

#include <algorithm>

#include "tflite/int8.hpp"
#include "tflite/operators.hpp"
#include "tflite/operators/sliding.hpp"

namespace constshape::tool::tflite {
namespace {

Sliding window_of_transposed(const Node& node, const Extents& output) {
  if (node.code() == Code::CONV_3D_TRANSPOSE) {
    const auto& o = node.options<schema::Conv3DOptions>();
    const Extents k = kernel_extents(node, 5);
    return slide_over(node, 2, o.padding(), {k[0], k[1], k[2]}, {o.stride_d(), o.stride_h(), o.stride_w()},
                      {o.dilation_d(), o.dilation_h(), o.dilation_w()});
  }
  const auto& o = node.options<schema::TransposeConvOptions>();
  const Extents k = kernel_extents(node, 4);
  return slide_over(node, 2, o.padding(), {k[1], k[2]}, {o.stride_h(), o.stride_w()}, {1, 1}, output[1] == 1);
}

/// The file gives the size of the output. It is the gradient of the convolution that leads back from there.
AnyPolicy place_transposed(const Node& node, const Sliding& window, const Extents& output,
                           ConvTransposeOptions& options) {
  const AnyPolicy policy = window.policy(node);
  bool usual = true;
  Extents before;
  Extents after;
  Extents extra;
  for (std::size_t i = 0; i < window.kernel.size(); ++i) {
    const Window w = window.along(node, i);
    const std::int64_t size = output[i + 1];
    const detail::Placed back = detail::place(policy, WindowOp::conv, {size, w.kernel, w.stride, w.dilation});
    if (back.fault != FaultKind::none || back.output != w.input)
      fault(node, window.x, "the model fixes its output at " + describe(output) + ", which this input does not give");
    usual = usual && detail::place(policy, WindowOp::conv_transpose, w).output == size;
    const std::int64_t surplus = w.full() - back.window.pad_before - size;
    before.push_back(back.window.pad_before);
    after.push_back(std::max<std::int64_t>(surplus, 0));
    extra.push_back(std::max<std::int64_t>(-surplus, 0));
  }
  if (usual) return policy;
  options.output_padding = per_axis(extra);
  if (!window.same) return policy;
  options.pad_before = per_axis(before);
  options.pad_after = per_axis(after);
  return TorchDown{};
}

Results transposed_convolution(const Node& node) {
  const bool flat = node.code() == Code::TRANSPOSE_CONV;
  Extents output = node.integers(0);
  if (output.size() != (flat ? 4 : 5)) throw Refusal("its output has the shape " + describe(output));
  const Sliding window = window_of_transposed(node, output);
  if (window.dropped && output[*window.dropped] != 1) throw Refusal("its output has the shape " + describe(output));
  if (window.dropped) output = without_axis(output, *window.dropped);

  Stored weight = kernel_weights(node);
  if (!flat) weight = node.constants().store(*transposed(node, node.operand(1), {3, 0, 1, 2, 4}).constant());
  if (window.dropped) weight.extents = without_axis(weight.extents, *window.dropped);
  ConvTransposeOptions options{weight.extents[0], per_axis(window.kernel), per_axis(window.stride),
                               per_axis(window.dilation)};
  const AnyPolicy policy = place_transposed(node, window, output, options);
  const Stored own = kernel_bias(node, 3);
  return with_open_bias(node, window, [=, x = window.x](const Stored& more) {
    ConvTransposeOptions all = options;
    const Stored bias = summed(own, more);
    all.bias = static_cast<bool>(bias.read);
    return with_own_scale(
        node, node.builder().conv_transpose(node.names().weights, x, policy, all, {KernelOrder::ohwi, weight, bias}));
  });
}

}  // namespace

Translators transposed_translators() {
  static constexpr Translator all[] = {{Code::TRANSPOSE_CONV, transposed_convolution},
                                       {Code::CONV_3D_TRANSPOSE, transposed_convolution}};
  return all;
}

}  // namespace constshape::tool::tflite
