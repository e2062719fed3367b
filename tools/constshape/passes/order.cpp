#include "passes/order.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

// NOLINTBEGIN(misc-no-recursion): branches nest only as deep as their reader allows.
namespace constshape::tool::ir {
namespace {

using Operations = std::vector<Operation>;
using Producers = std::unordered_map<Id, std::size_t>;

/// Every operation that still waits does so for another, so going back from one leads into a cycle.
const Operation& one_in_cycle(const Operations& operations, const Producers& producers,
                              const std::vector<int>& waiting) {
  auto stuck = static_cast<std::size_t>(std::ranges::max_element(waiting) - waiting.begin());
  for (std::vector<bool> seen(operations.size()); !seen[stuck];) {
    seen[stuck] = true;
    for (const Id id : reads_of(operations[stuck]))
      if (producers.contains(id) && waiting[producers.at(id)] > 0) stuck = producers.at(id);
  }
  return operations[stuck];
}

/// Keeps to the file's order as far as that is possible.
std::vector<std::size_t> order_of(const Operations& operations) {
  Producers producers;
  for (std::size_t i = 0; i < operations.size(); ++i)
    for (const Id id : operations[i].outputs)
      if (id != absent) producers[id] = i;

  std::vector<std::vector<std::size_t>> followers(operations.size());
  std::vector<int> waiting(operations.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    for (const Id id : reads_of(operations[i])) {
      if (!producers.contains(id)) continue;
      followers[producers[id]].push_back(i);
      ++waiting[i];
    }
    if (waiting[i] == 0) ready.insert(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::size_t follower : followers[order.back()])
      if (--waiting[follower] == 0) ready.insert(follower);
  }
  if (order.size() == operations.size()) return order;
  throw Refusal("the graph has a cycle, through node " + quote(one_in_cycle(operations, producers, waiting).title));
}

void arrange(Body& body) {
  const std::vector<std::size_t> order = order_of(body.operations);
  std::unordered_set<Id> needed(body.outputs.begin(), body.outputs.end());
  Operations kept;
  for (const std::size_t index : std::views::reverse(order)) {
    Operation& operation = body.operations[index];
    if (std::ranges::none_of(operation.outputs, [&](Id id) { return id != absent && needed.contains(id); })) continue;
    for (Body& branch : operation.branches) arrange(branch);
    for (const Id id : reads_of(operation)) needed.insert(id);
    kept.push_back(std::move(operation));
  }
  std::ranges::reverse(kept);
  body.operations = std::move(kept);
}

void note_uses(const Body& body, std::vector<Slot>& slots) {
  for (const Id id : body.outputs) ++slots[id].readers;
  for (const Operation& operation : body.operations) {
    for (const Body& branch : operation.branches) note_uses(branch, slots);
    if (operation.reads_only_shapes) continue;  // That does not keep a layer from being fused.
    for (const Id id : operation.inputs) ++slots[id].readers;
    const bool varies =
        std::ranges::any_of(reads_of(operation), [&](Id id) { return id != absent && slots[id].varies; });
    for (const Id id : operation.outputs) slots[id].varies = varies;
  }
}

}  // namespace

std::vector<Id> reads_of(const Operation& operation) {
  std::vector<Id> ids = operation.inputs;
  for (const Body& branch : operation.branches) {
    ids.insert(ids.end(), branch.outputs.begin(), branch.outputs.end());
    for (const Operation& inner : branch.operations)
      for (const Id id : reads_of(inner)) ids.push_back(id);
  }
  return ids;
}

void put_in_order(Source& source) {
  arrange(source.body);
  for (const Id id : source.inputs) source.slots[id].varies = true;
  note_uses(source.body, source.slots);
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
