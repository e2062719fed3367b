#include "passes/order.hpp"

#include <algorithm>
#include <iterator>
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

Producers producers_in(const Operations& operations) {
  Producers producers;
  for (std::size_t i = 0; i < operations.size(); ++i)
    for (const Id id : operations[i].outputs)
      if (id != absent) producers[id] = i;
  return producers;
}

/// Keeps to the file's order as far as that is possible.
std::vector<std::size_t> order_of(const Operations& operations, const Producers& producers) {
  std::vector<std::vector<std::size_t>> followers(operations.size());
  std::vector<int> waiting(operations.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    for (const Id id : reads_of(operations[i])) {
      if (!producers.contains(id)) continue;
      followers[producers.at(id)].push_back(i);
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

/// Gives the tensors that are needed. A state that is needed needs its next value.
std::unordered_set<Id> arrange(Body& body, const std::vector<Carried>& states = {}) {
  const Producers producers = producers_in(body.operations);
  const std::vector<std::size_t> order = order_of(body.operations, producers);
  std::unordered_map<Id, Id> next_of;
  for (const Carried& state : states) next_of[state.now] = state.next;

  std::unordered_set<Id> needed;
  std::vector<bool> stays(body.operations.size());
  for (std::vector<Id> waiting = body.outputs; !waiting.empty();) {
    const Id id = waiting.back();
    waiting.pop_back();
    if (!needed.insert(id).second) continue;
    if (next_of.contains(id)) waiting.push_back(next_of[id]);
    if (!producers.contains(id) || stays[producers.at(id)]) continue;
    stays[producers.at(id)] = true;
    Operation& operation = body.operations[producers.at(id)];
    for (Body& branch : operation.branches) arrange(branch);
    std::ranges::copy(reads_of(operation), std::back_inserter(waiting));
  }
  Operations kept;
  for (const std::size_t index : order)
    if (stays[index]) kept.push_back(std::move(body.operations[index]));
  body.operations = std::move(kept);
  return needed;
}

void note_uses(const Body& body, std::vector<Slot>& slots) {
  for (const Id id : body.inputs) slots[id].varies = true;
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

std::vector<Id> results_of(const Source& source) {
  std::vector<Id> ids = source.body.outputs;
  for (const Carried& state : source.states) ids.push_back(state.next);
  return ids;
}

void put_in_order(Source& source) {
  const std::unordered_set<Id> needed = arrange(source.body, source.states);
  std::erase_if(source.states, [&](const Carried& state) { return !needed.contains(state.now); });
  for (const Carried& state : source.states) {
    source.slots[state.now].varies = true;
    ++source.slots[state.next].readers;
  }
  for (const Id id : source.inputs) source.slots[id].varies = true;
  note_uses(source.body, source.slots);
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
