// Layers that move, repeat or drop elements.

#include <algorithm>

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

/// Converters write a change of layout as a reshape if it moves no element. Empty if this is none.
Positions layout_change(const Extents& from, const Extents& to) {
  if (from.size() < 3 || from.size() != to.size()) return {};
  for (const bool to_first : {true, false}) {
    Positions order = in_order(from.size());
    std::rotate(order.begin() + 1, to_first ? order.end() - 1 : order.begin() + 2, order.end());
    if (std::ranges::equal(order, to, {}, [&](int axis) { return at(from, axis); }) &&
        without_ones(from) == without_ones(to))
      if ((to_first ? from.back() : from[1]) == 1 || without_ones(without_axis(from, 0)).size() < 2) return order;
  }
  return {};
}

Operand sliced(Tracer& tracer, std::string_view name, const Operand& x, const Runs& runs) {
  std::vector<Range> ranges;
  std::vector<std::string> texts;
  for (int axis = 0; axis < std::ssize(runs); ++axis) {
    const Run& run = at(runs, axis);
    if (run == Run{0, at(x.extents(), axis)}) continue;
    const std::int64_t end = run.last() + (run.step > 0 ? 1 : -1);
    const Range& range = ranges.emplace_back(Range{x.axis(axis), run.first, end < 0 ? unset : end, run.step});
    texts.push_back("{" + spell(range.axis) + ", " + spell(range.begin) + ", " + spell(range.end) +
                    (run.step == 1 ? "" : ", " + spell(run.step)) + "}");
  }
  if (ranges.empty()) return x;
  return tracer.call(name, x, {x.result, "{" + joined(texts) + "}"},
                     [&](const LayerName& own) { return slice_ranges(own, x.tensor, ranges); });
}

Operand padded(Tracer& tracer, std::string_view name, const Operand& x, const Pad& op) {
  using O = PadOptions;
  Positions axes;
  O o{{}, {}, op.mode, static_cast<float>(op.value.real)};
  for (const int axis : inverse(x.order)) {
    if (at(op.before, axis) == 0 && at(op.after, axis) == 0) continue;
    axes.push_back(axis);
    o.before.values[o.before.count++] = at(op.before, axis);
    o.after.values[o.after.count++] = at(op.after, axis);
  }
  if (axes.empty()) return x;
  if (!x.are_spatial(axes)) o.axes = x.axes(axes);
  Designated text(o);
  text("before", &O::before)("after", &O::after)("mode", &O::mode)("value", &O::value)("axes", &O::axes);
  return tracer.call(name, x, {x.result, text.text()},
                     [&](const LayerName& own) { return constshape::pad(own, x.tensor, o); });
}

}  // namespace

Operand transposed(const Operand& x, const Positions& order) {
  Operand y = x;
  std::ranges::transform(order, y.order.begin(), [&](int axis) { return x.place(axis); });
  return y;
}

Operand reshaped(Tracer& tracer, std::string_view name, const Operand& x, const Extents& target) {
  check_rank(target);
  const Extents source = x.extents();
  if (target == source) return x;

  const bool features = target.size() == 2 && !source.empty() && source[0] == target[0];
  return tracer.originate(
      tracer.reshaped(name, tracer.unscrambled(x), tracer.chosen_shape(target, features ? Layout::nc : Layout::none)));
}

Operand repeated(Tracer& tracer, std::string_view name, const Operand& x, const Operand& like, const Extents& extents) {
  if (x.extents() == extents) return x;
  if (like.extents() == extents)
    return tracer.call(name, x, {x.result, like.result},
                       [&](const LayerName& own) { return broadcast_like(own, x.tensor, like.tensor); });
  ShapeValue target = x.shape();
  for (std::size_t i = 0; i < extents.size(); ++i) target[x.order[i]] = extents[i];
  return tracer.call(name, x, {x.result, spell_type(target) + "{}"},
                     [&](const LayerName& own) { return broadcast_to(own, x.tensor, target); });
}

