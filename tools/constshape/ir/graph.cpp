#include "ir/graph.hpp"

#include <algorithm>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

/// Floats of any width mix, since a network computes them all in float32.
Type common_type(std::span<const Tensor> operands) {
  const auto varying = std::ranges::find_if(operands, [](Tensor x) { return !x->is_constant(); });
  const Type type = (varying == operands.end() ? operands.front() : *varying)->type;
  for (const Tensor x : operands)
    if (x->type != type && !(is_real(x->type) && is_real(type)))
      throw Refusal("its inputs differ in type: " + name_of(type) + " and " + name_of(x->type));
  return type;
}

Type elementwise_type(Function function, std::span<const Tensor> operands) {
  const bool logical = function == Function::logical_not || function >= Function::logical_and;
  if (logical && operands[0]->type != Type::boolean)
    throw Refusal("it needs a bool, and is given " + name_of(operands[0]->type));
  const Type type = common_type(operands.subspan(function == Function::select ? 1 : 0));
  if (function == Function::quantize) return Type::quantized;
  if (function == Function::dequantize) return Type::float32;
  const bool tests = function == Function::is_nan || function == Function::is_inf ||
                     (function >= Function::equal && function < Function::select);
  return tests ? Type::boolean : type;
}

Type type_of(const Node& node) {
  if (const auto* input = node.as<Input>()) return input->type;
  if (const auto* state = node.as<State>()) return state->type;
  if (node.is<Sequence>()) return Type::sequence;
  if (const auto* cast = node.as<Cast>()) return cast->to;
  if (node.is<Uint8Edge>()) return node.inputs[0]->type == Type::uint8 ? Type::quantized : Type::uint8;
  if (const auto* each = node.as<Elementwise>()) return elementwise_type(each->function, node.inputs);
  if (node.is<Concat, Contraction>()) return common_type(node.inputs);
  if (node.is<OneHot>()) return Type::float32;
  if (node.is<Embedding>()) return node.inputs[1]->type;
  return node.is<ArgMax>() ? Type::int64 : node.inputs[0]->type;
}

bool has_weights(const Node& node) {
  return node.is<Conv, Dense, BatchNorm, Scale, LayerNorm, Prelu, Embedding, Recurrent>();
}

bool is_faultless(const Node& node) {
  return node.is<Elementwise>() && std::ranges::count_if(node.inputs, [](Tensor x) { return !x->number(); }) == 1;
}

}  // namespace

std::optional<double> Node::number() const {
  if (!is_constant() || !array().elements->at || !all_equal(extents, 1)) return std::nullopt;
  return array().at(0).real;
}

Node& Graph::append(Node node) {
  constexpr std::size_t most = 32 * std::size_t{max_layers};  // Constants and what is fused leave no layer.
  if (nodes_.size() == most)
    throw Refusal("the model has far more than the limit of " + std::to_string(max_layers) + " layers");
  node.index = nodes_.size();
  return nodes_.emplace_back(std::move(node));
}

Tensor Graph::constant(const Array& values) {
  return Tensor(
      append({.graph = this, .op = values, .origin = origin, .type = values.type, .extents = values.extents}));
}

Tensor Graph::add(Op op, Tensors operands, Label label) {
  if (std::ranges::count(operands, Tensor()) > 0) throw Unknown{};
  Node node{this, std::move(op), std::move(operands), std::move(label), origin};
  node.type = type_of(node);
  if (node.type == Type::sequence) return Tensor(append(std::move(node)));

  if (has_weights(node) && node.label.name.empty()) node.label.name = origin->fallback;
  for (const Rewrite pass : passes_)
    if (const Tensor simpler = node.is<Input, State>() ? Tensor() : pass(node)) return simpler;
  if (origin->invented && is_faultless(node)) node.label.name.clear();
  if (is_real(node.type) && node.type != Type::float32)
    warnings.insert("what the model computes in " + name_of(node.type) + " is computed in float32");
  for (const Tensor x : node.inputs)
    if (x->is_constant()) budget.write(x->array());
  Node& added = append(std::move(node));
  added.extents = rules.extents_of(added);
  bounds_of(Tensor(added));  // In order, so that no later question has far to go back.
  return Tensor(added);
}

Tensor Graph::once(const std::string& key, const std::function<Tensor()>& make) {
  if (!made_once_.contains(key)) made_once_[key] = make();
  return made_once_[key];
}

std::vector<const Node*> Graph::live_nodes() const {
  std::map<std::size_t, Tensor> next_of;
  for (const Update& update : updates) next_of[update.state->index] = update.next;
  std::vector<bool> needed(nodes_.size());
  Tensors waiting;
  for (const Port& output : outputs) waiting.push_back(output.tensor);
  while (!waiting.empty()) {
    const Tensor y = waiting.back();
    waiting.pop_back();
    if (needed[y->index]) continue;
    needed[y->index] = true;
    waiting.insert(waiting.end(), y->inputs.begin(), y->inputs.end());
    if (const auto next = next_of.find(y->index); next != next_of.end()) waiting.push_back(next->second);
  }
  std::vector<const Node*> live;
  for (const Node& node : nodes_)
    if (needed[node.index] && !node.is_constant()) live.push_back(&node);
  return live;
}

void fault(Tensor x, const std::string& rule) {
  if (!x->is_constant()) x->graph->rules.fault(x, rule);
  throw Refusal(rule);
}

}  // namespace constshape::tool::ir
