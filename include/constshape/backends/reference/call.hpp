#pragma once

#include <constshape/backends/reference/array.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/weights/fold.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

/// What a reference kernel is given.
struct Call {
  const GraphView& graph;
  const Node& node;
  const std::vector<Array>& tensors;
  LayerValues values;
  const std::int8_t* int8_values = nullptr;
  const std::int32_t* record = nullptr;
  LayoutFacts layout = facts(node.shape.layout());

  const Array& in(int index = 0) const { return tensors[static_cast<std::size_t>(graph.input_of(node, index))]; }
  std::int64_t number(int index) const { return graph.number(node, index); }

  /// The element of a tensor of weights, which varies along `node.axes`, that applies at an index.
  double parameter(Role role, const Index& index, float otherwise) const {
    return values(role, flat(keep_only(node.shape, node.axes), index), otherwise);
  }
};

using Kernel = void (*)(const Call&, Array&);

/// Calls `visit` with each index that differs from `index` only along `axes`, in memory order.
template <class Visit>
void for_each_along(const ShapeValue& shape, AxisSet axes, Index index, const Visit& visit) {
  for_each_index(keep_only(shape, axes), [&](const Index& along) {
    for (int i = 0; i < shape.rank(); ++i)
      if (has(axes, i)) index[i] = along[i];
    visit(static_cast<const Index&>(index));
  });
}

}  // namespace constshape::reference::detail
