#include "tflite/node.hpp"

#include <algorithm>
#include <cmath>

#include "tflite/int8.hpp"

namespace constshape::tool::tflite {
namespace {

/// More than a converter puts in a row. It keeps the time for a long chain linear.
constexpr int max_reshapes = 4;

/// More than any list of extents, axes or pads has. Only GATHER's indices can come near it.
constexpr std::int64_t max_integers = 1 << 16;

}  // namespace

const void* Node::empty_table() {
  // A list of no fields, then a table that points back at it.
  alignas(4) static constexpr std::uint8_t bytes[] = {4, 0, 4, 0, 4, 0, 0, 0};
  return bytes + 4;
}

std::vector<const FileTensor*> Node::tensors() const {
  std::vector<const FileTensor*> all;
  for (const auto* list : {&op().inputs, &op().outputs})
    for (const std::size_t index : *list)
      if (index != none) all.push_back(&translation_->graph.tensors[index]);
  return all;
}

std::size_t Node::tensor_index(std::size_t input) const {
  if (!has(input)) throw Refusal("it has no input " + std::to_string(input));
  return op().inputs[input];
}

const Operand& Node::operand(std::size_t input) const {
  const std::optional<Operand>& found = translation_->operands[tensor_index(input)];
  if (!found) throw Refusal("it keeps a state in " + quote(tensor(input).name));
  return *found;
}

const Operand& Node::result() const {
  const std::optional<Operand>& found = translation_->operands[op().outputs.at(0)];
  if (!found) throw Refusal("it reads " + quote(output_tensor().name) + ", which is not supported");
  return *found;
}

const Constant& Node::constant(std::size_t input) const {
  if (!is_constant(input)) throw Refusal("its input " + quote(tensor(input).name) + " is not a constant");
  return *operand(input).constant();
}

Extents Node::extents(const Operand& x) const {
  return x.constant() ? x.constant()->extents : builder().extents(std::get<Value>(x.held));
}

Value Node::value(const Operand& x) const {
  if (!x.constant()) return std::get<Value>(x.held);
  Stored values = constants().store(*x.constant());
  if (is_int8()) values.quantization = {quantization_of(output_tensor())};
  return builder().constant(names().weights + "/constant", values);
}

Value Node::reals(std::size_t input) const {
  const Value x = value(input);
  if (is_int8()) {
    quantization_of(tensor(input));
    return x;
  }
  const Type type = tensor(input).type();
  const bool integral = type == Type::INT32 || type == Type::INT64;
  if (builder().element(x) != Element::float32 || (integral && !tensor(input).is_quantised()))
    throw Refusal("it works on " + type_name(type) + " values, and only floats and quantised INT8 are supported");
  return x;
}

Stored Node::weights(std::size_t input) const { return constants().store(constant(input)); }

Extents Node::integers(std::size_t input) const {
  if (count_of(extents(input)) > max_integers) throw Refusal("the list " + quote(tensor(input).name) + " is too long");
  Extents list;
  // An end of INT64_MAX means the same as any other that is past every extent.
  for (const double number : constants().read(constant(input))) {
    if (number != std::trunc(number)) throw Refusal(quote(tensor(input).name) + " is not a list of whole numbers");
    list.push_back(static_cast<std::int64_t>(std::clamp<double>(number, -max_elements, max_elements)));
  }
  return list;
}

std::int64_t Node::integer(std::size_t input) const {
  const Extents list = integers(input);
  if (list.size() != 1) throw Refusal(quote(tensor(input).name) + " is not one number");
  return list[0];
}

std::optional<float> Node::number(std::size_t input) const {
  if (!is_constant(input) || count_of(extents(input)) != 1 ||
      extents(input).size() > extents(input == 0 ? 1 : 0).size())
    return std::nullopt;
  return static_cast<float>(constants().read(constant(input))[0]);
}

std::optional<Node> Node::producer(std::size_t input) const {
  if (!has(input) || tensor(input).producer == none || is_constant(input)) return std::nullopt;
  const Node found(*translation_, tensor(input).producer);
  if (!translation_->translated[found.index_]) return std::nullopt;
  return found;
}

std::optional<Node> Node::producer(std::size_t input, Code code) const {
  const std::optional<Node> found = producer(input);
  return found && found->code() == code && found->op().fused == Fused::NONE ? found : std::nullopt;
}

std::optional<Node> Node::origin(std::size_t input, bool only_reader) const {
  std::optional<Node> found = producer(input);
  for (int i = 0; found && i <= max_reshapes; ++i, found = found->producer(0)) {
    if (only_reader && found->output_tensor().readers != 1) break;
    if (!is_reshape(found->code())) return found;
  }
  return std::nullopt;
}

std::size_t position_in(std::size_t rank, std::int64_t axis) {
  const auto axes = static_cast<std::int64_t>(rank);
  if (axis < -axes || axis >= axes)
    throw Refusal("it names axis " + std::to_string(axis) + " of a tensor with " + std::to_string(rank));
  return static_cast<std::size_t>(axis < 0 ? axis + axes : axis);
}

}  // namespace constshape::tool::tflite
