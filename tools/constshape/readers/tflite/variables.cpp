#include "readers/tflite/variables.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "readers/tflite/int8.hpp"

namespace constshape::tool::tflite {
namespace {

constexpr std::size_t longest_name = 160;

std::string_view text_in(const flatbuffers::String* text) { return text ? text->string_view() : ""; }

std::optional<Quantization> scale_of(const FileTensor& tensor) {
  return tensor.is_quantised() ? std::optional(quantization_of(tensor)) : std::nullopt;
}

/// A quantised constant is held as floats until it meets an int8 tensor.
Tensor held_in(const FileTensor& variable, Tensor x) {
  return x->is_constant() && variable.is_quantised() ? as_int8(x, {quantization_of(variable)}) : x;
}

/// A state starts as 0. For any other first value, the first run takes that in its place.
Tensor with_first_value(ir::Call& call, const FileTensor& variable) {
  const Tensor state = call.input(0);
  const Tensor first = call.known(1, "first value");
  if (first->extents != state->extents)
    throw Refusal("it starts as " + text_of(first->extents) + ", and is read as " + text_of(state->extents));
  if (is_all(first, 0)) return state;
  const Tensor started = binary(F::greater, call.input(2), 0);
  const Tensor condition = reshape(started, Extents(state->extents.size(), 1));
  if (!variable.is_quantised()) return select(condition, state, first);
  // Int8 has no selection, and uint8 has.
  const Tensor chosen = select(condition, make(Uint8Edge{}, {state}), make(Uint8Edge{}, {held_in(variable, first)}));
  return make(Uint8Edge{}, {chosen}, {call.operation.fallback, quantization_of(variable)});
}

Tensor passed_on(ir::Call& call) { return call.input(0); }

}  // namespace

void Variables::begin_initialising() {
  if (used_) throw Refusal("its CALL_ONCE comes after a variable is used. Only one that comes before is supported.");
  initialising_ = true;
}

Id Variables::add_slot(Slot slot) {
  source_.slots.push_back(std::move(slot));
  return source_.slots.size() - 1;
}

Variables::Variable& Variables::variable_of(const Operation& operation, const FileTensor& tensor) {
  const auto handle = handles_.find(operation.inputs[0]);
  if (handle == handles_.end())
    throw Refusal("the variable of " + quote(operation.title) + " does not come straight from a VAR_HANDLE.");
  Variable& variable = *handle->second;
  if (variable.tensor == nullptr) variable.tensor = &tensor;
  if (tensor.type() != variable.tensor->type() || scale_of(tensor) != scale_of(*variable.tensor))
    throw Refusal("the tensors " + quote(variable.tensor->name) + " and " + quote(tensor.name) + " of the variable " +
                  quote(variable.name) +
                  " differ in type, scale or zero point. TFLite would copy the bytes unchanged.");
  return variable;
}

void Variables::complete(Operation& operation, const Subgraph& graph, const Operator& op) {
  const bool assigns = op.code == Code::ASSIGN_VARIABLE;
  const std::size_t inputs = assigns ? 2 : (op.code == Code::READ_VARIABLE ? 1 : 0);
  if (op.inputs.size() != inputs || op.outputs.size() != (assigns ? 0 : 1) || std::ranges::count(op.inputs, none) > 0)
    throw Refusal("it is a damaged TFLite file: a " + operation.type + " has the wrong number of inputs or outputs.");
  if (!graph.is_main && !graph.initialises)
    throw Refusal("it uses a variable within a branch or a loop. Read it before that, and assign it after.");
  if (inputs == 0) {
    const auto* options = op.table->options_as<schema::VarHandleOptions>();
    const std::string_view name = options ? text_in(options->shared_name()) : "";
    Variable& variable = variables_[{options ? text_in(options->container()) : "", name}];
    variable.name = name_or(std::string(name.substr(0, longest_name)), "variable");
    handles_[operation.outputs[0]] = &variable;
    operation.obstacle = "only READ_VARIABLE and ASSIGN_VARIABLE may be given a variable";
    return;
  }
  used_ = used_ || !initialising_;
  Variable& variable = variable_of(operation, graph.tensors[assigns ? op.inputs[1] : op.outputs[0]]);
  if (assigns) {
    (initialising_ ? variable.first : variable.assigned) = operation.inputs[1];
    return;
  }
  if (initialising_ && variable.first == absent)
    throw Refusal("its CALL_ONCE reads the variable " + quote(variable.name) + " before it assigns it.");
  if (!initialising_ && variable.assigned == absent && variable.found == absent) {
    variable.found = add_slot(source_.slots[operation.outputs[0]]);
    source_.slots[variable.found].name.clear();
  }
  operation.inputs = {initialising_ ? variable.first
                                    : (variable.assigned != absent ? variable.assigned : variable.found)};
  operation.expand = passed_on;
}

Id Variables::started() {
  if (started_ != absent) return started_;
  started_ = add_slot({"started", Type::float32, Extents{1}});
  source_.states.push_back({started_, add_slot({.type = Type::float32, .constant = filled(Type::float32, {1}, 1)})});
  return started_;
}

void Variables::finish(Body& body) {
  for (const auto& [key, variable] : variables_) {
    if (variable.found == absent) continue;
    const FileTensor& tensor = *variable.tensor;
    const auto add = [&, name = variable.name](std::vector<Id> inputs, Id output,
                                               std::function<Results(ir::Call&)> expand) {
      body.operations.push_back(
          {{name, "VAR_HANDLE", "", name + "/first"}, std::move(inputs), {output}, {}, std::move(expand)});
    };
    if (variable.assigned == absent && variable.first != absent) {
      add({variable.first}, variable.found, passed_on);
      continue;
    }
    Slot slot = source_.slots[variable.found];
    slot.extents = tensor.extents;
    const Id next = add_slot(slot);
    slot.name = variable.name;
    const Id state = add_slot(slot);
    source_.states.push_back({state, variable.assigned == absent ? state : next});
    if (variable.assigned != absent)
      add({variable.assigned}, next, [&tensor](ir::Call& call) { return held_in(tensor, call.input(0)); });
    if (variable.first == absent)
      add({state}, variable.found, passed_on);
    else
      add({state, variable.first, started()}, variable.found,
          [&tensor](ir::Call& call) { return with_first_value(call, tensor); });
  }
}

}  // namespace constshape::tool::tflite
