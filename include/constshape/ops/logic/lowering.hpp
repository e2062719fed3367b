#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/logic/layer.hpp>
#include <constshape/primitives/exact.hpp>

namespace constshape::detail {

template <>
struct Lowering<CompareOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<CompareOp::Options>();
    return Compare<InputOf<S>>{s.terms(o.terms[0], o.terms[1]), o.predicate};
  }
};

template <>
struct Lowering<SelectOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<SelectOp::Options>();
    return Select<OutputOf<S>>{s.terms({0}, o.terms[0], o.terms[1])};
  }
};

}  // namespace constshape::detail
