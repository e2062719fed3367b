// Rotary embedding, as Hugging Face spells it out: x * cos + concat(-second half, first half) * sin, with tables that
// hold each angle twice.

#include <algorithm>

#include "ir/indexing.hpp"
#include "passes/match.hpp"
#include "passes/passes.hpp"

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
namespace constshape::tool::ir {
namespace {

/// What `y` is cut from, if it is `count` features of that from `first` on, and all of the other axes.
Tensor features_of(Tensor y, std::int64_t first, std::int64_t count) {
  const Slice* op = y ? y->as<Slice>() : nullptr;
  if (op == nullptr) return {};
  Runs runs = all_of(y->inputs[0]->extents);
  runs.back() = {first, count};
  return op->runs == runs ? y->inputs[0] : Tensor();
}

bool joins_two_along_features(Tensor y) {
  return y->is<Concat>() && y->inputs.size() == 2 && y->as<Concat>()->axis == y->rank() - 1;
}

/// The x of rotate_half(x).
Tensor half_rotated(Tensor y) {
  if (!joins_two_along_features(y) || y->extent(-1) % 2 != 0) return {};
  const std::int64_t half = y->extent(-1) / 2;
  const WithNumber negated = with_number(y->inputs[0], F::mul);
  const Tensor x = features_of(y->inputs[1], 0, half);
  return x && x->extents == y->extents && negated.number == -1 && features_of(negated.x, half, half) == x ? x
                                                                                                          : Tensor();
}

/// Whether the two halves of its last axis, of this width, are equal for any input.
bool repeats_first_half(Tensor table, std::int64_t width, int depth = 10) {
  if (table->rank() == 0 || table->extent(-1) != width || depth == 0) return false;
  const auto repeats = [&](Tensor x) { return repeats_first_half(x, width, depth - 1); };
  const int last = table->rank() - 1;
  if (table->is_constant()) {
    const Array& values = table->array();
    return has_values(table) && all_elements(table, [&](std::int64_t i) {
             return i % width >= width / 2 || values.at(i).real == values.at(i + width / 2).real;
           });
  }
  if (table->is<Concat>()) return joins_two_along_features(table) && table->inputs[0] == table->inputs[1];
  if (table->is<Elementwise>())
    return std::ranges::all_of(table->inputs, [&](Tensor x) { return x->size() == 1 || repeats(x); });
  if (table->is<Embedding>()) return repeats(table->inputs[1]);
  const bool keeps_rows = table->is<Cast, Reshape, Broadcast>() ||
                          (table->is<Transpose>() && table->as<Transpose>()->order.back() == last) ||
                          (table->is<Slice>() && table->as<Slice>()->runs.back() == Run{0, width});
  return keeps_rows && repeats(table->inputs[0]);
}

/// With an angle for each pair of `x`, and as many axes. Nothing if it is no table for `x`.
Tensor angles_in(Tensor table, Tensor x) {
  const std::int64_t width = x->extent(-1);
  if (!is_real(table->type) || table->rank() == 0 || table->extent(-1) != width ||
      common_extents(table->extents, x->extents) != x->extents)
    return {};
  // Each layer gives the one table its own unit axes.
  const Tensor whole = unshaped(table)->rank() > 0 && unshaped(table)->extent(-1) == width ? unshaped(table) : table;
  const Tensor half = x->graph->once("half of " + std::to_string(whole->index), [&] {
    return repeats_first_half(whole, width) ? slice(whole, whole->rank() - 1, {0, width / 2}) : Tensor();
  });
  Extents extents = table->extents;
  extents.back() /= 2;
  return half ? with_rank(reshape(half, extents), x->rank()) : Tensor();
}

Tensor turned(Tensor x, Tensor cosines, Tensor sines, const Label& label) {
  if (x->rank() < 2 || x->rank() >= max_rank) return {};
  const Tensor cos = angles_in(cosines, x);
  const Tensor sin = cos ? angles_in(sines, x) : Tensor();
  if (!sin || cos->extents != sin->extents) return {};
  const Tensor head = features_of(x, 0, x->extent(-1));
  const Tensor y = rotary(head ? head : x, cos, sin, Pairs::halves, label);
  return slice(y, x->rank() - 1, {0, x->extent(-1)});
}

/// Whether `y` is `head` with only its first `count` features turned, in the form that `rotary` gives.
bool turns_only_first(Tensor y, Tensor head, std::int64_t count) {
  if (y->extents != head->extents) return false;
  if (y->is<Transpose>() && head->is<Transpose>()) {
    const Positions& order = y->as<Transpose>()->order;
    return order == head->as<Transpose>()->order && order.back() == y->rank() - 1 &&
           turns_only_first(y->inputs[0], head->inputs[0], count);
  }
  const Tensor layer = unshaped(y);
  return layer->is<Rotary>() && unshaped(layer->inputs[0]) == unshaped(head) &&
         layer->extent(-1) == layer->as<Rotary>()->options.heads * head->extent(-1) &&
         2 * layer->inputs[1]->extent(-1) == count;
}

/// A model that turns part of each head joins the rest on again.
Tensor rejoined(const Node& node) {
  if (node.inputs.size() != 2 || !node.inputs[0]->is<Slice>() || !node.inputs[1]->is<Slice>() ||
      node.as<Concat>()->axis != node.inputs[0]->rank() - 1)
    return {};
  const std::int64_t count = node.inputs[0]->extent(-1);
  const Tensor y = features_of(node.inputs[0], 0, count);
  const Tensor head = y ? features_of(node.inputs[1], count, y->extent(-1) - count) : Tensor();
  return head && turns_only_first(y, head, count) ? y : Tensor();
}

}  // namespace

Tensor fuse_rotary(const Node& node) {
  if (!is_real(node.type)) return {};
  if (node.is<Concat>()) return rejoined(node);
  return either_way(Tensor(node), F::add, [&](Tensor straight, Tensor across) {
    return either_way(across, F::mul, [&](Tensor rotated, Tensor sines) {
      const Tensor x = half_rotated(rotated);
      return either_way(x ? straight : Tensor(), F::mul, [&](Tensor same, Tensor cosines) {
        return same == x ? turned(x, cosines, sines, node.label) : Tensor();
      });
    });
  });
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
