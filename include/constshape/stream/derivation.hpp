#pragma once

// Copies a graph that takes a whole clip into one that takes a hop. What a layer reads along time says what it needs:
// nothing, a ring buffer before it, or the whole clip. Only the operators whose options speak of time are named here.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/ops/attention/layer.hpp>
#include <constshape/ops/pad/layer.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/ops/slice/layer.hpp>
#include <constshape/stream/faults.hpp>
#include <constshape/stream/flow.hpp>
#include <constshape/stream/least_hop.hpp>

#include <cstdint>

namespace constshape::detail {

class Derivation {
 public:
  /// Fills `graph`, which is empty.
  constexpr Derivation(Graph& graph, const GraphView& clip, Axis time, std::int64_t hop)
      : graph_(graph), clip_(clip), faults_{clip, time, hop} {
    graph.record(faults_.of_request());
    Tensors inputs;
    for (int id = 0; id < clip.totals.inputs; ++id) {
      const int position = graph.fault() ? -1 : time_in_input(clip, id, time);
      const Tensor x = graph.input(resized(clip[id].shape, position, hop), clip[id].element);
      flows_.push_back({x, position < 0 ? 0 : hop, position});
      inputs.push_back(named(id, x));
    }
    for (int id = clip.totals.inputs; id < clip.size() && !graph.fault(); ++id) flows_.push_back(derive(id));
    Tensors outputs;
    for (int i = 0; i < clip.totals.outputs.count && !graph.fault(); ++i) {
      const Flow x = read(clip.output(i));
      ends.push_back(x.frames == 0 ? x : delayed(clip[clip.output(i)].where, x, least_lag(x, {})));
      outputs.push_back(named(clip.totals.inputs + i, ends[i].tensor));
    }
    if (graph.fault()) return;
    graph.set_outputs(outputs);
    graph.name_ports(inputs, outputs);
  }

  List<Flow> ends;  ///< For each output.

 private:
  static constexpr ShapeValue resized(ShapeValue shape, int position, std::int64_t extent) {
    if (position >= 0) shape[position] = extent;
    return shape;
  }

  constexpr Tensor named(int port, Tensor x) {
    const std::string_view name = clip_.port_name(port);
    const bool has_it = clip_.given_name(port).empty() && graph_.view().name(Graph::node_of(x)) == name;
    return has_it || name.empty() ? x : graph_.named(name, x);
  }

  constexpr Flow refuse(const Node& node, const Fault& why) {
    graph_.record(locate(why, node.kind, clip_.name(node), node.where));
    return {flows_[0].tensor};
  }

  /// A broadcast of a tensor that stands still is made when it is read, since its extent depends on the reader's.
  constexpr bool waits(int id) const { return clip_[id].op->repeats && flows_[id].frames == 0; }

  /// With a `time`, the tensor stands still and must be repeated for that many `frames`.
  // NOLINTNEXTLINE(misc-no-recursion): it follows a chain of broadcasts, each of which adds an axis or an extent.
  constexpr Flow read(int id, int time = -1, std::int64_t frames = 0) {
    const Node& node = clip_[id];
    if (flows_[id].frames < 0) return refuse(clip_[id - node.output], StreamFaults::last_state());
    if (time >= 0 && node.shape[time] == 1) time = -1;
    if (!waits(id)) return time < 0 ? flows_[id] : refuse(node, faults_.varies_along_time());
    const int source = time < 0 ? -1 : clip_.input_shape(node).position(node.shape.axis_at(time));
    Node made = node;
    made.shape = resized(node.shape, time, frames);
    return {emit(node, made, {read(clip_.input_of(node), source, frames).tensor}, !is_waiting_named(id))};
  }

  /// A broadcast that is made several times has its name only once.
  constexpr bool is_waiting_named(int id) const {
    return clip_[id].name.count > 0 && graph_.view().find(clip_.name(clip_[id])) >= 0;
  }

  template <class Options = NoOptions>
  constexpr Tensor emit(const Node& old, const Node& made, const Tensors& inputs, bool keeps_name = true,
                        const Options& options = {}) {
    const Name own = keeps_name ? Name(clip_.name(old)) : Name();
    const LayerName name(old.shares ? shared(own) : own, old.where);
    Draft layer(name, old.kind, *old.op, inputs.size() > 0 ? inputs[0] : anchor(old));
    for (int i = 1; i < inputs.size(); ++i) layer.add_input(inputs[i]);
    if constexpr (std::is_same_v<Options, NoOptions>)
      for (int i = 0; i < old.options.count; ++i) layer.add_options(clip_.words[old.options.first + i]);
    else
      layer.add_options(options);
    Node node = made;
    node.name = {};
    node.inputs = {layer.node.inputs.first, inputs.size()};
    node.options = layer.node.options;
    layer.node = node;
    return layer.commit();
  }

