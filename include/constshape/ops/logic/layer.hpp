#pragma once

// Comparisons, which give bool, logic on bool, and selection by it.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/common/operand.hpp>

namespace constshape {

namespace detail {

struct CompareOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("compare");
  static constexpr Traits traits{
      .family = Family::joining, .elementwise = true, .in_place = true, .reads_repeats = true};
  static constexpr auto has_kernel = MoveOp::has_kernel;

  struct Options {
    Predicate predicate = Predicate::equal;
    Term terms[2];
  };
};

/// Its first input is the condition.
struct SelectOp : CompareOp {
  static constexpr OperatorId id = operator_id("select");

  struct Options {
    Term terms[2];
  };
};

constexpr bool needs_element(const Draft& layer, Element wanted, std::string_view hint) {
  return layer.node.element == wanted ||
         layer.refuse(FaultKind::wrong_element, {"its input is ", say(layer.node.element), ", and it takes ",
                                                 say(wanted, Label::expected), ". ", hint});
}

constexpr Tensor compare(Draft& layer, Predicate predicate, const Operand& a, const Operand& b) {
  CompareOp::Options o{predicate, {}};
  if (!take_operands(layer, a, b, o.terms)) return layer.input();
  if ((a.is_scalar || b.is_scalar) && !(a.is_scalar ? a : b).fits(layer.node.element))
    return refuse_number(layer, "the ", "scalar", layer.node.element);
  layer.add_options(o);
  layer.node.element = Element::boolean;
  return layer.commit();
}

constexpr Tensor compare(const LayerName& name, const char* kind, Predicate predicate, Operand a, Operand b) {
  if (a.is_scalar && b.is_scalar) return Graph::lost(kind, name.where);
  Draft layer(name, kind, operator_of<CompareOp>, a.is_scalar ? b.tensor : a.tensor);
  return compare(layer, predicate, a, b);
}

constexpr Tensor logic(const LayerName& name, const char* kind, Predicate predicate, Tensor a, Operand b) {
  Draft layer(name, kind, operator_of<CompareOp>, a);
  return needs_element(layer, Element::boolean, "Compare it first, as with not_equal(x, 0).")
             ? compare(layer, predicate, a, b)
             : a;
}

constexpr Tensor classify(const LayerName& name, const char* kind, Predicate predicate, Tensor x) {
  Draft layer(name, kind, operator_of<CompareOp>, x);
  return needs_element(layer, Element::float32, "No other type holds NaN or infinity.")
             ? compare(layer, predicate, x, 0)
             : x;
}

}  // namespace detail

/// `equal`, `not_equal`, `less`, `less_equal`, `greater` and `greater_equal` give a bool for each element. Either
/// operand may be a number. A comparison with NaN is false, but for `not_equal`.
constexpr Tensor equal(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "equal", detail::Predicate::equal, a, b);
}
constexpr Tensor not_equal(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "not_equal", detail::Predicate::not_equal, a, b);
}
constexpr Tensor less(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "less", detail::Predicate::less, a, b);
}
constexpr Tensor less_equal(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "less_equal", detail::Predicate::less_equal, a, b);
}
constexpr Tensor greater(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "greater", detail::Predicate::greater, a, b);
}
constexpr Tensor greater_equal(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::compare(name, "greater_equal", detail::Predicate::greater_equal, a, b);
}

/// `is_nan` and `is_inf`, which finds both infinities, give a bool for each float. They work under -ffast-math too.
constexpr Tensor is_nan(const LayerName& name, Tensor x) {
  return detail::classify(name, "is_nan", detail::Predicate::is_nan, x);
}
constexpr Tensor is_inf(const LayerName& name, Tensor x) {
  return detail::classify(name, "is_inf", detail::Predicate::is_inf, x);
}

/// `logical_and`, `logical_or`, `logical_xor` and `logical_not` take and give bool.
constexpr Tensor logical_and(const LayerName& name, Tensor a, Tensor b) {
  return detail::logic(name, "logical_and", detail::Predicate::both, a, b);
}
constexpr Tensor logical_or(const LayerName& name, Tensor a, Tensor b) {
  return detail::logic(name, "logical_or", detail::Predicate::either, a, b);
}
constexpr Tensor logical_xor(const LayerName& name, Tensor a, Tensor b) {
  return detail::logic(name, "logical_xor", detail::Predicate::not_equal, a, b);
}
constexpr Tensor logical_not(const LayerName& name, Tensor x) {
  return detail::logic(name, "logical_not", detail::Predicate::equal, x, false);
}

