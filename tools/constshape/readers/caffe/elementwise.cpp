// Activations, and Eltwise.

#include <cmath>

#include "readers/caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

LayerType in_place(Tensor (*expand)(Layer&)) { return {.expand = expand, .works_in_place = true}; }

LayerType plain(Function function) {
  return {.expand = [function](Layer& layer) { return unary(function, layer.x(), layer.name); },
          .works_in_place = true};
}

/// scale * x + shift. The last layer that it takes has the name.
Tensor linear(Tensor x, float scale, float shift, const Label& label = {}) {
  return shift == 0 ? binary(F::mul, x, scale, label) : binary(F::add, x * scale, shift, label);
}

float log_of_base(const schema::Exponential& p) {
  if (p.base() != -1 && (p.base() <= 0 || p.base() == 1)) throw Refusal("the base must be -1, or above 0 and not 1");
  return p.base() == -1 ? 1 : std::log(p.base());
}

Tensor relu_layer(Layer& layer) {
  const float slope = layer.fields.relu_param().negative_slope();
  return unary({slope == 0 ? F::relu : F::leaky_relu, slope}, layer.x(), layer.name);
}

Tensor prelu_layer(Layer& layer) {
  const Positions axes = layer.fields.prelu_param().channel_shared() ? Positions() : Positions{layer.axis(1)};
  return make(Prelu{axes}, {layer.x(), layer.blobs(1)[0]}, layer.name);
}

Tensor clip_layer(Layer& layer) {
  const schema::Clip& p = layer.fields.clip_param();
  return unary({F::clip, p.min(), p.max()}, layer.x(), layer.name);
}

Tensor power_layer(Layer& layer) {
  const schema::Power& p = layer.fields.power_param();
  return power(linear(layer.x(), p.scale(), p.shift(), p.power() == 1 ? layer.name : ""), p.power(), layer.name);
}

Tensor exponential(Layer& layer) {
  const schema::Exponential& p = layer.fields.exp_param();
  const float factor = log_of_base(p);
  return unary(F::exp, linear(layer.x(), p.scale() * factor, p.shift() * factor), layer.name);
}

Tensor logarithm(Layer& layer) {
  const schema::Exponential& p = layer.fields.log_param();
  const float factor = 1 / log_of_base(p);
  return linear(unary(F::log, linear(layer.x(), p.scale(), p.shift()), factor == 1 ? layer.name : ""), factor, 0,
                layer.name);
}

Tensor threshold(Layer& layer) {
  return cast(binary(F::greater, layer.x(), layer.fields.threshold_param().threshold()), Type::float32, layer.name);
}

Tensor eltwise(Layer& layer) {
  const schema::Eltwise& p = layer.fields.eltwise_param();
  const int count = static_cast<int>(layer.input_count());
  if (p.coeff_size() > 0 && (p.coeff_size() != count || p.operation() == schema::Eltwise::PROD))
    throw Refusal("only a sum takes coefficients, and it needs one for each bottom");
  constexpr Function functions[] = {F::mul, F::add, F::max};
  const auto coefficient = [&](int i) {
    return p.coeff_size() > 0 && p.operation() == schema::Eltwise::SUM ? p.coeff(i) : 1;
  };

  const Tensors bottoms = layer.inputs();
  Tensor total = bottoms[0] * coefficient(0);
  for (int i = 1; i < count; ++i) {
    const bool subtracts = coefficient(i) == -1;
    Elementwise op(subtracts ? F::sub : functions[p.operation()]);
    op.broadcasts = false;
    total = make(op, {total, at(bottoms, i) * (subtracts ? 1 : coefficient(i))},
                 i + 1 == count ? layer.name : layer.name + "/" + std::to_string(i));
  }
  return total;
}

}  // namespace

LayerTypes elementwise_layers() {
  return {{"AbsVal", plain(F::abs)},
          {"BNLL", plain(F::softplus)},
          {"Clip", in_place(clip_layer)},
          {"Dropout", in_place([](Layer& l) { return l.x(); })},
          {"ELU", in_place([](Layer& l) { return unary({F::elu, l.fields.elu_param().alpha()}, l.x(), l.name); })},
          {"Eltwise", {.expand = eltwise, .fewest_bottoms = 2, .most_bottoms = max_layers}},
          {"Exp", in_place(exponential)},
          {"Log", in_place(logarithm)},
          {"PReLU", {.expand = prelu_layer, .works_in_place = true, .has_blobs = true}},
          {"Power", in_place(power_layer)},
          {"ReLU", in_place(relu_layer)},
          {"ReLU6", plain(F::relu6)},
          {"Sigmoid", plain(F::sigmoid)},
          {"Swish", in_place([](Layer& l) { return swish(l.x(), l.fields.swish_param().beta(), l.name); })},
          {"TanH", plain(F::tanh)},
          {"Threshold", in_place(threshold)}};
}

}  // namespace constshape::tool::caffe