  /// A layer with no input still has an edge, to the tensor beside which it was declared.
  constexpr Tensor anchor(const Node& node) const {
    const Tensor beside = flows_[clip_.input_of(node)].tensor;
    return Graph::of(beside) ? beside : flows_[0].tensor;
  }

  /// `node` as it is in one run, in which it gives `frames` for the clip's `whole`.
  static constexpr Node for_one_run(Node node, int time, std::int64_t frames, std::int64_t whole) {
    node.macs = checked_mul(node.macs / whole, frames);
    node.shape = resized(node.shape, time, frames);
    return node;
  }

  constexpr Flow derive(int id) {
    const Node& node = clip_[id];
    if (uses_state(node)) return refuse(node, StreamFaults::has_state());
    if (node.output > 0) return later_tensor(id);
    int lead = 0;
    while (lead < node.inputs.count && flows_[clip_.input_of(node, lead)].frames == 0) ++lead;
    if (lead == node.inputs.count) return node.op->repeats ? Flow{} : Flow{emit(node, node, still_inputs(node))};

    const Flow x = read(clip_.input_of(node, lead));
    if (graph_.fault()) return x;
    const AxisMap map = x.time < 0 ? AxisMap{} : map_axis(clip_, node, x.time, lead);
    if (is<RecurrentOp>(node) && lead == 0 && x.time >= 0 && x.time == options<RecurrentOp>(node).time)
      return recur(node, x);
    if (map.kind > AxisMap::Kind::sliding) return frame_by_frame(node, -1, 1);
    if (has_weights(node) && has(node.axes, map.position) && node.shape[map.position] > 1)
      return refuse(node, faults_.varies_along_time());
    if (is<AttentionOp>(node) && map.position == node.shape.rank() - 2) return refuse(node, faults_.needs_clip(node));
    if (is<PadOp>(node)) return pad(node, x);
    if (is<SliceOp>(node)) return slice(node, x);
    if (is_windowed(node)) return is_transposed(node) ? spread(node, x) : slide(node, x);
    return map.kind == AxisMap::Kind::same ? frame_by_frame(node, map.position, x.frames) : resample(node, x, map);
  }

  template <class Op>
  constexpr typename Op::Options options(const Node& node) const {
    return LayerView{clip_, node}.options<typename Op::Options>();
  }

  constexpr Tensors still_inputs(const Node& node) {
    Tensors inputs;
    for (int i = 0; i < node.inputs.count; ++i) inputs.push_back(read(clip_.input_of(node, i)).tensor);
    return inputs;
  }

  /// It has the frames of its layer's first tensor if it has that axis. If not, it tells of the clip's end.
  constexpr Flow later_tensor(int id) {
    const Node& node = clip_[id];
    const Node& first = clip_[id - node.output];
    Flow flow = flows_[id - node.output];
    if (flow.time >= 0) {
      const int time = node.shape.position(first.shape.axis_at(flow.time));
      const bool moves = time >= 0 && node.shape[time] == first.shape[flow.time] && !is<RecurrentOp>(node);
      flow = moves ? Flow{{}, flow.frames, time, flow.lag} : Flow{{}, -1};
    }
    const LayerName name(first.shares ? shared(clip_.name(first)) : Name(clip_.name(first)), first.where);
    const Tensor last = flows_[id - 1].tensor;
    flow.tensor = Draft(name, node.kind, *node.op, last)
                      .commit_next(last, resized(node.shape, flow.time, flow.frames), node.element);
    return flow;
  }

