#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/primitives/int8_cell.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

/// One step of an int8 layer. Its functions are those of `FloatCell`.
class Int8Cell {
 public:
  using Values = std::vector<double>;

  explicit Int8Cell(const Call& call) : call_(call), o_(call.options<RecurrentOp::Options>()), record_{call.record} {}

  double zero() const { return record_.zero_point(CellSide::hidden); }

  double kept(std::size_t which, std::size_t index, std::size_t total) const {
    if (which == 1) return state(total).cells()[index];
    return static_cast<std::int8_t>(state(total).hidden()[index] + as_int8(zero()));
  }
  void keep(std::size_t which, std::size_t index, std::size_t total, double value) const {
    if (which == 1)
      state(total).cells()[index] = static_cast<std::int16_t>(value);
    else
      state(total).hidden()[index] = static_cast<std::uint8_t>(as_int8(value) - as_int8(zero()));
  }

  void advance(const Values& x, Values& hidden, Values& cell) const {
    const std::vector<GateTerms> from_input = terms(CellSide::input, x);
    std::vector<GateTerms> from_hidden = terms(CellSide::hidden, hidden);
    if (o_.cell == Cell::gru_reset_before) {
      Values reset = hidden;
      for (std::size_t u = 0; u < hidden.size(); ++u)
        reset[u] = record_.reset(from_input[u], from_hidden[u], as_int8(hidden[u]));
      const std::vector<GateTerms> from_reset = terms(CellSide::hidden, reset);
      for (std::size_t u = 0; u < hidden.size(); ++u) from_hidden[u].of[2] = from_reset[u].of[2];
    }
    for (std::size_t u = 0; u < hidden.size(); ++u) {
      auto memory = static_cast<std::int16_t>(cell[u]);
      hidden[u] = next(from_input[u], from_hidden[u], as_int8(hidden[u]), memory);
      cell[u] = memory;
    }
  }

 private:
  Int8Kept state(std::size_t total) const { return {call_.state, o_.cell, static_cast<int>(total)}; }

  std::int8_t next(const GateTerms& x, const GateTerms& h, std::int8_t hidden, std::int16_t& cell) const {
    switch (o_.cell) {
      case Cell::lstm: return record_.lstm(x, h, cell);
      case Cell::gru: return record_.gru<true>(x, h, hidden);
      case Cell::gru_reset_before: return record_.gru<false>(x, h, hidden);
      default: return record_.rnn(x, h);
    }
  }

  /// For each unit.
  std::vector<GateTerms> terms(CellSide side, const Values& operand) const {
    const std::int8_t* weight =
        call_.int8_values + offset_of(call_.node, side == CellSide::input ? Role::weight : RecurrentOp::recurrent);
    const int rows = gates_of(o_.cell) * o_.units;
    std::vector<GateTerms> all(static_cast<std::size_t>(o_.units));
    for (int row = 0; row < rows; ++row) {
      std::int32_t sum = record_.bias(side, row, rows, RecurrentOp::biases(call_.node));
      for (const double element : operand) sum += *weight++ * (as_int8(element) - record_.zero_point(side));
      all[static_cast<std::size_t>(row % o_.units)].of[row / o_.units] = record_.term(side, row / o_.units, sum);
    }
    return all;
  }

  const Call& call_;
  RecurrentOp::Options o_;
  RecurrentRecord record_;
};

}  // namespace constshape::reference::detail
