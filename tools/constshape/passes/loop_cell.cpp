#include "passes/loop_cell.hpp"

#include <algorithm>

#include "passes/match.hpp"

namespace constshape::tool::ir {
namespace {

/// The two operands of this function in both orders. Empty if `y` is something else, or broadcasts one of them.
std::vector<std::pair<Tensor, Tensor>> both_ways(Tensor y, Function function) {
  if (!y->is(function) || y->inputs[0]->extents != y->inputs[1]->extents) return {};
  return {{y->inputs[0], y->inputs[1]}, {y->inputs[1], y->inputs[0]}};
}

/// What `factor` is multiplied by to give `y`.
Tensor cofactor(Tensor y, Tensor factor) {
  for (const auto& [one, other] : both_ways(y, F::mul))
    if (one == factor) return other;
  return {};
}

/// function(sum + shift)
struct Activated {
  CellActivation function;
  Tensor sum;
  double shift = 0;
};

/// Anything else is the identity of itself.
Activated activation_in(Tensor y) {
  if (y->is(F::tanh)) return {CellActivation::tanh, y->inputs[0]};
  if (y->is(F::sigmoid)) return {CellActivation::sigmoid, y->inputs[0]};
  if (y->is(F::relu)) return {CellActivation::relu, y->inputs[0]};
  if (const auto* ramp = y->as<Elementwise>(); y->is(F::hard_sigmoid) && ramp->b == 0.5F) {
    if (is_about(ramp->a, 1.0 / 5)) return {CellActivation::hard_sigmoid_fifth, y->inputs[0]};
    if (is_about(ramp->a, 1.0 / 6)) return {CellActivation::hard_sigmoid_sixth, y->inputs[0]};
  }
  // TensorFlow may have moved the 3 of relu6(x + 3) / 6 into a bias.
  if (const Product product = product_of(y); product.factors.size() == 1 && is_about(product.coefficient, 1.0 / 6))
    if (const Tensor sum = operand_of(product.factors[0], F::relu6))
      return {CellActivation::hard_sigmoid_sixth, sum, -3};
  return {CellActivation::linear, y};
}

Tensor sum_of(Tensor a, Tensor b) { return a && b ? a + b : (a ? a : b); }

/// f(x * kernel + bias + state * recurrent + hidden_bias). The kernels are (inputs, units), and a bias may be missing.
struct Gate {
  CellActivation function;
  Tensor x;
  CellWeights weights;
};

using Gates = std::vector<std::optional<Gate>>;

/// Some columns of a dense layer's result.
struct Projection {
  Tensor input;
  Tensor kernel;
  Tensor bias;
};

/// A (batch, units) as a sum, whatever the order in which it was added up and cut out of wider tensors.
struct Terms {
  std::vector<Projection> projections;
  Tensor constant;
  Tensors others;
};

/// The columns of a constant that is the same for every row. Empty if it is not.
Tensor columns_of(Tensor constant, Run columns) {
  if (constant->size() == 1) return broadcast(reshape(constant, {1}), {columns.count});
  return constant->size() == constant->extent(-1) ? slice(reshape(constant, {-1}), 0, columns) : Tensor();
}

Projection projection_of(Tensor dense, Run columns) {
  const bool units_first = dense->as<Dense>()->order != KernelOrder::hwio;
  const std::int64_t units = dense->extent(1);
  const Tensor stored = reshape(dense->inputs[1], units_first ? Extents{units, -1} : Extents{-1, units});
  return {dense->inputs[0], slice(units_first ? swap_last_two(stored) : stored, 1, columns),
          dense->inputs.size() > 2 ? columns_of(reshape(dense->inputs[2], {-1}), columns) : Tensor()};
}

/// An addition that broadcasts nothing but constants.
bool is_plain_sum(Tensor y) {
  return y->is(F::add) &&
         std::ranges::all_of(y->inputs, [&](Tensor x) { return x->is_constant() || x->extents == y->extents; });
}

std::optional<Terms> terms_of(Tensor sum, double shift = 0) {
  constexpr int most_parts = 32;
  if (sum->rank() != 2) return std::nullopt;
  Terms terms;
  if (shift != 0) terms.constant = sum->graph->constant(filled(sum->type, {sum->extent(1)}, shift));
  std::vector<std::pair<Tensor, Run>> waiting{{sum, {0, sum->extent(1)}}};
  for (int parts = 0; !waiting.empty(); ++parts) {
    const auto [y, columns] = waiting.back();
    waiting.pop_back();
    if (parts == most_parts) return std::nullopt;
    const auto* cut = y->as<Slice>();
    if (y->is_constant()) {
      const Tensor own = columns_of(y, columns);
      if (!own) return std::nullopt;
      terms.constant = sum_of(terms.constant, own);
    } else if (y->is<Dense>()) {
      terms.projections.push_back(projection_of(y, columns));
    } else if (cut != nullptr && cut->runs[0] == all_of(y->inputs[0]->extents)[0] && cut->runs[1].step == 1) {
      waiting.emplace_back(y->inputs[0], Run{cut->runs[1].first + columns.first, columns.count});
    } else if (is_plain_sum(y)) {
      for (const Tensor part : y->inputs) waiting.emplace_back(part, columns);
    } else {
      if (y->extents != sum->extents) return std::nullopt;
      terms.others.push_back(y);
    }
  }
  return terms;
}

/// A gate whose terms are two projections, one of them of what `is_state` accepts.
std::optional<Gate> gate_from(CellActivation function, const std::optional<Terms>& terms, const auto& is_state) {
  if (!terms || terms->projections.size() != 2 || !terms->others.empty()) return std::nullopt;
  const bool state_first = is_state(terms->projections[0].input);
  const Projection& state = terms->projections[state_first ? 0 : 1];
  const Projection& x = terms->projections[state_first ? 1 : 0];
  if (!is_state(state.input)) return std::nullopt;
  return Gate{function, x.input, {x.kernel, state.kernel, sum_of(x.bias, terms->constant), state.bias}};
}

std::optional<Gate> gate_of(Tensor y, Tensor h) {
  if (!y || y->extents != h->extents) return std::nullopt;
  const auto [function, sum, shift] = activation_in(y);
  return gate_from(function, terms_of(sum, shift), [&](Tensor state) { return state == h; });
}

/// Of gates in Keras's order. Empty unless all are there, read one `x`, and but for the candidate have one function.
std::optional<LoopCell> cell_of(CellKind kind, const Gates& found, std::vector<const Carry*> states,
                                bool reset_after = false) {
  const std::size_t candidate = kind == CellKind::rnn ? 0 : 2;
  std::vector<Gate> gates;
  for (const std::optional<Gate>& gate : found) {
    if (!gate) return std::nullopt;
    gates.push_back(*gate);
    if (gate->x != gates[0].x || (gates.size() != candidate + 1 && gate->function != gates[0].function))
      return std::nullopt;
  }
  const Tensor h = states[0]->now;
  const auto joined = [&](Tensor CellWeights::* which) {
    Tensors parts;
    for (const Gate& gate : gates)
      parts.push_back(gate.weights.*which ? gate.weights.*which
                                          : h->graph->constant(filled(h->type, {h->extent(1)}, 0)));
    return concat(parts, parts[0]->rank() - 1);
  };
  CellWeights weights{joined(&CellWeights::kernel), joined(&CellWeights::recurrent)};
  if (std::ranges::any_of(gates, [](const Gate& gate) { return gate.weights.bias || gate.weights.hidden_bias; })) {
    weights.bias = joined(&CellWeights::bias);
    weights.hidden_bias = joined(&CellWeights::hidden_bias);
    if (!reset_after) weights.bias = weights.bias + std::exchange(weights.hidden_bias, {});
  }
  const AnyGates convention = kind == CellKind::gru && !reset_after ? AnyGates(KerasResetBefore{}) : KerasGates{};
  Recurrent op{kind, convention, {.units = h->extent(1), .activation = gates[candidate].function}, KernelOrder::hwio};
  if (kind != CellKind::rnn) op.options.gate_activation = gates[0].function;
  return LoopCell{op, gates[0].x, weights, std::move(states)};
}

/// A step that is one layer already, as PyTorch's cells are.
std::optional<LoopCell> find_layer(const Carry& h, const std::vector<Carry>& carries) {
  const Tensors& inputs = h.next->inputs;
  const auto* op = h.next->as<Recurrent>();
  if (op == nullptr || !op->given_states || op->directions() != 1 || inputs[0]->rank() != 2) return std::nullopt;
  const auto own = std::span(inputs).subspan(1 + static_cast<std::size_t>(op->states()));
  LoopCell cell{*op, inputs[0], {own[0], own[1]}, {&h}};
  cell.op.options.direction = Direction::forward;
  if (own.size() > 2) cell.weights.bias = own.back();
  if (own.size() > 3) cell.weights.hidden_bias = own[2];
  if (op->cell != CellKind::lstm) return inputs[1] == h.now ? std::optional(cell) : std::nullopt;

  // In one step, an LSTM's input and its hidden state can be taken for each other.
  if (inputs[0] == h.now) {
    cell.x = inputs[1];
    std::swap(cell.weights.kernel, cell.weights.recurrent);
  } else if (inputs[1] != h.now) {
    return std::nullopt;
  }
  const auto c = std::ranges::find(carries, inputs[2], &Carry::now);
  const auto* last = c == carries.end() ? nullptr : c->next->as<LastState>();
  if (last == nullptr || last->which != 1 || c->next->inputs[0] != h.next) return std::nullopt;
  cell.states.push_back(&*c);
  return cell;
}

/// c' = forget * c + input * candidate, and h' = output * f(c').
std::optional<LoopCell> find_lstm(const Carry& h, const std::vector<Carry>& carries) {
  for (const auto& [output, squashed] : both_ways(h.next, F::mul)) {
    const auto [function, next, shift] = activation_in(squashed);
    const auto c = std::ranges::find(carries, next, &Carry::next);
    if (shift != 0 || c == carries.end() || c->now == c->initial || c->now == h.now) continue;
    for (const auto& [kept, added] : both_ways(next, F::add))
      for (const auto& [input, candidate] : both_ways(added, F::mul)) {
        const Tensor forget = cofactor(kept, c->now);
        if (!forget || activation_in(candidate).function != function) continue;
        if (auto cell = cell_of(
                CellKind::lstm,
                {gate_of(input, h.now), gate_of(forget, h.now), gate_of(candidate, h.now), gate_of(output, h.now)},
                {&h, &*c}))
          return cell;
      }
  }
  return std::nullopt;
}

/// The candidate is f(x * W + reset * (h * U)), or f(x * W + (reset * h) * U).
std::optional<LoopCell> gru_with(Tensor update, Tensor candidate, const Carry& h) {
  const auto [function, sum, shift] = activation_in(candidate);
  const std::optional<Terms> terms = terms_of(sum, shift);
  if (!terms) return std::nullopt;
  if (terms->others.empty()) {
    Tensor reset;
    for (const Projection& projection : terms->projections)
      if (const Tensor factor = cofactor(projection.input, h.now)) reset = factor;
    const auto is_state = [&](Tensor state) { return reset && cofactor(state, h.now) == reset; };
    return cell_of(CellKind::gru, {gate_of(update, h.now), gate_of(reset, h.now), gate_from(function, terms, is_state)},
                   {&h});
  }
  if (terms->others.size() != 1 || terms->projections.size() != 1) return std::nullopt;
  const Projection& x = terms->projections[0];
  for (const auto& [reset, product] : both_ways(terms->others[0], F::mul)) {
    const std::optional<Terms> inner = terms_of(product);
    if (!inner || !inner->others.empty() || inner->projections.size() != 1 || inner->projections[0].input != h.now)
      continue;
    const Projection& state = inner->projections[0];
    const Gate gate{function,
                    x.input,
                    {x.kernel, state.kernel, sum_of(x.bias, terms->constant), sum_of(state.bias, inner->constant)}};
    return cell_of(CellKind::gru, {gate_of(update, h.now), gate_of(reset, h.now), gate}, {&h}, true);
  }
  return std::nullopt;
}

/// h' = update * h + (1 - update) * candidate.
std::optional<LoopCell> find_gru(const Carry& h) {
  for (const auto& [kept, added] : both_ways(h.next, F::add))
    for (const auto& [rest, candidate] : both_ways(added, F::mul))
      if (const Tensor update = cofactor(kept, h.now);
          rest->is(F::sub) && rest->inputs[0]->number() == 1 && rest->inputs[1] == update)
        return gru_with(update, candidate, h);
  return std::nullopt;
}

}  // namespace

std::optional<LoopCell> find_cell(const Carry& hidden, const std::vector<Carry>& carries) {
  if (hidden.now == hidden.initial || !is_real(hidden.now->type) || hidden.now->rank() != 2) return std::nullopt;
  if (auto cell = find_layer(hidden, carries)) return cell;
  if (auto cell = find_lstm(hidden, carries)) return cell;
  if (auto cell = find_gru(hidden)) return cell;
  return cell_of(CellKind::rnn, {gate_of(hidden.next, hidden.now)}, {&hidden});
}

}  // namespace constshape::tool::ir
