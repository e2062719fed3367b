#pragma once

// The few moves that the other ones are made of. Each works a constant out, and gives anything else to the builder.

#include "tflite/node.hpp"

namespace constshape::tool::tflite {

Operand reshaped(const Node& node, const Operand& x, const Extents& target, std::string_view name = {});
Operand transposed(const Node& node, const Operand& x, const Positions& order);
Operand broadcast(const Node& node, const Operand& x, const Extents& target, std::string_view name = {});
Operand joined(const Node& node, const std::vector<Operand>& parts, std::size_t axis, std::string_view name = {});

/// `spans` has an entry for each axis, and lies within the tensor.
Operand sliced(const Node& node, const Operand& x, const std::vector<Span>& spans, std::string_view name = {});
Operand sliced(const Node& node, const Operand& x, std::size_t axis, Span span, std::string_view name = {});

/// TFLite gives the tensors of a 1-D layer a fourth axis. This is the tensor without it, if `x` is such a one.
std::optional<Value> narrowed(const Node& node, const Operand& x);

/// Applies a function of each element and its channel, to the narrowed tensor if there is one.
Operand mapped(const Node& node, const Operand& x, const std::function<Value(Value)>& function);

/// Applies the operator's fused activation.
Operand activated(const Node& node, const Operand& x);

/// Reports a shape fault under one of TFLite's own rules.
[[noreturn]] void fault(const Node& node, const Operand& x, const std::string& rule);

Extents with_axis(Extents extents, std::size_t position, std::int64_t extent = 1);
Extents without_axis(Extents extents, std::size_t position);

}  // namespace constshape::tool::tflite
