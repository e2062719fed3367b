#include <constshape/ops/activation/math.hpp>

#include <cmath>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Operand each(const Node& node, const std::function<Value(Builder&, Value)>& function) {
  node.reals(0);
  if (std::optional<Operand> matched = match_activation(node)) return *matched;
  return mapped(node, node.operand(0), [&](Value x) { return function(node.builder(), x); });
}

template <Tensor (*Layer)(const LayerName&, Tensor)>
Results curve(const Node& node) {
  return each(node, [&](Builder& b, Value x) { return b.activation(node.name(), x, Layer); });
}

Operand curve_with(const Node& node, Tensor (*layer)(const LayerName&, Tensor, float), float number) {
  return each(node, [&](Builder& b, Value x) { return b.activation(node.name(), x, layer, number); });
}

template <int Low, int High>
Results clipped(const Node& node) {
  return each(node, [&](Builder& b, Value x) { return b.activation(node.name(), x, constshape::clip, Low, High); });
}

Results leaky(const Node& node) {
  return curve_with(node, constshape::leaky_relu, node.options<schema::LeakyReluOptions>().alpha());
}

Results exponential_linear(const Node& node) { return curve_with(node, constshape::elu, 1); }
Results squared(const Node& node) { return curve_with(node, constshape::pow, 2); }
Results inverse_root(const Node& node) { return curve_with(node, constshape::pow, -0.5F); }

Results gaussian_linear(const Node& node) {
  return node.options<schema::GeluOptions>().approximate() ? curve<constshape::gelu_tanh>(node)
                                                           : curve<constshape::gelu>(node);
}

Results negated(const Node& node) {
  return each(node, [&](Builder& b, Value x) { return b.arithmetic(node.name(), Arithmetic::mul, x, -1.0F); });
}

Results sign(const Node& node) {
  return each(node, [&](Builder& b, Value x) {
    const Value unit = b.activation({}, x, constshape::clip, -1, 1);
    const Value positive = b.activation({}, b.activation({}, unit, constshape::ceil), constshape::relu);
    const Value negative = b.arithmetic({}, Arithmetic::min, b.activation({}, unit, constshape::floor), 0.0F);
    return b.elementwise(node.name(), Arithmetic::add, positive, negative);
  });
}

Results learned_slope(const Node& node) {
  const Extents extents = node.extents(0);
  Stored slopes = node.weights(1);
  if (slopes.extents.size() > extents.size()) throw Refusal("its slopes have more axes than its input");
  Positions axes;
  for (std::size_t i = 0; i < slopes.extents.size(); ++i)
    if (slopes.extents[i] != 1) axes.push_back(static_cast<int>(extents.size() - slopes.extents.size() + i));
  std::erase(slopes.extents, 1);
  return node.builder().prelu(node.names().weights, node.reals(0), axes, slopes);
}

Results softmax(const Node& node) {
  const float beta = node.options<schema::SoftmaxOptions>().beta();
  const Value x = beta == 1 ? node.reals(0) : node.builder().arithmetic({}, Arithmetic::mul, node.reals(0), beta);
  return node.builder().along(node.name(), x, constshape::softmax, -1);
}

/// The largest is taken off first, so that no exponential overflows.
Results log_softmax(const Node& node) {
  Builder& b = node.builder();
  const Value x = node.reals(0);
  const Value shifted = b.arithmetic({}, Arithmetic::sub, x, b.reduce({}, x, Reduction::max, {-1}, true));
  const Value total = b.reduce({}, b.activation({}, shifted, constshape::exp), Reduction::sum, {-1}, true);
  return b.arithmetic(node.name(), Arithmetic::sub, shifted, b.activation({}, total, constshape::log));
}

Results unit_length(const Node& node) {
  constexpr float least_length = 1e-6F;
  Builder& b = node.builder();
  const Value x = node.reals(0);
  const Value total = b.reduce({}, b.activation({}, x, constshape::pow, 2), Reduction::sum, {-1}, true);
  const Value length = b.arithmetic({}, Arithmetic::max, b.activation({}, total, constshape::sqrt), least_length);
  return b.arithmetic(node.name(), Arithmetic::div, x, length);
}

}  // namespace

Translators activation_translators() {
  static constexpr Translator all[] = {
      {Code::RELU, curve<constshape::relu>},
      {Code::RELU6, curve<constshape::relu6>},
      {Code::RELU_0_TO_1, clipped<0, 1>},
      {Code::RELU_N1_TO_1, clipped<-1, 1>},
      {Code::LEAKY_RELU, leaky},
      {Code::PRELU, learned_slope},
      {Code::ELU, exponential_linear},
      {Code::GELU, gaussian_linear},
      {Code::LOGISTIC, curve<constshape::sigmoid>},
      {Code::TANH, curve<constshape::tanh>},
      {Code::HARD_SWISH, curve<constshape::hard_swish>},
      {Code::SOFTMAX, softmax},
      {Code::LOG_SOFTMAX, log_softmax},
      {Code::L2_NORMALIZATION, unit_length},
      {Code::EXP, curve<constshape::exp>},
      {Code::LOG, curve<constshape::log>},
      {Code::SQRT, curve<constshape::sqrt>},
      {Code::RSQRT, inverse_root},
      {Code::SQUARE, squared},
      {Code::ABS, curve<constshape::abs>},
      {Code::NEG, negated},
      {Code::SIGN, sign},
      {Code::FLOOR, curve<constshape::floor>},
      {Code::CEIL, curve<constshape::ceil>},
      {Code::ROUND, curve<constshape::round>},
      {Code::SIN, curve<constshape::sin>},
      {Code::COS, curve<constshape::cos>},
  };
  return all;
}

}  // namespace constshape::tool::tflite
