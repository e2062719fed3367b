#pragma once

// The kernels of convolutions and dense layers: their shapes here, and their order in each framework.

#include <constshape/config/compiler.hpp>
#include <constshape/graph/draft.hpp>
#include <constshape/shape/shape.hpp>

#include <cstdint>

namespace constshape {

/// `in_axis` and `out_axis` are those of a convolution's or a dense layer's weights. The first spans only one group.
inline constexpr Axis in_axis = axis("in");
inline constexpr Axis out_axis = axis("out");

/// `Io` is the shape of a dense layer's float kernel, and `Wio`, `Hwio` and `Dhwio` those of a convolution's.
template <std::int64_t I, std::int64_t O>
using Io = Named<Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t W, std::int64_t I, std::int64_t O>
using Wio = Named<Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t H, std::int64_t W, std::int64_t I, std::int64_t O>
using Hwio = Named<Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

template <std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t I, std::int64_t O>
using Dhwio = Named<Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>, Along<out_axis, O>>;

/// `Oi`, `Owi`, `Ohwi` and `Odhwi` are the shapes of int8 kernels, which keep the values of one sum together.
template <std::int64_t O, std::int64_t I>
using Oi = Named<Along<out_axis, O>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t W, std::int64_t I>
using Owi = Named<Along<out_axis, O>, Along<Axis::W, W>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t H, std::int64_t W, std::int64_t I>
using Ohwi = Named<Along<out_axis, O>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>>;

template <std::int64_t O, std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t I>
using Odhwi = Named<Along<out_axis, O>, Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<in_axis, I>>;

/// `Wo`, `Hwo` and `Dhwo` are the shapes of the int8 kernels of `depthwise_conv`.
template <std::int64_t W, std::int64_t O>
using Wo = Named<Along<Axis::W, W>, Along<out_axis, O>>;

template <std::int64_t H, std::int64_t W, std::int64_t O>
using Hwo = Named<Along<Axis::H, H>, Along<Axis::W, W>, Along<out_axis, O>>;

template <std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t O>
using Dhwo = Named<Along<Axis::D, D>, Along<Axis::H, H>, Along<Axis::W, W>, Along<out_axis, O>>;

namespace detail {

/// What convolutions and dense layers share. A dense layer is a convolution with one tap.
struct FiltersOp : RowOp {
  static constexpr RoleFacts roles[] = {{Role::weight, "/kernel", ".weight", RoleFacts::Use::trained, Element::int8},
                                        {Role::bias, "/bias", ".bias", RoleFacts::Use::trained, Element::int32},
                                        {Role::weight_scale, "", "", RoleFacts::Use::int8_scale}};

  static constexpr Traits traits_with(Walk walk, ChannelUse channels) {
    return {.family = Family::weighted,
            .filters = true,
            .takes_affine = true,
            .takes_residual = true,
            .takes_activation = true,
            .walk = walk,
            .channels = channels};
  }

  struct Options {
    std::int64_t groups = 1;
    std::int64_t depthwise = 0;  ///< It was declared so, which changes the order of its weights in int8 and in Keras.
  };

  static constexpr Int8Form int8_form(const LayerView& layer) {
    return {.kind = Int8Kind::convolution,
            .depthwise = layer.options<Options>().depthwise != 0,
            .one_scale = is_dense(layer.node)};
  }

  /// A float kernel is Hwio, an int8 one Ohwi or Hwo, or their kin of another rank.
  CONSTSHAPE_DETAIL_COLD static constexpr ShapeValue weight_shape(const LayerView& layer, Role role) {
    const Node& node = layer.node;
    if (role != Role::weight) return varying_extents(node);
    const LayoutFacts layout = facts(node.shape.layout());
    const std::int64_t filters = node.shape[first_of(node.axes)];
    const auto o = layer.options<Options>();
    const bool int8 = node.element == Element::int8;
    ShapeValue shape;
    if (int8 && o.depthwise == 0) shape.append(out_axis, filters);
    for (int i = 0; is_windowed(node) && i < layout.spatial_rank; ++i)
      shape.append(node.shape.axis_at(layout.first_spatial + i), node.windows[i].kernel);
    if (!int8 || o.depthwise == 0) shape.append(in_axis, layer.input_shape()[first_of(node.axes)] / o.groups);
    if (!int8 || o.depthwise != 0) shape.append(out_axis, filters);
    return shape;
  }

  /// Keras has the taps first, and the others have them last. A transposed convolution saves all of its inputs, and
  /// the outputs of one group.
  CONSTSHAPE_DETAIL_COLD static constexpr SavedOrder saved_order(const LayerView& layer, Role role, Source source) {
    if (role != Role::weight) return {};
    const ShapeValue ours = weight_shape(layer, role);
    const auto o = layer.options<Options>();
    const bool keras = source == Source::keras;
    const bool grouped = is_transposed(layer.node) || (keras && o.depthwise != 0);
    const int in = ours.rank() - 2;
    const std::int64_t filters = ours[in + 1];
    const std::int64_t outputs = grouped ? filters / o.groups : filters;
    const bool outputs_first = keras == is_transposed(layer.node);
    SavedOrder saved;
    const auto add_taps = [&] {
      std::int64_t stride = ours.size();
      for (int i = 0; i < in; ++i) saved.add(ours[i], stride /= ours[i]);
    };
    if (keras) add_taps();
    if (outputs_first) saved.add(outputs, 1);
    if (grouped) saved.add(o.groups, outputs);
    saved.add(ours[in], filters, grouped);
    if (!outputs_first) saved.add(outputs, 1);
    if (!keras) add_taps();

    if (source == Source::caffe && is_dense(layer.node)) saved.other_shape = {Layout::none, {1, 1, filters, ours[in]}};
    // With a group for each channel, Keras's Conv2D and DepthwiseConv2D hold the same values under different shapes.
    if (keras && in > 0 && !is_transposed(layer.node) && ours[in] == 1) {
      saved.other_shape = saved.shape;
      saved.other_shape[in] = grouped ? 1 : o.groups;
      saved.other_shape[in + 1] = grouped ? filters : filters / o.groups;
    }
    return saved;
  }

  static constexpr bool same_weights(const LayerView& a, const LayerView& b) {
    const auto x = a.options<Options>();
    const auto y = b.options<Options>();
    bool same = x.groups == y.groups && (a.node.element != Element::int8 || x.depthwise == y.depthwise) &&
                a.node.window_op == b.node.window_op &&
                a.node.shape[first_of(a.node.axes)] == b.node.shape[first_of(b.node.axes)];
    for (int i = 0; i < max_spatial_rank; ++i) same = same && a.node.windows[i].kernel == b.node.windows[i].kernel;
    return same;
  }

  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    return a.options<Options>().groups == b.options<Options>().groups && same_axes(a, b);
  }
};

constexpr void add_filters(Draft& layer, std::int64_t weights, std::int64_t filters, bool bias) {
  layer.add_weights(0, weights);
  if (bias) layer.add_weights(1, filters);
  if (layer.node.element == Element::int8) layer.node.counts[2] = filters;
}

}  // namespace detail

}  // namespace constshape
