#pragma once

// Resizing the spatial axes. Frameworks disagree on every mode, so none has a default; docs/porting.md lists theirs.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/resize/operator.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

/// Like PerAxis, for numbers that need not be whole.
using Factors = detail::PerAxisOf<double>;

/// For `resize_nearest`.
struct NearestOptions {
  PerAxis size{};                               ///< Of the output. One of size, factor and like is required.
  Factors factor{};                             ///< Gives floor(input * factor). It can be left out for another.
  detail::Optional<Tensor> like{};              ///< Gives the size of this tensor. It can be left out for another.
  detail::Optional<Coordinates> coordinates{};  ///< Where an output lies on the input. Required.
  detail::Optional<Rounding> rounding{};        ///< Which input it then takes. Required.
};

/// For `resize_bilinear`.
struct BilinearOptions {
  PerAxis size{};                               ///< Of the output. One of size, factor and like is required.
  Factors factor{};                             ///< Gives floor(input * factor). It can be left out for another.
  detail::Optional<Tensor> like{};              ///< Gives the size of this tensor. It can be left out for another.
  detail::Optional<Coordinates> coordinates{};  ///< Where an output lies on the input. Required.
};

namespace detail {

constexpr std::int64_t scaled(std::int64_t extent, double factor) {
  const double product = static_cast<double>(extent) * factor;
  return product >= 0x1p62 ? overflowed : static_cast<std::int64_t>(product);
}

constexpr bool check_factors(const Draft& layer, const Factors& factors) {
  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    const int position = layer.layout.first_spatial + i;
    const double factor = factors.values[i];
    if (!layer.finite("factor", factor)) return false;
    if (factor <= 0 || factor > max_window_number || scaled(layer.in[position], factor) < 1)
      return layer.refuse(FaultKind::bad_option,
                          {".", say("factor", Label::option), factor > 1 ? " is too large" : " leaves no output",
                           " along ", say(layer.in.axis_at(position)), " of ", say(layer.in), ". Keep it within 1/",
                           say(layer.in[position]), " and ", say(max_window_number, Label::limit), "."});
  }
  return true;
}

constexpr Tensor resize(Draft& layer, const auto& o, ResizeOp::Options stored) {
  if (!layer.needs_image()) return layer.input();
  if (const int given = int{o.size.given()} + int{o.factor.given()} + int{o.like.has_value()}; given != 1)
    return layer.refuse(given == 0 ? FaultKind::missing_option : FaultKind::bad_option,
                        {"give exactly one of .", say("size", Label::option), ", .factor and .like."});
  if (!o.coordinates) return layer.refuse_missing("coordinates");
  if ((o.size.given() && !at_least(layer, 1, "size", o.size)) ||
      !fits(layer, "factor", o.factor, layer.layout.spatial_rank))
    return layer.input();
  if ((o.factor.given() && !check_factors(layer, o.factor)) || (o.like && !layer.needs_tensor(*o.like)))
    return layer.input();
  const ShapeValue like = o.like ? shape_in(*o.like) : layer.in;
  if (!layer.in.same_axes(like)) return refuse_layouts(layer, like);

  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    const int position = layer.layout.first_spatial + i;
    std::int64_t& extent = layer.node.shape[position];
    extent = o.size.given() ? o.size.values[i] : like[position];
    if (o.factor.given()) extent = scaled(extent, o.factor.values[i]);
    // PyTorch and ONNX Runtime ignore a factor that leaves the size as it is.
    const bool by_factor = o.factor.given() && extent > 0 && extent != layer.in[position];
    stored.steps[i] = by_factor ? static_cast<float>(1 / o.factor.values[i]) : 0;
  }
  stored.coordinates = *o.coordinates;
  layer.add_options(stored);
  return layer.commit();
}

}  // namespace detail

/// Resizes the spatial axes by taking the nearest input.
constexpr Tensor resize_nearest(const LayerName& name, Tensor x, const NearestOptions& options) {
  detail::Draft layer(name, "resize_nearest", detail::operator_of<detail::ResizeOp>, x);
  if (!options.rounding) return layer.refuse_missing("rounding");
  return detail::resize(layer, options, {.rounding = *options.rounding});
}

/// Linear along each spatial axis, so it serves one and three of them too. It does not antialias.
constexpr Tensor resize_bilinear(const LayerName& name, Tensor x, const BilinearOptions& options) {
  detail::Draft layer(name, "resize_bilinear", detail::operator_of<detail::ResizeOp>, x);
  return detail::resize(layer, options, {.linear = 1});
}

// The same, with no name.
constexpr Tensor resize_nearest(Tensor x, const NearestOptions& options, SourceLine at = SourceLine::here()) {
  return resize_nearest(at, x, options);
}
constexpr Tensor resize_bilinear(Tensor x, const BilinearOptions& options, SourceLine at = SourceLine::here()) {
  return resize_bilinear(at, x, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(
    resize_nearest, NearestOptions,
    .example = "resize_nearest(x, {.factor = 2, .coordinates = Coordinates::asymmetric, .rounding = Rounding::floor})")
CONSTSHAPE_DETAIL_OPTION_SLIPS(resize_bilinear, BilinearOptions,
                               .example = "resize_bilinear(x, {.factor = 2, .coordinates = Coordinates::half_pixel})")

}  // namespace constshape
