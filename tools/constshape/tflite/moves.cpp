#include "tflite/moves.hpp"

#include <algorithm>

namespace constshape::tool::tflite {

Operand reshaped(const Node& node, const Operand& x, const Extents& target, std::string_view name) {
  if (const Constant* constant = x.constant()) {
    if (count_of(target) != count_of(constant->extents) || std::ranges::any_of(target, [](auto n) { return n < 0; }))
      throw Refusal("it reshapes a constant of " + describe(constant->extents) + " to " + describe(target));
    return Constant{target, constant->source, constant->worked_out};
  }
  const Value source = x.unshaped.value_or(node.value(x));
  if (node.builder().extents(source) == target) return source;
  Operand result = node.builder().reshape(name, node.value(x), target);
  result.unshaped = source;
  return result;
}

Operand transposed(const Node& node, const Operand& x, const Positions& order) {
  if (x.constant()) return node.constants().transpose(*x.constant(), order);
  return node.builder().transpose(node.value(x), order);
}

Operand broadcast(const Node& node, const Operand& x, const Extents& target, std::string_view name) {
  if (x.constant()) return node.constants().broadcast(*x.constant(), target);
  return node.builder().broadcast(name, node.value(x), target);
}

Operand joined(const Node& node, const std::vector<Operand>& parts, std::size_t axis, std::string_view name) {
  std::vector<Constant> constants;
  for (const Operand& part : parts)
    if (part.constant()) constants.push_back(*part.constant());
  if (constants.size() == parts.size()) return node.constants().concat(constants, axis);

  std::vector<Value> values;
  for (const Operand& part : parts)
    if (count_of(node.extents(part)) > 0) values.push_back(node.value(part));
  for (const Value value : values)
    if (!constants.empty() && !node.works_on_reals(value)) throw Refusal("it joins integers with a constant");
  return values.size() == 1 ? values[0] : node.builder().concat(name, values, static_cast<int>(axis));
}

Operand sliced(const Node& node, const Operand& x, const std::vector<Span>& spans, std::string_view name) {
  if (x.constant()) return node.constants().slice(*x.constant(), spans);
  const Extents extents = node.extents(x);
  std::vector<Interval> intervals;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto [first, count, step] = spans[i];
    if (count == 0) fault(node, x, "it takes nothing along axis " + std::to_string(i) + ". Use a larger input");
    if (count == extents[i] && first == 0) continue;
    const std::int64_t end = first + (count - 1) * step + (step > 0 ? 1 : -1);
    intervals.push_back({static_cast<int>(i), first, end < 0 ? unset : end, step});
  }
  return intervals.empty() ? node.value(x) : node.builder().slice(name, node.value(x), intervals);
}

Operand sliced(const Node& node, const Operand& x, std::size_t axis, Span span, std::string_view name) {
  std::vector<Span> spans;
  for (const std::int64_t extent : node.extents(x)) spans.push_back({0, extent});
  spans[axis] = span;
  return sliced(node, x, spans, name);
}

std::optional<Value> narrowed(const Node& node, const Operand& x) {
  const Extents wide = node.extents(x);
  if (!x.unshaped || wide.size() != 4) return std::nullopt;
  const Extents narrow = node.extents(*x.unshaped);
  return narrow == without_axis(wide, 1) || narrow == without_axis(wide, 2) ? x.unshaped : std::nullopt;
}

Operand mapped(const Node& node, const Operand& x, const std::function<Value(Value)>& function) {
  const std::optional<Value> narrow = narrowed(node, x);
  return narrow ? reshaped(node, function(*narrow), node.extents(x)) : function(node.value(x));
}

Operand activated(const Node& node, const Operand& x) {
  const Fused fused = node.op().fused;
  if (fused == Fused::NONE) return x;
  // TFLite's float kernels pass over the others, and its quantised ones do not.
  if (fused != Fused::RELU && fused != Fused::RELU6 && fused != Fused::RELU_N1_TO_1)
    throw Refusal("its fused activation is not one of the ReLUs");
  return mapped(node, x, [&](Value value) {
    const std::string& name = node.names().activation;
    if (!node.works_on_reals(value)) throw Refusal("it has a fused activation on integers");
    if (fused == Fused::RELU) return node.builder().activation(name, value, constshape::relu);
    if (fused == Fused::RELU6) return node.builder().activation(name, value, constshape::relu6);
    return node.builder().activation(name, value, constshape::clip, -1, 1);
  });
}

void fault(const Node& node, const Operand& x, const std::string& rule) {
  if (x.constant()) throw Refusal(rule);
  node.builder().fault(node.names().weights, node.value(x), rule);
}

Extents with_axis(Extents extents, std::size_t position, std::int64_t extent) {
  extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(position), extent);
  return extents;
}

Extents without_axis(Extents extents, std::size_t position) {
  extents.erase(extents.begin() + static_cast<std::ptrdiff_t>(position));
  return extents;
}

}  // namespace constshape::tool::tflite
