#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "onnx/file/document.hpp"

// NOLINTBEGIN(misc-no-recursion): branches nest only as deep as parsing allows.
namespace constshape::tool::onnx {
namespace {

std::vector<Body*> branches_of(const Node& node) {
  std::vector<Body*> branches;
  for (const Attribute& attribute : node.attributes)
    if (const auto* branch = std::get_if<std::shared_ptr<Body>>(&attribute.value)) branches.push_back(branch->get());
  return branches;
}

/// A node reads what its branches read, too.
std::vector<Id> reads_of(const Node& node) {
  std::vector<Id> ids = node.inputs;
  for (const Body* branch : branches_of(node)) {
    ids.insert(ids.end(), branch->outputs.begin(), branch->outputs.end());
    for (const Node& inner : branch->nodes)
      for (const Id id : reads_of(inner)) ids.push_back(id);
  }
  return ids;
}

using Producers = std::unordered_map<Id, std::size_t>;

/// Every node that still waits does so for another, so going back from one leads into a cycle.
const Node& node_in_cycle(const std::vector<Node>& nodes, const Producers& producers, const std::vector<int>& waiting) {
  auto stuck = static_cast<std::size_t>(std::ranges::max_element(waiting) - waiting.begin());
  for (std::vector<bool> seen(nodes.size()); !seen[stuck];) {
    seen[stuck] = true;
    for (const Id id : reads_of(nodes[stuck]))
      if (producers.contains(id) && waiting[producers.at(id)] > 0) stuck = producers.at(id);
  }
  return nodes[stuck];
}

/// Keeps to the file's order as far as that is possible.
std::vector<std::size_t> order_of(const Document& document, const std::vector<Node>& nodes) {
  Producers producers;
  for (std::size_t i = 0; i < nodes.size(); ++i)
    for (const Id id : nodes[i].outputs)
      if (id != absent) producers[id] = i;

  std::vector<std::vector<std::size_t>> followers(nodes.size());
  std::vector<int> waiting(nodes.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const Id id : reads_of(nodes[i])) {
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
  if (order.size() == nodes.size()) return order;
  throw Refusal("the graph has a cycle, through node " +
                quote(label_of(document, node_in_cycle(nodes, producers, waiting))));
}

void arrange(Document& document, Body& body) {
  std::vector<std::size_t> order = order_of(document, body.nodes);
  std::ranges::reverse(order);
  std::unordered_set<Id> needed(body.outputs.begin(), body.outputs.end());
  std::vector<Node> kept;
  for (const std::size_t index : order) {
    Node& node = body.nodes[index];
    if (std::ranges::none_of(node.outputs, [&](Id id) { return id != absent && needed.contains(id); })) continue;
    for (Body* branch : branches_of(node)) arrange(document, *branch);
    for (const Id id : reads_of(node)) needed.insert(id);
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  body.nodes = std::move(kept);

  for (const Id id : body.outputs) ++document.slots[id].readers;
  for (const Node& node : body.nodes) {
    // Asking for a tensor's shape does not keep its layer from being fused.
    for (const Id id : node.inputs) document.slots[id].readers += node.op == "Shape" ? 0 : 1;
    for (const Id id : node.outputs)
      if (id != absent) document.slots[id].producer = &node;
  }
}

}  // namespace

void put_in_order(Document& document) { arrange(document, document.body); }

}  // namespace constshape::tool::onnx
// NOLINTEND(misc-no-recursion)
