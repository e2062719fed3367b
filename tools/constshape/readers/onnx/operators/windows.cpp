// Convolutions and pools.

#include <algorithm>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Extents window_list(Call& call, std::string_view key, std::size_t count, std::int64_t otherwise) {
  Extents values = call.attribute<Extents>(key).value_or(Extents{});
  if (values.empty()) values.assign(count, otherwise);
  if (values.size() != count)
    throw Refusal(std::string(key) + " has " + std::to_string(values.size()) + " entries, not " +
                  std::to_string(count));
  for (const std::int64_t value : values)
    if (value < otherwise || value > max_window_number)
      throw Refusal(std::string(key) + " has an entry of " + std::to_string(value));
  return values;
}

Sliding window_of(Call& call, const Extents& kernel) {
  const std::size_t rank = kernel.size();
  if (rank < 1 || rank > 3) throw Refusal("it has " + std::to_string(rank) + " spatial axes, not 1 to 3");
  if (const Extents stated = window_list(call, "kernel_shape", rank, 1);
      stated != kernel && call.attribute<Extents>("kernel_shape"))
    throw Refusal("kernel_shape is " + text_of(stated) + ", and the weights have " + text_of(kernel));
  const Extents pads = window_list(call, "pads", 2 * rank, 0);
  const auto middle = pads.begin() + std::ssize(kernel);
  Sliding window{TorchDown{},
                 kernel,
                 window_list(call, "strides", rank, 1),
                 window_list(call, "dilations", rank, 1),
                 {pads.begin(), middle},
                 {middle, pads.end()}};
  const std::size_t automatic = call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  if (automatic > 0 && window.is_padded()) throw Refusal("it has both auto_pad and pads");
  if (call.node.op.ends_with("Pool") && call.flag("ceil_mode")) window.policy = TorchUp{};
  if (automatic > 1) window.policy = automatic == 2 ? AnyPolicy(OnnxSameUpper{}) : AnyPolicy(OnnxSameLower{});
  // tf2onnx writes no pads for "valid".
  window.may_be_same = call.attribute<Extents>("pads") || automatic == 2 || call.is("ConvTranspose");
  if (const Tensor x = call.input(0); x->extents.size() != rank + 2)
    fault(x, "its window has " + std::to_string(rank) + " axes, so its input needs " + std::to_string(rank + 2));
  return window;
}

/// It takes the place of the pads. What they cannot take away is added at the end.
void fit_output_shape(Sliding& window, Tensor x, Extents shape) {
  const bool odd_at_end = window.policy.name == OnnxSameUpper::name;
  if (shape.size() == x->extents.size()) shape.erase(shape.begin(), shape.begin() + 2);
  if (shape.size() != window.kernel.size()) throw Refusal("output_shape does not have an entry for each spatial axis");
  window.policy = TorchDown{};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    window.before[i] = window.after[i] = 0;
    const auto full =
        place(window.policy, WindowOp::conv_transpose, window.along(static_cast<int>(i), x->extents[i + 2]));
    if (full.fault != FaultKind::none) throw Refusal("its window is absurd");
    const std::int64_t excess = full.output - count_of({shape[i]});
    if (-excess >= window.stride[i])
      fault(x, "its output_shape of " + text_of(shape) + " is more than its strides can give");
    window.output_padding[i] += std::max<std::int64_t>(0, -excess);
    window.before[i] = std::max<std::int64_t>(0, odd_at_end ? excess / 2 : excess - excess / 2);
    window.after[i] = std::max<std::int64_t>(0, excess) - window.before[i];
  }
}

Tensor conv_op(Call& call) {
  const std::int64_t groups = call.integer("group", 1);
  const Tensor weights = call.known(1, "weights");
  if (weights->rank() < 3) throw Refusal("its weights are " + text_of(weights->extents));
  if (groups < 1 || groups > max_window_number) throw Refusal("group is " + std::to_string(groups));
  Tensors inputs{call.input(0), weights};
  if (call.has(2)) inputs.push_back(call.known(2, "bias"));
  Conv op{window_of(call, {weights->extents.begin() + 2, weights->extents.end()}), weights->extent(0), groups};
  if (call.is("ConvTranspose")) {
    op.transposed = true;
    op.filters = count_of({weights->extent(1), groups});
    op.window.output_padding = window_list(call, "output_padding", op.window.kernel.size(), 0);
    if (const auto shape = call.attribute<Extents>("output_shape"); shape && !shape->empty())
      fit_output_shape(op.window, inputs[0], *shape);
    if (all_equal(op.window.output_padding, 0)) op.window.output_padding.clear();
  }
  return make(op, inputs, call.name);
}

Sliding pool_window(Call& call) { return window_of(call, call.required<Extents>("kernel_shape")); }

Tensor max_pool_op(Call& call) {
  call.ignore({"storage_order"});  // It orders the indices alone.
  if (call.wants(1)) throw Refusal("the indices of its maxima are used");
  return make(Pool{pool_window(call), Reduction::max}, {call.input(0)}, call.name);
}

Tensor average_pool_op(Call& call) {
  const bool counts_pad = call.flag("count_include_pad");
  return make(Pool{pool_window(call), Reduction::mean, counts_pad}, {call.input(0)}, call.name);
}

Tensor lp_pool_op(Call& call) {
  const auto p = static_cast<double>(call.integer("p", 2));
  if (p < 1) throw Refusal("p is below 1");
  if (call.flag("ceil_mode")) throw Refusal("ceil_mode is 1");
  const Pool mean{pool_window(call), Reduction::mean, true};
  const Tensor sum =
      make(mean, {power(unary(F::abs, call.input(0)), p)}) * static_cast<double>(count_of(mean.window.kernel));
  return power(sum, 1 / p, call.name);
}

}  // namespace

Operators windows() {
  return {{"AveragePool", average_pool_op},
          {"Conv", conv_op},
          {"ConvTranspose", conv_op},
          {"LpPool", lp_pool_op},
          {"MaxPool", max_pool_op}};
}

}  // namespace constshape::tool::onnx
