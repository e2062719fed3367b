#pragma once

// Arithmetic on two tensors of one shape, or on a tensor and a number. Nothing is broadcast unless it is asked for.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/operand.hpp>

namespace constshape {
namespace detail {

struct ArithmeticOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("arithmetic");
  static constexpr Traits traits{.family = Family::joining,
                                 .elementwise = true,
                                 .in_place = true,
                                 .reads_repeats = true,
                                 .takes_activation = true};

  struct Options {
    Arithmetic arithmetic = Arithmetic::add;
    Term terms[2];
  };

  static constexpr bool has_kernel(const LayerView& layer) {
    return layer.node.element == Element::float32 ||
           (layer.node.element == Element::int32 && layer.options<Options>().arithmetic != Arithmetic::pow);
  }

  static constexpr Fusion fusion(const LayerView& layer) {
    const bool adds = layer.node.inputs.count == 2 && layer.options<Options>().arithmetic == Arithmetic::add;
    return {adds ? Fusion::Kind::residual : Fusion::Kind::none};
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const auto o = layer.options<Options>();
    const Arithmetic arithmetic = o.arithmetic;
    if (const bool first = o.terms[0].input < 0; layer.node.inputs.count == 1)
      return {.kind = Int8Kind::table,
              .arithmetic = arithmetic,
              .number = o.terms[first ? 0 : 1].number<float>(),
              .number_first = first};
    if (arithmetic == Arithmetic::add || arithmetic == Arithmetic::sub) return {Int8Kind::add};
    if (arithmetic == Arithmetic::max || arithmetic == Arithmetic::min) return {Int8Kind::join, Scale::input};
    return {arithmetic == Arithmetic::mul ? Int8Kind::mul : Int8Kind::missing};
  }

  static constexpr bool commutes(const LayerView& layer) {
    const Arithmetic arithmetic = layer.options<Options>().arithmetic;
    return arithmetic == Arithmetic::add || arithmetic == Arithmetic::mul;
  }
};

constexpr Tensor combine(const LayerName& name, const char* kind, Arithmetic arithmetic, Operand a, Operand b) {
  if (a.is_scalar && b.is_scalar) return Graph::lost(kind, name.where);
  Draft layer(name, kind, operator_of<ArithmeticOp>, a.is_scalar ? b.tensor : a.tensor);
  ArithmeticOp::Options o{arithmetic, {}};
  if (!take_operands(layer, a, b, o.terms)) return layer.input();
  layer.add_options(o);
  const Element element = layer.node.element;
  if (arithmetic == Arithmetic::floor_div && element != Element::int32)
    return layer.refuse(FaultKind::wrong_element,
                        {"its input is ", say(element), ", and it takes int32. For floats, write floor(div(a, b))."});
  if (!a.is_scalar && !b.is_scalar) return layer.commit();
  const bool divides = arithmetic == Arithmetic::div || arithmetic == Arithmetic::floor_div ||
                       arithmetic == Arithmetic::mod || arithmetic == Arithmetic::fmod;
  if (divides && b.is_scalar && !is_nan(b.real) && b.real == 0)
    return layer.refuse(FaultKind::bad_option,
                        {"the ", say("divisor", Label::option), " is 0. Divide by another number."});
  const Operand& number = a.is_scalar ? a : b;
  if (is_nan(number.real))
    return layer.refuse(FaultKind::bad_option, {say("scalar", Label::option), " is NaN. Give it a number."});
  return element != Element::int32 || number.fits(element) ? layer.commit()
                                                           : refuse_number(layer, "the ", "scalar", element);
}

}  // namespace detail

/// `add`, `sub`, `mul`, `div`, `max` and `min` take two tensors of one shape, or a tensor and a number in either order.
/// In int32 they are exact and wrap around, and a divisor of 0 gives 0.
constexpr Tensor add(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "add", detail::Arithmetic::add, a, b);
}
constexpr Tensor sub(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "sub", detail::Arithmetic::sub, a, b);
}
constexpr Tensor mul(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "mul", detail::Arithmetic::mul, a, b);
}
constexpr Tensor div(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "div", detail::Arithmetic::div, a, b);
}
constexpr Tensor max(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "max", detail::Arithmetic::max, a, b);
}
constexpr Tensor min(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "min", detail::Arithmetic::min, a, b);
}

/// The remainder with the sign of `b`, as in Python.
constexpr Tensor mod(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "mod", detail::Arithmetic::mod, a, b);
}
/// The remainder with the sign of `a`, as in C.
constexpr Tensor fmod(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "fmod", detail::Arithmetic::fmod, a, b);
}
/// The quotient of two int32, rounded down. `div` rounds it towards 0.
constexpr Tensor floor_div(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "floor_div", detail::Arithmetic::floor_div, a, b);
}
/// A tensor or a number to powers that vary.
constexpr Tensor pow(const LayerName& name, detail::Operand base, Tensor exponents) {
  return detail::combine(name, "pow", detail::Arithmetic::pow, base, exponents);
}

// The same, with no name.
constexpr Tensor mod(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return mod(at, a, b); }
constexpr Tensor fmod(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return fmod(at, a, b);
}
constexpr Tensor floor_div(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return floor_div(at, a, b);
}
constexpr Tensor pow(detail::Operand base, Tensor exponents, SourceLine at = SourceLine::here()) {
  return pow(at, base, exponents);
}
constexpr Tensor add(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return add(at, a, b); }
constexpr Tensor sub(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return sub(at, a, b); }
constexpr Tensor mul(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return mul(at, a, b); }
constexpr Tensor div(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return div(at, a, b); }
constexpr Tensor max(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return max(at, a, b); }
constexpr Tensor min(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return min(at, a, b); }
// Exact matches, or after `using std::max` that one would be chosen.
constexpr Tensor max(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return max(LayerName(at), a, b); }
constexpr Tensor min(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return min(LayerName(at), a, b); }

namespace detail::tensor_operators {

CONSTSHAPE_DETAIL_TENSOR_OPERATOR(+, constshape::add)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(-, constshape::sub)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(*, constshape::mul)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(/, constshape::div)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(%, constshape::mod)

constexpr Tensor operator-(const OperandAt& x) { return constshape::mul(x.where, x, -1); }

constexpr Tensor& operator+=(Tensor& a, const OperandAt& b) { return a = constshape::add(b.where, a, b); }
constexpr Tensor& operator-=(Tensor& a, const OperandAt& b) { return a = constshape::sub(b.where, a, b); }
constexpr Tensor& operator*=(Tensor& a, const OperandAt& b) { return a = constshape::mul(b.where, a, b); }
constexpr Tensor& operator/=(Tensor& a, const OperandAt& b) { return a = constshape::div(b.where, a, b); }
constexpr Tensor& operator%=(Tensor& a, const OperandAt& b) { return a = constshape::mod(b.where, a, b); }

}  // namespace detail::tensor_operators
}  // namespace constshape
