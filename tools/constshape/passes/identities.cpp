#include <algorithm>
#include <bit>
#include <cmath>

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// A number with more axes than the tensors beside it only adds axes to the result. Patterns need not mind that then.
Tensor with_bare_numbers(const Node& node) {
  int rank = 0;
  int tensor_rank = 0;
  for (const Tensor x : node.inputs) {
    rank = std::max(rank, x->rank());
    if (!x->number()) tensor_rank = std::max(tensor_rank, x->rank());
  }
  if (rank == tensor_rank) return {};
  Tensors operands = node.inputs;
  for (Tensor& x : operands)
    if (x->number()) x = reshape(x, {});
  return with_rank(make(node.op, operands, node.label), rank);
}

/// As PyTorch's `full_like` makes.
bool repeats_one_number(Tensor x) {
  if (!has_values(x) || x->size() <= 1) return false;
  const auto bits = [&](std::int64_t i) {
    const Number number = x->array().at(i);
    return std::pair(number.integer, std::bit_cast<std::uint64_t>(number.real));
  };
  return all_elements(x, [&, first = bits(0)](std::int64_t i) { return bits(i) == first; });
}

Tensor simpler_select(const Node& node) {
  Extents extents;
  for (const Tensor x : node.inputs) {
    const std::optional<Extents> common = common_extents(extents, x->extents);
    if (!common)
      fault(*std::ranges::find_if(node.inputs, [](Tensor y) { return !y->is_constant(); }),
            text_of(node.inputs[0]->extents) + ", " + text_of(node.inputs[1]->extents) + " and " +
                text_of(node.inputs[2]->extents) + " cannot be broadcast together");
    extents = *common;
  }
  if (const std::optional<double> condition = node.inputs[0]->number())
    return broadcast(node.inputs[*condition != 0 ? 1 : 2], extents);
  Tensors operands = node.inputs;
  const auto filler = std::find_if(operands.begin() + 1, operands.end(), repeats_one_number);
  if (filler == operands.end()) return {};
  *filler = node.graph->constant(filled(node.type, {}, (*filler)->array().at(0)));
  return broadcast(make(node.op, operands, node.label), extents);
}

Tensor without_neutral_number(const Node& node) {
  constexpr std::pair<Function, double> neutral[] = {{F::mul, 1}, {F::div, 1},         {F::pow, 1},
                                                     {F::sub, 0}, {F::max, -HUGE_VAL}, {F::min, HUGE_VAL}};
  for (const auto& [function, number] : neutral)
    if (const WithNumber found = with_number(Tensor(node), function); found && found.number == number) return found.x;
  return {};
}

/// Models take each row's largest element off, so that nothing overflows. The layer does that itself.
Tensor unshifted_softmax(const Node& node) {
  const Tensor x = operand_of(node.inputs[0], F::sub);
  if (!x || node.type == Type::quantized) return {};
  Tensor shift = node.inputs[0]->inputs[1];
  if (shift->is<Broadcast>()) shift = shift->inputs[0];
  const auto* largest = shift->as<Reduce>();
  const bool shifts = largest != nullptr && largest->reduction == Reduction::max && largest->keep_axes &&
                      shift->inputs[0] == x && largest->axes == Positions{node.as<Softmax>()->axis};
  return shifts && x->extents == node.inputs[0]->extents ? make(node.op, {x}, node.label) : Tensor();
}

}  // namespace

Tensor drop_identities(const Node& node) {
  const Tensor x = node.inputs[0];
  if (const auto* op = node.as<Reshape>();
      op != nullptr && x->is<Reshape>() && std::ranges::count(op->target, -1) == 0 && count_of(op->target) == x->size())
    return op->target == x->inputs[0]->extents
               ? x->inputs[0]
               : make(Reshape{op->target, true}, x->inputs, node.label.name.empty() ? x->label : node.label);
  if (node.is<Softmax>()) return unshifted_softmax(node);
  if (!node.is<Elementwise>() || node.type == Type::quantized || std::ranges::all_of(node.inputs, &Node::is_constant))
    return {};
  if (const Tensor y = with_bare_numbers(node)) return y;
  return node.is(F::select) ? simpler_select(node) : without_neutral_number(node);
}

}  // namespace constshape::tool::ir
