#pragma once

// Recurrent layers. The gates lie side by side in each row of the weights: for an LSTM input, forget, candidate and
// output, and for a GRU update, reset and candidate.

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/primitives/pointwise.hpp>
#include <constshape/primitives/team.hpp>

#include <cstdint>

namespace constshape::detail {

/// What is the same in float and in int8. The second and third outputs are (batch, units): the hidden state, and an
/// LSTM's cell state or a GRU's room for its reset state.
struct RecurrentLoops {
  Cell cell = Cell::lstm;
  FirstState first = FirstState::zeros;
  int batch = 1;
  int steps = 1;
  int features = 1;
  int units = 1;
  int backwards = 0;
  int skipped = 0;  ///< Steps at the start of a stream, which hold no part of the clip and leave the state as it is.

  // Strides.
  int in_batch = 0;
  int in_step = 0;
  int in_feature = 0;
  int out_batch = 0;
  int out_step = 0;  ///< 0 if only the last step is kept.
  int out_unit = 0;

  constexpr int tasks() const { return batch; }
  constexpr int width() const { return units; }
  CONSTSHAPE_DETAIL_FORMULA constexpr int time_of(int turn) const { return backwards != 0 ? steps - 1 - turn : turn; }
};

/// The sums of one unit's gates, or of a vector of units. A GRU that resets after its product keeps the recurrent part
/// of its candidate apart, as the last.
template <class V>
struct GateSums {
  V of[4]{};

  CONSTSHAPE_DETAIL_FORMULA void operator+=(const GateSums& other) {
    CONSTSHAPE_DETAIL_UNROLL
    for (int gate = 0; gate < 4; ++gate) of[gate] += other.of[gate];
  }
};

/// Its state, if it keeps it, is the hidden state, any cell state, and for each row the steps that it has skipped.
struct Recurrence : RecurrentLoops {
  int biases = 0;  ///< 0, 1 or 2. The second follows the recurrent weights.
  Activation activation;
  Activation gate_activation;
  float cell_clip = 0;

  /// Where a row's tensors lie.
  struct Row {
    const float* input;
    float* output;
    float* hidden;
    float* cell;
  };

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static Row row_of(int row, const Operands& io) {
    constexpr Recurrence g = K::value();
    return {io.in() + row * g.in_batch, io.out() + row * g.out_batch, io.out(1) + row * g.units,
            has_third_tensor(g.cell) ? io.out(2) + row * g.units : nullptr};
  }

