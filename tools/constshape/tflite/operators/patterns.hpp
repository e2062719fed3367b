#pragma once

// Words for the patterns in which TensorFlow spells out what the library has a layer for.

#include "tflite/node.hpp"

namespace constshape::tool::tflite {

/// One input of an operator.
struct Edge {
  Node node;
  std::size_t input;

  /// What made it, if that is of this type and has no fused activation.
  std::optional<Node> from(Code code) const { return node.producer(input, code); }
  const Operand& operand() const { return node.operand(input); }

  /// Whether they carry the same tensor.
  friend bool operator==(const Edge& a, const Edge& b) {
    return a.node.tensor_index(a.input) == b.node.tensor_index(b.input);
  }
};

/// A tensor and the number that it meets.
struct WithNumber {
  Edge x;
  float number;
};

/// The inputs of an operator of this type, if one is a number. For SUB, DIV and GREATER it must be the second.
inline std::optional<WithNumber> with_number(const std::optional<Node>& node, Code code) {
  if (!node || node->code() != code) return std::nullopt;
  if (const std::optional<float> number = node->number(1)) return WithNumber{{*node, 0}, *number};
  const bool ordered = code == Code::SUB || code == Code::DIV || code == Code::GREATER;
  if (const std::optional<float> number = node->number(0); number && !ordered) return WithNumber{{*node, 1}, *number};
  return std::nullopt;
}

inline std::optional<WithNumber> with_number(const Edge& edge, Code code) { return with_number(edge.from(code), code); }

/// The first result that `match` gives for the two inputs of an operator, in either order.
template <class Match>
auto either_way(const std::optional<Node>& node, const Match& match)
    -> decltype(match(Edge{*node, 0}, Edge{*node, 1})) {
  if (!node) return std::nullopt;
  if (auto found = match(Edge{*node, 0}, Edge{*node, 1})) return found;
  return match(Edge{*node, 1}, Edge{*node, 0});
}

/// Whether it is a constant with a value for each position along the last axis of `x`, and no more.
inline bool is_per_channel(const Edge& constant, const Extents& x) {
  const Extents own = constant.node.extents(constant.input);
  return constant.operand().constant() != nullptr && !own.empty() && own.size() <= x.size() && own.back() == x.back() &&
         count_of(own) == x.back();
}

/// The values of a constant, as a list.
inline Stored listed(const Edge& constant) {
  const Stored values = constant.node.weights(constant.input);
  return {{count_of(values.extents)}, values.read};
}

}  // namespace constshape::tool::tflite
