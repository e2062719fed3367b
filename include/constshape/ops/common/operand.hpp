#pragma once

#include <constshape/config/compiler.hpp>
#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/shape/dim.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// A tensor or a number.
struct Operand {
  Tensor tensor;
  bool is_scalar = false;
  float real = 0;
  bool is_whole = false;  ///< And within an int32.
  std::int32_t whole = 0;

  constexpr Operand(Tensor x) : tensor(x) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr Operand(Number number) : is_scalar(true), real(static_cast<float>(number)) {
    const auto wide = static_cast<double>(number);
    if (!is_finite(wide) || wide < INT32_MIN || wide > INT32_MAX) return;
    whole = static_cast<std::int32_t>(wide);
    is_whole = whole == wide;
  }

  template <StaticNumber Number>
  constexpr Operand(Number /*number*/) : Operand(Number::value) {}

  /// Whether a tensor of this type can hold the number. An int8 one stands for reals.
  constexpr bool fits(Element element) const {
    return element == Element::float32 || element == Element::int8 ||
           (is_whole && whole >= facts(element).lowest && whole <= facts(element).highest);
  }

  /// A number, beside tensors of this type.
  constexpr Term as_term(Element element) const {
    return {-1,
            element == Element::float32 || element == Element::int8 ? CONSTSHAPE_DETAIL_BIT_CAST(int, real) : whole};
  }
};

/// An operator can have no default argument for its line, but the conversion of its operand can.
struct OperandAt : Operand {
  SourceLine where;

  template <std::convertible_to<Operand> Value>
  constexpr OperandAt(const Value& value, SourceLine at = SourceLine::here()) : Operand(value), where(at) {}
};

/// Hana's constants have operators that take anything, so beside one a tensor needs an exact match. That has no line,
/// and takes the tensor's. A number needs one too: if it were converted, nvcc would hand `x * (1 + 2)` on to the host's
/// compiler without the parentheses.
#define CONSTSHAPE_DETAIL_TENSOR_OPERATOR(op, layer)                                                    \
  constexpr Tensor operator op(const OperandAt& a, const OperandAt& b) { return layer(b.where, a, b); } \
  template <class Number>                                                                               \
    requires std::is_arithmetic_v<Number>                                                               \
  constexpr Tensor operator op(const OperandAt& a, Number b) {                                          \
    return layer(a.where, a, b);                                                                        \
  }                                                                                                     \
  template <class Number>                                                                               \
    requires std::is_arithmetic_v<Number>                                                               \
  constexpr Tensor operator op(Number a, const OperandAt& b) {                                          \
    return layer(b.where, a, b);                                                                        \
  }                                                                                                     \
  template <class T, T Number>                                                                          \
  constexpr Tensor operator op(Tensor a, boost::hana::integral_constant<T, Number> /*b*/) {             \
    return layer(Graph::node_of(a).where, a, Number);                                                   \
  }                                                                                                     \
  template <class T, T Number>                                                                          \
  constexpr Tensor operator op(boost::hana::integral_constant<T, Number> /*a*/, Tensor b) {             \
    return layer(Graph::node_of(b).where, Number, b);                                                   \
  }

constexpr Refusal refuse_number(const Draft& layer, std::string_view prefix, std::string_view option, Element element) {
  return layer.refuse(FaultKind::bad_option, {prefix, say(option, Label::option), " is not one that ", say(element),
                                              " can hold. Give a whole number in its range."});
}

/// Makes terms of two operands, one of which is the layer's first input.
constexpr bool take_operands(Draft& layer, const Operand& a, const Operand& b, Term (&terms)[2]) {
  terms[0] = a.is_scalar ? a.as_term(layer.node.element) : Term{0};
  terms[1] = b.is_scalar ? b.as_term(layer.node.element) : Term{a.is_scalar ? 0 : 1};
  return a.is_scalar || b.is_scalar || join(layer, b.tensor);
}

}  // namespace constshape::detail
