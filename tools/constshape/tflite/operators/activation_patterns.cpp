#include <cmath>

#include "tflite/operators.hpp"
#include "tflite/operators/patterns.hpp"

namespace constshape::tool::tflite {
namespace {

using Match = std::optional<Operand>;

template <class... Numbers>
Operand applied(const Node& node, const Edge& x, Tensor (*layer)(const LayerName&, Tensor, Numbers...),
                Numbers... numbers) {
  return mapped(node, x.operand(),
                [&](Value value) { return node.builder().activation(node.name(), value, layer, numbers...); });
}

/// x, in log(exp(x) + 1).
std::optional<Edge> softplus_input(const std::optional<Node>& log) {
  const auto sum = log ? with_number(Edge{*log, 0}, Code::ADD) : std::nullopt;
  const auto power = sum && sum->number == 1 ? sum->x.from(Code::EXP) : std::nullopt;
  return power ? std::optional(Edge{*power, 0}) : std::nullopt;
}

/// x and n, in relu6(x + n) / 6.
std::optional<WithNumber> hard_sigmoid_input(const std::optional<Node>& node) {
  auto scaled = with_number(node, Code::MUL);
  if (!scaled || std::abs(scaled->number - 1.0F / 6) > 1e-7F) {
    scaled = with_number(node, Code::DIV);
    if (!scaled || scaled->number != 6) return std::nullopt;
  }
  if (const auto relu = scaled->x.from(Code::RELU6)) return with_number(Edge{*relu, 0}, Code::ADD);
  const auto sum = scaled->x.node.producer(scaled->x.input);
  return sum && sum->op().fused == Fused::RELU6 ? with_number(sum, Code::ADD) : std::nullopt;
}

Match gated(const Node& node) {
  return either_way(node, [&](const Edge& x, const Edge& gate) -> Match {
    if (const auto sigmoid = gate.from(Code::LOGISTIC); sigmoid && Edge{*sigmoid, 0} == x)
      return applied<>(node, x, constshape::silu);
    if (const auto hard = hard_sigmoid_input(gate.from(Code::MUL)); hard && hard->x == x && hard->number == 3)
      return applied<>(node, x, constshape::hard_swish);
    if (const auto tanh = gate.from(Code::TANH); tanh && softplus_input(tanh->producer(0, Code::LOG)) == x)
      return applied<>(node, x, constshape::mish);
    return std::nullopt;
  });
}

/// x and the bound, if the operator is a MAXIMUM with a number, or a RELU.
std::optional<WithNumber> lower_bound(const std::optional<Node>& node) {
  if (node && node->code() == Code::RELU) return WithNumber{{*node, 0}, 0};
  return with_number(node, Code::MAXIMUM);
}

Match clipping(const Node& node) {
  auto low = lower_bound(node);
  auto high = low ? with_number(low->x, Code::MINIMUM) : with_number(node, Code::MINIMUM);
  if (!high) return std::nullopt;
  const bool high_first = low.has_value();
  if (!high_first) low = lower_bound(node.producer(high->x.input));
  if (!low || !(low->number <= high->number)) return std::nullopt;
  return applied<float, float>(node, high_first ? high->x : low->x, constshape::clip, low->number, high->number);
}

/// The factor, if `edge` is a number times what `is_wanted` accepts, or is that itself.
std::optional<float> multiple_of(const Edge& edge, const auto& is_wanted) {
  if (is_wanted(edge)) return 1.0F;
  const auto product = with_number(edge, Code::MUL);
  return product && is_wanted(product->x) ? std::optional(product->number) : std::nullopt;
}

/// x > 0 ? a * x : b * f(x), which is SELU, an ELU with a coefficient, or a leaky ReLU.
Match two_branches(const Node& node) {
  const auto test = with_number(Edge{node, 0}, Code::GREATER);
  if (!test || test->number != 0) return std::nullopt;
  const Edge x = test->x;
  const auto is_x = [&](const Edge& edge) { return edge == x; };
  const std::optional<float> scale = multiple_of({node, 1}, [&](const Edge& edge) {
    const std::optional<Node> elu = edge.from(Code::ELU);
    return is_x(elu ? Edge{*elu, 0} : edge);
  });
  const std::optional<float> slope = multiple_of({node, 2}, is_x);
  const std::optional<float> alpha = multiple_of({node, 2}, [&](const Edge& edge) {
    const auto less = with_number(edge, Code::SUB);
    const auto curve = less && less->number == 1 ? less->x.from(Code::EXP) : edge.from(Code::ELU);
    return curve && Edge{*curve, 0} == x;
  });
  if (!scale || *scale == 0 || (!slope && !alpha)) return std::nullopt;
  return mapped(node, x.operand(), [&](Value value) {
    Builder& b = node.builder();
    const std::string_view name = *scale == 1 ? node.name() : std::string_view();
    value = slope ? b.activation(name, value, constshape::leaky_relu, *slope / *scale)
                  : b.activation(name, value, constshape::elu, *alpha / *scale);
    return *scale == 1 ? value : b.arithmetic(node.name(), Arithmetic::mul, value, *scale);
  });
}

}  // namespace

std::optional<Operand> match_activation(const Node& node) {
  if (node.code() == Code::SELECT || node.code() == Code::SELECT_V2) return two_branches(node);
  if (const auto x = node.code() == Code::LOG ? softplus_input(node) : std::nullopt)
    return applied<>(node, *x, constshape::softplus);
  if (const auto hard = hard_sigmoid_input(node))
    return applied<float, float>(node, hard->x, constshape::hard_sigmoid, 1.0F / 6, hard->number / 6);
  return node.code() == Code::MUL ? gated(node) : clipping(node);
}

}  // namespace constshape::tool::tflite
