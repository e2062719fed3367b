// Operators that change a type, or make a constant of a shape.

#include <cmath>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Constant list_of(const Node& node, const Extents& values) {
  return node.constants().make({std::ssize(values)}, [&](std::size_t i) { return static_cast<double>(values[i]); });
}

/// A constant is expanded when it is read.
Results unchanged(const Node& node) { return node.is_constant(0) ? node.operand(0) : node.reals(0); }

Results quantise(const Node& node) {
  if (!node.is_constant(0)) throw Refusal("its output has no scale");
  return quantised_constant(node);
}

Results cast(const Node& node) {
  const Value x = node.value(0);
  const Element from = node.builder().element(x);
  const std::optional<Element> to = element_for(node.output_tensor());
  if (!to) throw Refusal("it casts to " + type_name(node.output_tensor().type()));
  if (*to == from) return x;
  if (from != Element::float32) {
    const std::optional<Node> origin = node.origin(0);
    const bool is_position = origin && (origin->code() == Code::ARG_MAX || origin->code() == Code::ARG_MIN);
    const auto last_position = [&] {
      return origin->extents(0)[position_in(origin->extents(0).size(), origin->integer(1))] - 1;
    };
    const double lowest = is_position ? 0 : detail::facts(from).lowest;
    const double highest = is_position ? static_cast<double>(last_position()) : detail::facts(from).highest;
    if (lowest < detail::facts(*to).lowest || highest > detail::facts(*to).highest)
      throw Refusal("it can wrap an integer round, where the library saturates");
  }
  return node.builder().cast(node.name(), x, *to);
}

Results shape(const Node& node) { return list_of(node, node.extents(0)); }

Results rank(const Node& node) { return reshaped(node, list_of(node, {std::ssize(node.extents(0))}), {}); }

Results common_shape(const Node& node) { return list_of(node, common_extents(node.integers(0), node.integers(1))); }

Results zeros_like(const Node& node) {
  return node.constants().make(node.extents(0), [](std::size_t) { return 0.0; });
}

Results fill(const Node& node) { return broadcast(node, node.operand(1), node.integers(0), node.name()); }

Results range(const Node& node) {
  const std::optional<float> start = node.number(0);
  const std::optional<float> limit = node.number(1);
  const std::optional<float> step = node.number(2);
  if (!start || !limit || !step) throw Refusal("its bounds are not constants");
  const float count = std::ceil((*limit - *start) / *step);
  const auto exact = [](float number) { return std::abs(number) < 0x1p24F; };
  if (count < 0 || !exact(count) || !exact(*start) || !exact(*limit)) throw Refusal("its bounds are out of range");
  // TFLite adds the step again and again.
  float next = *start;
  return node.constants().make({static_cast<std::int64_t>(count)},
                               [&](std::size_t) { return std::exchange(next, next + *step); });
}

}  // namespace

Translators conversion_translators() {
  static constexpr Translator all[] = {
      {Code::DEQUANTIZE, unchanged},
      {Code::DENSIFY, unchanged},
      {Code::QUANTIZE, quantise},
      {Code::CAST, cast},
      {Code::SHAPE, shape},
      {Code::RANK, rank},
      {Code::BROADCAST_ARGS, common_shape},
      {Code::ZEROS_LIKE, zeros_like},
      {Code::FILL, fill},
      {Code::RANGE, range},
  };
  return all;
}

}  // namespace constshape::tool::tflite
