#pragma once

// What embedding stores for a layer beside its weights and its int8 record.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/node.hpp>

#include <cstdint>

namespace constshape::detail {

/// The factors and shifts of a batch norm or a scale, which cannot be folded into weights that lie in flash.
constexpr std::int64_t embedded_affines(const GraphView& graph, const Node& node) {
  return node.op->elementwise && is_affine(graph, node) ? 2 * node.shape[first_of(node.axes)] : 0;
}

/// Each comes with a zero point.
constexpr std::int64_t embedded_scales(const GraphView& graph, const Node& node) {
  return !node.shares && has_own_quantization(graph, node) ? 1 : 0;
}

constexpr std::int64_t embedded_extra_bytes(const GraphView& graph, const Node& node) {
  return embedded_affines(graph, node) * std::int64_t{sizeof(float)} +
         embedded_scales(graph, node) * std::int64_t{sizeof(float) + sizeof(std::int32_t)};
}

}  // namespace constshape::detail
