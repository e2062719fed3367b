#pragma once

// Copies a graph that takes a whole clip into one that takes a hop. What a layer reads along time says what it needs:
// nothing, a ring buffer before it, or the whole clip.

#include <constshape/stream/stills.hpp>
#include <constshape/stream/windows.hpp>

#include <cstdint>

namespace constshape::detail {

class Derivation {
 public:
  /// Fills `graph`, which is empty.
  constexpr Derivation(Graph& graph, const GraphView& clip, Axis time, std::int64_t hop)
      : copier_{graph, clip}, clip_(clip), faults_{clip, time, hop} {
    graph.record(faults_.of_request());
    Tensors inputs;
    for (int id = 0; id < clip.totals.inputs; ++id) {
      const int position = graph.fault() ? -1 : time_in_input(clip, id, time);
      const Tensor x = graph.input(with_extent(clip[id].shape, position, hop), clip[id].element);
      flows_.push_back({x, position < 0 ? 0 : hop, position});
      inputs.push_back(named(id, x));
    }
    for (int id = clip.totals.inputs; id < clip.size() && !graph.fault(); ++id) flows_.push_back(derive(id));
    Tensors outputs;
    for (int i = 0; i < clip.totals.outputs.count && !graph.fault(); ++i) {
      ends.push_back(end_of(clip.output(i)));
      outputs.push_back(named(clip.totals.inputs + i, ends[i].tensor));
    }
    if (graph.fault()) return;
    graph.set_outputs(outputs);
    graph.name_ports(inputs, outputs);
  }

  List<Flow> ends;  ///< For each output.

 private:
  /// A port that goes by its layer's name keeps that, though the stream may have no such layer.
  constexpr Tensor named(int port, Tensor x) const {
    const std::string_view name = clip_.port_name(port);
    bool is_lost = !name.empty() && copier_.graph.view().find(name) < 0;
    for (int other = 0; is_lost && other < clip_.ports(); ++other)
      is_lost = other == port || clip_.port_name(other) != name;
    return is_lost || !clip_.given_name(port).empty() ? copier_.graph.named(name, x) : x;
  }

  constexpr Flow refuse(const Node& node, const Fault& why) const {
    copier_.refuse(node, why);
    return flows_[0];
  }

  constexpr Flow read(int id) const {
    return flows_[id].tells_of_clip ? refuse(clip_[id - clip_[id].output], StreamFaults::last_state()) : flows_[id];
  }

  constexpr Flow end_of(int id) const {
    const Flow x = read(id);
    if (!x.moves()) return {Stills{copier_, flows_}.repeated(id, clip_[id].shape)};
    const Flow end = written_out(clip_[id].where, x);
    const std::int64_t clip_frames = clip_[0].shape.extent(faults_.time);
    return checked_mul(end.lag, faults_.hop) / end.frames < clip_frames ? end
                                                                        : refuse(clip_[id], faults_.past_the_end());
  }

  constexpr Flow derive(int id) const {
    const Node& node = clip_[id];
    if (uses_state(node)) return refuse(node, StreamFaults::has_state());
    if (node.output > 0) return later_tensor(id);
    int lead = -1;
    for (int i = node.inputs.count - 1; i >= 0; --i)
      if (read(clip_.input_of(node, i)).moves()) lead = i;
    if (copier_.graph.fault()) return flows_[0];
    if (lead < 0) return {Stills{copier_, flows_}.copy(node)};

    const Flow& x = flows_[clip_.input_of(node, lead)];
    const AxisMap map = time_map(clip_, node, x.time, lead);
    const AcrossFrames layer{copier_, faults_, node};
    if (is<RecurrentOp>(node) && lead == 0 && x.time >= 0 && x.time == copier_.options<RecurrentOp>(node).time)
      return layer.recur(x);
    if (map.kind > AxisMap::Kind::sliding) return frame_by_frame(node, -1, 1);
    if (is<PadOp>(node)) return layer.pad(x);
    if (is<SliceOp>(node)) return layer.slice(x);
    if (is_windowed(node) && has(spatial_axes(node.shape), x.time))
      return is_transposed(node) ? layer.spread(x) : layer.slide(x);
    if (map.kind == AxisMap::Kind::sliding) return layer.resample(x, map);
    if (node.op->view) {  // Any padding can still wait for a ring buffer.
      Flow y = x;
      y.tensor = copier_.add(for_one_run(node, map.position, x.frames, 1), {x.tensor});
      y.time = map.position;
      return y;
    }
    return is_causal_attention(node, map.position) ? refuse(node, faults_.needs_clip(node))
                                                   : frame_by_frame(node, map.position, x.frames);
  }

  /// Its queries read other keys at each position.
  constexpr bool is_causal_attention(const Node& node, int time) const {
    return is<AttentionOp>(node) && time == node.shape.rank() - 2 &&
           map_axis(clip_, node, time, 1).kind != AxisMap::Kind::mixing;
  }

