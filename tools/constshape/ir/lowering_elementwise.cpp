#include <constshape/layers/math.hpp>
#include <constshape/layers/quantize.hpp>

#include <algorithm>

#include "ir/algebra.hpp"
#include "ir/lowering.hpp"

namespace constshape::tool::ir {
namespace {

using PlainLayer = constshape::Tensor (*)(const LayerName&, constshape::Tensor);

/// Null if the function has coefficients, or several operands.
PlainLayer plain_layer(Function function) {
  switch (function) {
    case F::abs: return constshape::abs;
    case F::sqrt: return constshape::sqrt;
    case F::exp: return constshape::exp;
    case F::log: return constshape::log;
    case F::erf: return constshape::erf;
    case F::floor: return constshape::floor;
    case F::ceil: return constshape::ceil;
    case F::round: return constshape::round;
    case F::sin: return constshape::sin;
    case F::cos: return constshape::cos;
    case F::tanh: return constshape::tanh;
    case F::relu: return relu;
    case F::relu6: return relu6;
    case F::sigmoid: return sigmoid;
    case F::hard_swish: return hard_swish;
    case F::silu: return silu;
    case F::gelu: return gelu;
    case F::gelu_tanh: return gelu_tanh;
    case F::softplus: return softplus;
    case F::mish: return mish;
    case F::quantize: return quantize;
    case F::dequantize: return dequantize;
    default: return nullptr;
  }
}

}  // namespace

Value lower_elementwise(const Node& node, const Elementwise& op) {
  Builder& builder = node.graph->builder;
  std::string name = node.label.name;
  const Value x = reals_of(node.inputs[0]);
  if (const PlainLayer layer = plain_layer(op.function)) return builder.activation(name, x, layer);
  const auto with = [&](Arithmetic arithmetic) {
    if (!common_extents(node.inputs[0]->extents, node.inputs[1]->extents)) name = node.origin->fallback;
    if (!op.broadcasts) return builder.elementwise(name, arithmetic, x, reals_of(node.inputs[1]));
    return builder.arithmetic(name, arithmetic, x, reals_of(node.inputs[1]));
  };
  switch (op.function) {
    case F::leaky_relu: return builder.activation(name, x, leaky_relu, op.a);
    case F::elu: return builder.activation(name, x, elu, op.a);
    case F::clip: return builder.activation(name, x, clip, op.a, op.b);
    case F::hard_sigmoid: return builder.activation(name, x, hard_sigmoid, op.a, op.b);
    case F::neg: return builder.arithmetic(name, Arithmetic::mul, x, -1.0F);
    case F::pow: return builder.activation(name, x, constshape::pow, static_cast<float>(node.inputs[1]->array().at(0).real));
    case F::add: return with(Arithmetic::add);
    case F::sub: return with(Arithmetic::sub);
    case F::mul: return with(Arithmetic::mul);
    case F::div: return with(Arithmetic::div);
    case F::max: return with(Arithmetic::max);
    case F::min: return with(Arithmetic::min);
    default: throw Refusal("the library has no layer for it");
  }
}

}  // namespace constshape::tool::ir
