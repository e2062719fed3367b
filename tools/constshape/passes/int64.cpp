#include "passes/int64.hpp"

#include <algorithm>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

bool is_unbounded_cast(const Node& node) {
  return node.is<Cast>() && node.type == Type::int64 && is_real(node.inputs[0]->type) &&
         !bounds_of(node.inputs[0]).within(bounds_of(Type::int32));
}

/// An int64 that only the user can keep small: an input, or an int32 of any size that has been widened.
bool is_unbounded_integer(const Node& node) {
  const bool widens = node.is<Cast>() && node.inputs[0]->type == Type::int32;
  return node.type == Type::int64 && (widens ? !bounds_of(node.inputs[0]).within({-0x1p30, 0x1p30}) : node.is<Input>());
}

/// The first int64 that may not fit in int32, if the unbounded ones that it comes from are within `limit`.
const Node* first_overflow(const std::vector<const Node*>& nodes, std::int32_t limit) {
  std::vector<Bounds> known(nodes.back()->index + 1);
  const auto of_input = [&](Tensor x) { return x->is_constant() ? bounds_of(x) : known[x->index]; };
  for (const Node* node : nodes) {
    Bounds& own = known[node->index] = bounds_of(Tensor(*node));
    if (is_unbounded_integer(*node) || is_unbounded_cast(*node)) {
      own = {limit == INT32_MAX ? INT32_MIN : -static_cast<double>(limit), static_cast<double>(limit)};
    } else if (const Bounds exact = exact_bounds(*node, of_input); exact.within(own)) {
      own = exact;
    } else if (node->type == Type::int64 && !exact.within(bounds_of(Type::int32))) {
      return node;
    }
  }
  return nullptr;
}

std::string title_of(const Node& node) { return quote(node.origin->title) + " (" + node.origin->type + ")"; }

}  // namespace

Int64Limits int64_limits(Graph& graph) {
  const std::vector<const Node*> nodes = graph.live_nodes();
  if (std::ranges::count(nodes, Type::int64, &Node::type) == 0) return {};

  std::int32_t limit = INT32_MAX;
  if (const Node* culprit = first_overflow(nodes, limit)) {
    if (const Node* always = first_overflow(nodes, 1))
      throw Refusal("the int64 that " + title_of(*always) + " gives may not fit in int32, which is what a network " +
                    "holds it in. Compute it in int32 or in float, or cut the model before it with --outputs");
    limit = 1;
    for (std::int32_t step = 1 << 30; step > 0; step /= 2)
      if (step < INT32_MAX - limit && !first_overflow(nodes, limit + step)) limit += step;
    if (std::ranges::any_of(nodes, [](const Node* node) { return is_unbounded_integer(*node); }))
      graph.warnings.insert("int64 is computed in int32. So that " + title_of(*culprit) +
                            " cannot overflow, integers that are given as int64 or cast to it must lie within +-" +
                            std::to_string(limit));
  }
  const auto from_float = std::ranges::find_if(nodes, [](const Node* node) { return is_unbounded_cast(*node); });
  if (from_float != nodes.end())
    graph.warnings.insert("int64 is computed in int32, so the results are wrong if " + title_of(**from_float) +
                          " casts a float beyond +-" + std::to_string(limit) +
                          ". Clip the floats in the model to rule that out");
  return {limit == INT32_MAX ? 0 : limit, from_float == nodes.end() ? 0 : INT32_MAX - 1};
}

}  // namespace constshape::tool::ir
