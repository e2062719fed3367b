#pragma once

// Why a network cannot be a stream, and what to do about it.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/ops/reshape/layer.hpp>
#include <constshape/stream/least_hop.hpp>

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
    if (hop >= 1 && hop <= max_window_number) return {};
    return make_fault(FaultKind::bad_option, {"the hop of a Stream is ", say(hop, Label::value),
                                              ". Keep it within 1 and ", say(max_window_number, Label::limit), "."});
  }

  constexpr Fault bad_hop(std::int64_t stride, std::int64_t frames) const {
    return make_fault(FaultKind::bad_hop, {"a hop of ", say(hop, Label::value), " gives it ", say(frames, Label::got),
                                           " frames in each run, which its stride of ", say(stride, Label::divisor),
                                           " does not divide. Make the hop a multiple of ",
                                           say(least_hop(clip, time), Label::expected), "."});
  }

  constexpr Fault needs_clip(const Node& node) const {
    const char* way_out =
        "Put a layer with a window in its place, such as conv or avg_pool, or end the network before it.";
    if (is<ReshapeOp>(node))
      way_out =
          "For flatten and dense, write a conv whose kernel is as long as the clip, or end the network before it.";
    else if (node.op->family == Family::sampling)
      way_out = "Give it a fixed window, as avg_pool with a .kernel has, or end the network before it.";
    return make_fault(
        FaultKind::needs_whole_clip,
        {"a Stream along ", say(time), " has one hop at a time, and this layer needs the whole clip. ", way_out});
  }

  constexpr Fault varies_along_time() const {
    return make_fault(FaultKind::needs_whole_clip,
                      {"its values depend on the position in the clip, and a Stream along ", say(time),
                       " outlasts any clip. Make it the same at every position, or pass it in as an input."});
  }

  static constexpr Fault rates_differ(std::int64_t first, std::int64_t second) {
    return make_fault(FaultKind::needs_whole_clip,
                      {"in a Stream, its inputs would bring ", say(first, Label::first), " and ",
                       say(second, Label::second), " frames in each run. Give both branches the same stride."});
  }

  static constexpr Fault pool_ignores_padding() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"it leaves the padding before the clip out of its windows, which a Stream cannot do. ",
                       "Remove that padding, or write it out with pad."});
  }

  static constexpr Fault recurrence(bool backwards, bool last_only) {
    const char* why = "it is given its first state, and in a Stream it keeps its own. Leave the first state out.";
    if (last_only) why = "it gives only the clip's last step, and a Stream has none. Remove .last_only.";
    if (backwards) why = "it starts from the clip's end, and a Stream has none. Train it with Direction::forward.";
    return make_fault(FaultKind::needs_whole_clip, {why});
  }

  static constexpr Fault last_state() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"one of its later tensors, which tells of the whole clip, is used. ",
                       "A Stream has no end: use the layer's first tensor."});
  }

  static constexpr Fault has_state() {
    return make_fault(FaultKind::needs_whole_clip,
                      {"it keeps state, so the network already runs a step at a time. ",
                       "Run it as it is, or derive the Stream from a network with no state."});
  }
};

}  // namespace constshape::detail
