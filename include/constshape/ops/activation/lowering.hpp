#pragma once

#include <constshape/ops/activation/layer.hpp>
#include <constshape/ops/common/lowering.hpp>
#include <constshape/primitives/int8_map.hpp>
#include <constshape/primitives/map.hpp>

namespace constshape::detail {

template <>
struct Lowering<ActivationOp::id> {
  template <class S>
  static constexpr auto geometry() {
    constexpr Site s = S::site;
    if constexpr (!s.in_int8())
      return Map{s.elements(), Arithmetic::none, Map::Second::scalar, 0, 0, s.activation};
    else if constexpr (int8_kind(s.graph, s.node()) == Int8Kind::table)
      return Int8Table{s.elements(), s.int8_clip()};
    else
      return Int8Map{s.elements(), Arithmetic::none, s.int8_clip()};
  }
};

template <>
struct Lowering<PreluOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return Map{S::site.elements(), Arithmetic::prelu, Map::Second::weights, 0, 0, S::site.activation};
  }
};

}  // namespace constshape::detail
