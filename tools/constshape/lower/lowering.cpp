#include "lower/lowering.hpp"

#include <bit>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

/// A tensor that no layer computes. Its element is float32, int8 or int32.
Operand free_standing(Tracer& tracer, const std::string& name, const ShapeValue& shape, Element element) {
  const Operand& beside = tracer.first_input();
  Operand y = tracer.call(name, beside,
                          {beside.result, spell_type(shape) + "{}", element == Element::float32 ? "" : spell(element)},
                          [&](const LayerName& own) { return constant_of_shape(own, beside.tensor, shape, element); });
  y.order = in_order(shape.extents().size());
  return y;
}

/// Only for the sake of the shapes that follow from it.
Operand stand_in(Tracer& tracer, const ShapeValue& shape, Type type) {
  return converted(tracer, {}, free_standing(tracer, "stand_in", shape, Element::float32), type);
}

ShapeValue own_shape(Tracer& tracer, const Extents& extents) {
  check_rank(extents);
  return tracer.chosen_shape(extents, Layout::none);
}

Operand lower(const Site& site, const Input& op) {
  if (op.stands_in) return stand_in(site.tracer, own_shape(site.tracer, op.extents), op.type);
  const Operand x = site.tracer.input(site.name, op.extents, element_for(op.type),
                                      op.extents.size() == 2 ? Layout::nc : Layout::none);
  if (op.type == Type::int8) site.tracer.network.give(Quantization{1, 0});
  return x;
}

Operand lower(const Site& site, const Array& values) {
  if (count_of(values.extents) == 0) throw Refusal("a network cannot hold the empty tensor " + text_of(values.extents));
  check_fits_int32(Tensor(site.node));
  const Element element = element_for(is_whole(values.type) ? Type::int32 : values.type);
  const Operand y = free_standing(site.tracer, site.name, own_shape(site.tracer, values.extents), element);
  site.tracer.give(Role::weight, stored(values), y, y.order);
  return converted(site.tracer, {}, site.tracer.originate(y), values.type);
}

/// A sequence, or what the passes always replace.
Operand lower(const Site& /*site*/, const auto& /*op*/) { throw Refusal("the library has no layer for it"); }

}  // namespace

Element element_for(Type type) {
  if (const std::optional<Element> element = facts_of(type).element) return *element;
  throw Refusal("a network cannot hold a tensor of " + name_of(type));
}

void check_rank(const Extents& extents) {
  if (std::ssize(extents) > max_rank)
    throw Refusal("a tensor has " + std::to_string(extents.size()) + " axes, and can have " + std::to_string(max_rank));
}

void check_fits_int32(Tensor constant) {
  if (is_whole(constant->type) && !bounds_of(constant).within(bounds_of(Type::int32)))
    throw Refusal("a constant of " + name_of(constant->type) + " does not fit in int32, which a network computes in");
}

std::string constant_name(Tensor constant, const std::string& user) {
  return name_or(constant->array().elements->name, user + ".constant");
}

Stored stored(const Array& values) {
  if (!values.elements->at) return {values.extents};
  return {values.extents, [values] { return values.floats(); }, [values] { return values.integers<std::int32_t>(); },
          values.quantization};
}

std::string identity_of(const Array& values) {
  return " " + text_of(values.extents) + " " + std::to_string(std::bit_cast<std::uintptr_t>(values.elements.get()));
}

Operand Site::operand(std::size_t input) const {
  Operand x = lowering.operand(node.inputs[input], node.origin->fallback);
  tracer.begin_step(static_cast<int>(node.index), node.origin->where);
  return x;
}

Operand Site::reals() const {
  const Type type = node.inputs[0]->type;
  if (is_whole(type)) throw Refusal("it works on " + name_of(type) + ", and only floats are supported");
  return operand();
}

