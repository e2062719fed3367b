// Operators on one tensor that keep its shape.

#include "ir/indexing.hpp"
#include "readers/tflite/int8.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

constexpr Quantization probability{1.0F / 256, INT8_MIN};

/// In int8 it is a table, which also rescales.
Tensor tabulated(Call& call, const Elementwise& function) { return unary(function, call.data(), call.rescaling()); }

Translator plain(const Elementwise& function, Int8 int8 = Int8::unsupported) {
  return {[function](Call& call) { return tabulated(call, function); }, int8};
}

/// In int8 it may also rescale, which it does exactly as a leaky ReLU.
Translator rectifier(const Elementwise& function) {
  const auto expand = [function](Call& call) {
    if (!call.op.is_quantised || quantization_of(call.tensor(0)) == quantization_of(call.output()))
      return unary(function, call.data(), call.name);
    const Tensor rescaled = tabulated(call, {F::leaky_relu, function.a < 0 ? 1.0F : 0.0F});
    return function.function == F::relu ? rescaled : unary(function, rescaled);
  };
  return {expand, Int8::supported};
}

Translator with_fixed_scale(Function function, Quantization prescribed) {
  const auto expand = [=](Call& call) {
    check_scale_is(call, prescribed);
    return unary(function, call.data(), call.name);
  };
  return {expand, Int8::supported};
}

Tensor softmax_op(Call& call) {
  const float beta = call.options<schema::SoftmaxOptions>().beta();
  check_scale_is(call, probability);
  if (beta != 1 && call.op.is_quantised) throw Refusal("in int8 its beta must be 1");
  const Tensor x = beta == 1 ? call.data() : call.data() * beta;
  return make(Softmax{x->position(-1)}, {x}, call.name);
}

Tensor unit_length(Call& call) {
  constexpr float least_length = 1e-6F;
  const Tensor x = call.data();
  const Tensor length = unary(F::sqrt, reduce(power(x, 2), Reduction::sum, {x->position(-1)}));
  return binary(F::div, x, binary(F::max, length, least_length), call.name);
}

Tensor response_normalisation(Call& call) {
  const auto& o = call.options<schema::LocalResponseNormalizationOptions>();
  return make(LrnOptions{2 * std::int64_t{o.radius()} + 1, o.alpha(), o.beta(), o.bias(), false}, {call.data()},
              call.name);
}

bool is_uint8(const FileTensor& tensor) { return tensor.type() == FileType::UINT8; }

/// Of a tensor that is converted, in int8.
Quantization edge_scale(const FileTensor& tensor) {
  return quantization_of(tensor, is_uint8(tensor) ? FileType::UINT8 : FileType::INT8);
}

/// What a conversion reads, in int8 if that is uint8.
Tensor converted_input(Call& call, const std::string& name) {
  return is_uint8(call.tensor(0)) ? make(Uint8Edge{}, {call.input(0)}, {name, edge_scale(call.tensor(0))})
                                  : call.data();
}

/// TFLite rescales uint8 as it does int8, but for the 128 between them.
Tensor across_uint8_edge(Call& call) {
  const Quantization to = edge_scale(call.output());
  const bool rescales = !call.tensor(0).is_quantised() || edge_scale(call.tensor(0)) != to;
  const Tensor x = converted_input(call, call.names.scale + (rescales ? "/from_uint8" : ""));
  const Tensor y = rescales ? unary(F::quantize, x, {call.names.scale, to}) : x;
  return is_uint8(call.output()) ? make(Uint8Edge{}, {y}) : y;
}

