// Functions of one element. Those that the library lacks are made of those that it has.

#include <cfloat>
#include <cmath>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

namespace f = functions;

template <const Function& F>
Operand plain(Call& call) {
  return call.faultless().apply(F, call.input(0));
}

Operand clip_op(Call& call) {
  const auto bound = [&](std::string_view name, std::size_t index, float otherwise) -> double {
    return call.has(index) ? call.number(index, name) : call.real(name, otherwise);
  };
  const Operand& x = call.input(0);
  if ((call.has(1) && !call.input(1).is_constant()) || (call.has(2) && !call.input(2).is_constant())) {
    const Operand raised = call.has(1) ? call.step.combine(Arithmetic::max, x, call.input(1)) : x;
    return call.has(2) ? call.faultless().combine(Arithmetic::min, raised, call.input(2)) : raised;
  }
  const double high = bound("max", 2, FLT_MAX);
  const double low = std::min(bound("min", 1, -FLT_MAX), high);
  if (low <= -FLT_MAX) return high >= FLT_MAX ? x : call.faultless().combine(Arithmetic::min, x, scalar(high));
  if (high >= FLT_MAX) return call.faultless().combine(Arithmetic::max, x, scalar(low));
  return call.faultless().apply(f::clip.with(low, high), x);
}

Operand gelu_of(Call& call, const Algebra& algebra) {
  const bool approximate = call.choice("approximate", {"none", "tanh"}) == 1;
  return algebra.apply(approximate ? f::gelu_tanh : f::gelu, call.input(0));
}

Operand swish_of(Call& call, const Algebra& algebra) {
  const float alpha = call.real("alpha", 1);
  const Operand& x = call.input(0);
  if (alpha == 1) return algebra.apply(f::silu, x);
  return algebra.mul(x, call.step.apply(f::sigmoid, call.step.mul(x, scalar(alpha))));
}

Operand selu_op(Call& call) {
  const Operand y = call.step.apply(f::elu.with(call.real("alpha", 1.67326319F)), call.input(0));
  return call.faultless().mul(y, scalar(call.real("gamma", 1.05070102F)));
}

Operand celu_op(Call& call) {
  const float alpha = call.real("alpha", 1);
  if (!(alpha > 0)) throw Refusal("alpha is not above 0");
  return call.faultless().mul(call.step.apply(f::elu.with(1), call.step.div(call.input(0), scalar(alpha))),
                              scalar(alpha));
}

/// 1 where `x` is above `threshold`, and 0 elsewhere.
Operand above(const Call& call, const Operand& x, double threshold) {
  return call.step.apply(f::ceil, call.step.apply(f::clip.with(0, 1), call.step.sub(x, scalar(threshold))));
}

Operand negated(const Algebra& algebra, const Operand& x) { return algebra.mul(x, scalar(-1)); }

Operand shrink_op(Call& call) {
  const Operand& x = call.input(0);
  const Operand bias = scalar(call.real("bias", 0));
  const float lambda = call.real("lambd", 0.5F);
  if (lambda < 0) throw Refusal("lambd is negative");
  const Operand high = call.step.mul(above(call, x, lambda), call.step.sub(x, bias));
  return call.faultless().add(high, call.step.mul(above(call, negated(call.step, x), lambda), call.step.add(x, bias)));
}

/// (e^x + Sign * e^-x) / 2
template <int Sign>
Operand hyperbolic(Call& call) {
  const Operand rising = call.step.apply(f::exp, call.input(0));
  const Operand falling = call.step.apply(f::exp, negated(call.step, call.input(0)));
  const Operand cosh = call.step.mul(call.step.add(rising, falling), scalar(0.5));
  // A product keeps the digits that a difference would lose near 0.
  return Sign > 0 ? cosh : call.faultless().mul(cosh, call.step.apply(f::tanh, call.input(0)));
}

}  // namespace

Operand leaky(Call& call, const Operand& x, const Operand& slope) {
  const Positions axes = varying_axes(slope, x);
  if (const std::optional<Operand> slopes = over_axes(call, slope, x, axes))
    return call.layer.result(x.type, call.builder.prelu(call.weights_name(), call.layer.floats(x), axes,
                                                        call.session.folder.weights(*slopes)));
  const Operand below = call.layer.mul(call.step.combine(Arithmetic::min, x, scalar(0)), slope);
  return call.step.add(call.step.apply(f::relu, x), below);
}

Operators activations() {
  return {
      {"Abs", plain<f::abs>},
      {"Ceil", plain<f::ceil>},
      {"Cos", plain<f::cos>},
      {"Erf", plain<f::erf>},
      {"Exp", plain<f::exp>},
      {"Floor", plain<f::floor>},
      {"HardSwish", plain<f::hard_swish>},
      {"Log", plain<f::log>},
      {"Mish", plain<f::mish>},
      {"Relu", plain<f::relu>},
      {"Round", plain<f::round>},
      {"Sigmoid", plain<f::sigmoid>},
      {"Sin", plain<f::sin>},
      {"Softplus", plain<f::softplus>},
      {"Sqrt", plain<f::sqrt>},
      {"Tanh", plain<f::tanh>},
      {"Celu", celu_op},
      {"Clip", clip_op},
      {"Cosh", hyperbolic<1>},
      {"PRelu", [](Call& c) { return leaky(c, c.input(0), c.input(1)); }},
      {"Selu", selu_op},
      {"Shrink", shrink_op},
      {"Sinh", hyperbolic<-1>},
      {"Elu", [](Call& c) { return c.faultless().apply(f::elu.with(c.real("alpha", 1)), c.input(0)); }},
      {"LeakyRelu",
       [](Call& c) { return c.faultless().apply(f::leaky_relu.with(c.real("alpha", 0.01F)), c.input(0)); }},
      {"HardSigmoid",
       [](Call& c) {
         return c.faultless().apply(f::hard_sigmoid.with(c.real("alpha", 0.2F), c.real("beta", 0.5F)), c.input(0));
       }},
      // No standard operator, but tf2onnx leaves it in the GELU of Keras.
      {"Erfc", [](Call& c) { return c.faultless().sub(scalar(1), c.step.apply(f::erf, c.input(0))); }},
      {"Gelu", [](Call& c) { return gelu_of(c, c.faultless()); }},
      {"GeGLU", [](Call& c) { return c.faultless().mul(gelu_of(c, c.step), c.input(1)); }},
      {"Swish", [](Call& c) { return swish_of(c, c.faultless()); }},
      {"SwiGLU", [](Call& c) { return c.faultless().mul(swish_of(c, c.step), c.input(1)); }},
      {"Neg", [](Call& c) { return negated(c.faultless(), c.input(0)); }},
      {"Reciprocal", [](Call& c) { return c.faultless().div(scalar(1), c.input(0)); }},
      {"Softsign",
       [](Call& c) { return c.faultless().div(c.input(0), c.step.add(c.step.apply(f::abs, c.input(0)), scalar(1))); }},
      {"Tan",
       [](Call& c) { return c.faultless().div(c.step.apply(f::sin, c.input(0)), c.step.apply(f::cos, c.input(0))); }},
      {"Sign",
       [](Call& c) { return c.faultless().sub(above(c, c.input(0), 0), above(c, negated(c.step, c.input(0)), 0)); }},
      {"ThresholdedRelu",
       [](Call& c) { return c.faultless().mul(c.input(0), above(c, c.input(0), c.real("alpha", 1))); }},
  };
}

}  // namespace constshape::tool::onnx
