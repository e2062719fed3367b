#pragma once

#include <constshape/ops/broadcast/layer.hpp>
#include <constshape/ops/common/reference.hpp>

namespace constshape::reference::detail {

inline void broadcast(const Call& call, Array& out) {
  const ShapeValue& shape = call.in().shape;
  out.fill([&](const Index& at) {
    Index from;
    for (int i = 0; i < shape.rank(); ++i) from[i] = at[out.shape.position(shape.axis_at(i))];
    return call.in()[from];
  });
}

inline void constant(const Call& call, Array& out) {
  for (int i = 0; double& value : out.values) {
    if (call.in_int8)
      value = call.node.element == Element::int8 ? call.int8_values[i] : call.record[i];
    else
      value = has_weights(call.node) ? call.values.find(Role::weight)[i] : literal_value(call.graph, call.node, i);
    ++i;
  }
}

inline const Reference broadcast_reference{BroadcastOp::id, broadcast};
inline const Reference constant_reference{ConstantOp::id, constant};

}  // namespace constshape::reference::detail
