#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/resize/lowering.hpp>

namespace constshape::reference::detail {

/// Interpolates along the spatial axes from the `i`th on.
inline double sample(const Call& call, Index at, int i) {  // NOLINT(misc-no-recursion): at most three deep
  if (i == call.layout.spatial_rank) return call.in()[at];
  const Resampling axis = resampling(call, i);
  std::int64_t& position = at[call.layout.first_spatial + i];
  if (const auto o = call.options<ResizeOp::Options>(); o.linear == 0) {
    position = axis.nearest(o.rounding, static_cast<int>(position));
    return sample(call, at, i + 1);
  }
  const Blend blend = axis.blend(static_cast<int>(position));
  position = blend.low;
  const double low = sample(call, at, i + 1);
  position = blend.high;
  return low + (sample(call, at, i + 1) - low) * double{blend.fraction};
}

inline void resize(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return sample(call, at, 0); });
}

inline std::vector<OtherOptions> other_resizes(const LayerView& layer) {
  constexpr const char* coordinates[] = {"asymmetric", "half_pixel", "align_corners"};
  constexpr const char* roundings[] = {"floor", "ceil", "half_down", "half_up"};
  auto o = layer.options<ResizeOp::Options>();
  std::vector<OtherOptions> found;
  for (int c = 0; c < 3; ++c) {
    for (int r = 0; r < (o.linear != 0 ? 1 : 4); ++r) {
      o.coordinates = Coordinates{c};
      o.rounding = Rounding{r};
      found.emplace_back(o, std::string("Coordinates::") + coordinates[c] +
                                (o.linear != 0 ? "" : std::string(" with Rounding::") + roundings[r]));
    }
  }
  return found;
}

inline const Reference resize_reference{ResizeOp::id, resize, other_resizes};

}  // namespace constshape::reference::detail
