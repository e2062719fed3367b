// What Keras does around a recurrent layer: it reverses a sequence twice, or collects every step to keep the last.

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// There may be a few transpositions between the two.
Tensor reversed_twice(const Node& node) {
  Tensor y = node.inputs[0];
  Positions order = in_order(y->extents.size());
  for (int turns = 0; turns < 3 && y->is<Transpose>(); ++turns, y = y->inputs[0])
    order = permuted(y->as<Transpose>()->order, order);
  for (int axis = 0; axis < y->rank(); ++axis)
    if (const Tensor x = unreversed(y, at(order, axis)); x && unreversed(Tensor(node), axis))
      return transpose(x, order);
  return {};
}

Tensor last_step(const Node& node) {
  const Tensor steps = node.inputs[0];
  const Tensor layer = steps->is<Slice>() ? steps->inputs[0] : steps;
  const auto* op = layer->as<Recurrent>();
  if (op == nullptr || op->directions() != 1 || layer->rank() != 3 || (steps != layer && !unreversed(steps, op->time)))
    return {};
  if (!op->given_states && (layer->shared || steps->shared)) return {};
  const bool ends_first = (op->options.direction == Direction::backward) == (steps == layer);
  Runs runs = all_of(layer->extents);
  at(runs, op->time) = {ends_first ? 0 : layer->extent(op->time) - 1};
  if (node.as<Slice>()->runs != runs) return {};
  Recurrent shorter = *op;
  shorter.options.last_only = true;
  const Tensor last = op->given_states ? make(LastState{0}, {layer}) : make(shorter, layer->inputs, layer->label);
  return reshape(last, with_unit_axes(last->extents, {op->time}));
}

}  // namespace

Tensor shorten_sequence(const Node& node) {
  if (!node.is<Slice>() || node.type == Type::quantized) return {};
  const Tensor y = reversed_twice(node);
  return y ? y : last_step(node);
}

}  // namespace constshape::tool::ir
