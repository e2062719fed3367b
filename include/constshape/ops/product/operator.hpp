#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/agreement.hpp>

#include <cstdint>

namespace constshape::detail {

/// Sums of products of two tensors. `matmul`, `contract` and `einsum` differ only in how they name the axes.
struct ProductOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("product");
  static constexpr Traits traits{.family = Family::weighted, .reads_strided = true};

  /// The loops are the axes of the result, and from `first_sum` on those that are summed.
  static constexpr int first_sum = max_rank;

  /// For each axis of the two tensors, the loop that runs along it.
  struct Options {
    int loop_of[2][max_rank]{};
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    const int loop = o.loop_of[layer.which_input][position];
    return loop < first_sum ? same_cell(loop) : AxisMap{AxisMap::Kind::mixing};
  }

  /// Axes are matched by name, since the layouts may differ.
  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    for (int t = 0; t < 2; ++t) {
      const ShapeValue& ours = a.input_shape(t);
      for (int i = 0; i < ours.rank(); ++i) {
        const int j = ours.same_axes(b.input_shape(t)) ? i : b.input_shape(t).position(ours.axis_at(i));
        if (j < 0 || role_of(a, t, i) != role_of(b, t, j)) return false;
      }
    }
    return true;
  }

 private:
  /// The axis of the result that an axis becomes, or that of the first tensor with which it is summed.
  struct AxisRole {
    bool summed;
    Axis axis;

    constexpr bool operator==(const AxisRole&) const = default;
  };

  static constexpr AxisRole role_of(const LayerView& layer, int input, int position) {
    const auto o = layer.options<Options>();
    const int loop = o.loop_of[input][position];
    if (loop < first_sum) return {false, layer.node.shape.axis_at(loop)};
    int first = 0;
    while (o.loop_of[0][first] != loop) ++first;
    return {true, layer.input_shape().axis_at(first)};
  }
};

/// Adds the second tensor of a product.
constexpr bool add_factor(Draft& layer, Tensor b) {
  if (layer.follows_fault() || !layer.needs_tensor(b)) return false;
  const Element element = Graph::node_of(b).element;
  if (element != layer.node.element) return refuse_elements(layer, layer.node.element, element);
  layer.add_input(b);
  return true;
}

/// Checks that the tensors agree along each loop that they share. The node has the result's shape already.
constexpr Tensor commit_product(Draft& layer, const ShapeValue& b, const ProductOp::Options& o) {
  const ShapeValue& a = layer.in;
  layer.node.macs = layer.node.shape.size();
  for (int i = 0; i < a.rank(); ++i) {
    const bool summed = o.loop_of[0][i] >= ProductOp::first_sum;
    for (int j = 0; j < b.rank(); ++j)
      if (o.loop_of[0][i] == o.loop_of[1][j] && a[i] != b[j])
        return layer.refuse(
            FaultKind::misfit_operand,
            {summed ? "the axes that are summed over differ: " : "the batches differ: ", say(a[i], Label::got),
             " along ", say(a.axis_at(i)), " of ", say(a, Label::first), ", and ", say(b[j], Label::got), " along ",
             say(b.axis_at(j)), " of ", say(b, Label::second), ". ",
             summed ? "Transpose one tensor, or make the extents equal."
                    : "Make them equal; broadcast_to repeats an extent of 1 at no cost."});
    if (!summed) continue;
    layer.node.axes |= only(i);
    layer.node.macs = checked_mul(layer.node.macs, a[i]);
  }
  layer.add_options(o);
  return layer.commit();
}

constexpr ShapeValue with_numbered_axes(const ShapeValue& shape) { return {Layout::none, shape.extents()}; }

}  // namespace constshape::detail
