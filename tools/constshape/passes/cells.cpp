// PyTorch's exporters spell LSTMCell and GRUCell out, as two dense layers whose results are cut into gates.

#include "ir/recurrent.hpp"
#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// The matrix of which `y` is the part at this place, among `count` equal parts of each row.
Tensor cut_from(Tensor y, int place, int count) {
  const auto* op = y ? y->as<Slice>() : nullptr;
  if (op == nullptr || y->rank() != 2) return {};
  const std::int64_t units = y->extent(1);
  const bool fits = y->inputs[0]->extents == Extents{y->extent(0), count * units} &&
                    op->runs == Runs{{0, y->extent(0)}, {place * units, units}};
  return fits ? y->inputs[0] : Tensor();
}

Tensor gate_from(Tensor y, Function function, int place) { return cut_from(operand_of(y, function), place, 4); }

/// The matrix whose rows a dense layer has taken to those of `y`. A reshape before the layer may have moved after it.
Tensor rows_behind(Tensor y) {
  const Tensor layer = unshaped(y);
  return layer->is<Dense>() && layer->extent(-1) == y->extent(-1) ? reshape(layer->inputs[0], {y->extent(0), -1})
                                                                  : Tensor();
}

/// One step with the weights of these two dense layers, if they can be one cell's.
RecurrentResults cell_of(CellKind kind, Tensor of_input, Tensor of_state, Tensor cell) {
  if (of_input->extents != of_state->extents) return {};
  const std::int64_t units = of_input->extent(1) / (kind == CellKind::lstm ? 4 : 3);
  const Tensor x = rows_behind(of_input);
  const Tensor hidden = rows_behind(of_state);
  const Node& a = *unshaped(of_input);
  const Node& b = *unshaped(of_state);
  if (!x || !hidden || hidden->extent(1) != units || a.inputs.size() != b.inputs.size() ||
      a.as<Dense>()->order != b.as<Dense>()->order)
    return {};
  const bool biased = a.inputs.size() > 2;
  const CellWeights weights{a.inputs[1], b.inputs[1], biased ? a.inputs[2] : Tensor(), biased ? b.inputs[2] : Tensor()};
  return recurrent({kind, TorchGates{}, {.units = units}, a.as<Dense>()->order}, x, {weights}, {hidden, cell},
                   {.cell = kind == CellKind::lstm}, a.label);
}

/// The next cell state of the LSTM that has these gates. Its two results must come from the same layer.
Tensor lstm_step(Tensor gates, Tensor cell) {
  const std::string key = "lstm " + std::to_string(gates->index) + " " + std::to_string(cell->index);
  return gates->graph->once(key, [&] {
    return either_way(gates, F::add, [&](Tensor of_state, Tensor of_input) {
      return cell_of(CellKind::lstm, of_input, of_state, cell).cell;
    });
  });
}

/// forget * cell + input * candidate
Tensor lstm_cell_state(Tensor kept, Tensor added) {
  const Tensor gates = either_way(added, F::mul, [](Tensor input, Tensor candidate) {
    const Tensor whole = gate_from(input, F::sigmoid, 0);
    return whole == gate_from(candidate, F::tanh, 2) ? whole : Tensor();
  });
  return either_way(gates ? kept : Tensor(), F::mul, [&](Tensor forget, Tensor cell) {
    const bool fits = gate_from(forget, F::sigmoid, 1) == gates && cell->extents == forget->extents;
    return fits ? lstm_step(gates, cell) : Tensor();
  });
}

/// output * tanh(next cell state)
Tensor lstm_hidden_state(Tensor output, Tensor squashed) {
  const Tensor gates = gate_from(output, F::sigmoid, 3);
  const Tensor cell = operand_of(squashed, F::tanh);
  if (!gates || !cell || !cell->is<LastState>() || cell->as<LastState>()->which != 1) return {};
  const Tensor layer = cell->inputs[0];
  return layer->inputs[2]->extents == output->extents && lstm_step(gates, layer->inputs[2]) == cell ? layer : Tensor();
}

/// Whether `y` is the sigmoid of the sum of the parts of two matrices at this place.
bool is_gru_gate(Tensor y, int place, Tensor of_input, Tensor of_state) {
  return static_cast<bool>(either_way(operand_of(y, F::sigmoid), F::add, [&](Tensor a, Tensor b) {
    return cut_from(a, place, 3) == of_input && cut_from(b, place, 3) == of_state ? y : Tensor();
  }));
}

bool is_same(Tensor x, Tensor y) { return x && x->extents == y->extents && unshaped(x) == unshaped(y); }

/// The GRU in which `candidate` is tanh(input's part + reset * state's part).
Tensor gru_step(Tensor candidate, Tensor update, Tensor hidden) {
  return either_way(operand_of(candidate, F::tanh), F::add, [&](Tensor inputs_part, Tensor product) {
    return either_way(product, F::mul, [&](Tensor states_part, Tensor reset) {
      const Tensor of_input = cut_from(inputs_part, 2, 3);
      const Tensor of_state = cut_from(states_part, 2, 3);
      const bool fits = of_input && of_state && is_same(rows_behind(of_state), hidden) &&
                        is_gru_gate(reset, 0, of_input, of_state) && is_gru_gate(update, 1, of_input, of_state);
      return fits ? cell_of(CellKind::gru, of_input, of_state, {}).sequence : Tensor();
    });
  });
}

/// (hidden - candidate) * update + candidate
Tensor gru_hidden_state(Tensor change, Tensor candidate) {
  return either_way(change, F::mul, [&](Tensor gap, Tensor update) {
    const Tensor hidden = operand_of(gap, F::sub);
    return hidden && gap->inputs[1] == candidate ? gru_step(candidate, update, hidden) : Tensor();
  });
}

}  // namespace

Tensor fuse_cell(const Node& node) {
  if (!is_real(node.type)) return {};
  if (node.is(F::mul)) return either_way(Tensor(node), F::mul, lstm_hidden_state);
  const Tensor cell = either_way(Tensor(node), F::add, lstm_cell_state);
  return cell ? cell : either_way(Tensor(node), F::add, gru_hidden_state);
}

}  // namespace constshape::tool::ir
