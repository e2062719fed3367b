#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/permute/layer.hpp>

namespace constshape::reference::detail {

inline void transpose(const Call& call, Array& out) {
  out.fill([&](const Index& at) {
    Index from;
    for (int i = 0; i < out.shape.rank(); ++i) from[call.word(i)] = at[i];
    return call.in()[from];
  });
}

inline void channel_shuffle(const Call& call, Array& out) {
  const int axis = call.layout.channel;
  const std::int64_t groups = call.options<ShuffleOptions>().groups;
  out.fill([&](Index at) {
    at[axis] = at[axis] % groups * (out.shape[axis] / groups) + at[axis] / groups;
    return call.in()[at];
  });
}

/// Where an element of the tensor with fewer channels lies in the one with more.
inline Index into_depth(const Call& call, const ShapeValue& wide, Index at) {
  const auto [block, order] = call.options<DepthToSpaceOp::Options>();
  std::int64_t& row = at[call.layout.first_spatial];
  std::int64_t& column = at[call.layout.first_spatial + 1];
  std::int64_t& channel = at[call.layout.channel];
  const std::int64_t cell = row % block * block + column % block;
  channel = order == BlockOrder::dcr ? cell * wide.extent(Axis::C) + channel : channel * block * block + cell;
  row /= block;
  column /= block;
  return at;
}

inline void depth_to_space(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return call.in()[into_depth(call, out.shape, at)]; });
}

inline void space_to_depth(const Call& call, Array& out) {
  for_each_index(call.in().shape, [&](const Index& at) { out[into_depth(call, call.in().shape, at)] = call.in()[at]; });
}

inline const Reference transpose_reference{TransposeOp::id, transpose};
inline const Reference shuffle_reference{ShuffleOp::id, channel_shuffle};
inline const Reference depth_to_space_reference{DepthToSpaceOp::id, depth_to_space};
inline const Reference space_to_depth_reference{SpaceToDepthOp::id, space_to_depth};

}  // namespace constshape::reference::detail
