#include "ir/view.hpp"

#include <algorithm>
#include <ranges>

namespace constshape::tool::ir {
namespace {

/// A loop along one axis, or along none if it stands still.
struct Step {
  int axis;
  Loop loop;
};

/// Tells where on the axes of a row-major tensor the loops of one view run.
class Grid {
 public:
  Grid(Extents extents, std::int64_t offset) : extents_(std::move(extents)), strides_(strides_of(extents_)) {
    for (std::size_t i = 0; i < extents_.size(); ++i) first_.push_back(offset / strides_[i] % extents_[i]);
    reached_ = first_;
  }

  std::int64_t first(int axis) const { return at(first_, axis); }

  /// Nothing if a loop, with those that came before it, would carry from one axis into the next.
  std::optional<std::vector<Step>> steps_of(const Loops& loops) {
    std::vector<Step> steps;
    const Loops fewest = coalesced(loops);
    for (Loop left : std::views::reverse(fewest)) {
      if (left.stride == 0) steps.push_back({-1, left});
      while (left.stride != 0 && left.extent > 1) {
        const auto axis = std::ranges::count_if(strides_, [&](std::int64_t own) { return own > left.stride; });
        const std::int64_t step = left.stride / at(strides_, axis);
        const std::int64_t count = std::min(left.extent, (at(extents_, axis) + step - 1) / step);
        at(reached_, axis) += (count - 1) * step;
        if (left.stride % at(strides_, axis) != 0 || count == 1 || left.extent % count != 0 ||
            at(reached_, axis) >= at(extents_, axis))
          return std::nullopt;
        steps.push_back({static_cast<int>(axis), {count, step}});
        left = {left.extent / count, left.stride * count};
      }
    }
    std::ranges::reverse(steps);
    return steps;
  }

