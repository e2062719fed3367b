#include <algorithm>

#include "ir/algebra.hpp"

namespace constshape::tool::ir {
namespace {

Tensor empty_like(Tensor x, const Extents& extents) { return x->graph->constant(filled(x->type, extents, {})); }

/// As few runs as will do.
Runs runs_through(const Extents& positions) {
  Runs runs;
  for (const std::int64_t position : positions) {
    Run* last = runs.empty() ? nullptr : &runs.back();
    if (last != nullptr && last->count == 1 && position != last->first) last->step = position - last->first;
    if (last != nullptr && position == last->last() + last->step)
      ++last->count;
    else
      runs.push_back({position});
  }
  return runs;
}

/// If the positions are rows of neighbours that start at even steps, as tf.signal.frame gathers them.
std::optional<Frame> frames_through(const Extents& positions, const Extents& picked) {
  if (picked.size() != 2 || picked[0] < 2 || picked[1] < 2) return std::nullopt;
  const Frame frames{picked[1], at(positions, picked[1]) - positions[0]};
  for (std::int64_t i = 0; i < std::ssize(positions); ++i)
    if (at(positions, i) != positions[0] + i / frames.length * frames.step + i % frames.length) return std::nullopt;
  return frames.step > 0 ? std::optional(frames) : std::nullopt;
}

}  // namespace

Tensor reshape(Tensor x, Extents target, const Label& label) {
  if (const auto open = std::ranges::find(target, -1);
      open != target.end() && std::ranges::count_if(target, [](std::int64_t extent) { return extent < 0; }) == 1) {
    *open = 1;
    const std::int64_t rest = count_of(target);
    *open = rest > 0 && x->size() % rest == 0 ? x->size() / rest : -1;
  }
  return target == x->extents ? x : make(Reshape{target}, {x}, label);
}

Tensor squeeze(Tensor x, const Extents& axes, const Label& label) {
  Positions dropped;
  for (const std::int64_t axis : axes) {
    if (x->extent(axis) != 1)
      fault(x, "axis " + std::to_string(axis) + " is squeezed, and its extent is " + std::to_string(x->extent(axis)) +
                   ", not 1");
    dropped.push_back(x->position(axis));
  }
  Extents rest = reduced_extents(x->extents, dropped, false);
  if (axes.empty()) std::erase(rest, 1);
  return reshape(x, rest, label);
}

Tensor with_rank(Tensor x, int rank) {
  Extents extents = x->extents;
  extents.insert(extents.begin(), static_cast<std::size_t>(rank - x->rank()), 1);
  return reshape(x, extents);
}

Tensor transpose(Tensor x, const Positions& order) {
  if (std::ssize(order) != x->rank())
    fault(x, "the permutation needs an entry for each axis of " + text_of(x->extents));
  return std::ranges::is_sorted(order) ? x : make(Transpose{order}, {x});
}

Tensor swap_last_two(Tensor x) {
  Positions order = positions_from(0, x->rank());
  if (x->rank() > 1) std::swap(order.back(), order[order.size() - 2]);
  return transpose(x, order);
}

Tensor broadcast(Tensor x, const Extents& target, const Label& label) {
  if (common_extents(x->extents, target) != target)
    fault(x, text_of(x->extents) + " cannot be broadcast to " + text_of(target));
  if (count_of(target) == x->size()) return reshape(x, target, label);
  return count_of(target) == 0 ? empty_like(x, target)
                               : make(Broadcast{target}, {with_rank(x, static_cast<int>(target.size()))}, label);
}

Tensor tile(Tensor x, const Extents& repeats, const Label& label) {
  if (std::ssize(repeats) != x->rank()) throw Refusal("its repeats do not list every axis");
  Extents extents = x->extents;
  for (std::size_t i = 0; i < extents.size(); ++i) extents[i] = count_of({extents[i], repeats[i]});
  if (count_of(extents) == 0) return empty_like(x, extents);
  return extents == x->extents ? x : make(Tile{repeats}, {x}, label);
}

Tensor slice(Tensor x, Runs runs, const Label& label) {
  Extents extents;
  for (Run& run : runs) {
    extents.push_back(run.count);
    if (run.count == 1) run.step = 1;
  }
  if (count_of(extents) == 0) return empty_like(x, extents);
  return runs == all_of(x->extents) ? x : make(Slice{runs}, {x}, label);
}

Tensor slice(Tensor x, int axis, Run run, const Label& label) {
  Runs runs = all_of(x->extents);
  at(runs, axis) = run;
  return slice(x, runs, label);
}

Tensor concat(Tensors parts, int axis, const Label& label) {
  const Tensor lead = parts.at(0);
  std::erase_if(parts, [&](Tensor part) { return part->rank() == lead->rank() && part->extent(axis) == 0; });
  if (parts.size() < 2) return parts.empty() ? lead : parts.front();
  return make(Concat{axis}, parts, label);
}

Tensor stack(Tensors parts, std::int64_t axis, const Label& label) {
  for (Tensor& part : parts) part = reshape(part, with_unit_axes(part->extents, {axis}));
  return concat(parts, parts.at(0)->position(axis), label);
}

Tensors split(Tensor x, int axis, const Extents& sizes, const std::string& name) {
  const std::int64_t extent = x->extent(axis);
  std::int64_t left = extent;
  for (const std::int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
  if (left != 0)
    fault(x, "it cannot split the " + std::to_string(extent) + " positions along axis " + std::to_string(axis) +
                 " into its " + std::to_string(sizes.size()) + " parts, of " + text_of(sizes));
  Tensors parts;
  for (std::int64_t first = 0; const std::int64_t size : sizes)
    parts.push_back(slice(x, axis, {std::exchange(first, first + size), size},
                          name.empty() ? name : name + "." + std::to_string(parts.size())));
  return parts;
}

Tensor gather(Tensor x, int axis, const Extents& positions, const Extents& picked, const Label& label) {
  const std::int64_t extent = x->extent(axis);
  for (const std::int64_t position : positions)
    if (position < 0 || position >= extent)
      fault(x, "it takes position " + std::to_string(position) + " along axis " + std::to_string(axis) +
                   ", which is outside " + text_of(x->extents));
  Extents extents = without_axis(x->extents, axis);
  extents.insert(extents.begin() + axis, picked.begin(), picked.end());
  if (count_of(extents) == 0) return empty_like(x, extents);
  if (x->is_constant()) {
    const auto element = [=, from = x->array(), inner = at(strides_of(x->extents), axis)](std::int64_t i) {
      const std::int64_t row = i / inner / std::ssize(positions);
      return from.at((row * extent + at(positions, i / inner % std::ssize(positions))) * inner + i % inner);
    };
    x->graph->budget.keep(std::ssize(positions));
    return x->graph->constant(x->graph->budget.derive(x->type, extents, {x->array()}, element));
  }
  constexpr std::size_t most_slices = 1024;
  const Runs runs = runs_through(positions);
  if (const std::optional<Frame> frames = runs.size() > 1 ? frames_through(positions, picked) : std::nullopt) {
    const std::int64_t inner = at(strides_of(x->extents), axis);
    const Tensor clip = reshape(x, chained(Extents(extents.begin(), extents.begin() + axis), {extent * inner}));
    const Run used{positions.front() * inner, (positions.back() + 1 - positions.front()) * inner};
    return reshape(make(Frame{frames->length * inner, frames->step * inner}, {slice(clip, axis, used)}, label),
                   extents);
  }
  if (runs.size() > most_slices) throw Refusal("its indices are too scattered to be written as slices");
  Tensors parts;
  for (const Run& run : runs) parts.push_back(slice(x, axis, run, runs.size() == 1 ? label : Label()));
  return reshape(concat(parts, axis, label), extents);
}

Tensor pad(Tensor x, const Pad& padding, const Label& label) {
  if (all_equal(padding.before, 0) && all_equal(padding.after, 0)) return x;
  // The library's layer takes its value as a float.
  const bool by_layer = !x->is_constant() && (!is_whole(x->type) || std::abs(padding.value.real) <= 0x1p24);
  if (by_layer || padding.mode != PadMode::constant) return make(padding, {x}, label);
  for (int axis = 0; axis < x->rank(); ++axis) {
    const auto border = [&](const Extents& amounts) {
      Extents extents = x->extents;
      at(extents, axis) = at(amounts, axis);
      return x->graph->constant(filled(x->type, extents, padding.value));
    };
    x = concat({border(padding.before), x, border(padding.after)}, axis);
  }
  return x;
}

}  // namespace constshape::tool::ir
