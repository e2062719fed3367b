#pragma once

#include <constshape/ops/arithmetic/layer.hpp>
#include <constshape/ops/common/lowering.hpp>
#include <constshape/primitives/int8_map.hpp>
#include <constshape/primitives/map.hpp>

namespace constshape::detail {

template <>
struct Lowering<ArithmeticOp::id> {
  template <class S>
  static constexpr auto geometry() {
    constexpr Site s = S::site;
    const auto o = s.layer().options<ArithmeticOp::Options>();
    const bool first = o.terms[0].input < 0;
    const Map::Second second =
        s.node().inputs.count == 2 ? Map::Second::tensor : (first ? Map::Second::scalar_first : Map::Second::scalar);
    if constexpr (s.node().element == Element::int32)
      return IntegerMap{s.terms(o.terms[0], o.terms[1]), o.arithmetic};
    else if constexpr (!s.in_int8())
      return Map{s.elements(), o.arithmetic, second, o.terms[first ? 0 : 1].number<float>(), 0, s.activation};
    else if constexpr (s.node().inputs.count == 1)
      return Int8Table{s.elements(), s.int8_clip()};
    else
      return Int8Map{s.elements(), o.arithmetic, s.int8_clip()};
  }
};

}  // namespace constshape::detail