Operand lower(const Site& site, const Reshape& op) {
  const Operand x = site.operand();
  const Positions order = op.merged ? Positions() : layout_change(x.extents(), op.target);
  return order.empty() ? reshaped(site.tracer, site.name, x, op.target) : transposed(x, order);
}

Operand lower(const Site& site, const Transpose& op) {
  return site.tracer.turned(transposed(site.operand(), op.order));
}
Operand lower(const Site& site, const Slice& op) { return sliced(site.tracer, site.name, site.operand(), op.runs); }
Operand lower(const Site& site, const Pad& op) { return padded(site.tracer, site.name, site.operand(), op); }

Operand lower(const Site& site, const Broadcast& op) {
  const Operand x = site.operand();
  return repeated(site.tracer, site.name, x, x, op.target);
}

Operand lower(const Site& site, const Concat& op) {
  if (site.node.inputs.size() > max_layers)
    throw Refusal("more than " + std::to_string(max_layers) + " tensors are concatenated");
  std::vector<Operand> parts;
  while (parts.size() < site.node.inputs.size()) parts.push_back(site.operand(parts.size()));
  parts = site.tracer.alike(parts);
  constshape::Tensors tensors;
  std::vector<Result> results;
  for (const Operand& part : parts) {
    tensors.push_back(part.tensor);
    results.push_back(part.result);
  }
  const Axis axis = parts[0].axis(op.axis);
  return site.tracer.call(site.name, parts[0], {results, spell(axis)},
                          [&](const LayerName& own) { return constshape::concat(own, tensors, axis); });
}

/// For a channels-last image. One with a single spatial axis is given a width of 1.
Operand lower(const Site& site, const BatchShuffle& op) {
  Tracer& tracer = site.tracer;
  Pad border{op.before, op.after};
  for (Extents* amounts : {&border.before, &border.after}) {
    amounts->insert(amounts->begin(), 0);
    amounts->push_back(0);
  }
  const bool flat = op.block.size() == 1;
  const Extents block{op.block[0], flat ? 1 : op.block[1]};
  const Operand x = op.to_space ? site.operand() : padded(tracer, {}, site.operand(), border);
  const Extents in = flat ? with_unit_axes(x.extents(), {2}) : x.extents();
  const auto shuffled = [&](const Extents& split, const Positions& order, const Extents& out, std::string_view name) {
    return reshaped(tracer, name, transposed(reshaped(tracer, {}, x, split), order), flat ? without_axis(out, 2) : out);
  };
  const std::string& owner = site.node.origin->fallback;
  if (!op.to_space) {
    if (in[1] % block[0] != 0 || in[2] % block[1] != 0)
      tracer.refuse(owner, x,
                    "with the pads that the model fixes, it does not divide into blocks of " + text_of(op.block) +
                        ". Use the size that it was converted for");
    return shuffled({in[0], in[1] / block[0], block[0], in[2] / block[1], block[1], in[3]}, {2, 4, 0, 1, 3, 5},
                    {count_of({in[0], block[0], block[1]}), in[1] / block[0], in[2] / block[1], in[3]}, site.name);
  }
  if (in[0] % count_of(block) != 0) tracer.refuse(owner, x, "its batch is not a multiple of its block");
  const std::int64_t batch = in[0] / count_of(block);
  const Operand whole = shuffled({block[0], block[1], batch, in[1], in[2], in[3]}, {2, 3, 0, 4, 1, 5},
                                 {batch, in[1] * block[0], in[2] * block[1], in[3]}, {});
  Runs kept = all_of(whole.extents());
  for (std::size_t i = 0; i < kept.size(); ++i)
    kept[i] = {border.before[i], kept[i].count - border.before[i] - border.after[i]};
  if (std::ranges::min(kept, {}, &Run::count).count < 1)
    tracer.refuse(owner, x, "its crops leave nothing. Use a larger input");
  return sliced(tracer, site.name, whole, kept);
}

}  // namespace constshape::tool::ir
