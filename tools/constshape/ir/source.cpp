#include "ir/source.hpp"

namespace constshape::tool::ir {

Tensor tensor_in(const Source& source, Id id, Graph& graph, Tensors& tensors) {
  const Slot& slot = source.slots[id];
  if (!slot.flaw.empty()) throw Refusal(slot.flaw);
  if (slot.constant && !tensors[id]) tensors[id] = graph.constant(*slot.constant);
  return tensors[id];
}

Tensor Call::take(std::size_t index) {
  if (!has(index)) throw Refusal("it lacks input " + std::to_string(index));
  read_[index] = true;
  return tensor_in(source_, operation.inputs[index], graph, tensors_);
}

Tensor Call::input(std::size_t index) {
  const Tensor x = take(index);
  if (x && !is_supported(x->type))
    throw Refusal(quote(source_.slots[operation.inputs[index]].name) + " is of " + name_of(x->type));
  return x;
}

Tensors Call::inputs() {
  Tensors all{input(0)};
  while (all.size() < input_count()) all.push_back(input(all.size()));
  return all;
}

const Tensors& Call::sequence(std::size_t index) {
  const Tensor x = take(index);
  if (x->type != Type::sequence) throw Refusal("input " + std::to_string(index) + " is not a sequence");
  return x->inputs;
}

bool Call::varies(std::size_t index) {
  const Tensor x = input(index);
  return x ? !x->is_constant() : source_.slots[operation.inputs[index]].varies;
}

Tensor Call::known(std::size_t index, std::string_view what) {
  if (varies(index))
    throw Refusal("its " + std::string(what) + " must not depend on the values of the model's input, as " +
                  quote(source_.slots[operation.inputs[index]].name) + " does");
  return Tensor(*input(index));
}

Number Call::number(std::size_t index, std::string_view what) {
  const Tensor x = known(index, what);
  if (!x->number()) throw Refusal("its " + std::string(what) + " must be one number");
  return x->array().at(0);
}

Extents Call::integers(std::size_t index, std::string_view what) {
  constexpr std::int64_t most = 1 << 16;
  const Tensor x = known(index, what);
  if (x->size() > most)
    throw Refusal("there are more than " + std::to_string(most) + " numbers in its " + std::string(what));
  if (!is_whole(x->type) && x->size() > 0) throw Refusal("its " + std::string(what) + " must be whole numbers");
  graph.budget.read(x->array());
  return x->array().integers<std::int64_t>();
}

bool Call::wants(std::size_t output) const {
  return output < operation.outputs.size() && operation.outputs[output] != absent &&
         source_.slots[operation.outputs[output]].readers > 0;
}

}  // namespace constshape::tool::ir
