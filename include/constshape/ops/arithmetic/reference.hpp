#pragma once

#include <constshape/ops/arithmetic/layer.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/primitives/dispatch.hpp>

namespace constshape::reference::detail {

inline void arithmetic(const Call& call, Array& out) {
  const auto o = call.options<ArithmeticOp::Options>();
  if (call.in_int8 && call.node.inputs.count == 1) return look_up(call, out);
  const ArithmeticRecord record{call.record};
  out.fill([&](const Index& at) -> double {
    const double x = call.in()[at];
    const double y = call.node.inputs.count == 2 ? call.in(1)[at] : double{o.scalar};
    if (call.in_int8 && o.arithmetic == Arithmetic::add) return record.result<Arithmetic::add>(as_int8(x), as_int8(y));
    if (call.in_int8 && o.arithmetic == Arithmetic::sub) return record.result<Arithmetic::sub>(as_int8(x), as_int8(y));
    if (call.in_int8 && o.arithmetic == Arithmetic::mul) return record.result<Arithmetic::mul>(as_int8(x), as_int8(y));
    return o.scalar_first != 0 ? combine(o.arithmetic, y, x) : combine(o.arithmetic, x, y);
  });
}

inline const Reference arithmetic_reference{ArithmeticOp::id, arithmetic};

}  // namespace constshape::reference::detail
