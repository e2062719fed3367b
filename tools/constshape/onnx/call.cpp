#include "onnx/call.hpp"

#include <algorithm>
#include <utility>

namespace constshape::tool::onnx {

const Operand* Session::find(Id id) const {
  if (const std::optional<Operand>& initializer = document.slots[id].initializer) return &*initializer;
  const auto found = tensors.find(id);
  return found == tensors.end() ? nullptr : &found->second;
}

Call::Call(Session& pass, const Node& of)
    : session(pass),
      builder(pass.builder),
      node(of),
      layer(builder, pass.folder, of.layer, of.layer.empty() ? label_of(pass.document, of) : of.layer),
      step(layer.named({})),
      label_(label_of(pass.document, of)) {}

Id Call::take(std::size_t index) {
  if (!has(index)) throw Refusal("it lacks input " + std::to_string(index));
  read_inputs_.insert(index);
  return node.inputs[index];
}

const Operand& Call::input(std::size_t index) {
  const Id id = take(index);
  const Operand* x = session.find(id);
  if (session.sequences.contains(id)) throw Refusal("input " + std::to_string(index) + " is a sequence");
  if (x == nullptr) throw FollowsUnsupported{};
  if (facts_of(x->type).kind == Kind::other)
    throw Refusal(quote(session.document.slots[id].name) + " is of " + name_of(x->type));
  return *x;
}

std::vector<Operand> Call::inputs() {
  std::vector<Operand> all{input(0)};
  while (all.size() < input_count()) all.push_back(input(all.size()));
  return all;
}

std::optional<Operand> Call::optional_input(std::size_t index) {
  return has(index) ? std::optional(input(index)) : std::nullopt;
}

const std::vector<Operand>& Call::sequence(std::size_t index) {
  const Id id = take(index);
  if (session.sequences.contains(id)) return session.sequences.at(id);
  if (session.find(id) == nullptr) throw FollowsUnsupported{};
  throw Refusal("input " + std::to_string(index) + " is not a sequence");
}

const Operand& Call::known(std::size_t index, std::string_view what) {
  const Operand& x = input(index);
  if (!x.is_constant())
    throw Refusal("its " + std::string(what) + " must not depend on the values of the model's input");
  return x;
}

double Call::number(std::size_t index, std::string_view what) {
  if (const std::optional<double> value = known(index, what).number()) return *value;
  throw Refusal("its " + std::string(what) + " must be one number");
}

Extents Call::integers(std::size_t index, std::string_view what) {
  constexpr std::int64_t most = 1 << 16;
  const Operand& x = known(index, what);
  if (x.size() > most)
    throw Refusal("there are more than " + std::to_string(most) + " numbers in its " + std::string(what));
  session.folder.read(x);
  Extents values;
  for (std::int64_t i = 0, size = x.size(); i < size; ++i) values.push_back(to_integer(x.at(i)));
  return values;
}

std::optional<Call> Call::producer(std::size_t index, std::string_view op) const {
  const Node* source = has(index) ? session.document.slots[node.inputs[index]].producer : nullptr;
  if (source == nullptr || source->op != op) return std::nullopt;
  return Call(session, *source);
}

std::optional<Call> Call::own_producer(std::size_t index, std::string_view op) const {
  return has(index) && session.document.slots[node.inputs[index]].readers == 1 ? producer(index, op) : std::nullopt;
}

const Attribute* Call::take(std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  if (found == node.attributes.end()) return nullptr;
  if (std::ranges::count(node.attributes, name, &Attribute::name) > 1)
    throw Refusal("it has the attribute " + quote(name) + " twice");
  read_attributes_.insert(found->name);
  return &*found;
}

std::int64_t Call::integer(std::string_view name, std::int64_t otherwise) {
  return attribute<std::int64_t>(name).value_or(otherwise);
}

bool Call::flag(std::string_view name, bool otherwise) {
  const std::int64_t value = integer(name, otherwise ? 1 : 0);
  if (value != 0 && value != 1) throw Refusal(std::string(name) + " is " + std::to_string(value) + ", not 0 or 1");
  return value == 1;
}

float Call::real(std::string_view name, float otherwise) { return attribute<float>(name).value_or(otherwise); }

std::size_t Call::choice(std::string_view name, std::initializer_list<std::string_view> supported) {
  const std::string text = attribute<std::string>(name).value_or("");
  if (text.empty()) return 0;
  const auto* found = std::ranges::find(supported, text);
  if (found == supported.end()) throw Refusal(std::string(name) + " is " + quote(text));
  return static_cast<std::size_t>(found - supported.begin());
}

std::optional<Extents> Call::list(std::string_view name, std::size_t index) {
  return has(index) ? integers(index, name) : attribute<Extents>(name);
}

void Call::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) take(name);
}

bool Call::wants(std::size_t output) const {
  return output < node.outputs.size() && node.outputs[output] != absent &&
         session.document.slots[node.outputs[output]].readers > 0;
}

void Call::give(std::size_t output, Operand y) {
  if (output < node.outputs.size() && node.outputs[output] != absent)
    session.tensors[node.outputs[output]] = std::move(y);
}

void Call::check_complete() const {
  for (const Attribute& given : node.attributes)
    if (!read_attributes_.contains(given.name))
      throw Refusal("its attribute " + quote(given.name) + " is not known here");
  for (std::size_t i = 0; i < input_count(); ++i)
    if (has(i) && !read_inputs_.contains(i)) throw Refusal("its input " + std::to_string(i) + " is not known here");
  for (std::size_t i = 1; i < node.outputs.size(); ++i)
    if (wants(i) && session.find(node.outputs[i]) == nullptr)
      throw Refusal("its output " + quote(session.document.slots[node.outputs[i]].name) + " cannot be worked out");
}

}  // namespace constshape::tool::onnx
