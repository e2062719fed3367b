#pragma once

// What each layer becomes in int8, and where the scale and zero point of its result come from. All of it is worked
// out from the finished graph, because tracing has no compiler steps to spare.

#include <constshape/graph/node.hpp>
#include <constshape/quant/quantization.hpp>

#include <cstdint>

namespace constshape::detail {

enum class Int8Form : std::uint8_t {
  none,     ///< It neither reads nor gives int8.
  missing,  ///< It does, and there is no kernel for that.
  given,    ///< An input, or a layer of the user's own.
  cast,
  constant,
  move,  ///< Each output is one of the inputs: also max pools, and max and min along axes.
  join,  ///< The same, of several tensors: concat, max and min.
  pad,
  clip,
  average,
  argmax,
  convolution,
  add,  ///< Or sub.
  mul,
  mean,   ///< Or sum.
  table,  ///< Any other function of one element.
  softmax,
  quantize,  ///< From float.
  dequantize,
};

constexpr Int8Form int8_arithmetic_form(const Node& node) {
  if (node.inputs.count == 1) return Int8Form::table;
  if (node.arithmetic == Arithmetic::add || node.arithmetic == Arithmetic::sub) return Int8Form::add;
  if (node.arithmetic == Arithmetic::mul) return Int8Form::mul;
  return node.arithmetic == Arithmetic::div ? Int8Form::missing : Int8Form::join;
}

constexpr Int8Form int8_reduction_form(Reduction reduction) {
  if (reduction == Reduction::prod) return Int8Form::missing;
  return reduction == Reduction::max || reduction == Reduction::min ? Int8Form::move : Int8Form::mean;
}

constexpr bool is_clip(const Activation& activation) {
  return activation.kind == ActivationKind::relu || activation.kind == ActivationKind::clip;
}

constexpr Int8Form int8_form(const GraphView& graph, const Node& node) {
  const bool gives = node.element == Element::int8;
  const bool reads = node.inputs.count > 0 && graph.nodes[graph.edges[node.inputs.first]].element == Element::int8;
  if (!gives && !reads) return Int8Form::none;
  switch (node.op) {
    case Op::input:
    case Op::custom: return gives ? Int8Form::given : Int8Form::none;
    case Op::cast: return !gives ? Int8Form::none : (reads ? Int8Form::move : Int8Form::cast);
    case Op::constant: return Int8Form::constant;
    case Op::conv:
    case Op::conv_transpose:
    case Op::dense: return Int8Form::convolution;
    case Op::pool:
    case Op::adaptive_pool: return node.reduction == Reduction::mean ? Int8Form::average : Int8Form::move;
    case Op::activation: return is_clip(node.activation) ? Int8Form::clip : Int8Form::table;
    case Op::binary: return int8_arithmetic_form(node);
    case Op::reduce: return int8_reduction_form(node.reduction);
    case Op::softmax: return Int8Form::softmax;
    case Op::argmax: return Int8Form::argmax;
    case Op::pad: return node.pad_mode == PadMode::constant ? Int8Form::pad : Int8Form::move;
    case Op::concat: return Int8Form::join;
    case Op::resize: return node.linear ? Int8Form::missing : Int8Form::move;
    case Op::quantize: return reads ? Int8Form::table : Int8Form::quantize;
    case Op::dequantize: return Int8Form::dequantize;
    case Op::broadcast:
    case Op::reshape:
    case Op::transpose:
    case Op::slice:
    case Op::depth_to_space:
    case Op::space_to_depth:
    case Op::channel_shuffle: return Int8Form::move;
    default: return Int8Form::missing;
  }
}

/// Whether an int8 tensor has the scale and zero point of its layer's first input.
constexpr bool inherits_quantization(const GraphView& graph, const Node& node) {
  const Int8Form form = int8_form(graph, node);
  return form >= Int8Form::move && form <= Int8Form::average;
}

/// Those that TensorFlow Lite's scheme prescribes; and a cast gives plain whole numbers. Otherwise the scale is 0.
constexpr Quantization fixed_quantization(const Node& node) {
  if (node.op == Op::softmax || node.activation.kind == ActivationKind::sigmoid) return {1.0F / 256, INT8_MIN};
  if (node.activation.kind == ActivationKind::tanh) return {1.0F / 128, 0};
  return {node.op == Op::cast ? 1.0F : 0.0F, 0};
}

/// Whether the weights hold a scale and a zero point for this layer.
constexpr bool has_own_quantization(const GraphView& graph, const Node& node) {
  return node.element == Element::int8 && int8_form(graph, node) != Int8Form::missing &&
         !inherits_quantization(graph, node) && fixed_quantization(node).scale == 0;
}

/// The layer whose weights a node uses: itself, unless it shares them.
constexpr int weights_owner(const GraphView& graph, int id) {
  return graph[id].shares ? graph.find(graph.name(graph[id])) : id;
}

/// Whether a layer that has its own scale has a name under which the weights hold it.
constexpr bool names_its_quantization(const GraphView& graph, const Node& node) {
  return node.name.count > 0 && (!node.shares || has_own_quantization(graph, graph[graph.find(graph.name(node))]));
}

/// The node that sets the scale and zero point of an int8 tensor. They are its own, or fixed.
constexpr int quantization_source(const GraphView& graph, int id) {
  while (inherits_quantization(graph, graph[id])) id = graph.input_of(graph[id]);
  return has_own_quantization(graph, graph[id]) ? weights_owner(graph, id) : id;
}

}  // namespace constshape::detail
