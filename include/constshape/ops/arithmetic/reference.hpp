#pragma once

#include <constshape/ops/arithmetic/layer.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/primitives/dispatch.hpp>

namespace constshape::reference::detail {

/// In 64 bits, where nothing overflows.
inline std::int32_t in_integers(Arithmetic arithmetic, std::int64_t a, std::int64_t b) {
  const std::int64_t rounded_down = b == 0 ? 0 : (b > 0 ? divide_down(a, b) : divide_down(-a, -b));
  switch (arithmetic) {
    case Arithmetic::add: return static_cast<std::int32_t>(a + b);
    case Arithmetic::sub: return static_cast<std::int32_t>(a - b);
    case Arithmetic::mul: return static_cast<std::int32_t>(a * b);
    case Arithmetic::max: return static_cast<std::int32_t>(larger(a, b));
    case Arithmetic::min: return static_cast<std::int32_t>(smaller(a, b));
    case Arithmetic::div: return static_cast<std::int32_t>(b == 0 ? 0 : a / b);
    case Arithmetic::fmod: return static_cast<std::int32_t>(b == 0 ? 0 : a % b);
    case Arithmetic::mod: return static_cast<std::int32_t>(b == 0 ? 0 : a - rounded_down * b);
    default: return static_cast<std::int32_t>(rounded_down);
  }
}

inline void arithmetic(const Call& call, Array& out) {
  const auto o = call.options<ArithmeticOp::Options>();
  if (call.in_int8 && call.node.inputs.count == 1) {
    look_up(call, out);
    return;
  }
  const ArithmeticRecord record{call.record};
  out.fill([&](const Index& at) -> double {
    const double x = call.term(o.terms[0], call.node.element, at);
    const double y = call.term(o.terms[1], call.node.element, at);
    if (call.node.element == Element::int32)
      return in_integers(o.arithmetic, static_cast<std::int64_t>(x), static_cast<std::int64_t>(y));
    if (call.in_int8 && o.arithmetic == Arithmetic::add) return record.result<Arithmetic::add>(as_int8(x), as_int8(y));
    if (call.in_int8 && o.arithmetic == Arithmetic::sub) return record.result<Arithmetic::sub>(as_int8(x), as_int8(y));
    if (call.in_int8 && o.arithmetic == Arithmetic::mul) return record.result<Arithmetic::mul>(as_int8(x), as_int8(y));
    return combine(o.arithmetic, x, y);
  });
}

inline const Reference arithmetic_reference{ArithmeticOp::id, arithmetic};

}  // namespace constshape::reference::detail
