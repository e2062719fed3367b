// Operators that take part of a tensor, or look positions up.

#include <algorithm>

#include "ir/indexing.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor slice_op(Call& call) {
  const Extents starts = call.list("starts", 1).value_or(Extents{});
  const Extents ends = call.list("ends", 2).value_or(Extents{});
  const Positions leading = in_order(starts.size());
  const Extents listed = call.list("axes", 3).value_or(Extents(leading.begin(), leading.end()));
  const Extents steps = call.has(4) ? call.integers(4, "steps") : Extents(starts.size(), 1);
  if (ends.size() != starts.size() || listed.size() != starts.size() || steps.size() != starts.size())
    throw Refusal("its starts, ends, axes and steps differ in number");
  const Tensor x = call.input(0);
  Runs runs = all_of(x->extents);
  for (std::size_t i = 0; const int axis : positions_in(x->extents, listed)) {
    // Unlike in Python, a start before the axis is its first position also when the step is negative.
    at(runs, axis) = run_between(x->extent(axis), std::max(starts[i], -x->extent(axis)), ends[i], steps[i]);
    ++i;
  }
  return slice(x, runs, call.name);
}

Tensors split_op(Call& call) {
  const auto count = std::ssize(call.node.outputs);
  const bool uneven = call.attribute<std::int64_t>("num_outputs").has_value();
  if (call.integer("num_outputs", count) != count) throw Refusal("num_outputs is not the number of its outputs");
  Extents sizes = call.list("split", 1).value_or(Extents{});
  const Tensor x = call.input(0);
  const int axis = x->position(call.integer("axis", 0));
  if (sizes.empty()) {
    const std::int64_t extent = x->extent(axis);
    if (!uneven && extent % count != 0)
      fault(x, "an extent of " + std::to_string(extent) + " cannot be split into " + std::to_string(count) +
                   " equal parts");
    sizes = sizes_of_parts(extent, std::max<std::int64_t>(1, (extent + count - 1) / count));
    sizes.resize(call.node.outputs.size());
  }
  if (std::ssize(sizes) != count) throw Refusal("it does not give a size for each output");
  return split(x, axis, sizes, call.name);
}

Tensor gather_op(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 0);
  const Tensor x = call.input(0);
  const int axis = x->position(given_axis);
  if (!call.input(1)->is_constant()) return take(x, call.input(1), axis, true, call.name);
  Extents positions = call.integers(1, "indices");
  for (std::int64_t& position : positions) position = index_along(x, axis, position);
  return gather(x, axis, positions, call.input(1)->extents, call.name);
}

/// Where GatherND's indices point, once the batch and the axes that they index are made one.
Extents known_places(Tensor x, const Extents& indices, const Extents& listed, int batch_axes) {
  const std::int64_t depth = listed.back();
  const std::int64_t rows_in_batch = count_of(listed, batch_axes, std::ssize(listed) - 1);
  Extents places;
  for (std::int64_t row = 0; row * depth < std::ssize(indices); ++row) {
    std::int64_t& place = places.emplace_back(row / rows_in_batch);
    for (int axis = batch_axes; axis < batch_axes + depth; ++axis)
      place = place * x->extent(axis) + index_along(x, axis, at(indices, row * depth + axis - batch_axes));
  }
  return places;
}

/// The same at run time. Each index looks up its own share of the place, so one that is out of range is reported.
Tensor looked_up_places(Call& call, Tensor x, Tensor indices, int batch_axes) {
  const Extents rows = without_axis(indices->extents, indices->rank() - 1);
  const auto end = static_cast<int>(batch_axes + indices->extent(-1));
  const auto multiples = [&](const Extents& extents, int axis) {
    const std::int64_t stride = count_of(x->extents, axis, end);
    return call.graph.constant(
        call.graph.budget.derive(Type::int32, extents, {}, [=](std::int64_t i) { return i * stride; }));
  };
  Extents batch = rows;
  std::fill(batch.begin() + batch_axes, batch.end(), 1);
  Tensor places = batch_axes > 0 ? multiples(batch, batch_axes) : Tensor();
  for (int axis = batch_axes; axis < end; ++axis) {
    const Tensor index = reshape(slice(indices, indices->rank() - 1, {axis - batch_axes, 1}), rows);
    const Tensor share = take(multiples({x->extent(axis)}, axis + 1), index, 0, true,
                              call.operation.fallback + ".axis" + std::to_string(axis));
    places = places ? places + share : share;
  }
  return places;
}

