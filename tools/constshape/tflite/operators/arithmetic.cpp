#include <constshape/ops/activation/math.hpp>

#include <cmath>

#include "tflite/operators.hpp"
#include "tflite/operators/patterns.hpp"

namespace constshape::tool::tflite {
namespace {

Operand combined(const Node& node, Arithmetic op, std::string_view name, std::size_t first = 0,
                 std::size_t second = 1) {
  Builder& b = node.builder();
  if (const std::optional<float> number = node.number(second);
      number && std::isfinite(*number) && (*number != 0 || op != Arithmetic::div)) {
    node.reals(first);
    return mapped(node, node.operand(first), [&](Value x) { return b.arithmetic(name, op, x, *number); });
  }
  for (const std::size_t input : {first, second}) {
    const std::optional<float> number = node.number(input);
    if (!number || (input == first && std::isfinite(*number))) continue;
    if (std::isinf(*number) && op == (*number > 0 ? Arithmetic::min : Arithmetic::max))
      return node.reals(first + second - input);
    throw Refusal("it does arithmetic with " + std::to_string(*number));
  }
  const Value left = node.reals(first);
  const Value right = node.reals(second);
  const Operand& x = node.operand(first);
  // With a constant it has weights, and so needs a name.
  if ((node.is_constant(first) && !node.number(first)) || node.is_constant(second)) name = node.names().weights;
  if (const auto narrow = narrowed(node, node.operand(second));
      narrow && narrowed(node, x) && node.extents(x) == node.extents(second))
    return mapped(node, x, [&](Value value) { return b.arithmetic(name, op, value, *narrow); });
  if (narrowed(node, x) && is_per_channel({node, second}, node.extents(x)))
    return mapped(node, x, [&](Value value) {
      return b.arithmetic(name, op, value, b.constant(node.names().weights + "/constant", listed({node, second})));
    });
  return b.arithmetic(name, op, left, right);
}

template <Arithmetic Op>
Results binary(const Node& node) {
  if (std::optional<Operand> matched = match_activation(node)) return *matched;
  if (std::optional<Operand> matched = Op == Arithmetic::mul ? match_layer_norm(node) : std::nullopt) return *matched;
  return combined(node, Op, node.name());
}

/// A constant for each channel is the bias of the convolution, the dense layer or the multiplication before it.
std::optional<Operand> match_bias(const Edge& x, const Edge& bias) {
  const Node& node = x.node;
  const Extents extents = node.extents(x.operand());
  const std::optional<Node> layer = node.origin(x.input, true);
  if (!layer || extents.empty() || !is_per_channel(bias, extents)) return std::nullopt;
  if (const Operand& result = layer->result(); result.with_bias && node.extents(result).back() == extents.back())
    return reshaped(node, result.with_bias(listed(bias)), extents);
  if (extents.back() == 1) return std::nullopt;
  return either_way(x.from(Code::MUL), [&](const Edge& input, const Edge& factor) -> std::optional<Operand> {
    if (node.extents(input.operand()) != extents || !is_per_channel(factor, extents)) return std::nullopt;
    return mapped(node, input.operand(), [&](Value value) {
      return node.builder().scale(layer->names().weights, value, -1, {}, {listed(factor), listed(bias)});
    });
  });
}

Results addition(const Node& node) {
  if (std::optional<Operand> matched = match_layer_norm(node)) return *matched;
  if (std::optional<Operand> matched = either_way(node, match_bias)) return *matched;
  return combined(node, Arithmetic::add, node.name());
}

Results sum_of_all(const Node& node) {
  Value sum = node.reals(0);
  for (std::size_t i = 1; i < node.op().inputs.size(); ++i)
    sum = node.builder().arithmetic(node.has(i + 1) ? "" : node.name(), Arithmetic::add, sum, node.reals(i));
  return sum;
}

Results squared_difference(const Node& node) {
  return node.builder().activation(node.name(), node.value(combined(node, Arithmetic::sub, {})), constshape::pow, 2);
}

Results floor_division(const Node& node) {
  return node.builder().activation(node.name(), node.value(combined(node, Arithmetic::div, {})), constshape::floor);
}

Results power(const Node& node) {
  Builder& b = node.builder();
  if (const std::optional<float> exponent = node.number(1))
    return b.activation(node.name(), node.reals(0), constshape::pow, *exponent);
  const std::optional<float> base = node.number(0);
  if (!base || !(*base > 0)) throw Refusal("neither is its exponent one constant, nor its base one positive constant");
  return b.activation(node.name(), b.arithmetic({}, Arithmetic::mul, node.reals(1), std::log(*base)), constshape::exp);
}

/// 1 where it is true, and 0 elsewhere, as floats: all that a CAST of it needs.
template <bool FirstIsLarger, bool Negated>
Results comparison(const Node& node) {
  Builder& b = node.builder();
  const Value lead = node.value(combined(node, Arithmetic::sub, {}, FirstIsLarger ? 0 : 1, FirstIsLarger ? 1 : 0));
  const Value step = b.is_positive(Negated ? "" : node.name(), lead);
  return Negated ? b.arithmetic(node.name(), Arithmetic::sub, 1.0F, step) : step;
}

/// Blending with the mask would let through a NaN or an infinity from the branch that is not taken.
Results selection(const Node& node) {
  if (std::optional<Operand> matched = match_activation(node)) return *matched;
  throw Refusal("it is supported only as part of an ELU, a SELU or a leaky ReLU");
}

}  // namespace

Translators arithmetic_translators() {
  static constexpr Translator all[] = {
      {Code::ADD, addition},
      {Code::SUB, binary<Arithmetic::sub>},
      {Code::MUL, binary<Arithmetic::mul>},
      {Code::DIV, binary<Arithmetic::div>},
      {Code::MAXIMUM, binary<Arithmetic::max>},
      {Code::MINIMUM, binary<Arithmetic::min>},
      {Code::ADD_N, sum_of_all},
      {Code::SQUARED_DIFFERENCE, squared_difference},
      {Code::FLOOR_DIV, floor_division},
      {Code::POW, power},
      {Code::GREATER, comparison<true, false>},
      {Code::LESS, comparison<false, false>},
      {Code::GREATER_EQUAL, comparison<false, true>},
      {Code::LESS_EQUAL, comparison<true, true>},
      {Code::SELECT, selection},
      {Code::SELECT_V2, selection},
  };
  return all;
}

}  // namespace constshape::tool::tflite
