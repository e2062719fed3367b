// Operators that keep every element.

#include <algorithm>
#include <numeric>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// A -1 that stood for the batch when the model was converted must not soak up a change of size.
void check_batch(const Node& node, const Extents& target) {
  const Extents& before = node.tensor(0).extents;
  const Extents& after = node.output_tensor().extents;
  const Extents given = node.extents(0);
  if (before.size() > 1 && after.size() > 1 && given.size() > 1 && before[0] == after[0] &&
      count_of(before) == count_of(after) && has_fixed_size(node.tensor(0)) && target[0] != given[0])
    fault(node, node.operand(0),
          "the model reshapes samples of " + describe(without_axis(before, 0)) + " to " +
              describe(without_axis(after, 0)) + ", so the batch would become " + std::to_string(target[0]) +
              ". Use the size that it was converted for");
}

Extents target_of(const Node& node) {
  Extents target;
  if (node.has(1) && node.extents(1).size() == 1) {
    target = node.integers(1);
  } else if (const auto* list = node.options<schema::ReshapeOptions>().new_shape()) {
    if (list->size() > max_rank) throw Refusal("its new shape has " + std::to_string(list->size()) + " axes");
    target.assign(list->begin(), list->end());
    if (target == Extents{0}) target.clear();  // Older files write a scalar so.
  }
  const auto open = std::ranges::find(target, -1);
  if (open == target.end()) return target;
  *open = 1;
  const std::int64_t count = count_of(node.extents(0));
  const std::int64_t rest = count_of(target);
  *open = rest > 0 && count % rest == 0 ? count / rest : -1;
  if (open == target.begin() && *open > 0) check_batch(node, target);
  return target;
}

/// The channels are split into groups, the two axes are swapped, and they are merged again.
std::optional<Operand> match_shuffle(const Node& node, const Extents& target) {
  const std::optional<Node> swap = node.producer(0, Code::TRANSPOSE);
  if (!swap || target.size() != 4 || swap->integers(1) != Extents{0, 1, 2, 4, 3}) return std::nullopt;
  const Extents split = swap->extents(0);
  if (target != Extents{split[0], split[1], split[2], split[3] * split[4]}) return std::nullopt;
  return node.builder().channel_shuffle(node.name(), node.value(reshaped(node, swap->operand(0), target)), split[3]);
}

/// A mean that loses its axes, and is given them back.
std::optional<Operand> match_kept_axes(const Node& node, const Extents& target) {
  const std::optional<Node> mean = node.origin(0, true);
  if (!mean || mean->code() != Code::MEAN || reduced_axes(*mean).empty()) return std::nullopt;
  Extents kept = mean->extents(0);
  for (const int axis : reduced_axes(*mean)) kept[static_cast<std::size_t>(axis)] = 1;
  if (kept != target) return std::nullopt;
  return mean_of(*mean, true);
}

Operand reshape_to(const Node& node, const Extents& target) {
  if (std::optional<Operand> matched = match_shuffle(node, target)) return *matched;
  if (std::optional<Operand> matched = match_kept_axes(node, target)) return *matched;
  return reshaped(node, node.operand(0), target, node.name());
}

Results reshape(const Node& node) { return reshape_to(node, target_of(node)); }

Results expand(const Node& node) {
  const Extents extents = node.extents(0);
  return reshape_to(node, with_axis(extents, position_in(extents.size() + 1, node.integer(1))));
}

Results squeeze(const Node& node) {
  constexpr std::int64_t removed = -1;
  Extents extents = node.extents(0);
  const auto* axes = node.options<schema::SqueezeOptions>().axes();
  if (!axes || axes->size() == 0) std::ranges::replace(extents, 1, removed);
  if (axes && axes->size() > 2 * extents.size()) throw Refusal("it lists too many axes");
  for (std::uint32_t i = 0; axes && i < axes->size(); ++i) {
    std::int64_t& extent = extents[position_in(extents.size(), axes->Get(i))];
    if (extent != 1 && extent != removed)
      fault(node, node.operand(0), "it removes axis " + std::to_string(axes->Get(i)) + ", whose extent is not 1");
    extent = removed;
  }
  std::erase(extents, removed);
  return reshape_to(node, extents);
}

Results transpose(const Node& node) {
  Positions order;
  Positions all(node.extents(0).size());
  std::iota(all.begin(), all.end(), 0);
  for (const std::int64_t axis : node.integers(1)) order.push_back(static_cast<int>(position_in(all.size(), axis)));
  if (order.size() != all.size() || !std::ranges::is_permutation(order, all))
    throw Refusal("it does not list each axis once");
  return transposed(node, node.operand(0), order);
}

Results concatenate(const Node& node) {
  const std::size_t axis = position_in(node.extents(0).size(), node.options<schema::ConcatenationOptions>().axis());
  if (std::optional<Operand> matched = match_repeated_steps(node, axis)) return *matched;
  std::vector<Operand> parts;
  parts.reserve(node.op().inputs.size());
  for (std::size_t i = 0; i < node.op().inputs.size(); ++i) parts.push_back(node.operand(i));
  return joined(node, parts, axis, node.name());
}

Results pack(const Node& node) {
  const std::size_t rank = node.extents(0).size();
  const std::size_t axis = position_in(rank + 1, node.options<schema::PackOptions>().axis());
  std::vector<Operand> parts;
  for (std::size_t i = 0; i < node.op().inputs.size(); ++i) {
    if (node.extents(i).size() != rank) throw Refusal("its inputs have different numbers of axes");
    parts.push_back(reshaped(node, node.operand(i), with_axis(node.extents(i), axis)));
  }
  return joined(node, parts, axis, node.name());
}

Results broadcast_to(const Node& node) { return broadcast(node, node.operand(0), node.integers(1), node.name()); }

/// Along an axis of 1 it is a broadcast. Along another, it is a broadcast of a new axis before that one.
Results tile(const Node& node) {
  Extents extents = node.extents(0);
  const Extents copies = node.integers(1);
  if (copies.size() != extents.size() || count_of(copies) == 0 || count_of(copies) > max_elements)
    throw Refusal("it makes " + describe(copies) + " copies of " + describe(extents));
  if (std::optional<Operand> matched = match_repeat(node)) return *matched;
  Operand x = node.operand(0);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (copies[axis] == 1) continue;
    const auto split = extents.begin() + static_cast<std::ptrdiff_t>(axis);
    const std::int64_t outer = count_of({extents.begin(), split});
    const std::int64_t inner = count_of({split, extents.end()});
    extents[axis] *= copies[axis];
    x = extents[axis] == copies[axis]
            ? broadcast(node, x, extents)
            : reshaped(node, broadcast(node, reshaped(node, x, {outer, 1, inner}), {outer, copies[axis], inner}),
                       extents);
  }
  return x;
}

}  // namespace

Translators reshape_translators() {
  static constexpr Translator all[] = {
      {Code::RESHAPE, reshape},           {Code::EXPAND_DIMS, expand},
      {Code::SQUEEZE, squeeze},           {Code::TRANSPOSE, transpose},
      {Code::CONCATENATION, concatenate}, {Code::PACK, pack},
      {Code::BROADCAST_TO, broadcast_to}, {Code::TILE, tile},
  };
  return all;
}

}  // namespace constshape::tool::tflite
