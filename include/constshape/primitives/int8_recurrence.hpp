#pragma once

// Recurrent layers in int8. Each matrix has a row for each unit of each gate, and the input's matrix comes first.

#include <constshape/primitives/int8_cell.hpp>
#include <constshape/primitives/recurrence.hpp>

#include <cstdint>

namespace constshape::detail {

struct Int8Recurrence : RecurrentLoops {
  int biases = 0;  ///< 0, 1 or 2.

  CONSTSHAPE_DETAIL_FORMULA constexpr int rows() const { return gates_of(cell) * units; }
  /// The length of a row.
  CONSTSHAPE_DETAIL_FORMULA constexpr int depth(CellSide side) const {
    return side == CellSide::input ? features : units;
  }
  /// Of the elements that a row meets.
  CONSTSHAPE_DETAIL_FORMULA constexpr int stride(CellSide side) const {
    return side == CellSide::input ? in_feature : 1;
  }
  /// Where a row starts in the layer's int8 values.
  CONSTSHAPE_DETAIL_FORMULA constexpr int row_start(CellSide side, int row) const {
    return (side == CellSide::input ? 0 : rows() * features) + row * depth(side);
  }

  /// Adds the products of `Length` elements that lie `Stride` apart to the sums of rows that lie `Apart` apart.
  struct PlainRows {
    template <CellSide S, int Length, int Stride, int Apart, int Rows>
    CONSTSHAPE_DETAIL_FORMULA static void add(std::int32_t (&sums)[Rows], const std::int8_t* operand,
                                              const std::int8_t* weights, std::int32_t zero_point) {
      for (int i = 0; i < Length; ++i) {
        const auto x = static_cast<std::int16_t>(operand[i * Stride] - zero_point);
        CONSTSHAPE_DETAIL_UNROLL
        for (int row = 0; row < Rows; ++row) sums[row] += x * weights[row * Apart + i];
      }
    }
  };

  /// Works out a unit's terms when they are asked for, from the weights where they lie.
  template <class K, class Rows = PlainRows>
  struct UnitByUnit {
    const Operands& io;

    /// A function that gives a unit's terms for the gates from `First` to `End - 1`.
    template <CellSide S, int First, int End>
    CONSTSHAPE_DETAIL_FORMULA auto terms(const std::int8_t* operand) const {
      return [operand, record = RecurrentRecord{io.records.head}, weights = io.int8_values](int u) {
        constexpr Int8Recurrence g = K::value();
        std::int32_t sums[End - First];
        CONSTSHAPE_DETAIL_UNROLL
        for (int gate = First; gate < End; ++gate)
          sums[gate - First] = record.bias(S, gate * g.units + u, g.rows(), g.biases);
        Rows::template add<S, g.depth(S), g.stride(S), g.units * g.depth(S)>(
            sums, operand, weights + g.row_start(S, First * g.units + u), record.zero_point(S));
        GateTerms all;
        CONSTSHAPE_DETAIL_UNROLL
        for (int gate = First; gate < End; ++gate) all.of[gate] = record.term(S, gate, sums[gate - First]);
        return all;
      };
    }
  };

  template <class K, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void cooperate(Team team, int task, const Operands& io) {
    run_row<K>(team, UnitByUnit<K>{io}, task, io);
  }

