// Functions of one element.

#include <algorithm>
#include <cfloat>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor applied(Call& call, const Elementwise& function) { return unary(function, call.input(0), call.name); }

Tensor clip_op(Call& call) {
  const Tensor x = call.input(0);
  const auto bound = [&](std::string_view key, std::size_t index, float open) {
    if (call.has(index)) return Tensor(*call.input(index));
    const float number = call.real(key, open);
    return number == open ? Tensor() : call.scalar(x->type, double{number});
  };
  const Tensor low = bound("min", 1, -FLT_MAX);
  const Tensor high = bound("max", 2, FLT_MAX);
  const Tensor raised = low ? binary(F::max, x, low, high ? "" : call.name) : x;
  return high ? binary(F::min, raised, high, call.name) : raised;
}

Tensor gelu_of(Call& call, const Label& label) {
  const Function function = call.choice("approximate", {"none", "tanh"}) == 1 ? F::gelu_tanh : F::gelu;
  return unary(function, call.input(0), label);
}

Tensor selu_op(Call& call) {
  const float gamma = call.real("gamma", 1.05070102F);
  return binary(F::mul, unary({F::elu, call.real("alpha", 1.67326319F)}, call.input(0)), gamma, call.name);
}

Tensor celu_op(Call& call) {
  const float alpha = call.real("alpha", 1);
  if (!(alpha > 0)) throw Refusal("alpha is not above 0");
  return binary(F::mul, unary({F::elu, 1}, call.input(0) / alpha, alpha == 1 ? call.name : ""), alpha, call.name);
}

Tensor shrink_op(Call& call) {
  const float bias = call.real("bias", 0);
  const float lambda = call.real("lambd", 0.5F);
  const Tensor x = call.input(0);
  const Tensor rest = select(binary(F::greater, x, lambda), x - bias, 0);
  return select(binary(F::less, x, -lambda), x + bias, rest, call.name);
}

Tensor is_inf_op(Call& call) {
  const bool below = call.flag("detect_negative", true);
  const bool above = call.flag("detect_positive", true);
  const Tensor x = call.input(0);
  if (below == above)
    return above ? applied(call, F::is_inf) : call.graph.constant(filled(Type::boolean, x->extents, false));
  return binary(F::logical_and, unary(F::is_inf, x), binary(above ? F::greater : F::less, x, 0), call.name);
}

}  // namespace

Operators activations() {
  Operators all{
      {"Celu", celu_op},
      {"Clip", clip_op},
      {"Elu", [](Call& c) { return applied(c, {F::elu, c.real("alpha", 1)}); }},
      // No standard operator, but tf2onnx leaves it in the GELU of Keras.
      {"Erfc", [](Call& c) { return binary(F::sub, 1, unary(F::erf, c.input(0)), c.name); }},
      {"GeGLU", [](Call& c) { return binary(F::mul, gelu_of(c, {}), c.input(1), c.name); }},
      {"Gelu", [](Call& c) { return gelu_of(c, c.name); }},
      {"HardSigmoid",
       [](Call& c) { return applied(c, {F::hard_sigmoid, c.real("alpha", 0.2F), c.real("beta", 0.5F)}); }},
      {"IsInf", is_inf_op},
      {"LeakyRelu", [](Call& c) { return applied(c, {F::leaky_relu, c.real("alpha", 0.01F)}); }},
      {"PRelu", [](Call& c) { return prelu(c.input(0), c.input(1), c.name); }},
      {"Reciprocal", [](Call& c) { return binary(F::div, 1, c.input(0), c.name); }},
      {"Selu", selu_op},
      {"Shrink", shrink_op},
      {"Sign", [](Call& c) { return sign(c.input(0), c.input(0), c.name); }},
      {"Softsign", [](Call& c) { return binary(F::div, c.input(0), unary(F::abs, c.input(0)) + 1, c.quiet_name()); }},
      {"SwiGLU", [](Call& c) { return binary(F::mul, swish(c.input(0), c.real("alpha", 1), {}), c.input(1), c.name); }},
      {"Swish", [](Call& c) { return swish(c.input(0), c.real("alpha", 1), c.quiet_name()); }},
      {"ThresholdedRelu",
       [](Call& c) { return select(binary(F::greater, c.input(0), c.real("alpha", 1)), c.input(0), 0, c.name); }},
  };
  constexpr std::pair<std::string_view, Function> plain[] = {
      {"Abs", F::abs},      {"Acos", F::acos},   {"Acosh", F::acosh},
      {"Asin", F::asin},    {"Asinh", F::asinh}, {"Atan", F::atan},
      {"Atanh", F::atanh},  {"Ceil", F::ceil},   {"Cos", F::cos},
      {"Cosh", F::cosh},    {"Erf", F::erf},     {"Exp", F::exp},
      {"Expm1", F::expm1},  {"Floor", F::floor}, {"HardSwish", F::hard_swish},
      {"IsNaN", F::is_nan}, {"Log", F::log},     {"Log1p", F::log1p},
      {"Mish", F::mish},    {"Neg", F::neg},     {"Not", F::logical_not},
      {"Relu", F::relu},    {"Round", F::round}, {"Sigmoid", F::sigmoid},
      {"Sin", F::sin},      {"Sinh", F::sinh},   {"Softplus", F::softplus},
      {"Sqrt", F::sqrt},    {"Tan", F::tan},     {"Tanh", F::tanh}};
  for (const auto& entry : plain) all[entry.first] = [entry](Call& c) { return applied(c, entry.second); };
  return all;
}

}  // namespace constshape::tool::onnx
