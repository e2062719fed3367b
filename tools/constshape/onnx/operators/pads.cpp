#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// A negative pad takes elements away.
Operand cropped(Call& call, const Operand& x, Padding& padding) {
  std::vector<Run> runs = all_of(x);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].first = std::max<std::int64_t>(0, -padding.before[i]);
    runs[i].count -= runs[i].first + std::max<std::int64_t>(0, -padding.after[i]);
    if (runs[i].count < 1 && x.extents[i] > 0)
      call.layer.fault(x, "its negative pads leave nothing of axis " + std::to_string(i));
    padding.before[i] = std::max<std::int64_t>(0, padding.before[i]);
    padding.after[i] = std::max<std::int64_t>(0, padding.after[i]);
  }
  return call.step.slice(x, runs);
}

/// By concatenation, which also keeps a constant one.
Operand bordered(Call& call, Operand y, const Padding& padding) {
  for (int axis = 0; axis < y.rank(); ++axis) {
    const auto border = [&](std::int64_t count, bool from_end) {
      if (padding.wraps && count > y.extent(axis)) throw Refusal("it wraps around more than once");
      if (padding.wraps) return call.step.slice(y, axis, {from_end ? y.extent(axis) - count : 0, count});
      Extents extents = y.extents;
      extents[static_cast<std::size_t>(axis)] = count;
      return filled(y.type, extents, padding.value);
    };
    const auto i = static_cast<std::size_t>(axis);
    y = call.step.concat({border(padding.before[i], true), y, border(padding.after[i], false)}, axis);
  }
  return y;
}

Operand padded(Call& call, Padding padding) {
  const Operand x = cropped(call, call.input(0), padding);
  if (padding.wraps || (x.is_constant() && padding.mode == PadMode::constant)) return bordered(call, x, padding);
  return call.layer.result(x.type, call.builder.pad(call.layer.name(), call.layer.value(x), padding.before,
                                                    padding.after, padding.mode, static_cast<float>(padding.value)));
}

Positions listed_axes(const Operand& x, const std::optional<Extents>& axes) {
  return axes ? x.positions(*axes) : positions_from(0, x.rank());
}

Operand center_crop_pad_op(Call& call) {
  const Operand& x = call.input(0);
  const Positions axes = listed_axes(x, call.attribute<Extents>("axes"));
  const Extents shape = call.integers(1, "shape");
  if (shape.size() != axes.size()) throw Refusal("its shape does not have an extent for each axis");
  Padding padding{Extents(x.extents.size()), Extents(x.extents.size())};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto axis = static_cast<std::size_t>(axes[i]);
    const std::int64_t total = count_of({shape[i]}) - x.extents[axis];
    padding.before[axis] = total / 2;
    padding.after[axis] = total - total / 2;
  }
  return padded(call, padding);
}

}  // namespace

Padding padding_of(Call& pad) {
  constexpr PadMode modes[] = {PadMode::constant, PadMode::reflect, PadMode::edge, PadMode::constant};
  const std::size_t mode = pad.choice("mode", {"constant", "reflect", "edge", "wrap"});
  const Operand& x = pad.input(0);
  const Extents amounts = pad.list("pads", 1).value_or(Extents{});
  const Positions axes = listed_axes(x, pad.has(3) ? std::optional(pad.integers(3, "axes")) : std::nullopt);
  if (amounts.size() != 2 * axes.size())
    pad.layer.fault(x,
                    "it has " + std::to_string(amounts.size()) + " pads for " + std::to_string(axes.size()) + " axes");
  for (const std::int64_t amount : amounts)
    if (amount > detail::max_window_number || amount < -detail::max_window_number)
      throw Refusal("a pad of " + std::to_string(amount) + " is absurd");

  Padding padding{Extents(x.extents.size()), Extents(x.extents.size()), modes[mode], mode == 3};
  const double value = pad.has(2) && pad.input(2).size() > 0 ? pad.number(2, "value") : pad.real("value", 0);
  if (mode == 0) padding.value = value;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    padding.before[static_cast<std::size_t>(axes[i])] = amounts[i];
    padding.after[static_cast<std::size_t>(axes[i])] = amounts[i + axes.size()];
  }
  return padding;
}

Operators pads() {
  return {{"CenterCropPad", center_crop_pad_op}, {"Pad", [](Call& c) { return padded(c, padding_of(c)); }}};
}

}  // namespace constshape::tool::onnx
