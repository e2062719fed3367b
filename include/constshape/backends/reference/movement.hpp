#pragma once

// Layers that say which input each output is.

#include <constshape/backends/reference/call.hpp>
#include <constshape/plan/loops.hpp>
#include <constshape/primitives/index_maps.hpp>

#include <cstdint>

namespace constshape::reference::detail {

inline void broadcast(const Call& call, Array& out) {
  const ShapeValue& shape = call.in().shape;
  out.fill([&](const Index& at) {
    Index from;
    for (int i = 0; i < shape.rank(); ++i) from[i] = at[out.shape.position(shape.axis_at(i))];
    return call.in()[from];
  });
}

inline void transpose(const Call& call, Array& out) {
  out.fill([&](const Index& at) {
    Index from;
    for (int i = 0; i < out.shape.rank(); ++i) from[static_cast<int>(call.number(i))] = at[i];
    return call.in()[from];
  });
}

inline void slice(const Call& call, Array& out) {
  out.fill([&](Index at) {
    for (int i = 0; i < out.shape.rank(); ++i) at[i] = call.number(2 * i) + at[i] * call.number(2 * i + 1);
    return call.in()[at];
  });
}

inline void pad_with(const Call& call, double constant, Array& out) {
  out.fill([&](Index at) {
    for (int i = 0; i < out.shape.rank(); ++i)
      at[i] = padded_source(call.node.pad_mode, static_cast<int>(at[i] - call.number(i)),
                            static_cast<int>(call.in().shape[i]));
    return call.in().contains(at) ? call.in()[at] : constant;
  });
}

inline void pad(const Call& call, Array& out) { pad_with(call, double{call.node.value}, out); }

inline void concat(const Call& call, Array& out) {
  const int axis = first_of(call.node.axes);
  out.fill([&](Index at) {
    int part = 0;
    while (at[axis] >= call.in(part).shape[axis]) at[axis] -= call.in(part++).shape[axis];
    return call.in(part)[at];
  });
}

inline void channel_shuffle(const Call& call, Array& out) {
  const int axis = call.layout.channel;
  const std::int64_t groups = call.node.groups;
  out.fill([&](Index at) {
    at[axis] = at[axis] % groups * (out.shape[axis] / groups) + at[axis] / groups;
    return call.in()[at];
  });
}

/// Where an element of the tensor with fewer channels lies in the one with more.
inline Index into_depth(const Call& call, const ShapeValue& wide, Index at) {
  const std::int64_t block = call.node.groups;
  std::int64_t& row = at[call.layout.first_spatial];
  std::int64_t& column = at[call.layout.first_spatial + 1];
  std::int64_t& channel = at[call.layout.channel];
  const std::int64_t cell = row % block * block + column % block;
  channel =
      call.node.block_order == BlockOrder::dcr ? cell * wide.extent(Axis::C) + channel : channel * block * block + cell;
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

/// Interpolates along the spatial axes from the `i`th on.
inline double sample(const Call& call, Index at, int i) {  // NOLINT(misc-no-recursion): at most three deep
  if (i == call.layout.spatial_rank) return call.in()[at];
  const Resampling axis = resampling(call.graph, call.node, i);
  std::int64_t& position = at[call.layout.first_spatial + i];
  if (!call.node.linear) {
    position = axis.nearest(call.node.rounding, static_cast<int>(position));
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

}  // namespace constshape::reference::detail
