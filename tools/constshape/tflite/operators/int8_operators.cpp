// Operators on int8 tensors. Only those are here whose every element the library gives as TFLite does. Each rounds,
// so no pattern of arithmetic is merged into one layer, as it would be in float.

#include <constshape/ops/activation/math.hpp>
#include <constshape/ops/convert/layer.hpp>
#include <constshape/weights/int8_tables.hpp>

#include <algorithm>

#include "tflite/int8.hpp"
#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// An operator that only picks, moves or averages elements is translated as in float.
Results keeps_scale(const Node& node) {
  check_scale_is_kept(node);
  return find_translator(node.code())->translate(node);
}

/// So is one with a kernel, whose translator knows both types.
Results as_in_float(const Node& node) { return find_translator(node.code())->translate(node); }

/// `layer` takes the builder, a name and the input.
Operand rescaling(const Node& node, const auto& layer) {
  node.reals(0);
  return mapped(node, node.operand(0),
                [&](Value x) { return with_own_scale(node, layer(node.builder(), node.names().scale, x)); });
}

template <Tensor (*Layer)(const LayerName&, Tensor)>
Results table(const Node& node) {
  return rescaling(node, [](Builder& b, std::string_view name, Value x) { return b.activation(name, x, Layer); });
}

Operand table_with(const Node& node, Tensor (*layer)(const LayerName&, Tensor, float), float number) {
  return rescaling(node,
                   [&](Builder& b, std::string_view name, Value x) { return b.activation(name, x, layer, number); });
}

Results leaky_table(const Node& node) {
  return table_with(node, constshape::leaky_relu, node.options<schema::LeakyReluOptions>().alpha());
}

Results elu_table(const Node& node) { return table_with(node, constshape::elu, 1); }

Results gelu_table(const Node& node) {
  return node.options<schema::GeluOptions>().approximate() ? table<constshape::gelu_tanh>(node)
                                                           : table<constshape::gelu>(node);
}

/// A ReLU that stands alone may also rescale, which it does exactly as a leaky one.
Results rectifier(const Node& node) {
  const Code code = node.code();
  const bool rescales = quantization_of(node.tensor(0)) != quantization_of(node.output_tensor());
  const Operand x =
      rescales ? table_with(node, constshape::leaky_relu, code == Code::RELU_N1_TO_1 ? 1 : 0) : node.operand(0);
  if (rescales && code == Code::RELU) return x;
  return mapped(node, x, [&](Value value) {
    Builder& b = node.builder();
    const std::string_view name = rescales ? std::string_view() : node.name();
    if (code == Code::RELU) return b.activation(name, value, constshape::relu);
    if (code == Code::RELU6) return b.activation(name, value, constshape::relu6);
    return b.activation(name, value, constshape::clip, code == Code::RELU_N1_TO_1 ? -1 : 0, 1);
  });
}

constexpr Quantization probability{1.0F / 256, INT8_MIN};

Results logistic_or_tanh(const Node& node) {
  const bool logistic = node.code() == Code::LOGISTIC;
  check_scale_is(node, logistic ? probability : Quantization{1.0F / 128, 0});
  return as_in_float(node);
}

Results int8_softmax(const Node& node) {
  check_scale_is(node, probability);
  if (node.options<schema::SoftmaxOptions>().beta() != 1) throw Refusal("in int8 its beta must be 1");
  return as_in_float(node);
}

/// A constant has a scale of its own. It stays a tensor even if it has one element, since a number rounds otherwise.
Value term(const Node& node, std::size_t input) {
  if (!node.is_constant(input)) return node.reals(input);
  Stored values = node.weights(input);
  values.quantization = {quantization_of(node.tensor(input))};
  return node.builder().constant(node.names().scale + "/constant", values);
}

template <Arithmetic Op>
Results int8_arithmetic(const Node& node) {
  constexpr bool picks = Op == Arithmetic::max || Op == Arithmetic::min;
  if (picks) check_scale_is_kept(node);
  const auto combine = [&](Value a, Value b) {
    const Value y = node.builder().arithmetic(picks ? node.names().layer : node.names().scale, Op, a, b);
    return picks ? y : with_own_scale(node, y);
  };
  const std::optional<Value> narrow = narrowed(node, node.operand(1));
  if (narrow && narrowed(node, node.operand(0)) && node.extents(0) == node.extents(1))
    return mapped(node, node.operand(0), [&](Value x) { return combine(x, *narrow); });
  const Value first = term(node, 0);
  return combine(first, term(node, 1));
}

