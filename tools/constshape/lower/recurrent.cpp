// State, and the layers that carry one through a sequence.

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

constexpr const char* function_of(CellKind cell) {
  return cell == CellKind::lstm ? "lstm" : (cell == CellKind::gru ? "gru" : "rnn");
}

/// What the library adds to a layer's name for its halves and its last states.
Tracer::Endings endings_of(const Recurrent& op) {
  Tracer::Endings endings{".1", ".2"};
  if (op.directions() == 2)
    for (const std::string half : {".forward", ".backward"})
      endings.insert(endings.end(), {half, half + ".1", half + ".2"});
  return endings;
}

/// Its result, and then a last state for each first one.
constshape::Tensors trace_cell(const LayerName& name, const Recurrent& op, const RecurrentOptions& o,
                               constshape::Tensor x, const std::vector<Operand>& first) {
  switch (op.cell) {
    case CellKind::lstm:
      if (first.empty()) return {lstm(name, x, op.gates, o)};
      return lstm(name, x, first[0].tensor, first[1].tensor, op.gates, o);
    case CellKind::gru:
      if (first.empty()) return {gru(name, x, op.gates, o)};
      return gru(name, x, first[0].tensor, op.gates, o);
    default:
      if (first.empty()) return {rnn(name, x, op.gates, o)};
      return rnn(name, x, first[0].tensor, op.gates, o);
  }
}

/// One step is an Nc, and a sequence an Nwc or an Ncw, unless its steps lie first as they do in the model.
Operand as_sequence(Tracer& tracer, const Operand& x, int time, RecurrentOptions& o) {
  const Positions usual = in_order(x.order.size());
  if (x.order.size() == 2) return tracer.arrange(x, usual, ShapeValue(Layout::nc, x.extents()));
  if (time == 1) return tracer.as_image(x, Channels::last);
  const Positions swapped{1, 0, 2};
  if (x.is_image() || x.order != usual)
    return transposed(tracer.as_image(transposed(x, swapped), Channels::last), swapped);
  o.time = x.axis(0);
  return x;
}

std::string options_text(const RecurrentOptions& o) {
  using O = RecurrentOptions;
  Designated text(o);
  text("units", &O::units)("time", &O::time)("direction", &O::direction)("last_only", &O::last_only);
  text("stateful", &O::stateful)("bias", &O::bias)("activation", &O::activation);
  return text("gate_activation", &O::gate_activation)("cell_clip", &O::cell_clip).text();
}

}  // namespace

Operand lower(const Site& site, const State& op) {
  check_rank(op.extents);
  const ShapeValue shape = site.tracer.chosen_shape(op.extents, op.extents.size() == 2 ? Layout::nc : Layout::none);
  const Element element = element_for(op.type);
  const Operand& beside = site.tracer.first_input();
  Operand y = site.tracer.call(
      site.name, beside, {beside.result, spell_type(shape) + "{}", element == Element::float32 ? "" : spell(element)},
      [&](const LayerName& own) { return state(own, beside.tensor, shape, element); });
  y.order = in_order(op.extents.size());
  if (op.type == Type::int8) site.tracer.network.give(Quantization{1, 0});
  return site.tracer.originate(y);
}

Operand lower(const Site& site, const Recurrent& op) {
  Tracer& tracer = site.tracer;
  RecurrentOptions o = op.options;
  const Operand x = as_sequence(tracer, site.reals(), op.time, o);
  std::vector<Argument> arguments{x.result};
  std::vector<Operand> first;
  while (op.given_states && std::ssize(first) < op.states()) {
    first.push_back(tracer.moved(site.operand(1 + first.size()), {0, 1}));
    arguments.emplace_back(first.back().result);
  }
  arguments.insert(arguments.end(), {spell(op.gates), options_text(o)});

  std::vector<Stored> weights;
  std::string identity = function_of(op.cell) + spell(op.gates) + " " + std::to_string(static_cast<int>(op.order));
  for (const Tensor values : std::span(site.node.inputs).subspan(1 + first.size())) {
    weights.push_back(stored(values->array()));
    identity += identity_of(values->array());
  }
  constshape::Tensors results;
  Operand y = tracer.call(
      name_or(site.name, function_of(op.cell)), x, arguments,
      [&](const LayerName& own) { return (results = trace_cell(own, op, o, x.tensor, first))[0]; },
      site.node.type == Type::quantized ? "" : identity, [&] { tracer.network.give_cells(weights, op.order); },
      endings_of(op));
  tracer.listing().statements.back().function = function_of(op.cell);  // Two directions may start with a split.
  for (int i = 1; i < results.size(); ++i)
    site.lowering.keep_result(site.node, i, tracer.further_result(results[i], i == 1 ? "hidden" : "cell"));
  // With one step of one sequence, nothing tells the two axes apart. What follows is most likely batch-first.
  if (y.order == Positions{1, 0, 2} && y.shape()[0] == 1 && y.shape()[1] == 1) y.order = in_order(3);
  y.origin = -1;
  return y;
}

Operand lower(const Site& site, const LastState& op) { return site.lowering.result(site.node.inputs[0], 1 + op.which); }

}  // namespace constshape::tool::ir
