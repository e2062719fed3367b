#pragma once

// Recurrent layers, with units along the lanes. The inputs of several steps are multiplied at once. What is left for
// each step is one chain that starts from the last step's state, so a small layer's time is that chain's latency.

#include <constshape/backends/cpu/float32/packed_matrix.hpp>
#include <constshape/primitives/recurrence.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

constexpr bool suits_gate_vectors(const Recurrence& g) { return !is_long_product(larger(g.features, g.units)); }

template <class K>
class RecurrenceKernel : public Kernel {
  using Target = ForTarget<K>;
  static constexpr Recurrence g = K::value();
  static constexpr int width = lanes_for(g.units);
  using V = Floats<width>;

  static constexpr int states = states_of(g.cell);
  static constexpr int gates = gates_of(g.cell);
  static constexpr int gate = divide_up(g.units, width);  ///< The vectors of one.
  static constexpr int all_gates = gates * gate;
  static constexpr int early_gates = g.cell == Cell::gru_reset_before ? 2 * gate : all_gates;
  static constexpr auto rows = static_cast<int>(smaller(g.steps, has_many_registers ? 4 : 2));
  static constexpr auto chunk = static_cast<int>(smaller(g.steps, 16));

  static constexpr bool halves_gates = g.gate_activation.kind == ActivationKind::sigmoid;
  using Math = Recurrence::Activations<Target, halves_gates>;

  using FromInput = PackedMatrix<width, g.features, all_gates, rows>;
  using FromState = PackedMatrix<width, g.units, early_gates, 1>;
  using FromReset = PackedMatrix<width, g.units, gate, 1>;

  // Where the packed floats start. The biases are those of all gates, and then a GRU's for its recurrent candidate.
  static constexpr std::ptrdiff_t input_at = (all_gates + gate) * width;
  static constexpr std::ptrdiff_t state_at = input_at + FromInput::floats;
  static constexpr std::ptrdiff_t reset_at = state_at + FromState::floats;

  struct Work {
    float projected[chunk][all_gates][width];
    float sums[all_gates][width];
    float states[2][gate * width];  ///< The second is an LSTM's cell state, or a GRU's state after its reset.
  };

 public:
  static constexpr const char* name = "recurrence";
  static constexpr int tasks = g.batch;
  static constexpr std::int64_t scratch_bytes = sizeof(Work);
  static constexpr std::int64_t packed_bytes = (reset_at + (early_gates < all_gates ? FromReset::floats : 0)) * 4;