Operand Site::call_with_kernel(const char* kind, const Operand& x, const std::vector<std::string>& options,
                               const Tracer::Layer& layer, KernelOrder order, const std::string& use) const {
  std::vector<Argument> arguments{x.result};
  arguments.insert(arguments.end(), options.begin(), options.end());
  std::string identity = kind + use + " " + std::to_string(static_cast<int>(order));
  for (const Tensor values : std::span(node.inputs).subspan(1)) identity += identity_of(values->array());
  // Int8 layers that shared their weights would share their scales too.
  return tracer.call(name_or(name, kind), x, arguments, layer, node.type == Type::quantized ? "" : identity, [&] {
    tracer.network.give_kernel(stored(node.inputs[1]->array()), order);
    if (node.inputs.size() > 2) tracer.network.give_bias(stored(node.inputs[2]->array()));
  });
}

Lowering::Lowering()
    : scratch_(std::make_unique<TracedNetwork>()), tracer_(std::make_unique<Tracer>(*scratch_, Wishes{})) {}

/// What has been fused away would count towards the library's limit, so the scratch network is replaced in good time.
void Lowering::start_afresh() {
  const Wishes wishes = tracer_->wishes();
  scratch_ = std::make_unique<TracedNetwork>();
  ++scratch_number_;
  tracer_ = std::make_unique<Tracer>(*scratch_, wishes);
  tracer_->begin_step(-1, {});
  tracer_->input("", {1}, Element::float32, Layout::none);
}

Operand Lowering::operand(Tensor x, const std::string& user) {
  const auto known = traced_.find({x->index, 0});
  if (known == traced_.end()) {
    const std::string name = x->is_constant() ? constant_name(x, user) : x->label.name;
    tracer_->begin_step(static_cast<int>(x->index), x->origin->where);
    const Operand y = std::visit([&](const auto& op) { return lower({*this, *tracer_, *x, name}, op); }, x->op);
    if (x->label.quantization) tracer_->network.give(*x->label.quantization);
    keep_result(*x, 0, y);
    return y;
  }
  return revived(known->second, x->type);
}

void Lowering::keep_result(const Node& node, int which, const Operand& y) {
  traced_.emplace(std::pair(node.index, which), Outline{y, y.shape(), scratch_number_});
}

Operand Lowering::result(Tensor x, int which) { return revived(traced_.at({x->index, which}), x->type); }

Operand Lowering::revived(Outline& outline, Type type) {
  if (std::exchange(outline.scratch_number, scratch_number_) != scratch_number_) {
    const Operand anew = stand_in(*tracer_, outline.shape, type);
    outline.operand.tensor = anew.tensor;
    outline.operand.result = anew.result;
  }
  return outline.operand;
}

Extents Lowering::extents_of(const Node& node) {
  if (scratch_ && !node.is<Input>() && scratch_->size() + std::ssize(node.inputs) > max_layers / 2) start_afresh();
  return operand(Tensor(node), {}).extents();
}

void Lowering::expect_image(Tensor x) { tracer_->wish_for_image(operand(x, {}), x->graph->dialect.channels); }

void Lowering::fault(Tensor x, const std::string& rule) {
  const Origin& origin = *x->graph->origin;
  const Operand in = operand(x, {});
  tracer_->begin_step(-1, origin.where);
  tracer_->refuse(origin.fallback, in, rule);
}

void Lowering::trace_all(const Graph& graph) {
  for (const Port& input : graph.inputs) operand(input.tensor, {});
  for (const Node* node : graph.live_nodes()) operand(Tensor(*node), {});
  for (const auto& [state, next] : graph.updates) {
    if (!traced_.contains({state->index, 0})) continue;  // No output depends on it.
    const Operand value = operand(next, state->label.name);
    tracer_->begin_step(-1, {});
    tracer_->update(operand(state, {}), value);
  }
  constshape::Tensors outputs;
  for (const Port& output : graph.outputs) {
    const Operand x = operand(output.tensor, output.name);
    const Operand y = tracer_->moved(x, in_order(x.order.size()));
    outputs.push_back(y.tensor);
    tracer_->listing().outputs.push_back(y.result);
  }
  tracer_->network.set_outputs(outputs);
}

}  // namespace constshape::tool::ir
