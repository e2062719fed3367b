// Operators that pass tensors on: branches whose condition is known, and sequences.

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Operand dropout_op(Call& call) {
  call.ignore({"ratio", "seed"});
  call.ignore(1);
  if (call.has(2) && call.number(2, "training_mode") != 0 && (!call.has(1) || call.number(1, "ratio") != 0))
    throw Refusal("it is in training mode. Export the model for inference");
  const Operand& x = call.input(0);
  call.give(1, filled(call.node.opset < 10 ? x.type : Type::boolean, x.extents, 1));
  return x;
}

Operand if_op(Call& call) {
  call.ignore({"then_branch", "else_branch"});
  const auto branch =
      call.required<std::shared_ptr<Body>>(call.number(0, "condition") != 0 ? "then_branch" : "else_branch");
  if (branch->outputs.size() != call.node.outputs.size()) throw Refusal("its branch has another number of outputs");
  translate(call.session, *branch);
  const Node results{.inputs = branch->outputs};
  Call reader(call.session, results);
  for (std::size_t i = 1; i < branch->outputs.size(); ++i) call.give(i, reader.input(i));
  return reader.input(0);
}

Operand as_sequence(Call& call, std::vector<Operand> parts) {
  call.session.folder.keep(std::ssize(parts) * 16);
  call.session.sequences[call.node.outputs.front()] = std::move(parts);
  return {};
}

Operand sequence_construct_op(Call& call) { return as_sequence(call, call.inputs()); }

Operand split_to_sequence_op(Call& call) {
  const bool keeps_axis = call.flag("keepdims", true) || call.has(1);
  const Operand& x = call.input(0);
  const int axis = x.position(call.integer("axis", 0));
  Extents sizes = call.has(1) ? call.integers(1, "split") : Extents{1};
  if (!call.has(1) || call.input(1).rank() == 0) sizes = sizes_of_parts(x.extent(axis), sizes.front());
  std::vector<Operand> parts = parts_of(call, x, axis, sizes);
  Extents rest = x.extents;
  rest.erase(rest.begin() + axis);
  for (Operand& part : parts)
    if (!keeps_axis) part = call.step.reshape(part, rest);
  return as_sequence(call, parts);
}

std::int64_t place_in_sequence(Call& call, std::size_t index, std::int64_t last) {
  const std::int64_t given = to_integer(call.number(index, "position"));
  const std::int64_t place = given < 0 ? given + std::ssize(call.sequence(0)) : given;
  if (place < 0 || place > last) throw Refusal("its position is outside the sequence");
  return place;
}

Operand sequence_at_op(Call& call) {
  const std::vector<Operand>& parts = call.sequence(0);
  return parts[static_cast<std::size_t>(place_in_sequence(call, 1, std::ssize(parts) - 1))];
}

Operand sequence_insert_op(Call& call) {
  std::vector<Operand> parts = call.sequence(0);
  parts.insert(parts.begin() + (call.has(2) ? place_in_sequence(call, 2, std::ssize(parts)) : std::ssize(parts)),
               call.input(1));
  return as_sequence(call, parts);
}

Operand concat_from_sequence_op(Call& call) {
  const bool stacks = call.flag("new_axis");
  const auto axis = call.required<std::int64_t>("axis");
  std::vector<Operand> parts = call.sequence(0);
  if (parts.empty()) throw Refusal("its sequence is empty");
  for (Operand& part : parts)
    if (stacks) part = call.step.reshape(part, with_unit_axes(part, {axis}));
  return call.layer.concat(parts, parts.front().position(axis));
}

}  // namespace

Operators control() {
  return {
      {"Identity", [](Call& c) { return c.input(0); }},
      {"Dropout", dropout_op},
      {"If", if_op},
      {"ConcatFromSequence", concat_from_sequence_op},
      {"SequenceAt", sequence_at_op},
      {"SequenceConstruct", sequence_construct_op},
      {"SequenceEmpty",
       [](Call& c) {
         c.ignore({"dtype"});
         return as_sequence(c, {});
       }},
      {"SequenceInsert", sequence_insert_op},
      {"SequenceLength", [](Call& c) { return filled(Type::int64, {}, static_cast<double>(c.sequence(0).size())); }},
      {"SplitToSequence", split_to_sequence_op},
  };
}

}  // namespace constshape::tool::onnx
