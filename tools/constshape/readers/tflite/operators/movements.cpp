// Operators that move, repeat or pad elements.

#include <algorithm>

#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// A -1 that stood for the batch when the model was converted must not soak up a change of size.
void check_batch(Call& call, std::int64_t batch) {
  const FileTensor& recorded = call.tensor(0);
  const Extents& before = recorded.extents;
  const Extents& after = call.output().extents;
  const Tensor x = call.data();
  if (before.size() > 1 && after.size() > 1 && x->rank() > 1 && before[0] == after[0] &&
      count_of(before) == count_of(after) &&
      std::count(recorded.declared.begin() + 1, recorded.declared.end(), dynamic) == 0 && batch != x->extent(0))
    fault(x, "the model reshapes samples of " + text_of(without_axis(before, 0)) + " to " +
                 text_of(without_axis(after, 0)) + ", so the batch would become " + std::to_string(batch) +
                 ". Use the size that it was converted for");
}

Tensor reshape_op(Call& call) {
  Extents target;
  if (call.has(1) && call.known(1, "shape")->rank() == 1) {
    target = call.integers(1, "shape");
  } else if (const auto* list = call.options<schema::ReshapeOptions>().new_shape()) {
    if (list->size() > max_rank) throw Refusal("its new shape has " + std::to_string(list->size()) + " axes");
    target.assign(list->begin(), list->end());
    if (target == Extents{0}) target.clear();  // Older files write a scalar so.
  }
  const Tensor y = reshape(call.data(), target, call.name);
  if (!target.empty() && target[0] == -1) check_batch(call, y->extent(0));
  return y;
}

Tensor expand_op(Call& call) {
  const std::int64_t axis = call.number(1, "axis").integer;
  return reshape(call.data(), with_unit_axes(call.data()->extents, {axis}), call.name);
}

Tensor squeeze_op(Call& call) {
  const auto* axes = call.options<schema::SqueezeOptions>().axes();
  if (axes && axes->size() > 2 * max_rank) throw Refusal("it lists too many axes");
  return squeeze(call.data(), axes ? Extents(axes->begin(), axes->end()) : Extents(), call.name);
}

Tensor transpose_op(Call& call) {
  const Extents order = call.integers(1, "permutation");
  return transpose(call.data(), positions_in(call.data()->extents, order));
}

Tensor concatenation(Call& call) {
  return concat(call.all_data(), call.data()->position(call.options<schema::ConcatenationOptions>().axis()), call.name);
}

Tensor pad_op(Call& call) {
  const auto [before, after] = call.pairs(1, static_cast<std::size_t>(call.known(1, "pads")->size() / 2));
  if (before.size() != call.data()->extents.size()) throw Refusal("its pads do not have a pair for each axis");
  if (call.op.code != Code::MIRROR_PAD)
    return pad(call.data(), {before, after, PadMode::constant, call.has(2) ? call.number(2, "value") : Number()},
               call.name);
  const schema::MirrorMode mode = call.options<schema::MirrorPadOptions>().mode();
  if (mode != schema::MirrorMode::REFLECT && mode != schema::MirrorMode::SYMMETRIC)
    throw Refusal("its mode is unknown");
  return pad(call.data(), {before, after, mode == schema::MirrorMode::REFLECT ? PadMode::reflect : PadMode::symmetric},
             call.name);
}

template <class Options, bool ToSpace>
Tensor pixel_shuffle(Call& call) {
  return make(PixelShuffle{ToSpace, call.options<Options>().block_size(), BlockOrder::dcr}, {call.data()}, call.name);
}

Tensor batch_shuffle(Call& call) {
  const Extents block = call.integers(1, "blocks");
  const auto [before, after] = call.pairs(2, block.size());
  const Tensor x = call.data();
  if (block.empty() || block.size() > 2 || block.size() + 2 != x->extents.size() || count_of(block) == 0)
    throw Refusal("it has blocks of " + text_of(block) + " for an input of " + text_of(x->extents));
  return make(BatchShuffle{call.op.code == Code::BATCH_TO_SPACE_ND, block, before, after}, {x}, call.name);
}

/// Gives whole factors as such, so that the declaration serves other sizes too.
template <class Options>
Tensor resize_op(Call& call) {
  const auto& o = call.options<Options>();
  if (o.align_corners() && o.half_pixel_centers()) throw Refusal("it has both align_corners and half_pixel_centers");
  const Extents size = call.integers(1, "size");
  const Extents& in = call.data()->extents;
  if (in.size() != 4 || size.size() != 2 || count_of(in) == 0)
    throw Refusal("it does not resize an image's height and width");
  Resize how{{in[0], size[0], size[1], in[3]}, {}, call.op.code == Code::RESIZE_BILINEAR};
  if (o.align_corners() || o.half_pixel_centers()) {
    how.coordinates = o.align_corners() ? Coordinates::align_corners : Coordinates::half_pixel;
    how.rounding = Rounding::half_up;
  }
  const std::int64_t down = size[0] / in[1];
  const std::int64_t across = size[1] / in[2];
  if (down > 0 && across > 0 && size == Extents{down * in[1], across * in[2]})
    how.factors = {1, static_cast<double>(down), static_cast<double>(across), 1};
  return resize(call.data(), how, call.name);
}

}  // namespace

Translators movements() {
  Translators all{
      {Code::BATCH_TO_SPACE_ND, {batch_shuffle}},
      {Code::BROADCAST_TO, {[](Call& c) { return broadcast(c.data(), c.integers(1, "shape"), c.name); }}},
      {Code::CONCATENATION, {concatenation}},
      {Code::DEPTH_TO_SPACE, {pixel_shuffle<schema::DepthToSpaceOptions, true>}},
      {Code::EXPAND_DIMS, {expand_op}},
      {Code::MIRROR_PAD, {pad_op}},
      {Code::PACK, {[](Call& c) { return stack(c.all_data(), c.options<schema::PackOptions>().axis(), c.name); }}},
      {Code::PAD, {pad_op}},
      {Code::PADV2, {pad_op}},
      {Code::RESHAPE, {reshape_op}},
      {Code::RESIZE_NEAREST_NEIGHBOR, {resize_op<schema::ResizeNearestNeighborOptions>}},
      {Code::SPACE_TO_BATCH_ND, {batch_shuffle}},
      {Code::SPACE_TO_DEPTH, {pixel_shuffle<schema::SpaceToDepthOptions, false>}},
      {Code::SQUEEZE, {squeeze_op}},
      {Code::TILE, {[](Call& c) { return tile(c.data(), c.integers(1, "repeats"), c.name); }}},
      {Code::TRANSPOSE, {transpose_op}},
  };
  for (auto& [code, translator] : all) translator.int8 = Int8::keeps_scale;
  all[Code::RESIZE_BILINEAR] = {resize_op<schema::ResizeBilinearOptions>};
  return all;
}

}  // namespace constshape::tool::tflite