  /// For a layer that looks at no other frame. Its inputs are delayed to the latest of them. With a `time` of -1, it
  /// loses that axis, which is right only where the clip and each run both have just one frame.
  constexpr Flow frame_by_frame(const Node& node, int time, std::int64_t frames) {
    std::int64_t lag = 0;
    for (int i = 0; i < node.inputs.count; ++i) {
      const Flow& x = flows_[clip_.input_of(node, i)];
      if (x.frames <= 0) continue;
      if (!keeps_step(node, i, time)) return refuse(node, faults_.needs_clip(node));
      if (x.frames != frames) return refuse(node, StreamFaults::rates_differ(frames, x.frames));
      lag = larger(lag, least_lag(x, {}));
    }
    Tensors inputs;
    for (int i = 0; i < node.inputs.count; ++i) {
      const int id = clip_.input_of(node, i);
      const Flow x = read(id, flows_[id].frames == 0 ? position_that_gives(node, i, time) : -1, frames);
      inputs.push_back(x.frames > 0 ? delayed(node.where, x, lag).tensor : x.tensor);
    }
    return {emit(node, time < 0 ? node : for_one_run(node, time, frames, node.shape[time]), inputs), frames, time, lag};
  }

  /// Whether each frame along `time` of the layer's tensor reads just the same frame of an input that moves.
  constexpr bool keeps_step(const Node& node, int input, int time) const {
    const Flow& x = flows_[clip_.input_of(node, input)];
    if (x.time < 0) return time < 0 || node.shape[time] == 1;
    if (time < 0) return x.frames == 1 && clip_.input_shape(node, input)[x.time] == 1;
    const AxisMap map = map_axis(clip_, node, x.time, input);
    return map.kind == AxisMap::Kind::same && map.position == time;
  }

  /// The axis of an input that runs along `time` of the layer's tensor, or -1.
  constexpr int position_that_gives(const Node& node, int input, int time) const {
    for (int position = 0; time >= 0 && position < clip_.input_shape(node, input).rank(); ++position)
      if (const AxisMap map = map_axis(clip_, node, position, input);
          map.kind <= AxisMap::Kind::sliding && map.position == time)
        return position;
    return -1;
  }

  /// The frames that a window reads in one run. The stride must divide them.
  constexpr Framed window(const Node& node, Flow x, const TimeWindow& w, bool can_close_up = false) {
    if (x.frames % w.stride != 0) return {refuse(node, faults_.bad_hop(w.stride, x.frames)).tensor, 1, 0};
    const bool pads_differ = x.padding.mode != PadMode::constant || x.padding.value != w.padding.value;
    if (x.padding.frames > 0 && w.padding.frames > 0 && pads_differ) x = delayed(node.where, x, least_lag(x, {}));
    return framed(node.where, x, w, least_lag(x, w), can_close_up);
  }

  static constexpr int window_along(const Node& node, int time) {
    return time - facts(node.shape.layout()).first_spatial;
  }

  /// A convolution or a pool.
  constexpr Flow slide(const Node& node, const Flow& x) {
    if (!has(spatial_axes(node.shape), x.time)) return frame_by_frame(node, x.time, x.frames);
    const PlacedWindow old = node.windows[window_along(node, x.time)];
    const bool takes_max = is_pool(node) && !node.pooling.average;
    const TimeWindow w{
        old.kernel, old.dilation, old.stride, {old.pad_before, PadMode::constant, takes_max ? minus_infinity : 0}};
    if (is_pool(node) && old.pad_before > 0 && (takes_max ? old.pad_before >= w.span() : !node.pooling.counts_pad))
      return refuse(node, StreamFaults::pool_ignores_padding());
    const Framed in = window(node, x, w, true);
    Node made = for_one_run(node, x.time, larger(1, x.frames / w.stride), node.shape[x.time]);
    made.windows[window_along(node, x.time)] = {old.kernel, old.stride, static_cast<int>(in.dilation), 0, 0};
    return {emit(node, made, {in.tensor}), made.shape[x.time], x.time, in.lag};
  }

  /// A transposed convolution. It is given the earlier frames that reach this run's outputs, and crops the rest.
  constexpr Flow spread(const Node& node, const Flow& x) {
    if (!has(spatial_axes(node.shape), x.time)) return frame_by_frame(node, x.time, x.frames);
    const PlacedWindow old = node.windows[window_along(node, x.time)];
    const int reach = (old.kernel - 1) * old.dilation;
    const int earlier = reach / old.stride;
    Flow padless = x.padding.frames > 0 ? delayed(node.where, x, least_lag(x, {})) : x;
    const TimeWindow w{earlier + 1, 1, 1, {earlier}};
    // With no earlier frames it still reads none from before the clip: its own outputs start after those.
    const Framed in = framed(node.where, padless, w, padless.lag, false);
    Node made = for_one_run(node, x.time, x.frames, clip_.input_shape(node)[x.time]);
    made.shape[x.time] = checked_mul(x.frames, old.stride);
    made.windows[window_along(node, x.time)] = {old.kernel, old.stride, old.dilation, earlier * old.stride,
                                                static_cast<int>(larger(0, reach + 1 - old.stride))};
    return {emit(node, made, {in.tensor}), made.shape[x.time], x.time, in.lag * old.stride + old.pad_before};
  }

