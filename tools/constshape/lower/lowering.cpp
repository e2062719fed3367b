#include "lower/lowering.hpp"

#include <constshape/layers/broadcast.hpp>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

/// A tensor that no layer computes.
Operand free_standing(Tracer& tracer, const std::string& name, const ShapeValue& shape, Element element) {
  const Operand& beside = tracer.first_input();
  Operand y = tracer.call(name, beside, {beside.result, spell_type(shape) + "{}", element == Element::float32 ? "" : spell(element)},
                          [&](const LayerName& own) { return constant_of_shape(own, beside.tensor, shape, element); });
  y.order = in_order(shape.extents().size());
  return y;
}

ShapeValue own_shape(Tracer& tracer, const Extents& extents) {
  check_rank(extents);
  return tracer.chosen_shape(extents, Layout::none);
}

Operand lower(const Site& site, const Input& op) {
  const Element element = element_for(op.type);
  if (op.stands_in) return free_standing(site.tracer, "stand_in", own_shape(site.tracer, op.extents), element);
  const Operand x = site.tracer.input(site.name, op.extents, element, op.extents.size() == 2 ? Layout::nc : Layout::none);
  if (op.type == Type::int8) site.tracer.attach(Quantization{1, 0});
  return x;
}

Operand lower(const Site& site, const Array& values) {
  if (count_of(values.extents) == 0) throw Refusal("a network cannot hold the empty tensor " + text_of(values.extents));
  const Operand y = free_standing(site.tracer, site.name, own_shape(site.tracer, values.extents), element_for(values.type));
  site.tracer.attach(Role::weight, stored(values), y, y.order);
  return site.tracer.originate(y);
}

Operand lower(const Site& /*site*/, const Sequence& /*op*/) { throw Refusal("a network cannot hold a sequence"); }

}  // namespace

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

Lowering::Lowering() : scratch_(std::make_unique<detail::Graph>()), tracer_(std::in_place, *scratch_, Wishes{}) {}

/// What has been fused away would count towards the library's limit, so the scratch network is replaced in good time.
void Lowering::start_afresh() {
  const Wishes wishes = tracer_->wishes();
  scratch_ = std::make_unique<detail::Graph>();
  ++scratch_number_;
  tracer_.emplace(*scratch_, wishes);
  tracer_->begin_step(-1, {});
  tracer_->input("", {1}, Element::float32, Layout::none);
}

Operand Lowering::operand(Tensor x, const std::string& user) {
  const auto known = traced_.find(x->index);
  if (known == traced_.end()) {
    const std::string& own = x->is_constant() ? x->array().elements->name : x->label.name;
    const std::string name = own.empty() && x->is_constant() ? user + ".constant" : own;
    tracer_->begin_step(static_cast<int>(x->index), x->origin->where);
    const Operand y = std::visit([&](const auto& op) { return lower({*this, *tracer_, *x, name}, op); }, x->op);
    if (x->label.quantization) tracer_->attach(*x->label.quantization);
    return traced_.emplace(x->index, Outline{y, y.shape(), scratch_number_}).first->second.operand;
  }
  Outline& outline = known->second;
  if (std::exchange(outline.scratch_number, scratch_number_) != scratch_number_) {
    const Operand stand_in = free_standing(*tracer_, "earlier", outline.shape, element_for(x->type));
    outline.operand.tensor = stand_in.tensor;
    outline.operand.result = stand_in.result;
  }
  return outline.operand;
}

Extents Lowering::extents_of(const Node& node) {
  if (scratch_ && !node.as<Input>() && scratch_->view().size() + std::ssize(node.inputs) > max_layers / 2) start_afresh();
  return operand(Tensor(node), {}).extents();
}

void Lowering::expect_image(Tensor x) { tracer_->wish_for_image(operand(x, {}), x->graph->dialect.channels); }

void Lowering::fault(Tensor x, const std::string& rule) {
  const Origin& origin = x->graph->origin();
  const Operand in = operand(x, {});
  tracer_->begin_step(-1, origin.where);
  tracer_->refuse(origin.fallback, in, rule);
}

void Lowering::trace_all(const Graph& graph) {
  for (const Port& input : graph.inputs) operand(input.tensor, {});
  for (const Node* node : graph.live_nodes()) operand(Tensor(*node), {});
  constshape::Tensors outputs;
  for (const Port& output : graph.outputs) {
    const Operand x = operand(output.tensor, output.name);
    const Operand y = tracer_->moved(x, in_order(x.order.size()));
    outputs.push_back(y.tensor);
    tracer_->listing().outputs.push_back(y.result);
  }
  tracer_->set_outputs(outputs);
}

}  // namespace constshape::tool::ir
