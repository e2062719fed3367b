#pragma once

// The shape rule that convolutions and pools share, and its faults.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace constshape::detail {

struct WindowOptions {
  const AnyPolicy& policy;
  WindowOp op;
  const PerAxis& kernel;
  const PerAxis& stride;
  const PerAxis& dilation;
  const PerAxis& pad;
  const PerAxis& pad_before;
  const PerAxis& pad_after;
  const PerAxis& output_padding;
  bool lone_dimension = false;  ///< The user gave no shape, so errors show none.

  constexpr bool pads(int i) const {
    return pad.values[i] != 0 || pad_before.values[i] != 0 || pad_after.values[i] != 0;
  }

  /// The window along the `i`th spatial axis of the layer's input.
  constexpr Window along(const Draft& layer, int i, bool any_axis_padded) const {
    return {layer.in[layer.layout.first_spatial + i],
            kernel.values[i],
            stride.values[i],
            dilation.values[i],
            pad.values[i] != 0 ? pad.values[i] : pad_before.values[i],
            pad.values[i] != 0 ? pad.values[i] : pad_after.values[i],
            any_axis_padded,
            output_padding.values[i]};
  }
};

inline constexpr PerAxis no_output_padding{};

/// Says what a window that fits would give, and what TfSame would.
constexpr void append_ways_to_fit(Fault& fault, const Draft& layer, const WindowOptions& options) {
  std::int64_t kernels[max_spatial_rank]{};
  std::int64_t fitted[max_spatial_rank]{};
  std::int64_t same[max_spatial_rank]{};
  bool square = true;
  bool global = options.op == WindowOp::pool;
  const auto rank = static_cast<std::size_t>(layer.layout.spatial_rank);
  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    Window w = options.along(layer, i, false);
    same[i] = divide_up(w.input, w.stride);
    w.kernel = kernels[i] = smaller(w.kernel, (w.input + w.pad_before + w.pad_after - 1) / w.dilation + 1);
    fitted[i] = place(options.policy, options.op, w).output;
    square = square && kernels[i] == kernels[0];
    global = global && fitted[i] == 1;
  }
  append(fault, {" A window of ", say(std::span(kernels, square ? 1 : rank), Label::window_that_fits),
                 global ? " or a global pool" : "", " gives ", say(std::span(fitted, rank), Label::which_gives),
                 "; TfSame compiles but gives ", say(std::span(same, rank), Label::TfSame_gives), "."});
}

constexpr Fault no_output(const Draft& layer, const WindowOptions& options, int i, const Window& w) {
  const Phrase axis = say(layer.in.axis_at(layer.layout.first_spatial + i));
  const Phrase policy = say(options.policy.name, Label::policy);
  if (options.op == WindowOp::conv_transpose || w.span() >= 0)
    return make_fault(
        FaultKind::extent_below_one,
        {policy, " gives no output along ", axis, " for an input of ", say(w.input, Label::input), " and a window of ",
         say(w.extent(), Label::window), ". Change the pads or the output padding, or name another policy."});
  Fault fault = make_fault(FaultKind::window_too_large, {"the window of ", say(w.extent(), Label::window)});
  if (w.dilation > 1) append(fault, {" (kernel ", say(w.kernel), ", dilation ", say(w.dilation), ")"});
  append(fault, {" is larger than the input of ", say(w.input, Label::input)});
  if (options.pads(i)) append(fault, {" and its ", say(w.pad_before + w.pad_after, Label::pads), " of padding"});
  if (!options.lone_dimension) append(fault, {" along ", axis, " of ", say(layer.in)});
  append(fault, {", so ", policy, " leaves no output."});
  append_ways_to_fit(fault, layer, options);
  return fault;
}