  /// Takes one row of the batch through its steps. `products` is a back end's own form of `UnitByUnit`.
  template <class K, class Team, class Products>
  CONSTSHAPE_DETAIL_FORMULA static void run_row(Team team, const Products& products, int row, const Operands& io) {
    constexpr Int8Recurrence g = K::value();
    constexpr int units = g.units;
    constexpr int out_unit = g.out_unit;
    constexpr bool keeps = g.first == FirstState::kept;
    constexpr bool has_cells = g.cell == Cell::lstm;
    const auto zero = static_cast<std::int8_t>(RecurrentRecord{io.records.head}.zero_point(CellSide::hidden));
    const Int8Kept kept{io.state, g.cell, g.batch * units};
    const int first = row * units;
    std::int8_t* const hidden = io.out<std::int8_t>(1) + first;
    const int skips = g.skipped > 0 ? Recurrence::left_to_skip(g.skipped, kept.skipped()[row], g.steps) : 0;

    team.each(units, [&](int u) {
      hidden[u] = keeps ? static_cast<std::int8_t>(kept.hidden()[first + u] + zero) : zero;
      if constexpr (has_cells) io.out<std::int16_t>(2)[first + u] = keeps ? kept.cells()[first + u] : std::int16_t{0};
    });
    for (int turn = 0; turn < g.steps; ++turn) {
      std::int8_t* const y = io.out<std::int8_t>() + (row * g.out_batch + g.time_of(turn) * g.out_step);
      if (turn < skips) {
        team.each(units, [&](int u) { y[u * out_unit] = zero; });
        continue;
      }
      step<K>(team, products, io.in<std::int8_t>() + (row * g.in_batch + g.time_of(turn) * g.in_step), y, first, io);
      team.each(units, [&](int u) { hidden[u] = y[u * out_unit]; });
    }
    if constexpr (keeps)
      team.each(units, [&](int u) {
        kept.hidden()[first + u] = static_cast<std::uint8_t>(hidden[u] - zero);
        if constexpr (has_cells) kept.cells()[first + u] = io.out<std::int16_t>(2)[first + u];
      });
    if constexpr (g.skipped > 0)
      team.each(1, [&](int /*only*/) { kept.skipped()[row] += static_cast<std::uint32_t>(skips); });
  }

 private:
  /// `first` is where the row starts in the layer's later tensors.
  template <class K, class Team, class Products>
  CONSTSHAPE_DETAIL_FORMULA static void step(Team team, const Products& products, const std::int8_t* x, std::int8_t* y,
                                             int first, const Operands& io) {
    constexpr Int8Recurrence g = K::value();
    constexpr Cell cell = g.cell;
    constexpr int out_unit = g.out_unit;
    const RecurrentRecord record{io.records.head};
    const std::int8_t* const hidden = io.out<std::int8_t>(1) + first;
    if constexpr (cell == Cell::gru_reset_before) {
      std::int8_t* const reset = io.out<std::int8_t>(2) + first;
      const auto reset_input = products.template terms<CellSide::input, 1, 2>(x);
      const auto reset_hidden = products.template terms<CellSide::hidden, 1, 2>(hidden);
      team.each(g.units, [&](int u) { reset[u] = record.reset(reset_input(u), reset_hidden(u), hidden[u]); });
      const auto update_input = products.template terms<CellSide::input, 0, 1>(x);
      const auto update_hidden = products.template terms<CellSide::hidden, 0, 1>(hidden);
      const auto candidate_input = products.template terms<CellSide::input, 2, 3>(x);
      const auto candidate_hidden = products.template terms<CellSide::hidden, 2, 3>(reset);
      team.each(g.units, [&](int u) {
        y[u * out_unit] = record.gru<false>({{update_input(u).of[0], 0, candidate_input(u).of[2]}},
                                            {{update_hidden(u).of[0], 0, candidate_hidden(u).of[2]}}, hidden[u]);
      });
    } else {
      const auto from_input = products.template terms<CellSide::input, 0, gates_of(cell)>(x);
      const auto from_hidden = products.template terms<CellSide::hidden, 0, gates_of(cell)>(hidden);
      team.each(g.units, [&](int u) {
        if constexpr (cell == Cell::lstm)
          y[u * out_unit] = record.lstm(from_input(u), from_hidden(u), io.out<std::int16_t>(2)[first + u]);
        else if constexpr (cell == Cell::gru)
          y[u * out_unit] = record.gru<true>(from_input(u), from_hidden(u), hidden[u]);
        else
          y[u * out_unit] = record.rnn(from_input(u), from_hidden(u));
      });
    }
  }
};

}  // namespace constshape::detail
