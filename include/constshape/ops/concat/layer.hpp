#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/ops/common/slips.hpp>

namespace constshape {
namespace detail {

/// Its options are where along the axis each input starts.
struct ConcatOp : MoveOp {
  static constexpr OperatorId id = operator_id("concat");
  static constexpr Traits traits{.family = Family::joining, .step_per_input = true, .walk = Walk::by_element};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    return has(layer.node.axes, position) ? AxisMap{} : same_cell(position);
  }
  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::join, Scale::input}; }
};

}  // namespace detail

/// Joins tensors along one axis. Their other extents must be equal.
constexpr Tensor concat(const LayerName& name, const Tensors& tensors, Axis axis) {
  if (tensors.size() == 0) return detail::Graph::lost("concat", name.where);
  detail::Draft layer(name, "concat", detail::operator_of<detail::ConcatOp>, tensors[0]);
  if (!layer.select(axis)) return layer.input();
  const int position = layer.in.position(axis);
  layer.add_options(0);
  for (int i = 1; i < tensors.size(); ++i) {
    if (!detail::join(layer, tensors[i], position)) return layer.input();
    layer.add_options(static_cast<int>(layer.node.shape[position]));
    layer.node.shape[position] =
        detail::checked_add(layer.node.shape[position], detail::shape_in(tensors[i])[position]);
  }
  return layer.commit();
}

constexpr Tensor concat(const Tensors& tensors, Axis axis, SourceLine at = SourceLine::here()) {
  return concat(at, tensors, axis);
}

CONSTSHAPE_DETAIL_SLIPS(concat, .example = "concat({a, b}, Axis::C)", .takes_axis = true)
CONSTSHAPE_DETAIL_LIST_SLIPS(concat)

}  // namespace constshape
