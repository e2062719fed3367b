#pragma once

// Networks with state and recurrent layers, for each engine to run against the reference.

#include "support/against_reference.hpp"

namespace test {

/// Reads a state after its update, swaps two, and keeps one that the plan lays out in another order.
constexpr cs::Tensors remembering(cs::Tensor x) {
  const cs::Tensor last = cs::state("last", x, cs::shape_of(x));
  const cs::Tensor older = cs::state("older", x, cs::shape_of(x));
  const cs::Tensor runs = cs::state("runs", x, cs::Nc<1, 3>{}, cs::Element::int32);
  cs::update_state(last, cs::tanh(x + older));
  cs::update_state(older, last);
  cs::update_state(runs, runs + 1);
  return {last - older, runs};
}
using Remembering = cs::Network<remembering, cs::Ncw<2, 3, 5>>;

constexpr cs::Tensor stacked(cs::Tensor x) {
  x = cs::lstm("a", x, cs::TorchGates{}, {.units = 19, .stateful = true, .cell_clip = 0.4F});
  x = cs::gru("b", x, cs::KerasGates{}, {.units = 8, .direction = cs::Direction::both});
  x = cs::gru("c", x, cs::KerasResetBefore{},
              {.units = 5, .stateful = true, .gate_activation = cs::CellActivation::hard_sigmoid_fifth});
  return cs::rnn("d", x, cs::OnnxGates{}, {.units = 3, .last_only = true, .activation = cs::CellActivation::relu});
}

/// Time is first, as in PyTorch.
constexpr cs::Tensors from_given(cs::Tensor x, cs::Tensor h, cs::Tensor c) {
  const auto [y, hidden, cell] =
      cs::lstm("a", x, h, c, cs::KerasGates{}, {.units = 3, .time = cs::axis(0), .direction = cs::Direction::both});
  const auto [z, last] = cs::gru("b", y, hidden, cs::OnnxGates{}, {.units = 6, .time = cs::axis(0), .bias = false});
  return {z, last, cell};
}

constexpr cs::Tensor one_step(cs::Tensor x) {
  return cs::lstm("a", cs::gru("b", x, cs::TorchGates{}, {.units = 70, .stateful = true}), cs::KerasGates{},
                  {.units = 40, .stateful = true});
}

template <template <class...> class Engine>
void check_state_and_recurrence() {
  check_against_reference<Engine, Remembering>(1e-5, 4);
  check_against_reference<Engine, cs::Network<stacked, cs::Ncw<2, 4, 27>>>(2e-5, 3);
  check_against_reference<Engine, cs::Network<from_given, cs::Shape<4, 3, 2>, cs::Shape<3, 6>, cs::Shape<3, 6>>>(2e-5);
  check_against_reference<Engine, cs::Network<one_step, cs::Nc<1, 33>>>(2e-5, 4);
  check_against_reference<Engine, cs::Network<one_step, cs::Nc<11, 5>>>(2e-5);
}

}  // namespace test
