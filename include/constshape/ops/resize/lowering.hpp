#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/resize/layer.hpp>
#include <constshape/primitives/resize.hpp>

namespace constshape::detail {

/// How a resize maps its `i`th spatial axis.
constexpr Resampling resampling(const LayerView& layer, int i) {
  const int position = facts(layer.node.shape.layout()).first_spatial + i;
  const auto o = layer.options<ResizeOp::Options>();
  return Resampling::make(o.coordinates, static_cast<int>(layer.input_shape()[position]),
                          static_cast<int>(layer.node.shape[position]), o.steps[i]);
}

template <>
struct Lowering<ResizeOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const auto o = s.layer().options<ResizeOp::Options>();
    Resize g{s.image(), {}, o.linear, o.rounding};
    for (int i = 0; i < s.spatial_rank(); ++i)
      g.axes[max_spatial_rank - s.spatial_rank() + i] = resampling(s.layer(), i);
    if constexpr (std::is_same_v<OutputOf<S>, float>)
      return g;
    else
      return Nearest<OutputOf<S>>{g};
  }
};

}  // namespace constshape::detail
