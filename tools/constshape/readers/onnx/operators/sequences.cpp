// Sequences of tensors, whose lengths and positions are known beforehand.

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor sequence_of(Call& call, const Tensors& parts) {
  call.graph.budget.keep(std::ssize(parts));
  for (const Tensor part : parts) part->shared = true;  // Their readers are not counted.
  return call.graph.add(Sequence{}, parts, {});
}

Tensor split_to_sequence_op(Call& call) {
  const bool keeps_axis = call.flag("keepdims", true) || call.has(1);
  Extents sizes = call.has(1) ? call.integers(1, "split") : Extents{1};
  const Tensor x = call.input(0);
  const int axis = x->position(call.integer("axis", 0));
  if (!call.has(1) || call.input(1)->rank() == 0) sizes = sizes_of_parts(x->extent(axis), sizes.front());
  Tensors parts = split(x, axis, sizes, call.name);
  for (Tensor& part : parts)
    if (!keeps_axis) part = reshape(part, without_axis(x->extents, axis));
  return sequence_of(call, parts);
}

/// `spare` is 1 if the position after the last counts too.
std::int64_t place_in_sequence(Call& call, std::size_t index, std::int64_t spare) {
  const std::int64_t given = call.number(index, "position").integer;
  const std::int64_t length = std::ssize(call.sequence(0));
  if (given < -length || given >= length + spare) throw Refusal("its position is outside the sequence");
  return given < 0 ? given + length : given;
}

Tensor sequence_insert_op(Call& call) {
  Tensors parts = call.sequence(0);
  parts.insert(parts.begin() + (call.has(2) ? place_in_sequence(call, 2, 1) : std::ssize(parts)), call.input(1));
  return sequence_of(call, parts);
}

Tensor concat_from_sequence_op(Call& call) {
  const bool stacks = call.flag("new_axis");
  const auto axis = call.required<std::int64_t>("axis");
  const Tensors& parts = call.sequence(0);
  if (parts.empty()) throw Refusal("its sequence is empty");
  return stacks ? stack(parts, axis, call.name) : concat(parts, parts.front()->position(axis), call.name);
}

}  // namespace

Operators sequences() {
  return {
      {"ConcatFromSequence", concat_from_sequence_op},
      {"SequenceAt", [](Call& c) { return at(c.sequence(0), place_in_sequence(c, 1, 0)); }},
      {"SequenceConstruct", [](Call& c) { return sequence_of(c, c.inputs()); }},
      {"SequenceEmpty",
       [](Call& c) {
         c.ignore({"dtype"});
         return sequence_of(c, {});
       }},
      {"SequenceInsert", sequence_insert_op},
      {"SequenceLength", [](Call& c) { return c.scalar(Type::int64, c.sequence(0).size()); }},
      {"SplitToSequence", split_to_sequence_op},
  };
}

}  // namespace constshape::tool::onnx
