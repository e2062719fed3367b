#include "passes/int64.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

using Nodes = std::vector<const Node*>;
/// The greatest magnitude of some of the inputs.
using Limits = std::map<const Node*, std::int32_t>;

constexpr std::int32_t most_unsaturated = INT32_MAX - 1;

std::string title_of(const Node& node) { return quote(node.origin->title) + " (" + node.origin->type + ")"; }

/// The inputs of 32 or 64 bits from which an int64 is computed in integers.
std::set<const Node*> integer_sources(const Nodes& nodes) {
  std::set<const Node*> feeding;
  for (const Node* node : nodes | std::views::reverse) {
    if (node->type == Type::int64) feeding.insert(node);
    for (const Tensor x : node->inputs)
      if (x->type == Type::int32 && feeding.contains(node)) feeding.insert(&*x);
  }
  std::erase_if(feeding, [](const Node* node) { return !node->is<Input>(); });
  return feeding;
}

/// The first int64 that may not fit in int32, if the inputs are within their limits.
const Node* first_overflow(const Nodes& nodes, const Limits& limits) {
  std::vector<Bounds> known(nodes.back()->index + 1);
  const auto of_input = [&](Tensor x) { return x->is_constant() ? bounds_of(x) : known[x->index]; };
  for (const Node* node : nodes) {
    Bounds& own = known[node->index] = bounds_of(Tensor(*node));
    const bool saturates = node->is<Cast>() && is_real(node->inputs[0]->type);
    if (const auto found = limits.find(node); found != limits.end()) {
      const double limit = found->second;
      own = {limit == INT32_MAX ? INT32_MIN : -limit, limit};
    } else if (const Bounds exact = exact_bounds(*node, of_input); exact.within(own)) {
      own = exact;
    } else if (node->type == Type::int64 && !saturates && !exact.within(bounds_of(Type::int32))) {
      return node;
    }
  }
  return nullptr;
}

Limits with_limit(Limits limits, const std::set<const Node*>& inputs, std::int64_t limit) {
  for (const Node* input : inputs) limits[input] = static_cast<std::int32_t>(std::min<std::int64_t>(limit, INT32_MAX));
  return limits;
}

/// The limits of the `free` inputs rise together. Each stops when something that it leads to would overflow, so a
/// running sum of a mask does not limit the tokens beside it. An input that is left out has no limit.
Limits input_limits(Graph& graph, const Nodes& nodes, std::set<const Node*> free) {
  if (std::ranges::count(nodes, Type::int64, &Node::type) == 0) return {};
  if (const Node* always = first_overflow(nodes, with_limit({}, free, 1)))
    throw Refusal("the int64 that " + title_of(*always) + " gives may not fit in int32, which is what a network " +
                  "holds it in. Compute it in int32 or in float, or cut the model before it with --outputs");
  Limits stopped;
  while (const Node* unlimited = first_overflow(nodes, with_limit(stopped, free, INT32_MAX))) {
    std::int64_t limit = 1;
    for (std::int64_t step = 1 << 30; step > 0; step /= 2)
      if (first_overflow(nodes, with_limit(stopped, free, limit + step)) == nullptr) limit += step;
    const Limits level = with_limit(stopped, free, limit);
    const auto stop = [&](const Node* input, const Node* culprit) {
      stopped[input] = level.at(input);
      graph.warnings.insert("int64 is computed in int32. So that " + title_of(*culprit) + " cannot overflow, " +
                            quote(std::ranges::find(graph.inputs, Tensor(*input), &Port::tensor)->name) +
                            " must lie within +-" + std::to_string(limit));
    };
    const std::size_t before = stopped.size();
    for (const Node* input : free)
      if (const Node* culprit = first_overflow(nodes, with_limit(level, {input}, 2 * limit))) stop(input, culprit);
    if (stopped.size() == before)  // Only together do they overflow, as in a minimum.
      for (const Node* input : free) stop(input, unlimited);
    std::erase_if(free, [&](const Node* input) { return stopped.contains(input); });
  }
  return stopped;
}

bool is_unsaturated(Tensor x) { return bounds_of(x).within({-most_unsaturated, most_unsaturated}); }

/// Whether saturating its operands first changes nothing, or only saturates its result.
bool bears_saturation(const Node& node) {
  if (node.is<Elementwise>() && node.type == Type::boolean) return std::ranges::any_of(node.inputs, is_unsaturated);
  // An index that has saturated is out of range, as it was before.
  return node.is<Reshape, Transpose, Broadcast, Slice, Concat, Frame, Gather, Embedding, OneHot>() ||
         node.is(Function::max) || node.is(Function::min) || node.is(Function::select);
}

[[noreturn]] void refuse_saturated(const std::string& reader, const Node& cast) {
  throw Refusal(reader + " reads an int64 that " + title_of(cast) + " casts from a float of any size. " +
                "It may not fit in int32, which is what a network holds it in. Clip the float before the cast " +
                "or the int64 after it, or cast to int32");
}

/// Each int64 that may have saturated, and the cast from a float in which it did.
std::map<const Node*, const Node*> saturated(const Nodes& nodes) {
  std::map<const Node*, const Node*> casts;
  for (const Node* node : nodes) {
    const Node* cast = node->is<Cast>() && is_real(node->inputs[0]->type) ? node : nullptr;
    for (const Tensor x : node->inputs)
      if (const auto found = casts.find(&*x); found != casts.end()) cast = found->second;
    if (cast == nullptr) continue;
    if (cast != node && !bears_saturation(*node)) refuse_saturated(title_of(*node), *cast);
    if (node->type == Type::int64 && !is_unsaturated(Tensor(*node))) casts.emplace(node, cast);
  }
  return casts;
}

}  // namespace

Int64Limits int64_limits(Graph& graph) {
  const Nodes nodes = graph.live_nodes();
  const std::map<const Node*, const Node*> casts = saturated(nodes);
  Limits of_inputs = input_limits(graph, nodes, integer_sources(nodes));

  for (const Update& update : graph.updates)
    if (const auto found = casts.find(&*update.next); found != casts.end())
      refuse_saturated("the state " + quote(update.state->label.name), *found->second);

  Int64Limits limits;
  for (const Port& port : graph.inputs) limits.inputs.push_back(of_inputs[&*port.tensor]);
  for (const Port& port : graph.outputs) {
    const auto found = casts.find(&*port.tensor);
    limits.outputs.push_back(found == casts.end() ? 0 : most_unsaturated);
    if (found != casts.end())
      graph.warnings.insert("int64 is computed in int32, so the program refuses to write " + quote(port.name) + " if " +
                            title_of(*found->second) + " casts a float beyond +-" + std::to_string(most_unsaturated));
  }
  return limits;
}

}  // namespace constshape::tool::ir
