// Convolutions and pools.

#include <algorithm>
#include <cmath>

#include "onnx/operators/windowing.hpp"

namespace constshape::tool::onnx {
namespace {

Operand max_pool_op(Call& call) {
  call.ignore({"storage_order"});  // It orders the indices alone.
  if (call.wants(1)) throw Refusal("the indices of its maxima are used");
  Windowing windowing(call, WindowOp::pool, call.required<Extents>("kernel_shape"));
  windowing.absorb_pad(call, -HUGE_VAL);
  windowing.recover_tensorflow_policy(call);
  // Each of these integers is a float too.
  const Type type = windowing.x.type;
  if (facts_of(type).bits <= 16 && is_integer(type)) windowing.x = call.step.cast(windowing.x, Type::float32);
  const Value y = call.builder.max_pool(call.layer.name(), call.layer.floats(windowing.x), windowing.policy,
                                        windowing.options<MaxPoolOptions>());
  return call.step.cast(windowing.result(call, y), type);
}

Operand averaged(Call& call, const Algebra& algebra, const Windowing& windowing, bool counts_pad) {
  auto options = windowing.options<AvgPoolOptions>();
  if (windowing.policy.divisor == Divisor::as_told && (windowing.is_padded() || !windowing.policy.takes_pads))
    options.count_include_pad = counts_pad;
  return windowing.result(
      call, call.builder.avg_pool(algebra.name(), algebra.floats(windowing.x), windowing.policy, options));
}

Operand average_pool_op(Call& call) {
  bool counts_pad = call.flag("count_include_pad");
  Windowing windowing(call, WindowOp::pool, call.required<Extents>("kernel_shape"));
  // Older versions of PyTorch write count_include_pad as a Pad.
  if (windowing.policy.name == TorchDown::name && (counts_pad || !windowing.is_padded())) {
    windowing.absorb_pad(call, 0);
    counts_pad = windowing.is_padded();
  }
  if (!counts_pad) windowing.recover_tensorflow_policy(call);
  return averaged(call, call.layer, windowing, counts_pad);
}

Operand lp_pool_op(Call& call) {
  const auto p = static_cast<double>(call.integer("p", 2));
  if (p < 1) throw Refusal("p is below 1");
  if (call.flag("ceil_mode")) throw Refusal("ceil_mode is 1");
  Windowing windowing(call, WindowOp::pool, call.required<Extents>("kernel_shape"));
  windowing.x = call.step.apply(functions::pow.with(p), call.step.apply(functions::abs, windowing.x));
  const Operand taps = scalar(static_cast<double>(count_of(windowing.kernel)));
  return call.layer.apply(functions::pow.with(1 / p), call.step.mul(averaged(call, call.step, windowing, true), taps));
}

}  // namespace

Operand convolution(Call& call, const std::optional<Operand>& bias) {
  const bool transposed = call.is("ConvTranspose");
  const std::int64_t groups = call.integer("group", 1);
  const Operand& weights = call.known(1, "weights");
  if (weights.rank() < 3) throw Refusal("its weights are " + text_of(weights.extents));
  if (groups < 1 || groups > detail::max_window_number) throw Refusal("group is " + std::to_string(groups));
  Windowing windowing(call, transposed ? WindowOp::conv_transpose : WindowOp::conv,
                      {weights.extents.begin() + 2, weights.extents.end()});
  if (!transposed) windowing.absorb_pad(call, 0);
  windowing.recover_tensorflow_policy(call);

  Folder& folder = call.session.folder;
  const Kernel kernel{KernelOrder::oihw, folder.weights(weights), bias ? folder.weights(*bias) : Stored{}};
  const Value x = call.layer.floats(windowing.x);
  const auto complete = [&](auto options, std::int64_t filters) {
    options.filters = filters;
    options.groups = groups;
    options.bias = bias.has_value();
    return options;
  };
  if (!transposed)
    return windowing.result(call,
                            call.builder.conv(call.weights_name(), x, windowing.policy,
                                              complete(windowing.options<ConvOptions>(), weights.extent(0)), kernel));
  auto options = complete(windowing.options<ConvTransposeOptions>(), count_of({weights.extent(1), groups}));
  if (std::ranges::max(windowing.output_padding) > 0) options.output_padding = per_axis(windowing.output_padding);
  return windowing.result(call, call.builder.conv_transpose(call.weights_name(), x, windowing.policy, options, kernel));
}

Operators windows() {
  const Handler conv_op = [](Call& c) {
    return convolution(c, c.has(2) ? std::optional(c.known(2, "bias")) : std::nullopt);
  };
  return {{"AveragePool", average_pool_op},
          {"Conv", conv_op},
          {"ConvTranspose", conv_op},
          {"LpPool", lp_pool_op},
          {"MaxPool", max_pool_op}};
}

}  // namespace constshape::tool::onnx
