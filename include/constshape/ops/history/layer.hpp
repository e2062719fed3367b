#pragma once

// The ring buffers that a `Stream` puts before its windows. Users do not call this layer.

#include <constshape/graph/draft.hpp>
#include <constshape/primitives/frame_choice.hpp>

#include <cstdint>

namespace constshape::detail {

/// `Node::axes` is time. With no axis, the whole tensor is one frame.
struct HistoryOp : MoveOp {
  static constexpr OperatorId id = operator_id("history");

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    return has(layer.node.axes, position) ? AxisMap{} : same_cell(position);
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    return {.kind = Int8Kind::pad, .scale = Scale::input, .number = layer.options<FrameChoice>().value};
  }
};

/// `time` is the position of that axis, or -1.
constexpr Tensor history(const LayerName& name, Tensor x, int time, const FrameChoice& choice) {
  Draft layer(name, "history", operator_of<HistoryOp>, x);
  Node& node = layer.node;
  if (time >= 0) {
    node.axes = only(time);
    node.shape[time] = 1;
  }
  node.state = state_words(checked_add(checked_mul(bytes_of(node), choice.kept), sizeof(RingHeader)));
  if (time >= 0) node.shape[time] = std::int64_t{choice.runs} * choice.run_length;
  layer.add_options(choice);
  return layer.commit();
}

/// One frame of such a layer. In its ring, an image's frame has its channels last.
constexpr ShapeValue frame_shape(const Node& node) { return keep_only(node.shape, ~node.axes); }

}  // namespace constshape::detail
