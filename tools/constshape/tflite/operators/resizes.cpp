#include <algorithm>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// Gives whole factors as such, so that the declaration serves other sizes too.
template <class Options>
Options to_size(const Node& node, bool align_corners, bool half_pixel) {
  if (align_corners && half_pixel) throw Refusal("it has both align_corners and half_pixel_centers");
  const Extents in = node.extents(0);
  const Extents size = node.integers(1);
  if (in.size() != 4 || size.size() != 2 || count_of(in) == 0)
    throw Refusal("it does not resize an image's height and width");
  Options options;
  options.coordinates =
      align_corners ? Coordinates::align_corners : (half_pixel ? Coordinates::half_pixel : Coordinates::asymmetric);
  const std::int64_t down = size[0] / in[1];
  const std::int64_t across = size[1] / in[2];
  if (down > 0 && across > 0 && size == Extents{down * in[1], across * in[2]})
    options.factor = factors(std::vector{static_cast<double>(down), static_cast<double>(across)});
  else
    options.size = per_axis(size);
  return options;
}

Results resize_bilinear(const Node& node) {
  const auto& o = node.options<schema::ResizeBilinearOptions>();
  return node.builder().resize_bilinear(node.name(), node.reals(0),
                                        to_size<BilinearOptions>(node, o.align_corners(), o.half_pixel_centers()));
}

Results resize_nearest(const Node& node) {
  const auto& o = node.options<schema::ResizeNearestNeighborOptions>();
  auto options = to_size<NearestOptions>(node, o.align_corners(), o.half_pixel_centers());
  options.rounding = options.coordinates == Coordinates::asymmetric ? Rounding::floor : Rounding::half_up;
  return node.builder().resize_nearest(node.name(), node.reals(0), options);
}

Value repeated(const Node& node, Value image, const std::vector<double>& copies) {
  return node.builder().resize_nearest(
      node.name(), image,
      {.factor = factors(copies), .coordinates = Coordinates::half_pixel, .rounding = Rounding::half_up});
}

/// An image, and how many times each of its pixels is repeated along each spatial axis.
struct Repeat {
  Operand image;
  std::vector<double> copies;
  Extents result;
};

/// It looks for at most `earlier` more before this one.
std::optional<Repeat> find_repeat(const Node& tile, int earlier) {  // NOLINT(misc-no-recursion)
  const Extents extents = tile.extents(0);
  const Extents copies = tile.integers(1);
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(copies) - copies.begin());
  if (!tile.operand(0).unshaped || extents.size() < 4 || axis < 2 || axis + 1 >= extents.size() || extents[axis] != 1 ||
      count_of(copies) != copies[axis] || !tile.works_on_reals(tile.value(0)))
    return std::nullopt;

  const Extents image = without_axis(extents, axis);
  const std::optional<Node> origin = tile.origin(0, true);
  std::optional<Repeat> repeat;
  if (earlier > 0 && origin && origin->code() == Code::TILE) repeat = find_repeat(*origin, earlier - 1);
  if (!repeat || repeat->result != image)
    repeat = {reshaped(tile, tile.operand(0), image), std::vector<double>(image.size() - 2, 1), image};
  repeat->copies[axis - 2] *= static_cast<double>(copies[axis]);
  repeat->result[axis - 1] *= copies[axis];
  return repeat;
}

}  // namespace

/// Keras upsamples along one axis at a time: it adds an axis after that one, tiles along it, and merges the two.
std::optional<Operand> match_repeat(const Node& node) {
  const std::optional<Repeat> repeat = find_repeat(node, detail::max_spatial_rank - 1);
  if (!repeat) return std::nullopt;
  const Value resized = repeated(node, node.value(repeat->image), repeat->copies);
  Extents tiled = node.extents(0);
  std::ranges::transform(tiled, node.integers(1), tiled.begin(), std::multiplies<>());
  return reshaped(node, resized, tiled);
}

/// Keras 2 upsamples a sequence by splitting it into steps, and joining several copies of each.
std::optional<Operand> match_repeated_steps(const Node& node, std::size_t axis) {
  const std::optional<Node> split = node.producer(0, Code::SPLIT);
  if (!split || axis != 1) return std::nullopt;
  const std::vector<std::size_t>& steps = split->op().outputs;
  const std::vector<std::size_t>& parts = node.op().inputs;
  const Extents whole = split->extents(1);
  if (whole.size() != 3 || whole[1] != std::ssize(steps) || node.extents(0)[1] != 1 ||
      parts.size() % steps.size() != 0 || !node.works_on_reals(split->value(1)))
    return std::nullopt;
  const std::size_t copies = parts.size() / steps.size();
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (parts[i] != steps[i / copies]) return std::nullopt;
  return repeated(node, split->value(1), {static_cast<double>(copies)});
}

Translators resize_translators() {
  static constexpr Translator all[] = {{Code::RESIZE_BILINEAR, resize_bilinear},
                                       {Code::RESIZE_NEAREST_NEIGHBOR, resize_nearest}};
  return all;
}

}  // namespace constshape::tool::tflite