  /// It has the frames of its layer's first tensor if it has that axis. If not, it tells of the whole clip.
  constexpr Flow later_tensor(int id) const {
    const Node& node = clip_[id];
    const Node& first = clip_[id - node.output];
    Flow flow = flows_[id - node.output];
    if (flow.time >= 0) {
      int time = node.shape.position(first.shape.axis_at(flow.time));
      if (is<RecurrentOp>(node)) time = Graph::node_of(flow.tensor).state > 0 ? -1 : 0;  // Or else time is its batch.
      const bool moves = time >= 0 && node.shape[time] == first.shape[flow.time];
      flow = moves ? Flow{{}, flow.frames, time, flow.lag} : Flow{.tensor = {}, .tells_of_clip = true};
    }
    flow.tensor =
        copier_.add_later(first, flows_[id - 1].tensor, with_extent(node.shape, flow.time, flow.frames), node.element);
    return flow;
  }

  /// For a layer that looks at no other frame. Its inputs are delayed to the latest of them. With a `time` of -1, it
  /// loses that axis, which is right only where the clip and each run both have just one frame.
  constexpr Flow frame_by_frame(const Node& node, int time, std::int64_t frames) const {
    std::int64_t lag = 0;
    const Flow* picked = nullptr;
    for (int i = 0; i < node.inputs.count; ++i) {
      const Flow& x = flows_[clip_.input_of(node, i)];
      if (!x.moves()) continue;
      if (!keeps_step(node, i, time)) return refuse(node, faults_.needs_clip(node, x));
      if (x.frames != frames) return refuse(node, StreamFaults::rates_differ(frames, x.frames));
      if (x.is_picked && picked != nullptr && picked->lag != x.lag) return refuse(node, StreamFaults::unrolled());
      if (x.is_picked) picked = &x;
      lag = larger(lag, least_lag(x, {}));
    }
    Tensors inputs;
    for (int i = 0; i < node.inputs.count; ++i) {
      const Flow& x = flows_[clip_.input_of(node, i)];
      inputs.push_back(x.moves() ? delayed(node.where, x, lag).tensor : still_input(node, i, time, frames));
    }
    const Tensor y = copier_.add(time < 0 ? node : for_one_run(node, time, frames, node.shape[time]), inputs);
    if (time >= 0 && !copier_.graph.fault()) check_copy(node, y, time);
    return {.tensor = y, .frames = frames, .time = time, .lag = lag, .is_picked = picked != nullptr};
  }

  /// Whether each frame along `time` of the layer's tensor reads just the same frame of an input that moves.
  constexpr bool keeps_step(const Node& node, int input, int time) const {
    const Flow& x = flows_[clip_.input_of(node, input)];
    if (x.time < 0) return time < 0 || node.shape[time] == 1;
    const std::int64_t extent = clip_.input_shape(node, input)[x.time];
    if (time < 0) return x.frames == 1 && extent == 1;
    const AxisMap map = time_map(clip_, node, x.time, input);
    return map.kind == AxisMap::Kind::same && map.position == time && extent == node.shape[time];
  }

  /// It is repeated for each of a run's frames, so it must be the same for all of the clip's.
  constexpr Tensor still_input(const Node& node, int input, int time, std::int64_t frames) const {
    const int id = clip_.input_of(node, input);
    const Stills stills{copier_, flows_};
    ShapeValue shape = clip_[id].shape;
    for (int position = 0; time >= 0 && position < shape.rank(); ++position) {
      const AxisMap map = map_axis(clip_, node, position, input);
      if (map.kind > AxisMap::Kind::sliding || map.position != time) continue;
      if (!stills.is_uniform(id, position)) return refuse(node, faults_.meets_varying(clip_[id])).tensor;
      shape[position] = frames;
    }
    return stills.repeated(id, shape);
  }

  /// Weights may have a size that follows the clip's. And along an axis of one frame, any layer seems to look at no
  /// other.
  constexpr void check_copy(const Node& node, Tensor copy, int time) const {
    if ((node.op->listed || has(node.axes, time)) && !copier_.has_same_weights(node, copy))
      copier_.refuse(node, faults_.varies_along_time());
    for (int i = 0; node.shape[time] == 1 && i < node.inputs.count; ++i)
      if (const int position = flows_[clip_.input_of(node, i)].time;
          position >= 0 &&
          time_map(copier_.graph.view(), Graph::node_of(copy), position, i).kind != AxisMap::Kind::same)
        copier_.refuse(node, faults_.needs_clip(node));
  }

  Copier copier_;
  GraphView clip_;
  StreamFaults faults_;
  List<Flow> flows_;  ///< For each node of the clip's graph.
};

}  // namespace constshape::detail
