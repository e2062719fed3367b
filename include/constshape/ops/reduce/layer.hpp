#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/slips.hpp>

#include <cstdint>

namespace constshape {

/// For the reductions and the global pools.
struct ReduceOptions {
  bool keep_axes = true;  ///< Whether the reduced axes stay, with an extent of 1.
};

/// For `argmax`.
struct ArgmaxOptions {
  bool keep_axes = true;  ///< Whether the axis stays, with an extent of 1.
  bool nan_wins = false;  ///< PyTorch and ONNX give the first NaN. TensorFlow passes over it.
};

namespace detail {

enum class Reduction : std::int32_t { sum, mean, max, min, prod };  // NOLINT(performance-enum-size): a whole word

/// Its options are a `Reduction`.
struct ReduceOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("reduce");
  static constexpr Traits traits{.family = Family::sampling};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    AxisMap map = RowOp::reads(layer, position);
    for (int i = 0; i < position && layer.node.shape.rank() < layer.input_shape().rank(); ++i)
      map.position -= has(layer.node.axes, i) ? 1 : 0;
    return map;
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const auto reduction = layer.options<Reduction>();
    if (reduction == Reduction::prod) return {};
    if (reduction == Reduction::max || reduction == Reduction::min) return {Int8Kind::plain, Scale::input};
    return {.kind = Int8Kind::sum,
            .terms = layer.input_shape().size() / layer.node.shape.size(),
            .divides = reduction == Reduction::mean};
  }
};

struct ArgmaxOp : ReduceOp {
  static constexpr OperatorId id = operator_id("argmax");
  static constexpr Traits traits{};

  struct Options {
    int nan_wins = 0;
  };

  static constexpr Int8Form int8_form(const LayerView& /*layer*/) { return {Int8Kind::plain}; }
};

constexpr Tensor collapse(Draft& layer, const auto& stored, ReduceOptions options) {
  if (!layer.needs_axes()) return layer.input();
  layer.add_options(stored);
  layer.node.shape = options.keep_axes ? keep_only(layer.in, ~layer.node.axes) : without(layer.in, layer.node.axes);
  return layer.commit();
}

constexpr Tensor reduce(const LayerName& name, const char* kind, Reduction reduction, Tensor x, const Axes& axes,
                        ReduceOptions options) {
  Draft layer(name, kind, operator_of<ReduceOp>, x);
  return layer.select(axes) ? collapse(layer, reduction, options) : x;
}

constexpr Tensor global_pool(const LayerName& name, const char* kind, Reduction reduction, Tensor x,
                             ReduceOptions options) {
  Draft layer(name, kind, operator_of<ReduceOp>, x);
  layer.node.axes = spatial_axes(layer.in);
  return layer.needs_image() ? collapse(layer, reduction, options) : x;
}

}  // namespace detail

/// `reduce_mean`, `reduce_sum`, `reduce_max`, `reduce_min` and `reduce_prod` make one element of all those along
/// `axes`.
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

/// `global_avg_pool` and `global_max_pool` reduce all the spatial axes.
constexpr Tensor global_avg_pool(const LayerName& name, Tensor x, ReduceOptions options = {}) {
  return detail::global_pool(name, "global_avg_pool", detail::Reduction::mean, x, options);
}
constexpr Tensor global_max_pool(const LayerName& name, Tensor x, ReduceOptions options = {}) {
  return detail::global_pool(name, "global_max_pool", detail::Reduction::max, x, options);
}

/// The position of the first largest element, as an int32.
constexpr Tensor argmax(const LayerName& name, Tensor x, Axis axis, ArgmaxOptions options = {}) {
  detail::Draft layer(name, "argmax", detail::operator_of<detail::ArgmaxOp>, x);
  layer.node.element = Element::int32;

  return layer.select(axis)
             ? detail::collapse(layer, detail::ArgmaxOp::Options{options.nan_wins ? 1 : 0}, {options.keep_axes})
             : x;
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

CONSTSHAPE_DETAIL_OPTION_SLIPS(reduce_mean, ReduceOptions, .example = "reduce_mean(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(reduce_sum, ReduceOptions, .example = "reduce_sum(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(reduce_max, ReduceOptions, .example = "reduce_max(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(reduce_min, ReduceOptions, .example = "reduce_min(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(reduce_prod, ReduceOptions, .example = "reduce_prod(x, {Axis::H, Axis::W})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(global_avg_pool, ReduceOptions, .example = "global_avg_pool(x, {.keep_axes = false})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(global_max_pool, ReduceOptions, .example = "global_max_pool(x, {.keep_axes = false})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(argmax, ArgmaxOptions, .example = "argmax(x, Axis::C)", .takes_axis = true)

}  // namespace constshape
