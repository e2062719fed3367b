#pragma once

// A tensor of a stream, and how its frames line up with those of the clip.

#include <constshape/graph/queries.hpp>
#include <constshape/ops/history/layer.hpp>

#include <cstdint>

namespace constshape::detail {

/// Frames before the clip's first, which a layer may read but which no tensor holds.
struct FrontPadding {
  std::int64_t frames = 0;
  PadMode mode = PadMode::constant;
  float value = 0;
};

struct Flow {
  Tensor tensor;
  std::int64_t frames = 0;     ///< In each run. 0 for a still tensor: see stills.hpp.
  int time = -1;               ///< The position of that axis. With -1, a tensor that moves is one frame.
  std::int64_t lag = 0;        ///< Frame `i` of the clip's tensor is frame `i + lag` of the stream's.
  FrontPadding padding{};      ///< The clip's tensor starts with these, so they can make `lag` negative.
  bool tells_of_clip = false;  ///< As a last state does. A stream has no such values.
  bool is_picked = false;      ///< It is made of one frame that a slice took out of several.

  constexpr bool moves() const { return frames > 0; }
};

/// How a layer reads along time. Output `i` has its taps from `i * stride - padding.frames` on.
struct TimeWindow {
  std::int64_t taps = 1;
  std::int64_t dilation = 1;
  std::int64_t stride = 1;
  FrontPadding padding{};  ///< Negative if the layer passes over its first frames.

  constexpr std::int64_t span() const { return (taps - 1) * dilation + 1; }
};

/// What a layer with no padding must be given, to make one run's outputs.
struct Framed {
  Tensor tensor;
  std::int64_t dilation;
  std::int64_t lag;  ///< Of its outputs.
};

/// The least lag at which all that a window reads has arrived.
constexpr std::int64_t least_lag(const Flow& x, const TimeWindow& w) {
  const FrontPadding& pad = x.padding;
  std::int64_t newest = x.lag + w.span() - 1 - w.padding.frames;
  if (pad.mode != PadMode::constant) {  // The first frame of the padding is a copy of a later one.
    const std::int64_t mirrored = pad.mode == PadMode::edge ? 0 : pad.frames - (pad.mode == PadMode::reflect ? 0 : 1);
    newest = larger(newest, x.lag + pad.frames + mirrored);
  }
  return larger(0, newest) / w.stride;
}

/// Puts a ring buffer after `x`, unless each window lies within one run's frames. At most one of `x` and `w` has
/// padding, unless both have the same value. Taps that are far apart are brought together if the layer `can_close_up`.
constexpr Framed framed(SourceLine where, const Flow& x, const TimeWindow& w, std::int64_t lag, bool can_close_up) {
  const std::int64_t past = lag * w.stride + w.padding.frames - x.lag;
  const FrontPadding& pad = x.padding.frames > 0 ? x.padding : w.padding;
  const std::int64_t clip_start = x.lag + x.padding.frames;
  if (past == 0 && (pad.frames <= 0 || clip_start == 0)) return {x.tensor, w.dilation, lag};
  if (larger(past, clip_start) > max_window_number)
    return {Draft(where, "Stream", operator_of<InputOp>, x.tensor)
                .refuse(FaultKind::overflow, {"it would look back more than ", say(max_window_number, Label::limit),
                                              " frames. Use smaller windows."}),
            w.dilation, lag};

  const std::int64_t per_tap = x.frames - w.stride + 1;
  const bool closes_up = can_close_up && w.taps > 1 && w.dilation > per_tap;
  const bool starts_right = pad.mode == PadMode::constant && pad.value == 0 && clip_start == 0 &&
                            element_of(x.tensor) != Element::int8;  // The ring's zeros are then the padding.
  const FrameChoice choice{.kept = static_cast<int>(larger(0, past)),
                           .first = static_cast<int>(larger(0, -past)),
                           .runs = static_cast<int>(closes_up ? w.taps : 1),
                           .run_length = static_cast<int>(closes_up ? per_tap : per_tap + w.span() - 1),
                           .spacing = static_cast<int>(closes_up ? w.dilation : 0),
                           .pads = pad.frames > 0 && !starts_right ? 1 : 0,
                           .clip_start = static_cast<int>(clip_start),
                           .mode = pad.mode,
                           .value = pad.value};
  return {history(where, x.tensor, x.time, choice), closes_up ? per_tap : w.dilation, lag};
}

/// The same frames at a lag that is no less than `least_lag(x, {})`, with their padding written out.
constexpr Flow delayed(SourceLine where, const Flow& x, std::int64_t lag) {
  return {framed(where, x, {}, lag, false).tensor, x.frames, x.time, lag};
}

constexpr Flow written_out(SourceLine where, const Flow& x) { return delayed(where, x, least_lag(x, {})); }

}  // namespace constshape::detail
