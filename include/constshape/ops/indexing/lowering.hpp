#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/indexing/layer.hpp>
#include <constshape/primitives/indexing.hpp>

namespace constshape::detail {

/// These layers see their tensors in the declared order. So the output is `count` indices' rows for each position
/// before the axis at `along`, and the source has a row for each entry.
constexpr Lookup lookup_geometry(const Site& s, int along, const ShapeValue& indices) {
  const auto o = s.layer().options<LookupOptions>();
  const auto entries = static_cast<int>(o.entries);
  const auto count = static_cast<int>(indices.size());
  const auto outer = static_cast<int>(keep_only(s.node().shape, only(along) - 1).size());
  const int row = static_cast<int>(s.node().shape.size()) / outer / count;
  const auto block = [&](int rows) { return outer > 1 ? rows * row : 0; };
  return {{{{1, 1, 1, outer, count, row}}, {{0, 0, 0, block(count), row, 1}}, {{0, 0, 0, block(entries), row, 1}}, {}},
          {entries, static_cast<int>(o.from_end)},
          s.node().op->checks_indices ? s.id : 0};
}

template <>
struct Lowering<GatherOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return Gather<OutputOf<S>>{lookup_geometry(S::site, first_of(S::site.node().axes), S::site.second.shape())};
  }
};

template <>
struct Lowering<EmbeddingOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return Gather<float>{lookup_geometry(S::site, 0, S::site.in.shape()), 1};
  }
};

template <>
struct Lowering<OneHotOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return OneHot{lookup_geometry(S::site, 0, S::site.in.shape())};
  }
};

template <>
struct Lowering<CheckedOneHotOp::id> : Lowering<OneHotOp::id> {};

template <>
struct Lowering<PositionsOp::id> {
  template <class S>
  static constexpr auto geometry() {
    Iota g;
    g.space[inner] = static_cast<int>(S::site.node().shape.size());
    return g;
  }
};

}  // namespace constshape::detail