/// Finds what is wrong with the options. Only a layer that is known to be wrong pays for this.
constexpr bool explain_windows(const Draft& layer, const WindowOptions& o, bool padded) {
  if (layer.follows_fault()) return false;
  if (!o.stride.given() && o.op == WindowOp::pool)
    return layer.refuse_missing("stride", " Keras and PyTorch use the kernel size, and ONNX uses 1.");
  if (!at_least(layer, 1, "kernel", o.kernel) || !at_least(layer, 1, "stride", o.stride) ||
      !at_least(layer, 1, "dilation", o.dilation) || !at_least(layer, 0, "pad", o.pad) ||
      !at_least(layer, 0, "pad_before", o.pad_before) || !at_least(layer, 0, "pad_after", o.pad_after) ||
      (o.output_padding.given() && !at_least(layer, 0, "output_padding", o.output_padding)))
    return false;
  // First the faults in the options of every axis, since the ways out of the last fault rely on them.
  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    const Window w = o.along(layer, i, padded);
    const Phrase axis = say(layer.in.axis_at(layer.layout.first_spatial + i));
    const FaultKind kind = check_window(o.policy, o.op, w);
    if (kind == FaultKind::unwanted_pad)
      return layer.refuse(kind,
                          {say(o.policy.name, Label::policy), " chooses its own pads, and a pad of ",
                           say(larger(w.pad_before, w.pad_after), Label::value), " is given along ", axis,
                           ". Remove it, or name a policy that takes pads: TorchDown, TorchUp, CaffeDown or CaffeUp."});
    if (o.pad.values[i] != 0 && (o.pad_before.values[i] != 0 || o.pad_after.values[i] != 0))
      return layer.refuse(FaultKind::bad_option, {"along ", axis, ", .", say("pad", Label::option),
                                                  " is given with .pad_before or .pad_after. Give one or the others."});
    if (kind == FaultKind::overflow)
      return layer.refuse(kind,
                          {"the window overflows along ", axis, " of ", say(layer.in), ". Keep its extent, stride ",
                           "and pads within ", say(max_window_number, Label::limit), ", or use a smaller input."});
  }
  int i = 0;
  while (place(o.policy, o.op, o.along(layer, i, padded)).fault == FaultKind::none) ++i;
  const Window w = o.along(layer, i, padded);
  if (place(o.policy, o.op, w).fault == FaultKind::out_of_range)
    return layer.refuse(FaultKind::out_of_range,
                        {say(o.policy.name, Label::policy), " chooses a pad along ",
                         say(layer.in.axis_at(layer.layout.first_spatial + i)), " that is negative or above ",
                         say(max_window_number, Label::limit), ". Correct its function `place`."});
  return layer.refuse(no_output(layer, o, i, w));
}

/// Resolves the policy to pads, and sets the output's spatial extents. The input must be an image.
constexpr bool place_windows(Draft& layer, const WindowOptions& o) {
  const int rank = layer.layout.spatial_rank;
  // Only pools depend on the pads of other axes.
  const bool padded = o.op == WindowOp::pool && (o.pads(0) || (rank > 1 && o.pads(1)) || (rank > 2 && o.pads(2)));
  const auto misfits = [rank](const auto&... lists) { return ((lists.count != 0 && lists.count != rank) || ...); };
  if (misfits(o.kernel, o.stride, o.dilation, o.pad, o.pad_before, o.pad_after, o.output_padding))
    return explain_windows(layer, o, padded);
  for (int i = 0; i < rank; ++i) {
    const Placed placed = place(o.policy, o.op, o.along(layer, i, padded));
    if (placed.fault != FaultKind::none ||
        (o.pad.values[i] != 0 && (o.pad_before.values[i] != 0 || o.pad_after.values[i] != 0)))
      return explain_windows(layer, o, padded);
    layer.node.windows[i] = placed.window;
    layer.node.shape[layer.layout.first_spatial + i] = placed.output;
  }
  layer.node.policy = o.policy.name;
  layer.node.window_op = o.op;
  return true;
}

/// Which cells a layer with windows reads along a spatial axis.
constexpr AxisMap window_map(const Node& node, int position) {
  const PlacedWindow& w = node.windows[position - facts(node.shape.layout()).first_spatial];
  const std::int64_t pad = w.pad_before;
  const std::int64_t taps = w.dilation > 1 ? w.kernel : 1;
  const std::int64_t width = w.dilation > 1 ? 1 : w.kernel;
  if (w.kernel == 1 && w.stride == 1 && pad == 0) return same_cell(position);
  if (is_transposed(node))
    return {AxisMap::Kind::sliding, position, 1, w.stride, pad + w.stride - width, pad, taps, -w.dilation};
  return {AxisMap::Kind::sliding, position, w.stride, 1, -pad, width - 1 - pad, taps, w.dilation};
}

}  // namespace constshape::detail
