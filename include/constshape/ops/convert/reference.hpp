#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/convert/layer.hpp>

namespace constshape::reference::detail {

inline void quantize(const Call& call, Array& out) {
  const QuantizationRecord record{call.record};
  if (call.input().element != Element::int8)
    out.fill([&](const Index& at) { return record.value().quantize(static_cast<float>(call.in()[at])); });
  else if (call.node.element != Element::int8)
    out.fill([&](const Index& at) { return record.value().dequantize(as_int8(call.in()[at])); });
  else
    look_up(call, out);
}

inline void uint8_edge(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return call.in()[at] + (call.node.element == Element::uint8 ? 128 : -128); });
}

// The interpreter converts every result to its layer's element type.
inline const Reference cast_reference{CastOp::id, same_values};
inline const Reference copy_reference{CopyOp::id, same_values};
inline const Reference quantize_reference{QuantizeOp::id, quantize};
inline const Reference uint8_edge_reference{Uint8EdgeOp::id, uint8_edge};

}  // namespace constshape::reference::detail
