#pragma once

#include <constshape/ops/common/lowering.hpp>
#include <constshape/ops/conv/layer.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/int8_windows.hpp>

namespace constshape::detail {

/// A 1x1 convolution on one row, which has a pixel for each list of features.
constexpr Conv dense_geometry(const Site& s) {
  const int last = s.node().shape.rank() - 1;
  const int units = s.extent(last);
  const int pixels = static_cast<int>(s.node().shape.size()) / units;
  Conv g{{}, static_cast<int>(s.in.shape()[last]), s.residual > 0 ? 1 : 0, s.activation, s.adds_last ? 1 : 0};
  g.space = {{1, 1, 1, pixels, 1, units}};
  g.input[2] = pixels;
  g.out = g.b = {{0, 0, 0, units, 0, 1}};
  g.a = {{0, 0, 0, g.channels, 0, 1}};
  return g;
}

constexpr int groups_of(const Site& s) { return static_cast<int>(s.layer().options<FiltersOp::Options>().groups); }

constexpr bool has_filter_per_channel(const Site& s) {
  return !is_transposed(s.node()) && groups_of(s) > 1 && groups_of(s) == s.in.extent(Axis::C) &&
         groups_of(s) == s.out.extent(Axis::C);
}

/// If `one_group`, the last loop is over all the filters, each of which reads the channel at its own position.
constexpr Conv conv_geometry(const Site& s, bool one_group) {
  if (!is_image(s.node().shape.layout())) return dense_geometry(s);
  const int groups = one_group ? 1 : groups_of(s);
  const int filters = s.out.extent(Axis::C) / groups;
  Conv g{s.windows(), s.in.extent(Axis::C) / groups_of(s), s.residual > 0 ? 1 : 0, s.activation, s.adds_last ? 1 : 0};
  g.space[loop::group] = groups;
  g.space[loop::channel] = filters;
  g.out = s.out.image_strides(groups > 1 ? filters : 0);
  g.a = s.in.image_strides(groups > 1 ? g.channels : 0);
  g.b = s.second.image_strides(groups > 1 ? filters : 0);
  return g;
}

constexpr Int8Filters int8_filters(const Site& s, bool depthwise) {
  const bool one_group = depthwise && has_filter_per_channel(s);
  Int8Filters g{conv_geometry(s, one_group)};
  g.activation = {s.activation.clips() ? ActivationKind::clip : s.activation.kind};
  g.residual = s.residual;
  if (depthwise && !one_group) g.a[inner] = 0;
  return g;
}

template <>
struct Lowering<ConvOp::id> {
  template <class S>
  static constexpr auto geometry() {
    constexpr Site s = S::site;
    if constexpr (int8_form(s.graph, s.node()).depthwise)
      return Int8Depthwise{int8_filters(s, true)};
    else if constexpr (s.in_int8())
      return Int8Conv{int8_filters(s, false)};
    else if constexpr (has_filter_per_channel(s))
      return Depthwise{conv_geometry(s, true)};
    else
      return conv_geometry(s, false);
  }
};

template <>
struct Lowering<DenseOp::id> : Lowering<ConvOp::id> {};

template <>
struct Lowering<ConvTransposeOp::id> {
  template <class S>
  static constexpr auto geometry() {
    if constexpr (S::site.in_int8())
      return Int8ConvTranspose{{int8_filters(S::site, false)}};
    else
      return ConvTranspose{conv_geometry(S::site, false)};
  }
};

}  // namespace constshape::detail
