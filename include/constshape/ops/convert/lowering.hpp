#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/convert/layer.hpp>
#include <constshape/primitives/int8_map.hpp>

namespace constshape::detail {

template <>
struct Lowering<CastOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return Copy<InputOf<S>, OutputOf<S>>{S::site.in_order().merge().loops()};
  }
};

template <>
struct Lowering<CopyOp::id> : Lowering<CastOp::id> {};

template <>
struct Lowering<QuantizeOp::id> {
  template <class S>
  static constexpr auto geometry() {
    if constexpr (std::is_same_v<InputOf<S>, float>)
      return Quantize{S::site.elements()};
    else if constexpr (std::is_same_v<OutputOf<S>, float>)
      return Dequantize{S::site.elements()};
    else
      return Int8Table{S::site.elements()};
  }
};

template <>
struct Lowering<Uint8EdgeOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return SignFlip{S::site.elements()};
  }
};

}  // namespace constshape::detail
