#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/normalisation/layer.hpp>
#include <constshape/primitives/int8_rows.hpp>
#include <constshape/primitives/map.hpp>

namespace constshape::detail {

/// Its tensors are folded into a weight and a bias.
template <>
struct Lowering<BatchNormOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return Map{S::site.elements(), Arithmetic::mul, Map::Second::weights, 0, 1, S::site.activation};
  }
};

template <>
struct Lowering<ScaleOp::id> : Lowering<BatchNormOp::id> {};

template <>
struct Lowering<LayerNormOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto has_role = [&](Role role) { return count_of(s.node(), role) > 0 ? 1 : 0; };
    return LayerNorm{s.rows(), LayerNormOp::epsilon(s.layer()), has_role(Role::weight), has_role(Role::bias),
                     is<RmsNormOp>(s.node()) ? 0 : 1};
  }
};

template <>
struct Lowering<RmsNormOp::id> : Lowering<LayerNormOp::id> {};

template <>
struct Lowering<SoftmaxOp::id> {
  template <class S>
  static constexpr auto geometry() {
    if constexpr (S::site.in_int8())
      return Int8Softmax{{S::site.rows()}};
    else
      return Softmax{S::site.rows()};
  }
};

template <>
struct Lowering<LrnOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<LrnOp::Options>();
    Lrn g{s.image(), {{1, 1, 1, 1, 1, 1}}, {}, o.alpha, o.beta, o.bias};
    const bool across = has(s.node().axes, s.node().shape.position(Axis::C));
    for (int i = across ? loop::channel : loop::group - s.spatial_rank(); i <= (across ? loop::channel : loop::width);
         ++i) {
      // Taps that are never on the input are left out.
      g.before[i] = static_cast<int>(smaller(o.before, g.space[i] - 1));
      g.size[i] = g.before[i] + 1 + static_cast<int>(smaller(o.size - 1 - o.before, g.space[i] - 1));
    }
    return g;
  }
};

}  // namespace constshape::detail
