#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/logic/layer.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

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
    default: return a != 0 || b != 0;
  }
}

/// By their bits, which -ffast-math leaves alone.
inline void classify(const Array& in, Predicate predicate, Array& out) {
  constexpr std::int64_t infinity = std::int64_t{0x7FF} << 52;
  for (std::size_t i = 0; i < out.values.size(); ++i) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &in.values[i], sizeof bits);
    out.values[i] =
        (predicate == Predicate::is_nan ? (bits & INT64_MAX) > infinity : (bits & INT64_MAX) == infinity) ? 1 : 0;
  }
}

inline void compare_elements(const Call& call, Array& out) {
  const auto o = call.options<CompareOp::Options>();
  if (o.predicate == Predicate::is_nan || o.predicate == Predicate::is_inf) {
    classify(call.in(), o.predicate, out);
    return;
  }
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
