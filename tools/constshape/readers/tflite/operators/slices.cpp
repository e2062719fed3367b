// Operators that take parts of a tensor.

#include <algorithm>
#include <bit>

#include "ir/indexing.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Tensor part_of(Call& call, const Runs& runs) {
  const Tensor x = call.data();
  // A loop that writes a row takes those before it and after it, of which there may be none.
  if (const auto empty = std::ranges::find(runs, 0, &Run::count);
      empty != runs.end() && !x->is_constant() && call.file.is_main)
    fault(x, "it takes nothing along axis " + std::to_string(empty - runs.begin()) + ". Use a larger input");
  return slice(x, runs, call.name);
}

Run one_position(Tensor x, int axis, std::int64_t index) {
  if (index < -x->extent(axis) || index >= x->extent(axis))
    fault(x, "it takes position " + std::to_string(index) + " along axis " + std::to_string(axis) +
                 ", which is outside the tensor");
  return {index < 0 ? index + x->extent(axis) : index};
}

Tensor strided_slice(Call& call) {
  const auto& o = call.options<schema::StridedSliceOptions>();
  const Extents begin = call.integers(1, "begin");
  const Extents end = call.integers(2, "end");
  const Extents step = call.integers(3, "strides");
  if (end.size() != begin.size() || step.size() != begin.size() || begin.size() > 16)
    throw Refusal("its lists do not agree");
  const Tensor x = call.data();
  const auto listed = [&](std::int32_t mask) { return static_cast<unsigned>(mask) & ((1U << begin.size()) - 1); };
  const int named = std::popcount(listed(~o.ellipsis_mask() & ~o.new_axis_mask()));
  if (named > x->rank() || std::popcount(listed(o.ellipsis_mask())) > 1) throw Refusal("it names too many axes");

  Runs runs = all_of(x->extents);
  Extents result;
  int axis = 0;
  for (std::size_t i = 0; i < begin.size(); ++i) {
    const auto in = [&](std::int32_t mask) { return (listed(mask) >> i & 1U) != 0; };
    const auto first = in(o.begin_mask()) ? std::nullopt : std::optional(begin[i]);
    if (in(o.ellipsis_mask())) {
      for (int skipped = named; skipped < x->rank(); ++skipped) result.push_back(x->extent(axis++));
    } else if (in(o.new_axis_mask())) {
      result.push_back(1);
    } else if (const std::int64_t extent = x->extent(axis++); in(o.shrink_axis_mask())) {
      at(runs, axis - 1) = one_position(x, axis - 1, first.value_or(0));
    } else {
      // With `offset`, the end counts from the beginning.
      const std::int64_t last =
          o.offset() ? std::min(end[i], extent) + run_between(extent, first, {}, step[i]).first : end[i];
      at(runs, axis - 1) = run_between(extent, first, in(o.end_mask()) ? std::nullopt : std::optional(last), step[i]);
      result.push_back(at(runs, axis - 1).count);
    }
  }
  result.insert(result.end(), x->extents.begin() + axis, x->extents.end());
  return reshape(part_of(call, runs), result);
}

Tensor slice_op(Call& call) {
  const Extents begin = call.integers(1, "begin");
  const Extents size = call.integers(2, "size");
  const Extents& extents = call.data()->extents;
  if (begin.size() != extents.size() || size.size() != extents.size()) throw Refusal("it does not list each axis once");
  Runs runs;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (begin[i] < 0 || begin[i] > extents[i] || size[i] < -1 || size[i] > extents[i] - begin[i])
      fault(call.data(), "its range along axis " + std::to_string(i) + " leaves the tensor. Use a larger input");
    runs.push_back({begin[i], size[i] == -1 ? extents[i] - begin[i] : size[i]});
  }
  return part_of(call, runs);
}

Tensors split_evenly(Call& call) {
  const std::int64_t axis = call.number(0, "axis").integer;
  const Tensor x = call.data(1);
  return split(x, x->position(axis), Extents(call.op.outputs.size(), x->extent(axis) / std::ssize(call.op.outputs)),
               call.name);
}

Tensors split_by_sizes(Call& call) {
  const std::int64_t axis = call.number(2, "axis").integer;
  Extents sizes = call.integers(1, "sizes");
  if (sizes.size() != call.op.outputs.size()) throw Refusal("it does not have a size for each output");
  const Tensor x = call.data();
  std::int64_t rest = x->extent(axis);
  for (const std::int64_t size : sizes) rest -= std::clamp<std::int64_t>(size, 0, max_elements);
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) *open = rest;
  return split(x, x->position(axis), sizes, call.name);
}

Tensors unpack(Call& call) {
  const Tensor x = call.data();
  const int axis = x->position(call.options<schema::UnpackOptions>().axis());
  Tensors parts = split(x, axis, Extents(call.op.outputs.size(), 1), call.name);
  for (Tensor& part : parts) part = reshape(part, without_axis(x->extents, axis));
  return parts;
}

Tensor reverse(Call& call) {
  const Extents axes = call.integers(1, "axes");
  const Tensor x = call.data();
  Runs runs = all_of(x->extents);
  for (const std::int64_t axis : axes) at(runs, x->position(axis)) = {x->extent(axis) - 1, x->extent(axis), -1};
  return slice(x, runs, call.name);
}

/// TFLite takes a negative index for an error.
Tensor looked_up(Call& call, std::size_t data, std::size_t indices, int axis) {
  const Tensor x = call.data(data);
  const Tensor picks = call.input(indices);
  if (!picks->is_constant()) return take(x, picks, x->position(axis), false, call.name);
  return gather(x, x->position(axis), call.integers(indices, "indices"), picks->extents, call.name);
}

Tensor embedding_lookup(Call& call) { return looked_up(call, 1, 0, 0); }

Tensor gather_op(Call& call) {
  const auto& options = call.options<schema::GatherOptions>();
  if (options.batch_dims() != 0) throw Refusal("it has batch_dims");
  return looked_up(call, 0, 1, options.axis());
}

}  // namespace

Translators slices() {
  return {{Code::EMBEDDING_LOOKUP, {embedding_lookup, Int8::keeps_scale}},
          {Code::GATHER, {gather_op, Int8::keeps_scale}},
          {Code::REVERSE_V2, {reverse, Int8::keeps_scale}},
          {Code::SLICE, {slice_op, Int8::keeps_scale}},
          {Code::SPLIT, {split_evenly, Int8::keeps_scale}},
          {Code::SPLIT_V, {split_by_sizes, Int8::keeps_scale}},
          {Code::STRIDED_SLICE, {strided_slice, Int8::keeps_scale}},
          {Code::UNPACK, {unpack, Int8::keeps_scale}}};
}

}  // namespace constshape::tool::tflite
