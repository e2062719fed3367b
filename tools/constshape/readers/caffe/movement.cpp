// Layers that move, drop or reduce elements.

#include <algorithm>

#include "readers/caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

Tensor concat_layer(Layer& layer) {
  const schema::Concat& p = layer.fields.concat_param();
  if (p.has_axis() && p.has_concat_dim()) throw Refusal("it has both axis and concat_dim");
  return concat(layer.inputs(), layer.axis(p.has_concat_dim() ? p.concat_dim() : p.axis()), layer.name);
}

Tensors slice_layer(Layer& layer) {
  const schema::Slice& p = layer.fields.slice_param();
  const int parts = layer.fields.top_size();
  if (p.has_axis() && p.has_slice_dim()) throw Refusal("it has both axis and slice_dim");
  if (p.slice_point_size() > 0 && p.slice_point_size() != parts - 1)
    throw Refusal("it needs one slice_point less than tops");
  const int axis = layer.axis(p.has_slice_dim() ? p.slice_dim() : p.axis());
  const std::int64_t extent = layer.x()->extent(axis);
  layer.require(p.slice_point_size() > 0 || extent % parts == 0,
                "axis " + std::to_string(axis) + " does not divide into " + std::to_string(parts) + " equal tops");
  Extents sizes;
  std::int64_t begin = 0;
  for (int i = 0; i < parts; ++i) {
    const std::int64_t end =
        i + 1 == parts ? extent : (i < p.slice_point_size() ? p.slice_point(i) : extent / parts * (i + 1));
    layer.require(end > begin, "each slice_point must lie after the one before, and within the " +
                                   std::to_string(extent) + " positions along axis " + std::to_string(axis));
    sizes.push_back(end - std::exchange(begin, end));
  }
  return split(layer.x(), axis, sizes, layer.name);
}

Tensor flatten_layer(Layer& layer) {
  const schema::Flatten& p = layer.fields.flatten_param();
  layer.require(layer.axis(p.axis()) <= layer.axis(p.end_axis()), "end_axis comes before axis");
  return flattened(layer.x(), layer.axis(p.axis()), layer.axis(p.end_axis()), layer.name);
}

/// The shape replaces `num_axes` axes from `axis` on, and a 0 in it keeps the extent that is there.
Tensor reshape_layer(Layer& layer) {
  const schema::Reshape& p = layer.fields.reshape_param();
  const Extents& from = layer.x()->extents;
  const std::int64_t first = p.axis() >= 0 ? p.axis() : std::int64_t{layer.rank()} + p.axis() + 1;
  const std::int64_t end = p.num_axes() == -1 ? layer.rank() : first + p.num_axes();
  layer.require(first >= 0 && first <= end && end <= layer.rank(), "axis and num_axes reach outside the blob");
  Extents target(from.begin(), from.begin() + first);
  for (const std::int64_t extent : p.shape().dim()) {
    layer.require(extent != 0 || target.size() < from.size(), "a dim of 0 has no axis to copy");
    target.push_back(extent == 0 ? from[target.size()] : extent);
  }
  target.insert(target.end(), from.begin() + end, from.end());
  return reshape(layer.x(), target, layer.name);
}

Tensor crop(Layer& layer) {
  const schema::Crop& p = layer.fields.crop_param();
  const Tensor like = layer.input(1);
  const int first = layer.axis(p.axis());
  layer.require(like->rank() == layer.rank(), "its two bottoms must have as many axes");
  layer.require(p.offset_size() <= 1 || p.offset_size() == layer.rank() - first,
                "give one offset, or one for each cropped axis");
  Runs runs = all_of(layer.x()->extents);
  for (int axis = first; axis < layer.rank(); ++axis)
    at(runs, axis) = {p.offset_size() == 0 ? 0 : p.offset(std::min(axis - first, p.offset_size() - 1)),
                      like->extent(axis)};
  return slice(layer.x(), runs, layer.name);
}

Tensor tile_layer(Layer& layer) {
  const schema::Tile& p = layer.fields.tile_param();
  layer.require(p.tiles() >= 1, "tiles must be at least 1");
  Extents repeats(layer.x()->extents.size(), 1);
  at(repeats, layer.axis(p.axis())) = p.tiles();
  return tile(layer.x(), repeats, layer.name);
}

Tensor permute(Layer& layer) {
  const auto& given = layer.fields.permute_param().order();
  Positions order = positions_in(layer.x()->extents, {given.begin(), given.end()});
  for (const int axis : positions_from(0, layer.rank()))
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  return transpose(layer.x(), order);
}

Tensor reduction(Layer& layer) {
  const schema::Reduction& p = layer.fields.reduction_param();
  Tensor x = layer.x();
  if (p.operation() == schema::Reduction::ASUM) x = unary(F::abs, x);
  if (p.operation() == schema::Reduction::SUMSQ) x = power(x, 2);
  x = reduce(x, p.operation() == schema::Reduction::MEAN ? Reduction::mean : Reduction::sum,
             positions_from(layer.axis(p.axis()), layer.rank()), false, p.coeff() == 1 ? layer.name : "");
  return binary(F::mul, x, p.coeff(), layer.name);
}

/// Caffe gives a float, and of equal maxima the last.
Tensor argmax_layer(Layer& layer) {
  const schema::ArgMax& p = layer.fields.argmax_param();
  if (p.top_k() != 1) throw Refusal("top_k must be 1");
  if (p.has_axis() && p.out_max_val())
    return reduce(layer.x(), Reduction::max, {layer.axis(p.axis())}, true, layer.name);
  if (p.has_axis()) return cast(last_argmax(layer.x(), {layer.axis(p.axis()), {}}), Type::float32, layer.name);
  // With no axis it searches each sample, and puts the value after the index.
  const Tensor x = flattened(layer.x(), layer.axis(1), layer.rank() - 1);
  Tensor found = cast(last_argmax(x, {1, {}}), Type::float32);
  if (p.out_max_val()) found = concat({found, reduce(x, Reduction::max, {1})}, 1);
  Extents target = found->extents;
  target.resize(static_cast<std::size_t>(std::max(layer.rank(), 3)), 1);
  return reshape(found, target, layer.name);
}

}  // namespace

LayerTypes movement_layers() {
  return {
      {"ArgMax", {argmax_layer}},
      {"Concat", {.expand = concat_layer, .most_bottoms = max_layers}},
      {"Crop", {.expand = crop, .fewest_bottoms = 2, .most_bottoms = 2}},
      {"Flatten", {.expand = flatten_layer, .shares_memory = true}},
      {"Permute", {permute}},
      {"Reduction", {reduction}},
      {"Reshape", {.expand = reshape_layer, .shares_memory = true}},
      {"ShuffleChannel",
       {[](Layer& l) { return make(ChannelShuffle{l.fields.shuffle_channel_param().group()}, {l.x()}, l.name); }}},
      {"Slice", {slice_layer}},
      {"Split", {.expand = [](Layer& l) { return Tensors(l.operation.outputs.size(), l.x()); }, .shares_memory = true}},
      {"Tile", {tile_layer}}};
}

}  // namespace constshape::tool::caffe