Results int8_mean(const Node& node) {
  if (reduced_axes(node).empty()) return keeps_scale(node);
  return mean_of(node, node.options<schema::ReducerOptions>().keep_dims());
}

Results to_int8(const Node& node) {
  if (node.tensor(0).type() != Type::FLOAT32) return table<constshape::quantize>(node);
  return with_own_scale(node, node.builder().activation(node.names().scale, node.value(0), constshape::quantize));
}

Results to_float(const Node& node) {
  node.reals(0);
  return mapped(node, node.operand(0),
                [&](Value x) { return node.builder().activation(node.name(), x, constshape::dequantize); });
}

}  // namespace

Value mean_of(const Node& mean, bool keep_axes) {
  const std::string& name = mean.is_int8() ? mean.names().scale : mean.names().layer;
  return with_own_scale(mean,
                        mean.builder().reduce(name, mean.reals(0), Reduction::mean, reduced_axes(mean), keep_axes));
}

Constant quantised_constant(const Node& node) {
  const Quantization to = quantization_of(node.output_tensor());
  const bool is_float = node.tensor(0).type() == Type::FLOAT32;
  const Quantization from = is_float ? to : quantization_of(node.tensor(0));
  const Numbers values = node.constants().read(*node.operand(0).constant());
  return node.constants().make(node.extents(0), [&](std::size_t i) {
    const std::int8_t element = from.quantize(static_cast<float>(values[i]));
    return double{to.dequantize(is_float ? element : detail::table_entry({}, from, to, element))};
  });
}

Translators int8_translators() {
  static constexpr Translator all[] = {
      {Code::QUANTIZE, to_int8},
      {Code::DEQUANTIZE, to_float},

      {Code::CONV_2D, as_in_float},
      {Code::DEPTHWISE_CONV_2D, as_in_float},
      {Code::TRANSPOSE_CONV, as_in_float},
      {Code::FULLY_CONNECTED, as_in_float},
      {Code::ARG_MAX, as_in_float},

      {Code::ADD, int8_arithmetic<Arithmetic::add>},
      {Code::SUB, int8_arithmetic<Arithmetic::sub>},
      {Code::MUL, int8_arithmetic<Arithmetic::mul>},
      {Code::MAXIMUM, int8_arithmetic<Arithmetic::max>},
      {Code::MINIMUM, int8_arithmetic<Arithmetic::min>},
      {Code::MEAN, int8_mean},

      {Code::RELU, rectifier},
      {Code::RELU6, rectifier},
      {Code::RELU_0_TO_1, rectifier},
      {Code::RELU_N1_TO_1, rectifier},
      {Code::LEAKY_RELU, leaky_table},
      {Code::ELU, elu_table},
      {Code::GELU, gelu_table},
      {Code::HARD_SWISH, table<constshape::hard_swish>},
      {Code::ABS, table<constshape::abs>},
      {Code::EXP, table<constshape::exp>},
      {Code::LOGISTIC, logistic_or_tanh},
      {Code::TANH, logistic_or_tanh},
      {Code::SOFTMAX, int8_softmax},

      {Code::MAX_POOL_2D, keeps_scale},
      {Code::AVERAGE_POOL_2D, keeps_scale},
      {Code::REDUCE_MAX, keeps_scale},
      {Code::REDUCE_MIN, keeps_scale},
      {Code::PAD, keeps_scale},
      {Code::PADV2, keeps_scale},
      {Code::MIRROR_PAD, keeps_scale},
      {Code::RESIZE_NEAREST_NEIGHBOR, keeps_scale},
      {Code::DEPTH_TO_SPACE, keeps_scale},
      {Code::SPACE_TO_DEPTH, keeps_scale},
      {Code::SPACE_TO_BATCH_ND, keeps_scale},
      {Code::BATCH_TO_SPACE_ND, keeps_scale},
      {Code::RESHAPE, keeps_scale},
      {Code::EXPAND_DIMS, keeps_scale},
      {Code::SQUEEZE, keeps_scale},
      {Code::TRANSPOSE, keeps_scale},
      {Code::CONCATENATION, keeps_scale},
      {Code::PACK, keeps_scale},
      {Code::BROADCAST_TO, keeps_scale},
      {Code::TILE, keeps_scale},
      {Code::STRIDED_SLICE, keeps_scale},
      {Code::SLICE, keeps_scale},
      {Code::SPLIT, keeps_scale},
      {Code::SPLIT_V, keeps_scale},
      {Code::UNPACK, keeps_scale},
      {Code::REVERSE_V2, keeps_scale},
      {Code::GATHER, keeps_scale},
  };
  return all;
}

}  // namespace constshape::tool::tflite
