// Activations, and Eltwise.

#include <constshape/ops/activation/math.hpp>

#include <cmath>

#include "caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

LayerType in_place(Value (*read)(const Layer&)) { return {.read = one_top(read), .works_in_place = true}; }

LayerType plain(Tensor (*function)(const LayerName&, Tensor)) {
  return {.read = [function](
                      const Layer& layer) { return Values{layer.builder.activation(layer.name, layer.x(), function)}; },
          .works_in_place = true};
}

/// scale * x + shift. The last layer that it takes has the name.
Value linear(const Layer& layer, const std::string& name, Value x, float scale, float shift) {
  if (scale != 1) x = layer.builder.arithmetic(shift == 0 ? name : "", Arithmetic::mul, x, scale);
  return shift == 0 ? x : layer.builder.arithmetic(name, Arithmetic::add, x, shift);
}

float log_of_base(const schema::Exponential& p) {
  if (p.base() != -1 && (p.base() <= 0 || p.base() == 1)) throw Refusal("the base must be -1, or above 0 and not 1");
  return p.base() == -1 ? 1 : std::log(p.base());
}

Value relu(const Layer& layer) {
  const float slope = layer.fields.relu_param().negative_slope();
  return slope == 0 ? layer.builder.activation(layer.name, layer.x(), constshape::relu)
                    : layer.builder.activation(layer.name, layer.x(), leaky_relu, slope);
}

Value prelu(const Layer& layer) {
  const Positions axes = layer.fields.prelu_param().channel_shared() ? Positions() : Positions{layer.axis(1)};
  return layer.builder.prelu(layer.name, layer.x(), axes, layer.blobs(1)[0]);
}

Value elu(const Layer& layer) {
  return layer.builder.activation(layer.name, layer.x(), constshape::elu, layer.fields.elu_param().alpha());
}

Value clip(const Layer& layer) {
  const schema::Clip& p = layer.fields.clip_param();
  return layer.builder.activation(layer.name, layer.x(), constshape::clip, p.min(), p.max());
}

Value swish(const Layer& layer) {
  const float beta = layer.fields.swish_param().beta();
  if (beta == 1) return layer.builder.activation(layer.name, layer.x(), silu);
  const Value gate = layer.builder.activation("", linear(layer, "", layer.x(), beta, 0), sigmoid);
  return layer.builder.elementwise(layer.name, Arithmetic::mul, layer.x(), gate);
}

Value power(const Layer& layer) {
  const schema::Power& p = layer.fields.power_param();
  const Value base = linear(layer, p.power() == 1 ? layer.name : "", layer.x(), p.scale(), p.shift());
  return p.power() == 1 ? base : layer.builder.activation(layer.name, base, constshape::pow, p.power());
}

Value exponential(const Layer& layer) {
  const schema::Exponential& p = layer.fields.exp_param();
  const Value exponent = linear(layer, "", layer.x(), p.scale() * log_of_base(p), p.shift() * log_of_base(p));
  return layer.builder.activation(layer.name, exponent, constshape::exp);
}

Value logarithm(const Layer& layer) {
  const schema::Exponential& p = layer.fields.log_param();
  const float factor = 1 / log_of_base(p);
  const Value argument = linear(layer, "", layer.x(), p.scale(), p.shift());
  return linear(layer, layer.name, layer.builder.activation(factor == 1 ? layer.name : "", argument, constshape::log),
                factor, 0);
}

/// 1 above the threshold, and 0 elsewhere.
Value threshold(const Layer& layer) {
  const Value excess = linear(layer, "", layer.x(), 1, -layer.fields.threshold_param().threshold());
  return layer.builder.is_positive(layer.name, excess);
}

Value dropout(const Layer& layer) { return layer.x(); }

Value eltwise(const Layer& layer) {
  const schema::Eltwise& p = layer.fields.eltwise_param();
  const int count = static_cast<int>(layer.bottoms.size());
  if (p.coeff_size() > 0 && (p.coeff_size() != count || p.operation() == schema::Eltwise::PROD))
    throw Refusal("only a sum takes coefficients, and it needs one for each bottom");
  constexpr Arithmetic ops[] = {Arithmetic::mul, Arithmetic::add, Arithmetic::max};
  const auto coefficient = [&](int i) {
    return p.coeff_size() > 0 && p.operation() == schema::Eltwise::SUM ? p.coeff(i) : 1;
  };

  Value total = linear(layer, "", layer.x(), coefficient(0), 0);
  for (int i = 1; i < count; ++i) {
    const bool subtracts = coefficient(i) == -1;
    const Value term = linear(layer, "", layer.bottoms[static_cast<std::size_t>(i)], subtracts ? 1 : coefficient(i), 0);
    total = layer.builder.elementwise(i + 1 == count ? layer.name : layer.name + "/" + std::to_string(i),
                                      subtracts ? Arithmetic::sub : ops[p.operation()], total, term);
  }
  return total;
}

}  // namespace

LayerTypes elementwise_layers() {
  return {{"AbsVal", plain(constshape::abs)},
          {"BNLL", plain(softplus)},
          {"Clip", in_place(clip)},
          {"Dropout", in_place(dropout)},
          {"ELU", in_place(elu)},
          {"Eltwise", {.read = one_top(eltwise), .fewest_bottoms = 2, .most_bottoms = max_layers}},
          {"Exp", in_place(exponential)},
          {"Log", in_place(logarithm)},
          {"PReLU", in_place(prelu)},
          {"Power", in_place(power)},
          {"ReLU", in_place(relu)},
          {"ReLU6", plain(relu6)},
          {"Sigmoid", plain(sigmoid)},
          {"Swish", in_place(swish)},
          {"TanH", plain(constshape::tanh)},
          {"Threshold", in_place(threshold)}};
}

}  // namespace constshape::tool::caffe