Tensor gather_nd_op(Call& call) {
  const std::int64_t given = call.integer("batch_dims", 0);
  const Tensor indices = call.input(1);
  const Tensor x = call.input(0);
  const std::int64_t depth = indices->extent(-1);
  if (given < 0 || given >= indices->rank() || depth < 1 || given + depth > x->rank() ||
      !std::equal(x->extents.begin(), x->extents.begin() + given, indices->extents.begin()))
    throw Refusal("its indices do not fit its data");
  const auto batch_axes = static_cast<int>(given);
  const Extents rows = without_axis(indices->extents, indices->rank() - 1);
  Extents merged(x->extents.begin() + batch_axes + depth - 1, x->extents.end());
  merged[0] = count_of(x->extents, 0, batch_axes + depth);
  const Tensor table = reshape(x, merged);
  if (indices->is_constant())
    return gather(table, 0, known_places(x, call.integers(1, "indices"), indices->extents, batch_axes), rows,
                  call.name);
  if (batch_axes + depth == 1) return take(x, reshape(indices, rows), 0, true, call.name);
  return take(table, looked_up_places(call, x, indices, batch_axes), 0, false, call.name);
}

Tensor gather_elements_op(Call& call) {
  const Extents& picked = call.input(1)->extents;
  const Tensor x = call.input(0);
  const int along = x->position(call.integer("axis", 0));
  if (picked.size() != x->extents.size() ||
      !std::ranges::equal(without_axis(picked, along), without_axis(x->extents, along), std::less_equal()))
    throw Refusal("its indices do not fit its data");
  if (!call.input(1)->is_constant()) return take_along_axis(x, call.input(1), along, call.name);
  Extents positions = call.integers(1, "indices");
  const Extents strides = strides_of(picked);
  for (std::int64_t i = 0; i < std::ssize(positions); ++i) {
    const std::int64_t given = std::exchange(at(positions, i), 0);
    for (int axis = 0; axis < x->rank(); ++axis) {
      const std::int64_t index = axis == along ? given : i / at(strides, axis) % at(picked, axis);
      at(positions, i) = at(positions, i) * x->extent(axis) + index_along(x, axis, index);
    }
  }
  return gather(reshape(x, {x->size()}), 0, positions, picked, call.name);
}

/// A table of RotaryEmbedding as [batch, positions, pairs].
Tensor angles_of(Call& call, std::size_t input, std::int64_t pairs) {
  Tensor table = call.input(input);
  if (table->rank() != (call.has(3) ? 2 : 3) || table->extent(-1) != pairs)
    throw Refusal("its table of " + text_of(table->extents) + " does not have " + std::to_string(pairs) +
                  " angles for each position");
  if (!call.has(3)) return table;
  if (call.input(3)->rank() != 2) throw Refusal("its position_ids are not [batch, positions]");
  if (!call.input(3)->is_constant())
    return take(table, call.input(3), 0, false, call.operation.fallback + (input == 1 ? ".cos" : ".sin"));
  return gather(table, 0, call.integers(3, "position_ids"), call.input(3)->extents);
}

Tensor rotary_embedding_op(Call& call) {
  const Pairs pairs = call.flag("interleaved") ? Pairs::neighbours : Pairs::halves;
  const std::int64_t heads = call.integer("num_heads", 0);
  const std::int64_t turned = call.integer("rotary_embedding_dim", 0);
  const Tensor x = call.input(0);
  if (x->rank() != 4 && (x->rank() != 3 || heads < 1 || x->extent(2) % heads != 0))
    fault(x,
          "it needs [batch, heads, positions, features], or [batch, positions, features] and a num_heads that "
          "divides them");
  const Tensor by_head = x->rank() == 4 ? x : reshape(x, {x->extent(0), x->extent(1), heads, -1});
  const auto table = [&](std::size_t input) {
    const Tensor angles = angles_of(call, input, (turned == 0 ? by_head->extent(3) : turned) / 2);
    return reshape(angles, with_unit_axes(angles->extents, {x->rank() == 4 ? 1 : 2}));
  };
  const Tensor cos = table(1);
  const Tensor sin = table(2);
  if (cos->extents != sin->extents) throw Refusal("its cosines and its sines differ in shape");
  return reshape(rotary(by_head, cos, sin, pairs, call.name), x->extents);
}

}  // namespace

Extents sizes_of_parts(std::int64_t total, std::int64_t each) {
  constexpr std::int64_t most_parts = 1024;
  if (each < 1 || total / each > most_parts)
    throw Refusal("it would make more than " + std::to_string(most_parts) + " parts");
  Extents sizes(static_cast<std::size_t>(total / each), each);
  if (total % each != 0) sizes.push_back(total % each);
  return sizes;
}

Operators indexing() {
  return {{"Gather", gather_op},      {"GatherElements", gather_elements_op},
          {"GatherND", gather_nd_op}, {"RotaryEmbedding", rotary_embedding_op},
          {"Slice", slice_op},        {"Split", split_op}};
}

}  // namespace constshape::tool::onnx
