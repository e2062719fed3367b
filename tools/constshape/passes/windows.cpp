// What belongs to a convolution or a pool: the axis that made it 2-D, the pad before it, its dilation and its policy.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

int first_spatial_axis(const Node& node) { return node.graph->dialect.channels == Channels::first ? 2 : 1; }

/// A copy of a convolution or a pool, to be changed and added anew.
struct Draft {
  explicit Draft(Node of)
      : node(std::move(of)),
        conv(std::get_if<Conv>(&node.op)),
        pool(std::get_if<Pool>(&node.op)),
        window(conv ? conv->window : pool->window),
        x(node.inputs[0]),
        first(first_spatial_axis(node)) {}
  Draft(const Draft&) = delete;

  Tensor add() const { return make(node.op, node.inputs, node.label); }
  int rank() const { return static_cast<int>(window.kernel.size()); }
  WindowOp op() const { return pool ? WindowOp::pool : (conv->transposed ? WindowOp::conv_transpose : WindowOp::conv); }
  Window along(int axis) const { return window.along(axis, x->extent(first + axis)); }
  bool has_policy(const AnyPolicy& policy) const { return window.policy.name == policy.name; }

  Node node;
  Conv* conv;
  Pool* pool;
  Sliding& window;
  Tensor& x;
  int first;
};

bool has_window(const Node& node) {
  return node.window() != nullptr && node.inputs[0]->extents.size() == node.window()->kernel.size() + 2;
}

/// Whether a reshape has added this axis to a tensor of three.
bool is_widened(Tensor x, int axis) { return x->rank() == 4 && unshaped(x)->extents == without_axis(x->extents, axis); }

/// TensorFlow makes a 1-D layer of a 2-D one, between reshapes that add and remove an axis.
Tensor window_in_1d(const Node& node) {
  Draft layer(node);
  Sliding& window = layer.window;
  const auto* turn = layer.x->as<Transpose>();
  const Tensor wide = turn ? layer.x->inputs[0] : layer.x;
  for (int i = 0; i < 2 && layer.rank() == 2 && wide->as<Reshape>(); ++i) {
    const Window along = layer.along(i);
    Positions order = turn ? turn->order : in_order(4);
    const int axis = layer.first + i;
    const int unit = at(order, axis);
    const bool converted = node.graph->dialect.tensorflow && i == 0 && layer.along(1).input > 1;
    if (along.input != 1 || along.kernel != 1 || along.pad_before != 0 || along.pad_after != 0 ||
        place(window.policy, layer.op(), along).output != 1 || (!converted && !is_widened(wide, unit)))
      continue;
    order.erase(order.begin() + axis);
    for (int& other : order) other -= other > unit ? 1 : 0;
    layer.x = transpose(reshape(wide, without_axis(wide->extents, unit)), order);
    for (Extents* list :
         {&window.kernel, &window.stride, &window.dilation, &window.before, &window.after, &window.output_padding})
      if (!list->empty()) *list = without_axis(*list, i);
    const Tensor y = layer.add();
    return reshape(y, with_unit_axes(y->extents, {axis}));
  }
  return {};
}

/// The functions between two such layers then lose that axis too, so that they fuse into the first.
Tensor elementwise_in_1d(const Node& node, int axis) {
  const auto lead = std::ranges::find_if(node.inputs, [](Tensor x) { return !x->is_constant(); });
  if (lead == node.inputs.end()) return {};
  const Extents& wide = (*lead)->extents;
  const auto fits = [&](Tensor x) {
    return x->is_constant() ? common_extents(x->extents, wide) == wide : x->extents == wide && is_widened(x, axis);
  };
  if (!std::ranges::all_of(node.inputs, fits)) return {};
  Tensors operands = node.inputs;
  for (Tensor& x : operands)
    if (const int own = axis + x->rank() - 4; own >= 0) x = reshape(x, without_axis(x->extents, own));
  return reshape(make(node.op, operands, node.label), wide);
}

/// Takes over the border that a Pad adds, if that leaves the result the same.
bool absorb_pad(Draft& layer) {
  const Pad* border = layer.x->as<Pad>();
  if (border == nullptr || border->mode != PadMode::constant || layer.op() == WindowOp::conv_transpose ||
      (!layer.has_policy(TorchDown{}) && !layer.has_policy(TfValid{})))
    return false;
  Sliding wider = layer.window;
  const bool is_max = layer.pool != nullptr && layer.pool->reduction == Reduction::max;
  for (int axis = 0; axis < layer.x->rank(); ++axis) {
    const int i = axis - layer.first;
    if (at(border->before, axis) == 0 && at(border->after, axis) == 0) continue;
    if (i < 0 || i >= layer.rank()) return false;
    const std::int64_t most =
        std::max(at(wider.before, i) += at(border->before, axis), at(wider.after, i) += at(border->after, axis));
    if (is_max && most >= at(wider.kernel, i)) return false;  // A window of nothing but padding has no maximum.
  }
  // TensorFlow's own maximum starts from the lowest float.
  const double lowest = layer.node.graph->dialect.tensorflow ? -FLT_MAX : -HUGE_VAL;
  if (!(is_max ? border->value.real <= lowest : border->value.real == 0)) return false;
  if (layer.pool && !is_max) {
    if (layer.window.is_padded() && layer.pool->counts_pad != true) return false;
    layer.pool->counts_pad = true;
  }
  layer.window = wider;
  layer.window.policy = TorchDown{};
  layer.x = layer.x->inputs[0];
  return true;
}

