#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/logic/layer.hpp>

#include <cmath>

namespace constshape::reference::detail {

inline bool is_true(Predicate predicate, double a, double b) {
  switch (predicate) {
    case Predicate::equal: return a == b;
    case Predicate::not_equal: return a != b;
    case Predicate::less: return a < b;
    case Predicate::less_equal: return a <= b;
    case Predicate::greater: return a > b;
    case Predicate::greater_equal: return a >= b;
    case Predicate::both: return a != 0 && b != 0;
    case Predicate::either: return a != 0 || b != 0;
    case Predicate::is_nan: return constshape::detail::is_nan(static_cast<float>(a));
    default: return !is_finite(a) && !constshape::detail::is_nan(static_cast<float>(a));
  }
}

inline void compare_elements(const Call& call, Array& out) {
  const auto o = call.options<CompareOp::Options>();
  const Element element = call.input().element;
  out.fill([&](const Index& at) {
    return is_true(o.predicate, call.term(o.terms[0], element, at), call.term(o.terms[1], element, at)) ? 1 : 0;
  });
}

inline void select_elements(const Call& call, Array& out) {
  const auto o = call.options<SelectOp::Options>();
  out.fill([&](const Index& at) { return call.term(o.terms[call.in()[at] != 0 ? 0 : 1], call.node.element, at); });
}

inline const Reference compare_reference{CompareOp::id, compare_elements};
inline const Reference select_reference{SelectOp::id, select_elements};

}  // namespace constshape::reference::detail
