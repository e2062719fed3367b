#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/pool/layer.hpp>
#include <constshape/primitives/int8_windows.hpp>

namespace constshape::detail {

constexpr Pool pool_geometry(const Site& s) {
  const Pooling& p = s.node().pooling;
  return {s.windows(),       is_windowed(s.node()) ? 0 : 1, p.average ? 1 : 0, p.counts_pad ? 1 : 0, p.empty_max,
          p.nan_wins ? 1 : 0};
}

template <>
struct Lowering<PoolOp::id> {
  template <class S>
  static constexpr auto geometry() {
    if constexpr (S::site.in_int8())
      return Int8Pool{pool_geometry(S::site)};
    else
      return pool_geometry(S::site);
  }
};

template <>
struct Lowering<AdaptivePoolOp::id> : Lowering<PoolOp::id> {};

}  // namespace constshape::detail
