#pragma once

// The geometry of a step that computes in int8. Its loops are those that the step would have in float.

#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/lowering.hpp>
#include <constshape/primitives/int8_map.hpp>
#include <constshape/primitives/int8_rows.hpp>
#include <constshape/primitives/int8_windows.hpp>

namespace constshape::detail {

/// The bounds are in the record, so steps that differ only in those share a kernel.
constexpr ActivationKind fused_clip(const Step& step) {
  return is_clip(step.activation) ? ActivationKind::clip : ActivationKind::identity;
}

constexpr Int8Filters int8_filters(const GraphView& graph, const Step& step, const Lowering& lower) {
  const Node& head = graph[step.head];
  const bool filter_per_channel = head.depthwise && is_depthwise(graph, head);
  Int8Filters g{lower.conv(filter_per_channel)};
  g.activation = {fused_clip(step)};
  if (step.residual >= 0 && graph.input_of(graph[int8_layers(graph, step).add]) == step.residual) g.residual = 2;
  if (head.depthwise && !filter_per_channel) g.a[inner] = 0;
  return g;
}

/// Whether the step has a geometry here. The others only move elements, and serve any type.
constexpr bool computes_in_int8(const GraphView& graph, const Node& node) {
  const Int8Form form = int8_form(graph, node);
  return form > Int8Form::pad || (form != Int8Form::none && (node.op == Op::pool || node.op == Op::adaptive_pool ||
                                                             node.op == Op::reduce || node.op == Op::binary));
}

/// The template's arguments are those of the step's head.
template <Op O, Int8Form Form, bool Depthwise>
constexpr auto int8_geometry(const GraphView& graph, const Step& step, const Lowering& lower) {
  if constexpr (Depthwise)
    return Int8Depthwise{int8_filters(graph, step, lower)};
  else if constexpr (O == Op::conv_transpose)
    return Int8ConvTranspose{{int8_filters(graph, step, lower)}};
  else if constexpr (Form == Int8Form::convolution)
    return Int8Conv{int8_filters(graph, step, lower)};
  else if constexpr (O == Op::pool || O == Op::adaptive_pool)
    return Int8Pool{lower.pool()};
  else if constexpr (O == Op::reduce)
    return Int8Reduce{{lower.rows()}, lower.reduce().arithmetic};
  else if constexpr (O == Op::argmax)
    return Int8Argmax{{lower.rows()}};
  else if constexpr (O == Op::softmax)
    return Int8Softmax{{lower.rows()}};
  else if constexpr (Form == Int8Form::quantize)
    return Quantize{lower.elements()};
  else if constexpr (Form == Int8Form::dequantize)
    return Dequantize{lower.elements()};
  else if constexpr (Form == Int8Form::table)
    return Int8Table{lower.elements(), fused_clip(step)};
  else
    return Int8Map{lower.elements(), graph[step.head].arithmetic, fused_clip(step)};
}

}  // namespace constshape::detail