/// `a` where the condition holds, and `b` elsewhere. Whatever the other holds there, NaN included, has no effect.
/// Either may be a number; if both are, the result is float.
constexpr Tensor select(const LayerName& name, Tensor condition, detail::Operand a, detail::Operand b) {
  detail::Draft layer(name, "select", detail::operator_of<detail::SelectOp>, condition);
  if (!needs_element(layer, Element::boolean, "Give it a comparison as its condition.")) return condition;
  const Element element = layer.node.element =
      a.is_scalar && b.is_scalar ? Element::float32 : element_of(a.is_scalar ? b.tensor : a.tensor);
  const detail::Operand* const branches[] = {&a, &b};
  for (const detail::Operand* branch : branches) {
    layer.add_options(branch->is_scalar ? branch->as_term(element) : detail::Term{layer.node.inputs.count});
    if (!branch->is_scalar && !join(layer, branch->tensor)) return condition;
    if (branch->is_scalar && !branch->fits(element)) return refuse_number(layer, "the ", "scalar", element);
  }
  return layer.commit();
}

// The same, with no name.
constexpr Tensor equal(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return equal(at, a, b);
}
constexpr Tensor not_equal(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return not_equal(at, a, b);
}
constexpr Tensor less(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return less(at, a, b);
}
constexpr Tensor less_equal(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return less_equal(at, a, b);
}
constexpr Tensor greater(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return greater(at, a, b);
}
constexpr Tensor greater_equal(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return greater_equal(at, a, b);
}
constexpr Tensor is_nan(Tensor x, SourceLine at = SourceLine::here()) { return is_nan(at, x); }
constexpr Tensor is_inf(Tensor x, SourceLine at = SourceLine::here()) { return is_inf(at, x); }
constexpr Tensor logical_not(Tensor x, SourceLine at = SourceLine::here()) { return logical_not(at, x); }
constexpr Tensor logical_and(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return logical_and(at, a, b); }
constexpr Tensor logical_or(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return logical_or(at, a, b); }
constexpr Tensor logical_xor(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return logical_xor(at, a, b); }
constexpr Tensor select(Tensor condition, detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) {
  return select(at, condition, a, b);
}

namespace detail::tensor_operators {

struct TensorAt {
  Tensor tensor;
  SourceLine where;

  constexpr TensorAt(Tensor x, SourceLine at = SourceLine::here()) : tensor(x), where(at) {}
};

/// In C++, `0 < x < 1` would compare a truth with 1.
template <Tensor (*Layer)(const LayerName&, Operand, Operand)>
constexpr Tensor in_order(const LayerName& name, const Operand& a, const Operand& b) {
  const Tensor x = a.is_scalar ? b.tensor : a.tensor;
  if (element_of(x) != Element::boolean) return Layer(name, a, b);
  return Draft(name, "comparison", operator_of<CompareOp>, x)
      .refuse(FaultKind::wrong_element,
              {"its input is ", say(Element::boolean), ", which has no order. For a range, write (0 < x) & (x < 1)."});
}

CONSTSHAPE_DETAIL_TENSOR_OPERATOR(==, constshape::equal)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(!=, constshape::not_equal)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(<, in_order<constshape::less>)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(<=, in_order<constshape::less_equal>)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(>, in_order<constshape::greater>)
CONSTSHAPE_DETAIL_TENSOR_OPERATOR(>=, in_order<constshape::greater_equal>)

constexpr Tensor operator&(Tensor a, const TensorAt& b) { return logical_and(a, b.tensor, b.where); }
constexpr Tensor operator&&(Tensor a, const TensorAt& b) { return logical_and(a, b.tensor, b.where); }
constexpr Tensor operator|(Tensor a, const TensorAt& b) { return logical_or(a, b.tensor, b.where); }
constexpr Tensor operator||(Tensor a, const TensorAt& b) { return logical_or(a, b.tensor, b.where); }
constexpr Tensor operator^(Tensor a, const TensorAt& b) { return logical_xor(a, b.tensor, b.where); }
constexpr Tensor operator~(const TensorAt& x) { return logical_not(x.tensor, x.where); }
constexpr Tensor operator!(const TensorAt& x) { return logical_not(x.tensor, x.where); }

constexpr Tensor& operator&=(Tensor& a, const TensorAt& b) { return a = a & b; }
constexpr Tensor& operator|=(Tensor& a, const TensorAt& b) { return a = a | b; }
constexpr Tensor& operator^=(Tensor& a, const TensorAt& b) { return a = a ^ b; }

}  // namespace detail::tensor_operators
}  // namespace constshape
