#include "ir/indexing.hpp"

#include <algorithm>

#include "ir/lists.hpp"

// NOLINTBEGIN(misc-no-recursion): each call takes one transposition off.
namespace constshape::tool::ir {
namespace {

Tensor checked_indices(Tensor indices) {
  if (!is_integer(indices->type)) throw Refusal("its indices are of " + name_of(indices->type) + ", not integers");
  return widened(indices);
}

/// A reshape if that does the same, since a later one can undo it.
Tensor reordered_table(Tensor table, const Positions& order) {
  Extents extents;
  Positions moving;
  for (const int axis : order) {
    extents.push_back(table->extent(axis));
    if (extents.back() > 1) moving.push_back(axis);
  }
  return std::ranges::is_sorted(moving) ? reshape(table, extents) : transpose(table, order);
}

/// With all the positions of `x`, and with no batch axes if it varies along none.
Tensor table_for(Tensor x, Tensor table) {
  Extents extents = table->extents;
  at(extents, table->position(-2)) = x->extent(-2);
  table = broadcast(table, extents);
  if (!table->is_constant()) return table;
  if (table->size() == x->extent(-2) * table->extent(-1)) extents.erase(extents.begin(), extents.end() - 2);
  // Exporters give each layer a copy of its own.
  x->graph->budget.read(table->array());
  const std::vector<float> values = table->array().floats();
  const std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return x->graph->once("table " + text_of(extents) + " " + bytes, [&] { return reshape(table, extents); });
}

}  // namespace

Tensor take(Tensor x, Tensor indices, int axis, bool from_end, const Label& label) {
  indices = checked_indices(indices);
  if (!x->is_constant() || !is_real(x->type) || axis != 0 || x->size() == 0)
    return make(Gather{axis, {from_end}}, {x, indices}, label);
  Extents extents = indices->extents;
  extents.insert(extents.end(), x->extents.begin() + 1, x->extents.end());
  return reshape(make(Embedding{from_end}, {indices, reshape(x, {x->extent(0), -1})}, label), extents);
}

/// With `axis` outermost, a place in the flattened tensor is out of range just if its index is.
Tensor take_along_axis(Tensor x, Tensor indices, int axis, const Label& label) {
  Extents others = indices->extents;
  at(others, axis) = 1;
  Runs used = all_of(others);
  at(used, axis) = {0, x->extent(axis)};
  const Positions order = chained({axis}, except(in_order(others.size()), {axis}));
  const Tensor rows = reshape(transpose(slice(x, used), order), {-1});
  if (count_of(others) == 1) return take(rows, indices, 0, true, label);
  // In int64, so that the tool sees to it that no large index wraps round into range.
  Graph& graph = *x->graph;
  const Tensor columns = graph.constant(graph.budget.derive(Type::int64, others, {}, [](std::int64_t i) { return i; }));
  const Tensor places = cast(checked_indices(indices), Type::int64) * static_cast<double>(count_of(others)) + columns;
  return take(rows, places, 0, true, label);
}

Tensor one_hot(Tensor indices, std::int64_t axis, const OneHot& op, const Label& label) {
  if (op.depth < 1) throw Refusal("it needs a depth of at least 1");
  const Tensor hot = make(op, {checked_indices(indices)}, label);
  Positions order = in_order(hot->extents.size());
  std::rotate(order.begin() + hot->position(axis), order.end() - 1, order.end());
  return transpose(hot, order);
}

Tensor one_hot(Tensor indices, std::int64_t axis, const OneHot& op, Tensor on, Tensor off, const Label& label) {
  if (on->size() != 1 || off->size() != 1) throw Refusal("it needs one value for hot and one for the rest");
  if (on->number() == 1 && off->number() == 0) return cast(one_hot(indices, axis, op, label), on->type);
  return select(cast(one_hot(indices, axis, op), Type::boolean), reshape(on, {}), reshape(off, {}), label);
}

Tensor cumsum(Tensor x, const Cumsum& op, const Label& label) {
  if (x->is_constant()) return cumulative(F::add, x, op.axis, op.options.exclusive, op.options.reverse);
  return cast(make(op, {widened(x)}, label), x->type);
}

Tensor rotary(Tensor x, Tensor cos, Tensor sin, Pairs pairs, const Label& label) {
  // Models move the heads in front of the positions first. The layer takes them as the dense layer left them.
  if (const auto* op = x->as<Transpose>(); op != nullptr && op->order.back() == x->rank() - 1) {
    const Positions back = inverse(op->order);
    return transpose(rotary(x->inputs[0], reordered_table(cos, back), reordered_table(sin, back), pairs, label),
                     op->order);
  }
  const bool merges = x->rank() > 2 && cos->extent(-2) == 1;
  const auto merged = [&](Tensor y) {
    if (!merges) return y;
    Extents extents = without_axis(y->extents, y->position(-2));
    extents.back() *= y->extent(-2);
    return reshape(y, extents);
  };
  const Tensor rows = merged(x);
  const Rotary op{{merges ? x->extent(-2) : 1, pairs}};
  return reshape(make(op, {rows, table_for(rows, merged(cos)), table_for(rows, merged(sin))}, label), x->extents);
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