/// A quantised constant is held as the floats that it stands for.
Tensor quantize_op(Call& call) {
  if (call.op.is_quantised && (is_uint8(call.tensor(0)) || is_uint8(call.output()))) return across_uint8_edge(call);
  if (call.op.is_quantised) return tabulated(call, F::quantize);
  if (call.varies(0)) throw Refusal("its output has no scale");
  const Quantization to = quantization_of(call.output());
  const bool is_float = !call.tensor(0).is_quantised();
  const Quantization from = is_float ? to : quantization_of(call.tensor(0));
  const Array x = call.data()->array();
  return call.graph.constant(call.graph.budget.derive(Type::float32, x.extents, {x}, [=](std::int64_t i) {
    const std::int8_t element = from.quantize(static_cast<float>(x.at(i).real));
    return double{to.dequantize(is_float ? element : requantized(element, from, to))};
  }));
}

Tensor dequantize_op(Call& call) {
  if (!call.op.is_quantised) return cast(call.data(), Type::float32);
  const Tensor x = converted_input(call, call.names.scale + "/from_uint8");
  const auto* lookup = x->as<Gather>();
  if (lookup == nullptr || !x->inputs[0]->is_constant()) return unary(F::dequantize, x, call.name);
  // As floats, a table is an embedding's weights. In int8 all of it would be made in the arena.
  const Array& table = x->inputs[0]->array();
  return take(call.graph.constant({Type::float32, table.extents, table.elements}), x->inputs[1], lookup->axis,
              lookup->options.from_end, x->label.name);
}

}  // namespace

Translators activations() {
  return {
      {Code::ABS, plain(F::abs, Int8::supported)},
      {Code::CAST, {[](Call& c) { return cast(c.data(), element_type(c.output()), c.name); }}},
      {Code::CEIL, plain(F::ceil)},
      {Code::COS, plain(F::cos)},
      {Code::DENSIFY, {[](Call& c) { return c.data(); }}},
      {Code::DEQUANTIZE, {dequantize_op, Int8::supported}},
      {Code::ELU, plain({F::elu, 1}, Int8::supported)},
      {Code::EXP, plain(F::exp, Int8::supported)},
      {Code::FLOOR, plain(F::floor)},
      {Code::GELU,
       {[](Call& c) { return tabulated(c, c.options<schema::GeluOptions>().approximate() ? F::gelu_tanh : F::gelu); },
        Int8::supported}},
      {Code::HARD_SWISH, plain(F::hard_swish, Int8::supported)},
      {Code::L2_NORMALIZATION, {unit_length}},
      {Code::LEAKY_RELU,
       {[](Call& c) { return tabulated(c, {F::leaky_relu, c.options<schema::LeakyReluOptions>().alpha()}); },
        Int8::supported}},
      {Code::LOCAL_RESPONSE_NORMALIZATION, {response_normalisation}},
      {Code::LOG, plain(F::log)},
      {Code::LOGICAL_NOT, plain(F::logical_not)},
      {Code::LOGISTIC, with_fixed_scale(F::sigmoid, probability)},
      {Code::LOG_SOFTMAX, {[](Call& c) { return log_softmax(c.data(), {c.data()->position(-1)}, c.name); }}},
      {Code::NEG, plain(F::neg)},
      {Code::PRELU, {[](Call& c) { return prelu(c.data(), c.data(1), c.names.weights); }}},
      {Code::QUANTIZE, {quantize_op, Int8::supported}},
      {Code::RELU, rectifier(F::relu)},
      {Code::RELU6, rectifier(F::relu6)},
      {Code::RELU_0_TO_1, rectifier({F::clip, 0, 1})},
      {Code::RELU_N1_TO_1, rectifier({F::clip, -1, 1})},
      {Code::ROUND, plain(F::round)},
      {Code::RSQRT, {[](Call& c) { return power(c.data(), -0.5, c.name); }}},
      {Code::SIGN, {[](Call& c) { return sign(c.data(), 0, c.name); }}},
      {Code::SIN, plain(F::sin)},
      {Code::SOFTMAX, {softmax_op, Int8::supported}},
      {Code::SQRT, plain(F::sqrt)},
      {Code::SQUARE, {[](Call& c) { return power(c.data(), 2, c.name); }}},
      {Code::TANH, with_fixed_scale(F::tanh, {1.0F / 128, 0})},
  };
}

}  // namespace constshape::tool::tflite
