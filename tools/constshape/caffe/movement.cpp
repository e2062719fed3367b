// Layers that move, drop or reduce elements.

#include <constshape/ops/activation/math.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <algorithm>
#include <cstdint>

#include "caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

std::int64_t extent_at(const Extents& extents, int axis) { return extents[static_cast<std::size_t>(axis)]; }

Value concat(const Layer& layer) {
  const schema::Concat& p = layer.fields.concat_param();
  if (p.has_axis() && p.has_concat_dim()) throw Refusal("it has both axis and concat_dim");
  return layer.builder.concat(layer.name, layer.bottoms, layer.axis(p.has_concat_dim() ? p.concat_dim() : p.axis()));
}

Values slice(const Layer& layer) {
  const schema::Slice& p = layer.fields.slice_param();
  if (p.has_axis() && p.has_slice_dim()) throw Refusal("it has both axis and slice_dim");
  const int axis = layer.axis(p.has_slice_dim() ? p.slice_dim() : p.axis());
  const int parts = layer.fields.top_size();
  const std::int64_t extent = extent_at(layer.extents(), axis);
  if (p.slice_point_size() > 0 && p.slice_point_size() != parts - 1)
    throw Refusal("it needs one slice_point less than tops");
  layer.require(p.slice_point_size() > 0 || extent % parts == 0,
                "axis " + std::to_string(axis) + " does not divide into " + std::to_string(parts) + " equal tops");
  Values tops;
  std::int64_t begin = 0;
  for (int i = 0; i < parts; ++i) {
    const std::int64_t end = i < p.slice_point_size() ? p.slice_point(i) : extent / parts * (i + 1);
    tops.push_back(layer.builder.slice(layer.name + "." + std::to_string(i), layer.x(),
                                       {{axis, begin, i + 1 == parts ? extent : end}}));
    begin = end;
  }
  return tops;
}

Values split(const Layer& layer) {
  Values tops(static_cast<std::size_t>(layer.fields.top_size()), layer.x());
  return tops;
}

Value flatten(const Layer& layer) {
  const schema::Flatten& p = layer.fields.flatten_param();
  layer.require(layer.axis(p.axis()) <= layer.axis(p.end_axis()), "end_axis comes before axis");
  return layer.flattened(layer.name, layer.x(), layer.axis(p.axis()), layer.axis(p.end_axis()));
}

/// The shape replaces `num_axes` axes from `axis` on, and a 0 in it keeps the extent that is there.
Value reshape(const Layer& layer) {
  const schema::Reshape& p = layer.fields.reshape_param();
  const Extents from = layer.extents();
  const std::int64_t first = p.axis() >= 0 ? p.axis() : std::int64_t{layer.rank()} + p.axis() + 1;
  const std::int64_t end = p.num_axes() == -1 ? layer.rank() : first + p.num_axes();
  layer.require(first >= 0 && first <= end && end <= layer.rank(), "axis and num_axes reach outside the blob");
  Extents target(from.begin(), from.begin() + first);
  for (const std::int64_t extent : p.shape().dim()) {
    layer.require(extent != 0 || target.size() < from.size(), "a dim of 0 has no axis to copy");
    target.push_back(extent == 0 ? from[target.size()] : extent);
  }
  target.insert(target.end(), from.begin() + end, from.end());
  return layer.builder.reshape(layer.name, layer.x(), target);
}

Value crop(const Layer& layer) {
  const schema::Crop& p = layer.fields.crop_param();
  const Extents like = layer.builder.extents(layer.bottoms[1]);
  const Positions axes = layer.axes_from(layer.axis(p.axis()));
  layer.require(std::ssize(like) == layer.rank(), "its two bottoms must have as many axes");
  layer.require(p.offset_size() <= 1 || p.offset_size() == std::ssize(axes),
                "give one offset, or one for each cropped axis");
  std::vector<Interval> intervals;
  for (const int axis : axes) {
    const std::int64_t offset = p.offset_size() == 0 ? 0 : p.offset(std::min(axis - axes[0], p.offset_size() - 1));
    intervals.push_back({axis, offset, offset + extent_at(like, axis)});
  }
  return layer.builder.slice(layer.name, layer.x(), intervals);
}

