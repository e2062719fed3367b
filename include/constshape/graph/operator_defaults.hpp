#pragma once

// The bases of operators, and the two that a graph adds by itself.

#include <constshape/graph/node.hpp>
#include <constshape/graph/operator.hpp>

namespace constshape::detail {

/// An operator derives from this, adds its `id`, and hides the defaults that do not suit it.
struct OperatorDefaults {
  static constexpr Traits traits{};
  /// The tensors that its layers can have, in the order in which they are stored.
  static constexpr RoleFacts roles[1]{};

  /// Which cells of an input each output reads, along the axis at `position` in that input.
  static constexpr AxisMap reads(const LayerView& /*layer*/, int /*position*/) { return {}; }

  /// Whether engines can run a layer that does not work in int8.
  static constexpr bool has_kernel(const LayerView& layer) {
    return layer.node.inputs.count == 0 || layer.input().element == Element::float32;
  }
  /// For a layer that reads or gives int8.
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {}; }
  static constexpr Fusion fusion(const LayerView& /*layer*/) { return {}; }
  /// What it adds to a variance.
  static constexpr float epsilon(const LayerView& /*layer*/) { return 0; }

  /// In the library's own order: by default a numbered axis for each of `Node::axes`.
  static constexpr ShapeValue weight_shape(const LayerView& layer, Role /*role*/) {
    return varying_extents(layer.node);
  }
  static constexpr SavedOrder saved_order(const LayerView& /*layer*/, Role /*role*/, Source /*source*/) { return {}; }
  /// Whether two layers with as many weights lay them out alike, and so can share them.
  static constexpr bool same_weights(const LayerView& a, const LayerView& b) {
    return varying_extents(a.node) == varying_extents(b.node);
  }

  /// Whether two layers with equal windows and weights compute the same. Their layouts may differ.
  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    bool same = a.node.options.count == b.node.options.count;
    for (int i = 0; same && i < a.node.options.count; ++i) same = a.word(i) == b.word(i);
    return same && same_axes(a, b);
  }
  /// Whether its two inputs can change places.
  static constexpr bool commutes(const LayerView& /*layer*/) { return false; }

  /// For a layer that keeps its axes, and whose options are by position.
  static constexpr bool reads_alike(const LayerView& a, const LayerView& b) {
    for (int i = 0; i < a.node.shape.rank(); ++i) {
      const AxisMap x = a.node.op->reads(a, i);
      const AxisMap y = b.node.op->reads(b, b.node.shape.position(a.node.shape.axis_at(i)));
      if (x.advance != y.advance || x.first != y.first || x.border != y.border) return false;
    }
    return true;
  }

  static constexpr bool same_axes(const LayerView& a, const LayerView& b) {
    const ShapeValue& x = a.node.inputs.count > 0 ? a.input_shape() : a.node.shape;
    const ShapeValue& y = b.node.inputs.count > 0 ? b.input_shape() : b.node.shape;
    if (x.same_axes(y)) return a.node.axes == b.node.axes;
    for (int i = 0; i < x.rank(); ++i)
      if (has(a.node.axes, i) != has(b.node.axes, y.position(x.axis_at(i)))) return false;
    return true;
  }
};

/// For an operator each of whose outputs depends on the inputs at its own place.
struct ElementwiseOp : OperatorDefaults {
  static constexpr AxisMap reads(const LayerView& /*layer*/, int position) { return same_cell(position); }
};

/// For one that mixes the elements along `Node::axes`, and keeps the other axes.
struct RowOp : OperatorDefaults {
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    return {has(layer.node.axes, position) ? AxisMap::Kind::mixing : AxisMap::Kind::same, position};
  }
};

/// For one each of whose outputs is one of its inputs, whatever their type.
struct MoveOp : OperatorDefaults {
  static constexpr bool has_kernel(const LayerView& /*layer*/) { return true; }
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::plain, Scale::input}; }
};

/// It also stands in for an operator in a check that adds no layer.
struct InputOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("input");
  static constexpr Traits traits{.family = Family::source, .declared_order = true};
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::plain, Scale::optional}; }
};

struct CopyOp : MoveOp {
  static constexpr OperatorId id = operator_id("copy");
  static constexpr auto reads = ElementwiseOp::reads;
};

template <class Op>
constexpr bool is(const Node& node) {
  return node.op->id == Op::id;
}

}  // namespace constshape::detail
