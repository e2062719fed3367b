#pragma once

// Where a layer's values lie in the library's own order, which is the same whatever framework they came from.

#include <constshape/config/compiler.hpp>
#include <constshape/graph/node.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace constshape::detail {

constexpr std::span<const RoleFacts> roles_of(const Node& node) {
  return {node.op->roles, static_cast<std::size_t>(node.op->role_count)};
}

/// The place of a role among those of the layer's operator, or -1.
constexpr int slot_of(const Node& node, Role role) {
  int slot = node.op->role_count - 1;
  while (slot >= 0 && node.op->roles[slot].role != role) --slot;
  return slot;
}

/// 0 if the layer has no such tensor.
constexpr std::int64_t count_of(const Node& node, Role role) {
  const int slot = slot_of(node, role);
  return slot < 0 ? 0 : node.counts[slot];
}

constexpr bool has_weights(const Node& node) { return node.parameters + node.statistics > 0; }
constexpr bool has_float_weights(const Node& node) { return node.weight_element == Element::float32; }

constexpr Element element_of(const Node& node, Role role) {
  const int slot = slot_of(node, role);
  return slot >= 0 && node.weight_element == Element::int8 ? node.op->roles[slot].in_int8 : node.weight_element;
}

/// Where a tensor starts: for a float layer in the network's floats, and otherwise among the layer's own of its type.
constexpr std::int64_t offset_of(const Node& node, Role role) {
  std::int64_t offset = has_float_weights(node) ? node.offset : 0;
  for (int slot = slot_of(node, role) - 1; slot >= 0; --slot)
    offset += element_of(node, node.op->roles[slot].role) == element_of(node, role) ? node.counts[slot] : 0;
  return offset;
}

/// How many values of this type the layer has.
constexpr std::int64_t count_of(const Node& node, Element element) {
  std::int64_t count = 0;
  for (int slot = 0; slot < node.op->role_count; ++slot)
    count += element_of(node, node.op->roles[slot].role) == element ? node.counts[slot] : 0;
  return count;
}

/// The size of the bias that ends a layer's floats, if one does. A kernel is given that apart from the rest.
constexpr std::int64_t final_biases(const Node& node) {
  const std::int64_t biases = count_of(node, Role::bias);
  return offset_of(node, Role::bias) + biases == node.offset + node.parameters + node.statistics ? biases : 0;
}

constexpr bool is_kernel(const Node& node, Role role) { return role == Role::weight && node.op->filters; }

constexpr ShapeValue parameter_shape(const GraphView& graph, const Node& node, Role role) {
  return node.op->weight_shape({graph, node}, role);
}

/// A float layer's tensors, by the slots of their roles.
struct LayerValues {
  const Node* node = nullptr;
  const float* tensors[max_roles]{};

  /// Null if the layer has no such tensor.
  const float* find(Role role) const { return count_of(*node, role) > 0 ? tensors[slot_of(*node, role)] : nullptr; }

  float operator()(Role role, std::size_t index, float otherwise) const {
    const float* tensor = find(role);
    return tensor == nullptr ? otherwise : tensor[index];
  }
};

inline LayerValues values_of(const Node& node, std::span<const float> floats) {
  LayerValues values{&node};
  for (int slot = 0; has_float_weights(node) && slot < node.op->role_count; ++slot)
    if (node.counts[slot] > 0) values.tensors[slot] = floats.data() + offset_of(node, node.op->roles[slot].role);
  return values;
}

/// One of the values that a `literal` layer has written out.
constexpr float literal_value(const GraphView& graph, const Node& node, int index) {
  return CONSTSHAPE_DETAIL_BIT_CAST(float, graph.words[node.options.first + index]);
}

constexpr int literal_count(const Node& node) { return node.op->literal ? node.options.count : 0; }

}  // namespace constshape::detail
