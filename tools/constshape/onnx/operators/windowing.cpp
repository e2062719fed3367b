#include "onnx/operators/windowing.hpp"

#include <constshape/padding/slide.hpp>

#include <algorithm>
#include <utility>

namespace constshape::tool::onnx {
namespace {

enum class AutoPad : std::uint8_t { none, valid, same_upper, same_lower };

Extents window_list(Call& call, std::string_view name, std::size_t count, std::int64_t otherwise) {
  Extents values = call.attribute<Extents>(name).value_or(Extents{});
  if (values.empty()) values.assign(count, otherwise);
  if (values.size() != count)
    throw Refusal(std::string(name) + " has " + std::to_string(values.size()) + " entries, not " +
                  std::to_string(count));
  for (const std::int64_t value : values)
    if (value < otherwise || value > detail::max_window_number)
      throw Refusal(std::string(name) + " has an entry of " + std::to_string(value));
  return values;
}

bool are_zeros(const Extents& values) { return std::ranges::count(values, 0) == std::ssize(values); }

}  // namespace

Windowing::Windowing(Call& call, WindowOp window_op, Extents extents) : op(window_op), kernel(std::move(extents)) {
  const std::size_t rank = kernel.size();
  if (rank < 1 || rank > 3) throw Refusal("it has " + std::to_string(rank) + " spatial axes, not 1 to 3");
  if (const Extents stated = window_list(call, "kernel_shape", rank, 1);
      op != WindowOp::pool && stated != kernel && call.attribute<Extents>("kernel_shape"))
    throw Refusal("kernel_shape is " + text_of(stated) + ", and the weights have " + text_of(kernel));
  stride = window_list(call, "strides", rank, 1);
  dilation = window_list(call, "dilations", rank, 1);
  const Extents both = window_list(call, "pads", 2 * rank, 0);
  before.assign(both.begin(), both.begin() + std::ssize(kernel));
  after.assign(both.begin() + std::ssize(kernel), both.end());
  const auto automatic = static_cast<AutoPad>(call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
  if (automatic != AutoPad::none && is_padded()) throw Refusal("it has both auto_pad and pads");
  if (op == WindowOp::pool && call.flag("ceil_mode")) policy = TorchUp{};
  if (automatic == AutoPad::same_upper) policy = OnnxSameUpper{};
  if (automatic == AutoPad::same_lower) policy = OnnxSameLower{};

  x = call.input(0);
  if (x.extents.size() != rank + 2)
    call.layer.fault(
        x, "its window has " + std::to_string(rank) + " axes, so its input needs " + std::to_string(rank + 2));
  if (op == WindowOp::conv_transpose) {
    output_padding = window_list(call, "output_padding", rank, 0);
    if (const auto shape = call.attribute<Extents>("output_shape"); shape && !shape->empty())
      fit_output_shape(call, *shape, automatic == AutoPad::same_upper);
  }
  drop_unit_axis(call);
}

/// TensorFlow makes a 1-D layer of a 2-D one, between an Unsqueeze and a Squeeze.
void Windowing::drop_unit_axis(Call& call) {
  std::optional<Call> transpose = call.producer(0, "Transpose");
  std::optional<Call> unsqueeze = (transpose ? *transpose : call).producer(0, "Unsqueeze");
  if (kernel.size() != 2 || !unsqueeze || unsqueeze->input(0).rank() != 3) return;
  Positions order = transpose ? transposition_of(*transpose) : positions_from(0, 4);
  const int unit = x.position(unsqueeze->list("axes", 1).value_or(Extents{0}).front());
  const auto place = std::ranges::find(order, unit) - order.begin();
  if (place < 2) return;
  const auto i = static_cast<std::size_t>(place - 2);
  if (kernel[i] != 1 || before[i] != 0 || after[i] != 0 || (!output_padding.empty() && output_padding[i] != 0)) return;

  order.erase(order.begin() + place);
  for (int& axis : order) axis -= axis > unit ? 1 : 0;
  x = call.step.transpose(unsqueeze->input(0), order);
  for (Extents* list : {&kernel, &stride, &dilation, &before, &after, &output_padding})
    if (!list->empty()) list->erase(list->begin() + place - 2);
  dropped_ = static_cast<int>(place);
}

Operand Windowing::result(const Call& call, Value y) const {
  const Operand own = call.step.result(x.type, y);
  return dropped_ ? call.step.reshape(own, with_unit_axes(own, {*dropped_})) : own;
}

bool Windowing::is_padded() const { return !are_zeros(before) || !are_zeros(after); }

Window Windowing::along(std::size_t axis) const {
  const bool padded_output = !output_padding.empty() && !are_zeros(output_padding);
  return {x.extents[axis + 2], kernel[axis], stride[axis], dilation[axis],
          before[axis],        after[axis],  false,        padded_output ? output_padding[axis] : unset};
}

/// It takes the place of the pads. What they cannot take away is added at the end.
void Windowing::fit_output_shape(Call& call, Extents shape, bool odd_at_end) {
  if (shape.size() == kernel.size() + 2) shape.erase(shape.begin(), shape.begin() + 2);
  if (shape.size() != kernel.size()) throw Refusal("output_shape does not have an entry for each spatial axis");
  policy = TorchDown{};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    before[i] = after[i] = 0;
    const detail::Placed full = detail::place(policy, op, along(i));
    if (full.fault != FaultKind::none) throw Refusal("its window is absurd");
    const std::int64_t excess = full.output - count_of({shape[i]});
    if (-excess >= stride[i])
      call.layer.fault(x, "its output_shape of " + text_of(shape) + " is more than its strides can give");
    output_padding[i] += std::max<std::int64_t>(0, -excess);
    before[i] = std::max<std::int64_t>(0, odd_at_end ? excess / 2 : excess - excess / 2);
    after[i] = std::max<std::int64_t>(0, excess) - before[i];
  }
}

void Windowing::absorb_pad(Call& call, double value) {
  const std::optional<Call> unsqueeze = dropped_ ? call.producer(0, "Unsqueeze") : std::nullopt;
  std::optional<Call> pad = (unsqueeze ? *unsqueeze : call).producer(0, "Pad");
  if (!pad || policy.name != TorchDown::name) return;
  const Padding padding = padding_of(*pad);
  const auto is_spatial = [](const Extents& amounts) {
    return amounts[0] == 0 && amounts[1] == 0 && std::ranges::min(amounts) == 0;
  };
  if (padding.mode != PadMode::constant || padding.wraps || padding.value != value || !is_spatial(padding.before) ||
      !is_spatial(padding.after))
    return;
  x = pad->input(0);
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    before[i] += padding.before[i + 2];
    after[i] += padding.after[i + 2];
  }
}

void Windowing::recover_tensorflow_policy(Call& call) {
  if (call.session.document.exporter != Exporter::tensorflow) return;
  const auto gives_the_same = [&](const AnyPolicy& candidate) {
    for (std::size_t i = 0; i < kernel.size(); ++i) {
      Window bare = along(i);
      bare.pad_before = bare.pad_after = 0;
      const detail::Placed ours = detail::place(policy, op, along(i));
      const detail::Placed theirs = detail::place(candidate, op, bare);
      if (ours.output != theirs.output || ours.window.pad_before != theirs.window.pad_before ||
          ours.window.pad_after != theirs.window.pad_after)
        return false;
    }
    return true;
  };
  const bool says_same =
      call.attribute<Extents>("pads") || policy.name == OnnxSameUpper::name || op == WindowOp::conv_transpose;
  if (says_same && gives_the_same(TfSame{}))
    policy = TfSame{};
  else if (!is_padded() && gives_the_same(TfValid{}))
    policy = TfValid{};
  else if (op == WindowOp::conv && kernel.size() == 1 && gives_the_same(Causal{}))
    policy = Causal{};
  else
    return;
  std::ranges::fill(before, 0);
  std::ranges::fill(after, 0);
}

}  // namespace constshape::tool::onnx