  /// Where a row's hidden state (0) or cell state (1) lies before the first step. Null stands for zeros.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static const float* first_state(int which, int row, const Operands& io) {
    constexpr Recurrence g = K::value();
    if constexpr (g.first == FirstState::zeros) return nullptr;
    return g.first == FirstState::given ? io.in(1 + which) + row * g.units : kept_state<K>(which, row, io);
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static float* kept_state(int which, int row, const Operands& io) {
    constexpr Recurrence g = K::value();
    return io.kept() + (which * g.batch + row) * g.units;
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static std::uint32_t* skipped_so_far(int row, const Operands& io) {
    constexpr Recurrence g = K::value();
    return io.kept<std::uint32_t>() + (states_of(g.cell) * g.batch * g.units + row);
  }

  /// The new hidden state. `Math` has the functions `gate` and `squash`, and `cell` is used by an LSTM alone.
  template <class K, class Math, class V>
  CONSTSHAPE_DETAIL_FORMULA static V advance(const GateSums<V>& sums, V hidden, V& cell) {
    constexpr Recurrence g = K::value();
    if constexpr (g.cell == Cell::lstm) {
      cell = Math::gate(sums.of[1]) * cell + Math::gate(sums.of[0]) * Math::squash(sums.of[2]);
      if constexpr (g.cell_clip > 0) cell = clamp(cell, -g.cell_clip, g.cell_clip);
      return Math::gate(sums.of[3]) * Math::squash(cell);
    } else if constexpr (g.cell == Cell::rnn) {
      return Math::squash(sums.of[0]);
    } else {
      const V update = Math::gate(sums.of[0]);
      const V sum = g.cell == Cell::gru ? sums.of[2] + Math::gate(sums.of[1]) * sums.of[3] : sums.of[2];
      return update * hidden + (1.0F - update) * Math::squash(sum);
    }
  }

  /// A sigmoid is (1 + tanh(x / 2)) / 2 here. That is within 2e-7, and needs no maths library. If `Halved`, the sums of
  /// sigmoid gates are x / 2 already.
  template <class K, bool Halved = false>
  struct Activations {
    template <class V>
    CONSTSHAPE_DETAIL_FORMULA static V gate(V x) {
      constexpr Activation a = K::value().gate_activation;
      return apply<a.kind, Halved>(x, a.alpha, a.beta);
    }
    template <class V>
    CONSTSHAPE_DETAIL_FORMULA static V squash(V x) {
      constexpr Activation a = K::value().activation;
      return apply<a.kind, false>(x, a.alpha, a.beta);
    }

    template <ActivationKind Kind, bool IsHalf, class V>
    CONSTSHAPE_DETAIL_FORMULA static V apply(V x, [[maybe_unused]] float alpha, [[maybe_unused]] float beta) {
      if constexpr (Kind == ActivationKind::tanh)
        return rational_tanh(x);
      else if constexpr (Kind == ActivationKind::sigmoid)
        return 0.5F + 0.5F * rational_tanh(IsHalf ? x : 0.5F * x);
      else
        return activated<Kind>(x, alpha, beta);
    }
  };

  template <class K, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void cooperate(Team team, int task, const Operands& io) {
    constexpr Recurrence g = K::value();
    constexpr int units = g.units;
    constexpr int out_unit = g.out_unit;
    constexpr int states = states_of(g.cell);
    const Row row = row_of<K>(task, io);
    const int skips = g.skipped > 0 ? left_to_skip(g.skipped, *skipped_so_far<K>(task, io), g.steps) : 0;
    for (int which = 0; which < states; ++which) {
      const float* from = first_state<K>(which, task, io);
      team.each(units, [&](int u) { (which == 0 ? row.hidden : row.cell)[u] = from != nullptr ? from[u] : 0; });
    }
    for (int turn = 0; turn < g.steps; ++turn) {
      const float* x = row.input + g.time_of(turn) * g.in_step;
      float* y = row.output + g.time_of(turn) * g.out_step;
      if (turn < skips) {
        team.each(units, [&](int u) { y[u * out_unit] = 0; });
        continue;
      }
      if constexpr (g.cell == Cell::gru_reset_before)
        team.each(units, [&](int u) { row.cell[u] = reset_state<K>(u, x, row, io); });
      team.each(units, [&](int u) { y[u * out_unit] = next_state<K>(u, x, row, io); });
      team.each(units, [&](int u) { row.hidden[u] = y[u * out_unit]; });
    }
    if constexpr (g.first == FirstState::kept)
      for (int which = 0; which < states; ++which)
        team.copy(kept_state<K>(which, task, io), which == 0 ? row.hidden : row.cell, units);
    if constexpr (g.skipped > 0)
      team.each(1, [&](int /*only*/) { *skipped_so_far<K>(task, io) += static_cast<std::uint32_t>(skips); });
  }

  CONSTSHAPE_DETAIL_FORMULA static constexpr int left_to_skip(int skipped, std::uint32_t so_far, int steps) {
    const int left = so_far < static_cast<std::uint32_t>(skipped) ? skipped - static_cast<int>(so_far) : 0;
    return left < steps ? left : steps;
  }

 private:
  /// The products of `Terms` values with the gates from `First` to `End - 1`, for the unit that `weights` starts at.
  template <class K, int Terms, int Stride, int First, int End>
  CONSTSHAPE_DETAIL_FORMULA static GateSums<float> products(const float* values, const float* weights) {
    constexpr Recurrence g = K::value();
    ProductSum<GateSums<float>, Terms> sum;
    CONSTSHAPE_DETAIL_UNROLL_BY(4, 4)
    for (int i = 0; i < Terms; ++i) {
      GateSums<float> terms{{-0.0F, -0.0F, -0.0F, -0.0F}};  // Adding these costs nothing.
      CONSTSHAPE_DETAIL_UNROLL
      for (int gate = First; gate < End; ++gate)
        terms.of[gate] = values[i * Stride] * weights[(i * gates_of(g.cell) + gate) * g.units];
      sum.add(terms);
    }
    return sum.total();
  }

  /// For those gates: the input's products and bias, plus those of the state `h`.
  template <class K, int First, int End>
  CONSTSHAPE_DETAIL_FORMULA static GateSums<float> gate_sums(int u, const float* x, const float* h,
                                                             const Operands& io) {
    constexpr Recurrence g = K::value();
    constexpr int columns = gates_of(g.cell) * g.units;
    const float* recurrent = io.weights + (g.features * columns + u);
    GateSums<float> sums = products<K, g.features, g.in_feature, First, End>(x, io.weights + u);
    GateSums<float> others = products<K, g.units, 1, First, End>(h, recurrent);
    CONSTSHAPE_DETAIL_UNROLL
    for (int gate = First; gate < End; ++gate) {
      if constexpr (g.biases > 0) sums.of[gate] += io.biases[gate * g.units + u];
      if constexpr (g.biases > 1) others.of[gate] += recurrent[g.units * columns + gate * g.units];
      sums.of[g.cell == Cell::gru && gate == 2 ? 3 : gate] += others.of[gate];
    }
    return sums;
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static float reset_state(int u, const float* x, const Row& row, const Operands& io) {
    return Activations<K>::gate(gate_sums<K, 1, 2>(u, x, row.hidden, io).of[1]) * row.hidden[u];
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static float next_state(int u, const float* x, const Row& row, const Operands& io) {
    constexpr Cell cell = K::value().cell;
    GateSums<float> sums = gate_sums<K, 0, (cell == Cell::gru_reset_before ? 1 : gates_of(cell))>(u, x, row.hidden, io);
    if constexpr (cell == Cell::gru_reset_before) sums.of[2] = gate_sums<K, 2, 3>(u, x, row.cell, io).of[2];
    float unused = 0;
    return advance<K, Activations<K>>(sums, row.hidden[u], cell == Cell::lstm ? row.cell[u] : unused);
  }
};

}  // namespace constshape::detail