  static void pack(const Operands& io, std::byte* bytes) {
    constexpr std::ptrdiff_t columns = std::ptrdiff_t{gates} * g.units;
    const auto at = [&](const float* matrix, int term, int column) {
      const int unit = column % (gate * width);
      const int which = column / (gate * width);
      const bool is_gate = g.cell != Cell::rnn && which != 2;
      return unit < g.units ? matrix[term * columns + (which * g.units + unit)] * (halves_gates && is_gate ? 0.5F : 1)
                            : 0;
    };
    auto* const to = reinterpret_cast<float*>(bytes);
    const float* const recurrent = io.weights + g.features * columns;
    for (int column = 0; column < all_gates * width; ++column) {
      const bool apart = g.cell == Cell::gru && column >= 2 * gate * width;
      if constexpr (g.biases > 0) to[column] = at(io.biases, 0, column);
      if constexpr (g.biases > 1) to[column + (apart ? gate * width : 0)] += at(recurrent, g.units, column);
    }
    FromInput::pack(to + input_at, [&](int term, int column) { return at(io.weights, term, column); });
    FromState::pack(to + state_at, [&](int term, int column) { return at(recurrent, term, column); });
    if constexpr (early_gates < all_gates)
      FromReset::pack(to + reset_at,
                      [&](int term, int column) { return at(recurrent, term, early_gates * width + column); });
  }

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;
    for (int row = share.tasks.first; row < share.tasks.end; ++row)
      run_row(g.batch == 1 ? 0 : row, io, reinterpret_cast<const float*>(share.packed),
              *reinterpret_cast<Work*>(share.scratch));
  }

 private:
  /// Calls `visit(first unit, Count<units>)` for each vector of a gate.
  CONSTSHAPE_DETAIL_INLINE static void each_vector(const auto& visit) { in_pieces<g.units, width>(visit); }

  CONSTSHAPE_DETAIL_INLINE static void run_row(int index, const Operands& io, const float* packed, Work& work) {
    const Recurrence::Row row = Recurrence::row_of<Target>(index, io);
    CONSTSHAPE_DETAIL_UNROLL
    for (int which = 0; which < states; ++which)
      each_vector([&]<int Units>(int u, Count<Units>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        V first{};
        if constexpr (g.first != FirstState::zeros)
          first = load<V, 1, Units>(Recurrence::first_state<Target>(which, index, io) + u);
        store<1>(work.states[which] + u, first);
      });
    int skips = 0;
    if constexpr (g.skipped > 0) {
      std::uint32_t& so_far = *Recurrence::skipped_so_far<Target>(index, io);
      so_far += static_cast<std::uint32_t>(skips = Recurrence::left_to_skip(g.skipped, so_far, g.steps));
    }

    // A lone step need not wait for that copy.
    const float* hidden = work.states[0];
    if constexpr (g.steps == 1 && g.first != FirstState::zeros) hidden = Recurrence::first_state<Target>(0, index, io);

    in_pieces<g.steps, chunk>([&]<int Steps>(int first, Count<Steps>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      project<Steps>(row.input + g.time_of(first) * g.in_step, packed, work);
      for (int turn = first; turn < first + Steps; ++turn) {
        if (turn >= skips) step(work.projected[turn - first], hidden, packed, work);
        put<g.out_unit>(row.output + g.time_of(turn) * g.out_step, work.states[0]);
      }
    });

    CONSTSHAPE_DETAIL_UNROLL
    for (int which = 0; which < states; ++which) {
      put<1>(which == 0 ? row.hidden : row.cell, work.states[which]);
      if constexpr (g.first == FirstState::kept)
        put<1>(Recurrence::kept_state<Target>(which, index, io), work.states[which]);
    }
  }

  template <int Stride>
  CONSTSHAPE_DETAIL_INLINE static void put(float* to, const float* state) {
    each_vector([&]<int Units>(int u, Count<Units>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      store<Stride, V, Units>(to + std::ptrdiff_t{u} * Stride, load<V>(state + u));
    });
  }

  template <int Steps>
  CONSTSHAPE_DETAIL_INLINE static void project(const float* input, const float* packed, Work& work) {
    constexpr int stride = g.backwards != 0 ? -g.in_step : g.in_step;
    in_pieces<Steps, rows>([&]<int Rows>(int first, Count<Rows>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      FromInput::template multiply<Rows, stride, g.in_feature>(
          packed + input_at, input + std::ptrdiff_t{first} * stride,
          [&](int /*row*/, int v)
              CONSTSHAPE_DETAIL_INLINE_LAMBDA { return load<V>(packed + std::ptrdiff_t{v} * width); },
          [&](int row, int v, V sum)
              CONSTSHAPE_DETAIL_INLINE_LAMBDA { store<1>(work.projected[first + row][v], sum); });
    });
  }

  CONSTSHAPE_DETAIL_INLINE static void step(const float (*projected)[width], const float* hidden, const float* packed,
                                            Work& work) {
    const auto add_products = [&]<class Matrix, int First>(const float* weights,
                                                           const float* state) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      Matrix::template multiply<1, 0, 1>(
          weights, state,
          [&](int /*row*/, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
            const bool apart = g.cell == Cell::gru && v >= 2 * gate;
            return load<V>(apart ? packed + std::ptrdiff_t{v + gate} * width : projected[First + v]);
          },
          [&](int /*row*/, int v, V sum) CONSTSHAPE_DETAIL_INLINE_LAMBDA { store<1>(work.sums[First + v], sum); });
    };
    add_products.template operator()<FromState, 0>(packed + state_at, hidden);
    if constexpr (early_gates < all_gates) {
      for (int v = 0; v < gate; ++v)
        store<1>(work.states[1] + v * width,
                 Math::gate(load<V>(work.sums[gate + v])) * load<V>(work.states[0] + v * width));
      add_products.template operator()<FromReset, early_gates>(packed + reset_at, work.states[1]);
    }
    for (int v = 0; v < gate; ++v) {
      GateSums<V> sums;
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < gates; ++i) sums.of[i] = load<V>(work.sums[i * gate + v]);
      if constexpr (g.cell == Cell::gru) {
        sums.of[3] = sums.of[2];
        sums.of[2] = load<V>(projected[2 * gate + v]);
      }
      V cell{};
      if constexpr (g.cell == Cell::lstm) cell = load<V>(work.states[1] + v * width);
      store<1>(work.states[0] + v * width,
               Recurrence::advance<Target, Math>(sums, load<V>(work.states[0] + v * width), cell));
      if constexpr (g.cell == Cell::lstm) store<1>(work.states[1] + v * width, cell);
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