Value tile(const Layer& layer) {
  const schema::Tile& p = layer.fields.tile_param();
  const int axis = layer.axis(p.axis());
  layer.require(p.tiles() >= 1, "tiles must be at least 1");
  // The copies are a broadcast along a new axis before it.
  Extents target = layer.extents();
  const std::int64_t extent = extent_at(target, axis);
  target[static_cast<std::size_t>(axis)] = detail::checked_mul(extent, p.tiles());
  if (extent == 1) return layer.builder.broadcast(layer.name, layer.x(), target);
  Extents copies = layer.extents();
  copies.insert(copies.begin() + axis, 1);
  const Value one = layer.builder.reshape("", layer.x(), copies);
  copies[static_cast<std::size_t>(axis)] = p.tiles();
  return layer.builder.reshape(layer.name, layer.builder.broadcast("", one, copies), target);
}

Value permute(const Layer& layer) {
  const auto& given = layer.fields.permute_param().order();
  Positions order(given.begin(), given.end());
  for (const int axis : layer.axes_from(0))
    if (std::ranges::count(given, axis) == 0) order.push_back(axis);
  return layer.builder.transpose(layer.x(), order);
}

Value shuffle_channel(const Layer& layer) {
  return layer.builder.channel_shuffle(layer.name, layer.x(), layer.fields.shuffle_channel_param().group());
}

Value reduction(const Layer& layer) {
  const schema::Reduction& p = layer.fields.reduction_param();
  Builder& builder = layer.builder;
  Value x = layer.x();
  if (p.operation() == schema::Reduction::ASUM) x = builder.activation("", x, constshape::abs);
  if (p.operation() == schema::Reduction::SUMSQ) x = builder.activation("", x, constshape::pow, 2);
  x = builder.reduce(p.coeff() == 1 ? layer.name : "", x,
                     p.operation() == schema::Reduction::MEAN ? Reduction::mean : Reduction::sum,
                     layer.axes_from(layer.axis(p.axis())), false);
  return p.coeff() == 1 ? x : builder.arithmetic(layer.name, Arithmetic::mul, x, p.coeff());
}

/// Caffe gives a float, and of equal maxima the last.
Value last_argmax(const Layer& layer, const std::string& name, Value x, int axis) {
  Builder& builder = layer.builder;
  const Value from_end = builder.argmax("", builder.slice("", x, {{.axis = axis, .step = -1}}), axis, {});
  const auto last = static_cast<float>(extent_at(builder.extents(x), axis) - 1);
  return builder.arithmetic(name, Arithmetic::sub, last, builder.cast("", from_end, Element::float32));
}

Value argmax(const Layer& layer) {
  const schema::ArgMax& p = layer.fields.argmax_param();
  Builder& builder = layer.builder;
  if (p.top_k() != 1) throw Refusal("top_k must be 1");
  if (p.has_axis())
    return p.out_max_val() ? builder.reduce(layer.name, layer.x(), Reduction::max, {layer.axis(p.axis())}, true)
                           : last_argmax(layer, layer.name, layer.x(), layer.axis(p.axis()));
  // With no axis it searches each sample, and puts the value after the index.
  const Value x = layer.flattened("", layer.x(), layer.axis(1), layer.rank() - 1);
  Value found = last_argmax(layer, "", x, 1);
  if (p.out_max_val()) found = builder.concat("", {found, builder.reduce("", x, Reduction::max, {1}, true)}, 1);
  Extents target = builder.extents(found);
  target.resize(static_cast<std::size_t>(std::max(layer.rank(), 3)), 1);
  return builder.reshape(layer.name, found, target);
}

}  // namespace

LayerTypes movement_layers() {
  return {{"ArgMax", {one_top(argmax)}},
          {"Concat", {.read = one_top(concat), .most_bottoms = max_layers}},
          {"Crop", {.read = one_top(crop), .fewest_bottoms = 2, .most_bottoms = 2}},
          {"Flatten", {.read = one_top(flatten), .shares_memory = true}},
          {"Permute", {one_top(permute)}},
          {"Reduction", {one_top(reduction)}},
          {"Reshape", {.read = one_top(reshape), .shares_memory = true}},
          {"ShuffleChannel", {one_top(shuffle_channel)}},
          {"Slice", {slice}},
          {"Split", {.read = split, .shares_memory = true}},
          {"Tile", {one_top(tile)}}};
}

}  // namespace constshape::tool::caffe
