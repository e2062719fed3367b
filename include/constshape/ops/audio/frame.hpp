#pragma once

// Cutting a clip into frames. A policy's padding is a `pad` layer, so an operator's options suit a clip of any length.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/audio/framing.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/pad/layer.hpp>

#include <cstdint>

namespace constshape {

/// For `frame`.
struct FrameOptions {
  std::int64_t length = unset;  ///< The samples in a frame. Required.
  std::int64_t step = unset;    ///< From the start of one frame to that of the next. Required.
};

namespace detail {

constexpr int samples_position(const ShapeValue& clip) {
  return is_image(clip.layout()) ? clip.position(Axis::W) : clip.rank() - 1;
}

constexpr int frames_position(const ShapeValue& clip) { return clip.layout() == Layout::none ? clip.rank() - 1 : 1; }

/// The options of an operator that reads frames start with these.
struct Frames {
  int length = 1;
  int step = 1;
};

struct FrameOp : MoveOp {
  static constexpr OperatorId id = operator_id("frame");

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const ShapeValue& clip = layer.input_shape();
    const auto frames = layer.options<Frames>();
    if (position == samples_position(clip)) return sliding(frames_position(clip), frames.step, 1, 0, frames.length - 1);
    return position < frames_position(clip) ? same_cell(position) : AxisMap{AxisMap::Kind::mixing};
  }
};

constexpr bool is_clip(const Draft& check) {
  const ShapeValue& in = check.in;
  const bool numbered = in.layout() == Layout::none && in.rank() > 0 && in.rank() < max_rank;
  return numbered || in.layout() == Layout::nc || (check.layout.spatial_rank == 1 && in.extent(Axis::C) == 1) ||
         check.refuse(FaultKind::wrong_layout,
                      {"its input, ", say(in), ", is not a clip. Give it Nwc<batch, samples, 1>, Nc<batch, samples>, ",
                       "or numbered axes with the samples last."});
}

constexpr bool can_frame(const Draft& check, const AnyFraming& policy, const FrameOptions& o) {
  if (!policy.given)
    return check.refuse(FaultKind::no_policy,
                        {"it needs a framing policy after its input: TfNoPadEnd{} or TfPadEnd{} for tf.signal, ",
                         "TorchCenter{} or TorchNoCenter{} for PyTorch, or LibrosaCenter{}."});
  return is_clip(check) && check.at_least(1, "length", o.length) &&
         check.at_most(max_window_number, "length", o.length) && check.at_least(1, "step", o.step) &&
         check.at_most(max_window_number, "step", o.step);
}

constexpr bool holds_a_frame(const Draft& check, const Framing& policy, Frames frames) {
  const std::int64_t samples = check.in[samples_position(check.in)];
  const std::int64_t before = policy.before(frames.length);
  if (policy.mode == PadMode::reflect && before >= samples)
    return check.refuse(FaultKind::window_too_large,
                        {"it mirrors ", say(before, Label::expected), " samples at each end of a clip of only ",
                         say(samples, Label::got), ". Lengthen the clip, or add zeros with LibrosaCenter{}."});
  return policy.frames(samples, frames.length, frames.step) > 0 ||
         check.refuse(FaultKind::window_too_large,
                      {"a frame has ", say(frames.length, Label::expected), " samples, and the clip only ",
                       say(samples, Label::got), ". Lengthen the clip, or name a policy that pads it."});
}

constexpr Tensor padded_clip(const Draft& check, const Framing& policy, Frames frames) {
  const int along = samples_position(check.in);
  const std::int64_t after = policy.after(check.in[along], frames.length, frames.step);
  if (after == 0) return check.input();
  Axes axes(check.in.axis_at(along));
  return pad(check.node.where, check.input(),
             {.before = policy.before(frames.length), .after = after, .mode = policy.mode, .axes = axes});
}

/// Gives the layer the shape of its input's frames, with so many values for each.
constexpr void set_frames(Draft& layer, Frames frames, std::int64_t values) {
  const ShapeValue& clip = layer.in;
  const std::int64_t count = TfNoPadEnd().frames(clip[samples_position(clip)], frames.length, frames.step);
  layer.node.axes = only(samples_position(clip));
  if (clip.layout() == Layout::none) {
    layer.node.shape[clip.rank() - 1] = count;
    layer.node.shape.append(axis(0), values);
  } else {
    layer.node.shape = {Layout::nwc, {clip[0], count, values}};
  }
}

}  // namespace detail

/// Cuts a clip into frames, which may overlap. Nwc<batch, samples, 1>, Ncw<batch, 1, samples> and Nc<batch, samples>
/// give Nwc<batch, frames, length>. Numbered axes [..., samples] give [..., frames, length].
constexpr Tensor frame(const LayerName& name, Tensor x, const detail::AnyFraming& policy, const FrameOptions& options) {
  const detail::Draft check(name, "frame", detail::operator_of<detail::InputOp>, x);
  if (check.follows_fault() || !detail::can_frame(check, policy, options)) return x;
  const detail::Frames frames{static_cast<int>(options.length), static_cast<int>(options.step)};
  if (!detail::holds_a_frame(check, policy, frames)) return x;

  detail::Draft layer(name, "frame", detail::operator_of<detail::FrameOp>, detail::padded_clip(check, policy, frames));
  detail::set_frames(layer, frames, frames.length);
  layer.add_options(frames);
  return layer.commit();
}

// The same, with no name.
constexpr Tensor frame(Tensor x, const detail::AnyFraming& policy, const FrameOptions& options,
                       SourceLine at = SourceLine::here()) {
  return frame(at, x, policy, options);
}

// With no policy it is a fault, which says what to write.
constexpr Tensor frame(const LayerName& name, Tensor x, const FrameOptions& options) {
  return frame(name, x, detail::AnyFraming(), options);
}
constexpr Tensor frame(Tensor x, const FrameOptions& options, SourceLine at = SourceLine::here()) {
  return frame(LayerName(at), x, options);
}

CONSTSHAPE_DETAIL_SLIPS(frame, .example = "frame(x, TfNoPadEnd{}, {.length = 400, .step = 160})")

}  // namespace constshape