 private:
  Extents extents_;
  Extents strides_;
  Extents first_;
  Extents reached_;
};

/// Each of `axes` has an extent in the base, and a stride in `x`.
std::optional<View> restrided(const View& view, Tensor x, const Loops& axes) {
  Extents extents;
  for (const Loop& axis : axes) extents.push_back(axis.extent);
  Grid grid(extents, view.offset);
  View result{x, {}};
  for (int i = 0; const Loop& axis : axes) result.offset += grid.first(i++) * axis.stride;
  for (const Loops& loops : view.axes) {
    const std::optional<std::vector<Step>> steps = grid.steps_of(loops);
    if (!steps) return std::nullopt;
    Loops& own = result.axes.emplace_back();
    for (const auto& [axis, loop] : *steps)
      own.push_back({loop.extent, axis < 0 ? 0 : loop.stride * at(axes, axis).stride});
  }
  return result;
}

std::optional<View> source_of_slice(const View& view, const Runs& runs) {
  const Tensor x = view.base->inputs[0];
  Extents strides = strides_of(x->extents);
  std::int64_t offset = 0;
  for (std::size_t i = 0; const Run& run : runs) {
    if (run.step < 0) return std::nullopt;
    offset += run.first * strides[i];
    strides[i++] *= run.step;
  }
  std::optional<View> source = view_through(view, x, strides);
  if (source) source->offset += offset;
  return source;
}

/// Transposes `x` so that these axes come in this order. The others, whose extent is 1, stay where they are.
Tensor reordered(Tensor x, const Positions& wanted) {
  Positions places = wanted;
  std::ranges::sort(places);
  Positions order = in_order(x->extents.size());
  for (std::size_t i = 0; i < places.size(); ++i) at(order, places[i]) = wanted[i];
  return transpose(x, order);
}

}  // namespace

Loops loops_over(const Extents& extents, const Extents& strides) {
  Loops loops;
  for (std::size_t i = 0; i < extents.size(); ++i) loops.push_back({extents[i], strides[i]});
  return loops;
}

std::int64_t extent_of(const Loops& loops) {
  std::int64_t extent = 1;
  for (const Loop& loop : loops) extent *= loop.extent;
  return extent;
}

bool stands_still(const Loops& loops) {
  return std::ranges::all_of(loops, [](const Loop& loop) { return loop.extent == 1 || loop.stride == 0; });
}

Loops coalesced(const Loops& loops) {
  Loops fewest;
  for (const Loop& loop : loops) {
    if (loop.extent == 1) continue;
    if (!fewest.empty() && fewest.back().stride == loop.extent * loop.stride)
      fewest.back() = {fewest.back().extent * loop.extent, loop.stride};
    else
      fewest.push_back(loop);
  }
  return fewest;
}

std::optional<std::vector<Loops>> divided(const Loops& loops, const Extents& extents) {
  Loops left = coalesced(loops);
  std::vector<Loops> axes(extents.size());
  for (std::size_t i = extents.size(); i-- > 0;) {
    for (std::int64_t wanted = extents[i]; wanted > 1;) {
      Loop& inner = left.back();
      const std::int64_t count = std::min(wanted, inner.extent);
      if (wanted % count != 0 || inner.extent % count != 0) return std::nullopt;
      axes[i].insert(axes[i].begin(), {count, inner.stride});
      wanted /= count;
      inner = {inner.extent / count, inner.stride * count};
      if (inner.extent == 1) left.pop_back();
    }
  }
  return axes;
}

View view_of(Tensor x) {
  View view{x, {}};
  for (const Loop& loop : loops_over(x->extents, strides_of(x->extents))) view.axes.push_back({loop});
  return view;
}

Loops flattened(const View& view) {
  Loops all;
  for (const Loops& loops : view.axes) all = chained(all, loops);
  return coalesced(all);
}

std::optional<View> aligned(const View& view) {
  return restrided(view, view.base, loops_over(view.base->extents, strides_of(view.base->extents)));
}

std::optional<View> view_through(const View& view, Tensor x, const Extents& strides) {
  return restrided(view, x, coalesced(loops_over(view.base->extents, strides)));
}

std::optional<View> view_through(const View& view, Tensor x) {
  return view_through(view, x, broadcast_strides(x->extents, view.base->extents));
}

std::optional<View> source_of(const View& view) {
  const Tensor y = view.base;
  if (y->is<Reshape>()) return View{y->inputs[0], view.axes, view.offset};
  if (y->is<Broadcast>()) return view_through(view, y->inputs[0]);
  if (const auto* op = y->as<Transpose>())
    return view_through(view, y->inputs[0], permuted(strides_of(y->inputs[0]->extents), op->order));
  return y->is<Slice>() ? source_of_slice(view, y->as<Slice>()->runs) : std::nullopt;
}

View first_source_of(View view) {
  while (const std::optional<View> source = source_of(view)) view = *source;
  return view;
}

Tensor tensor_from_base(const View& view, const Extents& extents) {
  Grid grid(view.base->extents, view.offset);
  const std::optional<std::vector<Step>> steps = grid.steps_of(flattened(view));
  if (!steps) return {};

  Runs runs;
  Extents parts;
  Positions places(steps->size(), -1);
  for (int axis = 0; axis < view.base->rank(); ++axis) {
    Positions own = in_order(steps->size());
    std::erase_if(own, [&](int i) { return at(*steps, i).axis != axis; });
    std::ranges::sort(own, std::greater(), [&](int i) { return at(*steps, i).loop.stride; });
    Loops along;
    for (const int i : own) {
      along.push_back(at(*steps, i).loop);
      at(places, i) = static_cast<int>(parts.size());
      parts.push_back(along.back().extent);
    }
    if (own.empty()) parts.push_back(1);
    if (coalesced(along).size() > 1) return {};
    runs.push_back({grid.first(axis), extent_of(along), own.empty() ? 1 : along.back().stride});
  }
  const bool repeats = std::erase(places, -1) > 0;
  const bool turns = !std::ranges::is_sorted(places);
  if ((turns && std::ssize(parts) > max_rank) || (repeats && std::ssize(*steps) > max_rank)) return {};

  Tensor y = slice(view.base, runs);
  if (turns) y = reordered(reshape(y, parts), places);
  if (!repeats) return reshape(y, extents);
  Extents once;
  Extents repeated;
  for (const auto& [axis, loop] : *steps) {
    once.push_back(axis < 0 ? 1 : loop.extent);
    repeated.push_back(loop.extent);
  }
  return reshape(broadcast(reshape(y, once), repeated), extents);
}

Tensor tensor_of(const View& view, const Extents& extents) {
  std::vector<View> chain{view};
  while (const std::optional<View> source = source_of(chain.back())) chain.push_back(*source);
  for (const View& each : std::views::reverse(chain))
    if (const Tensor y = tensor_from_base(each, extents)) return y;
  return {};
}

}  // namespace constshape::tool::ir
