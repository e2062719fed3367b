#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/common/agreement.hpp>

#include <cstdint>
#include <initializer_list>

namespace constshape {
namespace detail {

struct BroadcastOp : MoveOp {
  static constexpr OperatorId id = operator_id("broadcast");
  static constexpr Traits traits{.repeats = true, .restrides = true};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const int to = layer.node.shape.position(layer.input_shape().axis_at(position));
    return {layer.node.shape[to] == layer.input_shape()[position] ? AxisMap::Kind::same : AxisMap::Kind::mixing, to};
  }
};

/// It has no input, but its first edge is the tensor whose shape it took.
struct ConstantOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("constant");
  static constexpr Traits traits{.family = Family::source, .literal = true};
  static constexpr RoleFacts roles[] = {{Role::weight, "", "", RoleFacts::Use::constant, Element::int8}};
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::constant}; }
};

constexpr Tensor broadcast(const LayerName& name, const char* kind, Tensor x, const ShapeValue& target) {
  Draft layer(name, kind, operator_of<BroadcastOp>, x);
  if (!is_sound(target)) return layer.refuse(unsound(target));
  // Numbered axes have no identity, so a missing one could be any of them.
  if (layer.in.layout() == Layout::none && layer.in.rank() != 0 && layer.in.rank() != target.rank())
    return refuse_layouts(layer, target);
  int previous = -1;
  for (int i = 0; i < layer.in.rank(); ++i) {
    const int position = target.position(layer.in.axis_at(i));
    if (position <= previous) return refuse_layouts(layer, target);
    if (layer.in[i] != 1 && layer.in[i] != target[position])
      return refuse_extents(layer, target, layer.in.axis_at(i),
                            "Only an extent of 1 is repeated. Reduce that axis first, or make the extents equal.");
    previous = position;
  }
  layer.node.shape = target;
  return layer.commit();
}

/// The constant is as small as it can be, and is then broadcast.
constexpr Tensor commit_constant(Draft& layer, Tensor like, SourceLine where) {
  if (layer.node.element != Element::int8 || layer.node.parameters == 0) layer.node.element = Element::float32;
  layer.node.inputs.count = 0;
  layer.node.shape = keep_only(layer.in, layer.node.axes);
  return broadcast(where, "broadcast_like", layer.commit(), detail::shape_in(like));
}

}  // namespace detail

/// `broadcast_like` and `broadcast_to` repeat `x` along the axes that it lacks or where its extent is 1. Axes are
/// matched by name, never by position.
constexpr Tensor broadcast_like(const LayerName& name, Tensor x, Tensor like) {
  return detail::Graph::of(like) ? detail::broadcast(name, "broadcast_like", x, detail::shape_in(like)) : like;
}
constexpr Tensor broadcast_to(const LayerName& name, Tensor x, const ShapeValue& shape) {
  return detail::broadcast(name, "broadcast_to", x, shape);
}

/// A tensor of the shape of `like`, whose values vary along `axes` and are loaded with the weights. It is int8 if
/// `like` is, and otherwise float.
constexpr Tensor constant(const LayerName& name, Tensor like, const Axes& axes) {
  detail::Draft layer(name, "constant", detail::operator_of<detail::ConstantOp>, like);
  if (!layer.select(axes)) return like;
  layer.add_weights(0, detail::keep_only(layer.in, layer.node.axes).size());
  return detail::commit_constant(layer, like, name.where);
}

/// The same in float, with the values along one axis written out: `constant(x, Axis::C, {0.485F, 0.456F, 0.406F})`.
constexpr Tensor constant(Tensor like, Axis axis, std::initializer_list<float> values,
                          SourceLine at = SourceLine::here()) {
  const LayerName name(at);
  detail::Draft layer(name, "constant", detail::operator_of<detail::ConstantOp>, like);
  if (!layer.select(axis)) return like;
  for (const float value : values) layer.add_options(value);
  if (layer.node.options.count != layer.in.extent(axis))
    return layer.refuse(FaultKind::wrong_list_length,
                        {"it has ", detail::say(layer.node.options.count, detail::Label::got), " values for the ",
                         detail::say(layer.in.extent(axis), detail::Label::expected), " positions along ",
                         detail::say(axis), " of ", detail::say(layer.in), ". Give one for each."});
  return detail::commit_constant(layer, like, at);
}

/// A tensor of any shape, all of whose values are loaded with the weights. `beside` is any tensor of the network.
/// The element is float32, int8 or int32.
constexpr Tensor constant_of_shape(const LayerName& name, Tensor beside, const ShapeValue& shape,
                                   Element element = Element::float32) {
  detail::Draft layer(name, "constant_of_shape", detail::operator_of<detail::ConstantOp>, beside);
  if (!detail::is_sound(shape)) return layer.refuse(detail::unsound(shape));
  if (element != Element::float32 && element != Element::int8 && element != Element::int32)
    return layer.refuse(FaultKind::wrong_element,
                        {"a constant cannot be ", detail::say(element), ". Make it float32, int8 or int32."});
  layer.node.element = element;
  layer.node.inputs.count = 0;
  layer.node.shape = shape;
  layer.node.axes = detail::only(shape.rank()) - 1;
  layer.add_weights(0, shape.size());
  layer.node.weight_element = element;
  return layer.commit();
}

// The same, with no name.
constexpr Tensor broadcast_like(Tensor x, Tensor like, SourceLine at = SourceLine::here()) {
  return broadcast_like(at, x, like);
}
constexpr Tensor broadcast_to(Tensor x, const ShapeValue& shape, SourceLine at = SourceLine::here()) {
  return broadcast_to(at, x, shape);
}

}  // namespace constshape
