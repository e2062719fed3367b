#pragma once

// Tensors that last from one run to the next.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/agreement.hpp>

#include <cstdint>

namespace constshape {
namespace detail {

/// It has no input. In int8 its record is a pad's: the element that stands for 0.
struct StateOp : MoveOp {
  static constexpr OperatorId id = operator_id("state");
  static constexpr Traits traits{.family = Family::source, .awaits_update = true};
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::pad}; }
};

/// Its own tensor is one element, which nothing writes or reads.
struct UpdateOp : MoveOp {
  static constexpr OperatorId id = operator_id("update_state");
  static constexpr Traits traits{.updates = true};
  static constexpr AxisMap reads(const LayerView& /*layer*/, int /*position*/) { return {AxisMap::Kind::mixing}; }
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::pad, Scale::input}; }
};

}  // namespace detail

/// A tensor that the engine keeps between runs: what the last run gave to `update_state`, and zeros at first. `beside`
/// is any tensor of the network. In int8 it has a scale and a zero point of its own.
constexpr Tensor state(const LayerName& name, Tensor beside, const ShapeValue& shape,
                       Element element = Element::float32) {
  detail::Draft layer(name, "state", detail::operator_of<detail::StateOp>, beside);
  if (name.view().empty()) return layer.refuse(FaultKind::bad_name, {"engines find state by name. Give it one."});
  if (!detail::is_sound(shape)) return layer.refuse(detail::unsound(shape));
  layer.node.element = element;
  layer.node.inputs.count = 0;
  layer.node.shape = shape;
  layer.node.state = detail::state_words(detail::bytes_of(layer.node));
  return layer.commit();
}

/// Gives a state its value for the next run. Each state takes one update, of its own shape and element type. For the
/// rest of this run, `kept` still holds the old value.
constexpr void update_state(Tensor kept, Tensor next, SourceLine at = SourceLine::here()) {
  using detail::Label;
  const LayerName name(at);
  detail::Draft layer(name, "update_state", detail::operator_of<detail::UpdateOp>, next);
  if (!detail::Graph::of(next) && detail::Graph::of(kept))
    detail::Graph::of(kept)->record(detail::Graph::why_lost(next));
  if (layer.follows_fault() || !layer.needs_tensor(kept)) return;
  detail::Graph& graph = *detail::Graph::of(kept);
  const detail::Node old = detail::Graph::node_of(kept);
  const detail::Phrase which = say(graph.view().name(old), Label::layer);
  if (!detail::is<detail::StateOp>(old)) {
    layer.refuse(FaultKind::bad_state, {"its first argument is the result of ", old.kind,
                                        ", not of state. Pass the state first, and then its next value."});
  } else if (old.shape != layer.in) {
    layer.refuse(FaultKind::bad_state,
                 {"the state `", which, "` is ", say(old.shape, Label::expected), ", and its update is ",
                  say(layer.in, Label::got), ". Give both the same layout and extents."});
  } else if (old.element != layer.node.element) {
    refuse_elements(layer, old.element, layer.node.element);
  } else if (!graph.note_update(kept, layer.node)) {
    layer.refuse(FaultKind::bad_state, {"the state `", which, "` already has an update. Keep only the last one."});
  } else {
    layer.node.shape = {};
    static_cast<void>(layer.commit());
  }
}

}  // namespace constshape
