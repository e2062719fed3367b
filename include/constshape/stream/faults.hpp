#pragma once

// Why a network cannot be a stream, and what to do about it.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/ops/reshape/layer.hpp>
#include <constshape/stream/flow.hpp>
#include <constshape/stream/time_map.hpp>

#include <cstdint>

namespace constshape::detail {

struct StreamFaults {
  GraphView clip;
  Axis time;
  std::int64_t hop;

  constexpr Fault of_request() const {
    if (clip[0].shape.position(time) < 0)
      return make_fault(FaultKind::unknown_axis,
                        {"a Stream along ", say(time), " needs that axis in the first input, ", say(clip[0].shape),
                         ". Its axes are ", say_layout(clip[0].shape), "; name the one that is time."});
    if (clip[0].shape.extent(time) == 1)
      return make_fault(FaultKind::unknown_axis, {"the first input, ", say(clip[0].shape), ", has one frame along ",
                                                  say(time), ". For a Stream, name the axis that is time."});
    if (hop >= 1 && hop <= max_window_number) return {};
    return make_fault(FaultKind::bad_option, {"the hop of a Stream is ", say(hop, Label::value),
                                              ". Keep it within 1 and ", say(max_window_number, Label::limit), "."});
  }

  constexpr Fault bad_hop(std::int64_t stride, std::int64_t frames) const {
    return make_fault(FaultKind::bad_hop, {"a hop of ", say(hop, Label::value), " gives it ", say(frames, Label::got),
                                           frames == 1 ? " frame" : " frames", " in each run, which its stride of ",
                                           say(stride, Label::divisor), " does not divide. Make the hop a multiple of ",
                                           say(least_hop(clip, time), Label::expected), "."});
  }

  /// `x` is the input at fault, if one is.
  constexpr Fault needs_clip(const Node& node, const Flow& x = {}) const {
    if (x.time >= 0 && x.frames > 1 && node.inputs.count == 1 && clip.input_shape(node)[x.time] == 1 &&
        !node.op->repeats && hop % x.frames == 0)
      return make_fault(FaultKind::bad_hop, {"it takes one frame, and a hop of ", say(hop, Label::value), " gives it ",
                                             say(x.frames, Label::got), " in each run. Make the hop ",
                                             say(hop / x.frames, Label::expected), "."});
    const char* way_out = "Put a layer with a window in its place, such as conv or avg_pool";
    if (node.op->listed)
      way_out = "Give it one input, and a footprint that reaches past neither end of that";
    else if (node.op->step_per_input)
      way_out = "To put frames before the clip, use pad";
    else if (std::string_view(node.kind) == "reduce_max")
      way_out = "Use max_pool with a .kernel, or for decibels leave .range out";
    else if (is<ReshapeOp>(node))
      way_out = "Keep time an axis of its own: for flatten and dense, write a conv whose kernel is as long as the clip";
    else if (node.op->family == Family::sampling)
      way_out = "Give it a fixed window, as avg_pool with a .kernel has";
    return make_fault(FaultKind::needs_whole_clip,
                      {"a Stream along ", say(time), " has one hop at a time, and this layer needs the whole clip. ",
                       way_out, ", or end the network before it."});
  }

  constexpr Fault varies_along_time() const {
    return make_fault(FaultKind::needs_whole_clip,
                      {"its weights depend on the position in the clip, and a Stream along ", say(time),
                       " outlasts any clip. Make them the same at every position."});
  }

  constexpr Fault meets_varying(const Node& still) const {
    return make_fault(
        FaultKind::needs_whole_clip,
        {"one operand, from ", still.kind, ", has values that depend on the position in the clip, and a ",
         "Stream outlasts any clip. Make it the same at every position, or make it an input with the ",
         say(clip[0].shape.extent(time), Label::expected), " frames of the first along ", say(time), "."});
  }

  constexpr Fault past_the_end() const {
    return make_fault(
        FaultKind::needs_whole_clip,
        {"even its first frame reads the padding after the clip's ", say(clip[0].shape.extent(time), Label::got),
         " frames, where a Stream reads on, so none would be equal. Use windows that do not look ahead, ",
         "or declare a longer clip."});
  }

  static constexpr Fault rates_differ(std::int64_t first, std::int64_t second) {
    return make_fault(FaultKind::needs_whole_clip,
                      {"in a Stream, its inputs would bring ", say(first, Label::first), " and ",
                       say(second, Label::second), " frames in each run. Give both branches the same stride."});
  }

  static constexpr Fault pool_ignores_padding() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"it leaves the padding before the clip out of its windows, which a Stream cannot do. ",
                       "Train it with no padding there, or with one that counts, as pad before it gives."});
  }

  static constexpr Fault recurrence(bool backwards, bool last_only) {
    const char* why =
        "it is given its first state, and in a Stream it keeps its own. If that state is zeros, leave it out. If not, "
        "write the step with state.";
    if (last_only) why = "it gives only the clip's last step, and a Stream has none. Remove .last_only.";
    if (backwards) why = "it starts from the clip's end, and a Stream has none. Train it with Direction::forward.";
    return make_fault(FaultKind::needs_whole_clip, {why});
  }

  static constexpr Fault unrolled() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"it joins single frames from different times, as a loop over the steps does, so each run would ",
                       "compute the whole clip again. Use lstm, gru or rnn, or dense with .per_position."});
  }

  static constexpr Fault last_state() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"one of its later tensors, which tells of the whole clip, is used. ",
                       "A Stream has no end: use the layer's first tensor."});
  }

  static constexpr Fault has_state() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"it keeps state, so the network already runs a step at a time. ",
                       "Run it as it is, or declare it with no state and no .stateful layer."});
  }
};

}  // namespace constshape::detail
