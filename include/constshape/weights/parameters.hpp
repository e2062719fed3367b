#pragma once

// The library's own order of a layer's values, which is the same whatever framework they came from.

#include <constshape/graph/node.hpp>
#include <constshape/shape/shape.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// The tensors that a layer can have. Batch norm's gamma and beta, and PReLU's slopes, are `weight` and `bias`.
/// An int8 kernel has a `weight_scale` for each filter.
enum class Role : std::uint8_t { weight, bias, mean, variance, weight_scale };

/// The axes of the weights of a convolution or a dense layer. `in` counts the channels of one group.
inline constexpr Axis in_axis = axis("in");
inline constexpr Axis out_axis = axis("out");

template <std::int64_t I, std::int64_t O>
using Io = Named<Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t W, std::int64_t I, std::int64_t O>
using Wio = Named<Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t H, std::int64_t W, std::int64_t I, std::int64_t O>
using Hwio = Named<Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t I, std::int64_t O>
using Dhwio = Named<Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

// Int8 kernels keep the values of one sum together. Those of `depthwise_conv` have no `in`.

template <std::int64_t O, std::int64_t I>
using Oi = Named<Along<out_axis, O>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t W, std::int64_t I>
using Owi = Named<Along<out_axis, O>, Along<Axis::W, W>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t H, std::int64_t W, std::int64_t I>
using Ohwi = Named<Along<out_axis, O>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t I>
using Odhwi = Named<Along<out_axis, O>, Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>>;

template <std::int64_t W, std::int64_t O>
using Wo = Named<Along<Axis::W, W>, Along<out_axis, O>>;

template <std::int64_t H, std::int64_t W, std::int64_t O>
using Hwo = Named<Along<Axis::H, H>, Along<Axis::W, W>, Along<out_axis, O>>;

template <std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t O>
using Dhwo = Named<Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<out_axis, O>>;

namespace detail {

/// Those of a float layer.
inline constexpr Role roles[] = {Role::weight, Role::bias, Role::mean, Role::variance};
inline constexpr std::string_view role_names[] = {"weight", "bias", "mean", "variance", "weight_scale"};

/// 0 if the layer has no such tensor.
constexpr std::int64_t count_of(const Node& node, Role role) {
  if (role == Role::weight) return node.weights;
  if (role == Role::weight_scale)
    return node.element == Element::int8 && is_convolution(node.op) ? node.shape[first_of(node.axes)] : 0;
  return role == Role::bias ? node.biases : node.statistics / 2;
}

constexpr Element element_of(const Node& node, Role role) {
  if (node.element != Element::int8 || role > Role::bias) return Element::float32;
  return role == Role::weight ? Element::int8 : Element::int32;
}

/// Where the tensor of a float layer starts in a network's floats.
constexpr std::int64_t offset_of(const Node& node, Role role) {
  std::int64_t offset = node.offset;
  for (const Role earlier : roles) offset += earlier < role ? count_of(node, earlier) : 0;
  return offset;
}

constexpr bool is_kernel(const Node& node, Role role) { return role == Role::weight && is_convolution(node.op); }

/// A float kernel is Hwio, an int8 one Ohwi or Hwo, or their kin of another rank. Any other tensor has a numbered axis
/// for each that it varies along.
constexpr ShapeValue parameter_shape(const Node& node, Role role) {
  if (!is_kernel(node, role)) return varying_extents(node);
  const LayoutFacts layout = facts(node.shape.layout());
  const std::int64_t filters = node.shape[first_of(node.axes)];
  const bool int8 = node.element == Element::int8;
  ShapeValue shape;
  if (int8 && !node.depthwise) shape.append(out_axis, filters);
  for (int i = 0; node.op != Op::dense && i < layout.spatial_rank; ++i)
    shape.append(node.shape.axis_at(layout.first_spatial + i), node.windows[i].kernel);
  const std::int64_t taps = std::int64_t{node.windows[0].kernel} * node.windows[1].kernel * node.windows[2].kernel;
  if (!int8 || !node.depthwise) shape.append(in_axis, node.weights / taps / filters);
  if (!int8 || node.depthwise) shape.append(out_axis, filters);
  return shape;
}

}  // namespace detail
}  // namespace constshape
