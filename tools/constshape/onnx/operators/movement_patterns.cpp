// As patterns.cpp, for chains that only move elements.

#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// The reshape that makes the node's input.
std::optional<Call> reshape_before(const Call& call) {
  for (const std::string_view op : {"Reshape", "Squeeze", "Unsqueeze"})
    if (std::optional<Call> found = call.producer(0, op)) return found;
  return std::nullopt;
}

/// The first of the reshapes that lead up to `last`, as far back as an image.
Call first_reshape(const Call& last) {
  constexpr int most = 4;
  const Node* first = &last.node;
  for (int i = 0; i < most; ++i)
    if (Call call(last.session, *first); call.input(0).rank() != 4)
      if (const std::optional<Call> earlier = reshape_before(call)) first = &earlier->node;
  return {last.session, *first};
}

/// Reshapes around a Transpose that amount to a shuffle of an image's channels or pixels.
std::optional<Operand> whole_shuffle(Call& call, const Operand& y) {
  std::optional<Call> transpose = first_reshape(call).producer(0, "Transpose");
  if (y.rank() != 4 || !transpose) return std::nullopt;
  const Positions order = transposition_of(*transpose);
  const Extents& cut = transpose->input(0).extents;
  const Operand& source = first_reshape(*transpose).input(0);
  const auto is = [&](const Positions& wanted, const Extents& to) { return order == wanted && y.extents == to; };
  const auto image = [&](const Extents& extents) { return call.step.value(call.step.reshape(source, extents)); };
  const auto result = [&](Value value) { return call.step.result(y.type, value); };
  Builder& builder = call.builder;
  const std::string& name = call.faultless().name();

  if (cut.size() == 5 && is({0, 2, 1, 3, 4}, {cut[0], cut[1] * cut[2], cut[3], cut[4]}))
    return result(builder.channel_shuffle(name, image(y.extents), cut[1]));
  if (cut.size() == 5 && is({0, 1, 2, 4, 3}, {cut[0], cut[1], cut[2], cut[3] * cut[4]})) {
    const Value first = builder.transpose(image(y.extents), {0, 3, 1, 2});
    return result(builder.transpose(builder.channel_shuffle(name, first, cut[3]), {0, 2, 3, 1}));
  }
  if (cut.size() != 6) return std::nullopt;
  const Extents deep{cut[0], cut[1] * cut[2] * cut[3], cut[4], cut[5]};
  if (cut[2] == cut[3] && is({0, 1, 4, 2, 5, 3}, {cut[0], cut[1], cut[4] * cut[2], cut[5] * cut[2]}))
    return result(builder.depth_to_space(name, image(deep), cut[2], BlockOrder::crd));
  if (cut[1] == cut[2] && is({0, 3, 4, 1, 5, 2}, {cut[0], cut[3], cut[4] * cut[1], cut[5] * cut[1]}))
    return result(builder.depth_to_space(name, image(deep), cut[1], BlockOrder::dcr));
  const Extents shallow{cut[0], cut[1], cut[2] * cut[3], cut[4] * cut[5]};
  const Extents folded{cut[0], cut[1] * cut[3] * cut[5], cut[2], cut[4]};
  if (cut[3] == cut[5] && (is({0, 1, 3, 5, 2, 4}, folded) || is({0, 3, 5, 1, 2, 4}, folded)))
    return result(
        builder.space_to_depth(name, image(shallow), cut[3], order[1] == 1 ? BlockOrder::crd : BlockOrder::dcr));
  return std::nullopt;
}

/// An Unsqueeze, a Tile and this Reshape can repeat each element along a spatial axis of a channels-last image. If
/// they do, it multiplies that axis's entry in `repeats`, and gives the Unsqueeze.
std::optional<Call> repetition(const Call& reshape, Extents& repeats) {
  std::optional<Call> tile = reshape.producer(0, "Tile");
  std::optional<Call> unsqueeze = tile ? tile->producer(0, "Unsqueeze") : std::nullopt;
  if (!unsqueeze || unsqueeze->input(0).extents.size() != repeats.size()) return std::nullopt;
  const Extents counts = tile->integers(1, "repeats");
  for (std::size_t axis = 1; axis + 1 < repeats.size() && counts.size() == repeats.size() + 1; ++axis) {
    Extents extents = unsqueeze->input(0).extents;
    const std::int64_t count = counts[axis + 1];
    if (count != count_of(counts) ||
        tile->input(0).extents != with_unit_axes(unsqueeze->input(0), {static_cast<std::int64_t>(axis + 1)}))
      continue;
    extents[axis] *= count;
    if (extents != reshape.session.find(reshape.node.outputs.front())->extents) continue;
    repeats[axis] *= count;
    return unsqueeze;
  }
  return std::nullopt;
}

/// UpSampling in Keras, which repeats along one axis after the other.
std::optional<Operand> whole_upsampling(Call& call, const Operand& y) {
  if (y.rank() < 3 || y.rank() > 5) return std::nullopt;
  Extents repeats(y.extents.size(), 1);
  const Operand* source = nullptr;
  const Node* reshape = &call.node;
  for (int axis = 2; axis < y.rank() && reshape != nullptr; ++axis) {
    std::optional<Call> unsqueeze = repetition(Call(call.session, *reshape), repeats);
    if (unsqueeze) source = &unsqueeze->input(0);
    const std::optional<Call> earlier = unsqueeze ? unsqueeze->producer(0, "Reshape") : std::nullopt;
    reshape = earlier ? &earlier->node : nullptr;
  }
  return source != nullptr && is_real(y.type) ? std::optional(enlarged(call, *source, repeats)) : std::nullopt;
}

}  // namespace

std::optional<Operand> whole_movement(Call& call, const Operand& y) {
  const std::optional<Operand> shuffled = whole_shuffle(call, y);
  return shuffled ? shuffled : whole_upsampling(call, y);
}

}  // namespace constshape::tool::onnx
