#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>

namespace constshape {

struct ReduceOptions {
  bool keep_axes = true;  ///< Whether the reduced axes stay, with an extent of 1.
};

struct ArgmaxOptions {
  bool keep_axes = true;
  bool nan_wins = false;  ///< PyTorch and ONNX give the first NaN. TensorFlow passes over it.
};

namespace detail {

constexpr ShapeValue without(const ShapeValue& shape, AxisSet axes) {
  ShapeValue rest;
  for (int i = 0; i < shape.rank(); ++i)
    if (!has(axes, i)) rest.append(shape.axis_at(i), shape[i]);
  return rest;
}

constexpr Tensor collapse(Draft& layer, Reduction reduction, ReduceOptions options) {
  if (!layer.needs_axes()) return layer.input();
  layer.node.reduction = reduction;
  layer.node.shape = options.keep_axes ? keep_only(layer.in, ~layer.node.axes) : without(layer.in, layer.node.axes);
  return layer.commit();
}

constexpr Tensor reduce(const LayerName& name, const char* kind, Reduction reduction, Tensor x, const Axes& axes,
                        ReduceOptions options) {
  Draft layer(name, kind, Op::reduce, x);
  return layer.select(axes) ? collapse(layer, reduction, options) : x;
}

constexpr Tensor global_pool(const LayerName& name, const char* kind, Reduction reduction, Tensor x,
                             ReduceOptions options) {
  Draft layer(name, kind, Op::reduce, x);
  layer.node.axes = spatial_axes(layer.in);
  return layer.needs_image() ? collapse(layer, reduction, options) : x;
}

}  // namespace detail

constexpr Tensor reduce_mean(const LayerName& name, Tensor x, const Axes& axes, ReduceOptions options = {}) {
  return detail::reduce(name, "reduce_mean", detail::Reduction::mean, x, axes, options);
}
constexpr Tensor reduce_sum(const LayerName& name, Tensor x, const Axes& axes, ReduceOptions options = {}) {
  return detail::reduce(name, "reduce_sum", detail::Reduction::sum, x, axes, options);
}
constexpr Tensor reduce_max(const LayerName& name, Tensor x, const Axes& axes, ReduceOptions options = {}) {
  return detail::reduce(name, "reduce_max", detail::Reduction::max, x, axes, options);
}
constexpr Tensor reduce_min(const LayerName& name, Tensor x, const Axes& axes, ReduceOptions options = {}) {
  return detail::reduce(name, "reduce_min", detail::Reduction::min, x, axes, options);
}
constexpr Tensor reduce_prod(const LayerName& name, Tensor x, const Axes& axes, ReduceOptions options = {}) {
  return detail::reduce(name, "reduce_prod", detail::Reduction::prod, x, axes, options);
}

// Reductions over all spatial axes.
constexpr Tensor global_avg_pool(const LayerName& name, Tensor x, ReduceOptions options = {}) {
  return detail::global_pool(name, "global_avg_pool", detail::Reduction::mean, x, options);
}
constexpr Tensor global_max_pool(const LayerName& name, Tensor x, ReduceOptions options = {}) {
  return detail::global_pool(name, "global_max_pool", detail::Reduction::max, x, options);
}

/// The position of the first largest element, as an int32.
constexpr Tensor argmax(const LayerName& name, Tensor x, Axis axis, ArgmaxOptions options = {}) {
  detail::Draft layer(name, "argmax", detail::Op::argmax, x);
  layer.node.element = Element::int32;
  layer.node.nan_wins = options.nan_wins;
  return layer.select(axis) ? detail::collapse(layer, detail::Reduction::max, {options.keep_axes}) : x;
}

// The same, with no name.
constexpr Tensor reduce_mean(Tensor x, const Axes& axes, ReduceOptions options = {},
                             SourceLine at = SourceLine::here()) {
  return reduce_mean(at, x, axes, options);
}
constexpr Tensor reduce_sum(Tensor x, const Axes& axes, ReduceOptions options = {},
                            SourceLine at = SourceLine::here()) {
  return reduce_sum(at, x, axes, options);
}
constexpr Tensor reduce_max(Tensor x, const Axes& axes, ReduceOptions options = {},
                            SourceLine at = SourceLine::here()) {
  return reduce_max(at, x, axes, options);
}
constexpr Tensor reduce_min(Tensor x, const Axes& axes, ReduceOptions options = {},
                            SourceLine at = SourceLine::here()) {
  return reduce_min(at, x, axes, options);
}
constexpr Tensor reduce_prod(Tensor x, const Axes& axes, ReduceOptions options = {},
                             SourceLine at = SourceLine::here()) {
  return reduce_prod(at, x, axes, options);
}
constexpr Tensor global_avg_pool(Tensor x, ReduceOptions options = {}, SourceLine at = SourceLine::here()) {
  return global_avg_pool(at, x, options);
}
constexpr Tensor global_max_pool(Tensor x, ReduceOptions options = {}, SourceLine at = SourceLine::here()) {
  return global_max_pool(at, x, options);
}
constexpr Tensor argmax(Tensor x, Axis axis, ArgmaxOptions options = {}, SourceLine at = SourceLine::here()) {
  return argmax(at, x, axis, options);
}

}  // namespace constshape