/// Converters work the pads of "same" and "causal" out, and write none for "valid".
bool recover_tensorflow_policy(Draft& layer) {
  Sliding& window = layer.window;
  const bool counts_pad =
      layer.pool != nullptr && layer.pool->counts_pad == true && (window.is_padded() || !window.policy.takes_pads);
  if (!layer.node.graph->dialect.tensorflow || counts_pad || layer.has_policy(TfSame{}) ||
      layer.has_policy(TfValid{}) || layer.has_policy(Causal{}))
    return false;
  const auto adopt = [&](const AnyPolicy& candidate) {
    for (int i = 0; i < layer.rank(); ++i) {
      Window bare = layer.along(i);
      bare.pad_before = bare.pad_after = 0;
      const Placed ours = place(window.policy, layer.op(), layer.along(i));
      const Placed theirs = place(candidate, layer.op(), bare);
      if (ours.output != theirs.output || ours.window.pad_before != theirs.window.pad_before ||
          ours.window.pad_after != theirs.window.pad_after)
        return false;
    }
    window.policy = candidate;
    window.before = window.after = Extents(window.kernel.size());
    return true;
  };
  return (window.may_be_same && adopt(TfSame{})) || (!window.is_padded() && adopt(TfValid{})) ||
         (layer.op() == WindowOp::conv && layer.rank() == 1 && adopt(Causal{}));
}

/// If it convolves pixels that have been dealt out to a larger batch, it gets the same window over them as they were.
bool undeal(Draft& layer) {
  const auto* deal = layer.x->as<BatchShuffle>();
  Sliding& window = layer.window;
  if (deal == nullptr || deal->to_space || layer.op() != WindowOp::conv || !all_equal(window.stride, 1) ||
      !all_equal(window.dilation, 1) || (!layer.has_policy(TfValid{}) && !all_equal(window.kernel, 1)))
    return false;
  window = {TorchDown{}, window.kernel, window.stride, deal->block, deal->before, deal->after};
  layer.x = layer.x->inputs[0];
  return true;
}

/// TensorFlow dilates by dealing the pixels out to a larger batch, convolving that, and gathering them again.
Tensor dilated(Tensor dealt, const BatchShuffle& gathering) {
  const bool activated = dealt->is<Elementwise>() && dealt->inputs.size() == 1;
  const Tensor conv = activated ? dealt->inputs[0] : dealt;
  if (!conv->is<Conv>()) return {};
  Draft layer(*conv);
  if (!undeal(layer) || layer.window.dilation != gathering.block) return {};
  for (int i = 0; i < layer.rank(); ++i) {
    at(layer.window.before, i) -= at(gathering.before, i);
    at(layer.window.after, i) -= at(gathering.after, i);
    if (at(layer.window.before, i) < 0 || at(layer.window.after, i) < 0) return {};
  }
  layer.window.may_be_same = layer.window.is_padded();
  return activated ? make(dealt->op, {layer.add()}, dealt->label) : layer.add();
}

/// A dilated window that does not fit has its fault put in the user's terms, without the pads that fill the last block.
void report_dilated_fault(const Draft& layer) {
  const auto overhangs = [&](int axis) { return layer.along(axis).span() < 0; };
  if (!layer.has_policy(TfValid{}) || std::ranges::none_of(positions_from(0, layer.rank()), overhangs)) return;
  Draft whole(layer.node);
  if (!undeal(whole)) return;
  if (all_equal(whole.window.before, 0)) whole.window.after = whole.window.before;
  whole.add();
}

}  // namespace

Tensor narrow_to_1d(const Node& node) {
  if (has_window(node)) return window_in_1d(node);
  for (int i = 0; i < 2 && node.as<Elementwise>(); ++i)
    if (const Tensor y = elementwise_in_1d(node, first_spatial_axis(node) + i)) return y;
  return {};
}

Tensor fuse_window(const Node& node) {
  if (const auto* op = node.as<BatchShuffle>(); op && op->to_space) return dilated(node.inputs[0], *op);
  if (!has_window(node)) return {};
  Draft layer(node);
  report_dilated_fault(layer);
  return absorb_pad(layer) || recover_tensorflow_policy(layer) ? layer.add() : Tensor();
}

}  // namespace constshape::tool::ir
