#pragma once

// The layers that look at other frames than their own, or whose options speak of time. Each is given its one input.

#include <constshape/ops/pad/layer.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/ops/slice/layer.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/stream/copier.hpp>
#include <constshape/stream/faults.hpp>
#include <constshape/stream/flow.hpp>
#include <constshape/stream/time_map.hpp>

#include <cstdint>

namespace constshape::detail {

struct AcrossFrames {
  const Copier& copier;
  const StreamFaults& faults;
  const Node& node;

  /// A convolution or a pool.
  constexpr Flow slide(const Flow& x) const {
    const PlacedWindow old = node.windows[window_along(x.time)];
    const bool takes_max = is_pool(node) && !node.pooling.average;
    const TimeWindow w{
        old.kernel, old.dilation, old.stride, {old.pad_before, PadMode::constant, takes_max ? minus_infinity : 0}};
    if (is_pool(node) && old.pad_before > 0 && (takes_max ? old.pad_before >= w.span() : !node.pooling.counts_pad))
      return refuse(x, StreamFaults::pool_ignores_padding());
    const Framed in = window(x, w, true);
    const Node made = with_window(in_one_run(x.time, x.frames / w.stride), x.time,
                                  {old.kernel, old.stride, static_cast<int>(in.dilation), 0, 0});
    return {copier.add(made, {in.tensor}), made.shape[x.time], x.time, in.lag};
  }

  /// A transposed convolution. It is given the earlier frames that reach this run's outputs, and crops the rest.
  constexpr Flow spread(Flow x) const {
    const PlacedWindow old = node.windows[window_along(x.time)];
    const int reach = (old.kernel - 1) * old.dilation;
    const int earlier = reach / old.stride;
    x = written_out(node.where, x);
    const Framed in = framed(node.where, x, {earlier + 1, 1, 1, {earlier}}, x.lag, false);
    Node made = with_window(for_one_run(node, x.time, x.frames, copier.clip.input_shape(node)[x.time]), x.time,
                            {old.kernel, old.stride, old.dilation, earlier * old.stride,
                             static_cast<int>(larger(0, reach + 1 - old.stride))});
    made.shape[x.time] = checked_mul(x.frames, old.stride);
    return {copier.add(made, {in.tensor}), made.shape[x.time], x.time, in.lag * old.stride + old.pad_before};
  }

  /// Any other layer that slides or repeats. It must make no padding of its own, and read alike at the new size.
  constexpr Flow resample(const Flow& x, const AxisMap& map) const {
    const std::int64_t span = map.last + 1 + (map.taps - 1) * map.spacing;
    const std::int64_t outputs = node.shape[map.position];
    const bool is_global = node.op->family == Family::sampling && outputs == 1;
    if (is_global || node.inputs.count > 1 || map.advance < 1 || map.first < 0 ||
        (map.period > 1 && (map.advance > 1 || span > 1)) ||
        outputs != (divide_down(copier.clip.input_shape(node)[x.time] - span, map.advance) + 1) * map.period)
      return refuse(x, faults.needs_clip(node));
    const Framed in = window(x, {span, 1, map.advance});
    const Node made = in_one_run(map.position, checked_mul(x.frames / map.advance, map.period));
    const Tensor y = copier.add(made, {in.tensor});
    if (copier.graph.fault()) return x;
    const AxisMap now = node.op->view ? map : time_map(copier.graph.view(), Graph::node_of(y), x.time);
    if (now.advance != map.advance || now.period != map.period || now.first != map.first || now.last != map.last)
      return refuse(x, faults.needs_clip(node));
    if (!copier.has_same_weights(node, y)) return refuse(x, faults.varies_along_time());
    return {y, made.shape[map.position], map.position, checked_mul(in.lag, map.period)};
  }

  /// Its frames before the clip are left to the ring buffer of the next layer, so that they add no latency.
  constexpr Flow pad(Flow x) const {
    auto o = copier.options<PadOp>(node);
    const std::int64_t before = o.before[x.time];
    o.before[x.time] = 0;
    const Node made = in_one_run(x.time, x.frames);
    const bool pads_others = made.shape != shape_in(x.tensor);
    if (before > 0 || pads_others) x = written_out(node.where, x);
    if (pads_others) x.tensor = copier.add(made, {x.tensor}, o);
    if (before > 0) x = {x.tensor, x.frames, x.time, x.lag - before, {before, o.mode, o.value}};
    return x;
  }

  /// Where it starts is a lag, and where it ends means nothing to a stream.
  constexpr Flow slice(const Flow& x) const {
    auto o = copier.options<SliceOp>(node);
    if (o.step[x.time] < 0) return refuse(x, faults.needs_clip(node));
    const Framed in = window(x, {.stride = o.step[x.time], .padding = {-o.first[x.time]}});
    o.first[x.time] = 0;
    const Node made = in_one_run(x.time, x.frames / o.step[x.time]);
    if (made.shape[x.time] == 1) o.step[x.time] = 1;
    bool changes = made.shape != shape_in(in.tensor);
    for (const std::int64_t step : o.step) changes = changes || step < 0;
    Flow y{changes ? copier.add(made, {in.tensor}, o) : in.tensor, made.shape[x.time], x.time, in.lag};
    y.is_picked = x.is_picked || (node.shape[x.time] == 1 && copier.clip.input_shape(node)[x.time] > 1);
    return y;
  }

  /// A recurrent layer keeps its state, and waits for the clip's first frame.
  constexpr Flow recur(Flow x) const {
    auto o = copier.options<RecurrentOp>(node);
    if (o.backwards != 0 || o.last_only != 0 || o.first == FirstState::given)
      return refuse(x, StreamFaults::recurrence(o.backwards != 0, o.last_only != 0));
    x = written_out(node.where, x);
    o.first = FirstState::kept;
    o.skipped = static_cast<int>(smaller(x.lag, max_engine_elements));
    Node made = in_one_run(x.time, x.frames);
    made.state = RecurrentOp::kept_words(o, o.batch < 0 ? 1 : node.shape[o.batch]);
    return {copier.add(made, {x.tensor}, o), x.frames, x.time, x.lag};
  }

 private:
  constexpr Flow refuse(const Flow& x, const Fault& why) const {
    copier.refuse(node, why);
    return x;
  }

  /// After a bad hop, there may be no whole frame.
  constexpr Node in_one_run(int time, std::int64_t frames) const {
    return for_one_run(node, time, larger(1, frames), node.shape[time]);
  }

  constexpr int window_along(int time) const { return time - facts(node.shape.layout()).first_spatial; }

  /// Its pads are then no longer those that its own policy would choose.
  constexpr Node with_window(Node made, int time, const PlacedWindow& w) const {
    PlacedWindow& old = made.windows[window_along(time)];
    if (old.pad_before != w.pad_before || old.pad_after != w.pad_after) made.policy = TorchDown::name;
    old = w;
    return made;
  }

  /// The frames that a window reads in one run. The stride must divide them.
  constexpr Framed window(Flow x, const TimeWindow& w, bool can_close_up = false) const {
    if (x.frames % w.stride != 0) return {refuse(x, faults.bad_hop(w.stride, x.frames)).tensor, 1, 0};
    const bool pads_differ = x.padding.mode != PadMode::constant || x.padding.value != w.padding.value;
    if (w.padding.frames > 0 && pads_differ) x = written_out(node.where, x);
    return framed(node.where, x, w, least_lag(x, w), can_close_up);
  }
};

}  // namespace constshape::detail
