#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/permute/layer.hpp>

namespace constshape::detail {

template <>
struct Lowering<TransposeOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    LoopNest nest;
    for (int i = 0; i < s.node().shape.rank(); ++i)
      nest.add({s.extent(i), s.out.stride_at(i), s.in.stride_at(s.layer().word(i))});
    return copy_of<S>(nest);
  }
};

template <>
struct Lowering<DepthToSpaceOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    LoopNest nest;
    const bool to_space = is<DepthToSpaceOp>(s.node());
    const Strided& deep = to_space ? s.in : s.out;
    const Strided& wide = to_space ? s.out : s.in;
    const auto add = [&](int extent, int in_deep, int in_wide) {
      nest.add({extent, to_space ? in_wide : in_deep, to_space ? in_deep : in_wide});
    };
    const auto [block, order] = s.layer().options<DepthToSpaceOp::Options>();
    const int channels = wide.extent(Axis::C);
    const bool dcr = order == BlockOrder::dcr;
    const int column = deep.stride(Axis::C) * (dcr ? channels : 1);
    add(deep.extent(Axis::N), deep.stride(Axis::N), wide.stride(Axis::N));
    add(deep.extent(Axis::H), deep.stride(Axis::H), wide.stride(Axis::H) * block);
    add(deep.extent(Axis::W), deep.stride(Axis::W), wide.stride(Axis::W) * block);
    add(block, column * block, wide.stride(Axis::H));
    add(block, column, wide.stride(Axis::W));
    add(channels, deep.stride(Axis::C) * (dcr ? 1 : block * block), wide.stride(Axis::C));
    return copy_of<S>(nest);
  }
};

template <>
struct Lowering<SpaceToDepthOp::id> : Lowering<DepthToSpaceOp::id> {};

/// Channel `k` of group `g` becomes channel `k * groups + g`.
template <>
struct Lowering<ShuffleOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const int groups = static_cast<int>(s.layer().options<ShuffleOptions>().groups);
    const int size = s.out.extent(Axis::C) / groups;
    LoopNest nest;
    nest.add(s.node().shape, ~only(s.node().shape.position(Axis::C)), s.out, s.in);
    nest.add({size, s.out.stride(Axis::C) * groups, s.in.stride(Axis::C)});
    nest.add({groups, s.out.stride(Axis::C), s.in.stride(Axis::C) * size});
    return copy_of<S>(nest);
  }
};

}  // namespace constshape::detail