  /// Any other layer that slides or repeats. It must read alike at the new size, and make no padding of its own.
  constexpr Flow resample(const Node& node, Flow x, const AxisMap& map) {
    const bool repeats = map.advance == 1 && map.first == 0 && map.last == 0;
    const bool is_global = node.op->family == Family::sampling && node.shape[map.position] == 1;
    if (is_global || node.inputs.count > 1 || map.advance < 1 || map.first < 0 || (map.period > 1 && !repeats))
      return refuse(node, faults_.needs_clip(node));
    const Framed in = window(node, x, {map.last + 1 + (map.taps - 1) * map.spacing, 1, map.advance});
    const std::int64_t frames = checked_mul(larger(1, x.frames / map.advance), map.period);
    const Tensor y = emit(node, for_one_run(node, map.position, frames, node.shape[map.position]), {in.tensor});
    if (graph_.fault()) return x;
    const AxisMap now = map_axis(graph_.view(), Graph::node_of(y), x.time);
    if (now.advance != map.advance || now.period != map.period || now.first != map.first || now.last != map.last)
      return refuse(node, faults_.needs_clip(node));
    return {y, frames, map.position, checked_mul(in.lag, map.period)};
  }

  /// Its frames before the clip are left to the ring buffer of the next layer, so that they add no latency.
  constexpr Flow pad(const Node& node, Flow x) {
    auto o = options<PadOp>(node);
    const std::int64_t before = o.before[x.time];
    o.before[x.time] = 0;
    const Node made = for_one_run(node, x.time, x.frames, node.shape[x.time]);
    const bool pads_others = made.shape != shape_in(x.tensor);
    if (x.padding.frames > 0 && (before > 0 || pads_others)) x = delayed(node.where, x, least_lag(x, {}));
    if (pads_others) x.tensor = emit(node, made, {x.tensor}, true, o);
    if (before > 0) x = {x.tensor, x.frames, x.time, x.lag - before, {before, o.mode, o.value}};
    return x;
  }

  /// Where it starts is a lag, and where it ends means nothing to a stream.
  constexpr Flow slice(const Node& node, const Flow& x) {
    auto o = options<SliceOp>(node);
    if (o.step[x.time] < 0) return refuse(node, faults_.needs_clip(node));
    const Framed in = window(node, x, {.stride = o.step[x.time], .padding = {-o.first[x.time]}});
    o.first[x.time] = 0;
    const Node made = for_one_run(node, x.time, larger(1, x.frames / o.step[x.time]), node.shape[x.time]);
    if (made.shape[x.time] == 1) o.step[x.time] = 1;
    bool changes = made.shape != shape_in(in.tensor);
    for (const std::int64_t step : o.step) changes = changes || step < 0;
    return {changes ? emit(node, made, {in.tensor}, true, o) : in.tensor, made.shape[x.time], x.time, in.lag};
  }

  /// It keeps its state, and waits for the clip's first frame.
  constexpr Flow recur(const Node& node, Flow x) {
    auto o = options<RecurrentOp>(node);
    if (o.backwards != 0 || o.last_only != 0 || o.first == FirstState::given)
      return refuse(node, StreamFaults::recurrence(o.backwards != 0, o.last_only != 0));
    x = delayed(node.where, x, least_lag(x, {}));
    o.first = FirstState::kept;
    o.skipped = static_cast<int>(smaller(x.lag, max_engine_elements));
    Node made = for_one_run(node, x.time, x.frames, node.shape[x.time]);
    made.state = RecurrentOp::kept_words(o, o.batch < 0 ? 1 : node.shape[o.batch]);
    return {emit(node, made, {x.tensor}, true, o), x.frames, x.time, x.lag};
  }

  Graph& graph_;
  GraphView clip_;
  StreamFaults faults_;
  List<Flow> flows_;  ///< For each node of the clip's graph. Its `frames` are -1 if a stream has no such tensor.
};

}  // namespace constshape::detail
