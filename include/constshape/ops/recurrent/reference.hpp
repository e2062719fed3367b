#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/recurrent/int8_reference.hpp>
#include <constshape/ops/recurrent/layer.hpp>
#include <constshape/primitives/dispatch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

/// One step of a float layer.
class FloatCell {
 public:
  using Values = std::vector<double>;

  explicit FloatCell(const Call& call)
      : call_(call), o_(call.options<RecurrentOp::Options>()), units_(static_cast<std::size_t>(o_.units)) {}

  /// What stands for 0 in the hidden state.
  static double zero() { return 0; }

  // `which` is 0 for the hidden state and 1 for the cell state, each of `total` values.
  double kept(std::size_t which, std::size_t index, std::size_t total) const {
    return double{static_cast<float*>(call_.state)[which * total + index]};
  }
  void keep(std::size_t which, std::size_t index, std::size_t total, double value) const {
    static_cast<float*>(call_.state)[which * total + index] = static_cast<float>(value);
  }

  void advance(const Values& x, Values& hidden, Values& cell) const {
    const Values from_input = affine(x, Role::weight, Role::bias);
    Values from_state = affine(hidden, RecurrentOp::recurrent, RecurrentOp::hidden_bias);
    const auto sum = [&](std::size_t gate, std::size_t u) {
      return from_input[gate * units_ + u] + from_state[gate * units_ + u];
    };
    const auto gate = [&](std::size_t which, std::size_t u) { return apply(o_.gate_activation, sum(which, u)); };
    if (o_.cell == Cell::gru_reset_before) {
      Values reset = hidden;
      for (std::size_t u = 0; u < units_; ++u) reset[u] *= gate(1, u);
      reset = affine(reset, RecurrentOp::recurrent, RecurrentOp::hidden_bias);
      for (std::size_t i = 2 * units_; i < 3 * units_; ++i) from_state[i] = reset[i];
    }
    for (std::size_t u = 0; u < units_; ++u) {
      if (o_.cell == Cell::lstm) {
        cell[u] = gate(1, u) * cell[u] + gate(0, u) * apply(o_.activation, sum(2, u));
        if (o_.cell_clip > 0) cell[u] = std::clamp(cell[u], -double{o_.cell_clip}, double{o_.cell_clip});
        hidden[u] = gate(3, u) * apply(o_.activation, cell[u]);
      } else if (o_.cell == Cell::rnn) {
        hidden[u] = apply(o_.activation, sum(0, u));
      } else {
        if (o_.cell == Cell::gru) from_state[2 * units_ + u] *= gate(1, u);
        hidden[u] = gate(0, u) * hidden[u] + (1 - gate(0, u)) * apply(o_.activation, sum(2, u));
      }
      // The states are float, so a sequence gives the same values however it is cut into runs.
      hidden[u] = double{static_cast<float>(hidden[u])};
      cell[u] = double{static_cast<float>(cell[u])};
    }
  }

 private:
  static double apply(const Activation& activation, double x) {
    return double{activate(activation, static_cast<float>(x))};
  }

  Values affine(const Values& x, Role weights, Role bias) const {
    Values sums(static_cast<std::size_t>(gates_of(o_.cell)) * units_);
    for (std::size_t column = 0; column < sums.size(); ++column) {
      sums[column] = double{call_.values(bias, column, 0)};
      for (std::size_t i = 0; i < x.size(); ++i)
        sums[column] += x[i] * double{call_.values.find(weights)[i * sums.size() + column]};
    }
    return sums;
  }

  const Call& call_;
  RecurrentOp::Options o_;
  std::size_t units_;
};

/// Takes one row of the batch through all its steps. `states` are its hidden and cell states, before and after.
void run_steps(const Call& call, const auto& cell, Array& out, std::int64_t row, std::int64_t skips,
               FloatCell::Values (&states)[2]) {
  const auto o = call.options<RecurrentOp::Options>();
  const int features = first_of(call.node.axes);
  const std::int64_t steps = o.time < 0 ? 1 : call.in().shape[o.time];
  for (std::int64_t turn = 0; turn < steps; ++turn) {
    Index at;
    if (o.batch >= 0) at[o.batch] = row;
    if (o.time >= 0) at[o.time] = o.backwards != 0 ? steps - 1 - turn : turn;
    FloatCell::Values x;
    for_each_along(call.in().shape, call.node.axes, at, [&](const Index& from) { x.push_back(call.in()[from]); });
    if (turn >= skips) cell.advance(x, states[0], states[1]);
    for (at[features] = 0; o.last_only == 0 && at[features] < o.units; ++at[features])
      out[at] = turn < skips ? cell.zero() : states[0][static_cast<std::size_t>(at[features])];
  }
}

void run_rows(const Call& call, const auto& cell, Array& out) {
  const auto o = call.options<RecurrentOp::Options>();
  const auto units = static_cast<std::size_t>(o.units);
  const auto count = static_cast<std::size_t>(states_of(o.cell));
  const auto rows = static_cast<std::size_t>(o.batch < 0 ? 1 : call.in().shape[o.batch]);
  const std::int64_t steps = o.time < 0 ? 1 : call.in().shape[o.time];
  Array* const last = call.tensors + call.id + 1;
  for (std::size_t row = 0; row < rows; ++row) {
    FloatCell::Values states[2] = {FloatCell::Values(units, cell.zero()), FloatCell::Values(units)};
    for (std::size_t which = 0; which < count; ++which) {
      for (std::size_t u = 0; o.first == FirstState::kept && u < units; ++u)
        states[which][u] = cell.kept(which, row * units + u, rows * units);
      if (o.first == FirstState::given)
        std::copy_n(call.in(1 + static_cast<int>(which)).values.data() + row * units, units, states[which].begin());
    }
    std::int64_t skips = 0;
    if (o.skipped > 0) {
      // These counts end its state.
      std::uint32_t& so_far = (static_cast<std::uint32_t*>(call.state) + call.node.state - rows)[row];
      skips = std::clamp(o.skipped - std::int64_t{so_far}, std::int64_t{0}, steps);
      so_far += static_cast<std::uint32_t>(skips);
    }
    run_steps(call, cell, out, static_cast<std::int64_t>(row), skips, states);
    for (std::size_t which = 0; which < count; ++which) {
      std::copy_n(states[which].begin(), units, last[which].values.data() + row * units);
      for (std::size_t u = 0; o.first == FirstState::kept && u < units; ++u)
        cell.keep(which, row * units + u, rows * units, states[which][u]);
    }
  }
  if (o.last_only != 0) out.values = last->values;
}

inline void recur(const Call& call, Array& out) {
  if (call.in_int8)
    run_rows(call, Int8Cell(call), out);
  else
    run_rows(call, FloatCell(call), out);
}

inline const Reference recurrent_reference{RecurrentOp::id, recur};

}  // namespace constshape::reference::detail
