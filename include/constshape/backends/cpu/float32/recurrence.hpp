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

  static constexpr int gates = gates_of(g.cell);
  static constexpr int per_gate = divide_up(g.units, width);  ///< Vectors.
  static constexpr int all_gates = gates * per_gate;
  static constexpr int early_gates = g.cell == Cell::gru_reset_before ? 2 * per_gate : all_gates;

  // A task is some rows of the batch, which share each load of a weight. So do the steps of a chunk, or else those
  // rows.
  static constexpr int rows = divide_up(g.batch, divide_up(g.batch, has_many_registers ? 8 : 4));
  // With few features a chunk is short, to leave the cache to the recurrent weights.
  static constexpr auto chunk = static_cast<int>(smaller(g.steps, g.features <= 8 ? 4 : (rows > 1 ? 12 : 24)));
  static constexpr auto input_rows = static_cast<int>(g.steps == 1 ? rows : smaller(chunk, has_many_registers ? 6 : 4));

  static constexpr bool halves_gates = g.gate_activation.kind == ActivationKind::sigmoid;
  using Math = Recurrence::Activations<Target, halves_gates>;

  using FromInput = PackedMatrix<width, g.features, all_gates, input_rows>;
  using FromState = PackedMatrix<width, g.units, early_gates, rows>;
  using FromReset = PackedMatrix<width, g.units, per_gate, rows>;

  // Where the packed floats start. The biases are those of all gates, and then a GRU's for its recurrent candidate.
  static constexpr std::ptrdiff_t input_at = (all_gates + per_gate) * width;
  static constexpr std::ptrdiff_t state_at = input_at + FromInput::floats;
  static constexpr std::ptrdiff_t reset_at = state_at + FromState::floats;

  struct Work {
    float projected[rows][chunk][all_gates][width];
    float sums[rows][all_gates][width];
    float states[2][rows][per_gate * width];  ///< The second is an LSTM's cell state, or a GRU's state after its reset.
  };

 public:
  static constexpr const char* name = "recurrence";
  static constexpr int tasks = divide_up(g.batch, rows);
  static constexpr std::int64_t scratch_bytes = sizeof(Work);
  static constexpr std::int64_t packed_bytes = (reset_at + (early_gates < all_gates ? FromReset::floats : 0)) * 4;

  static void pack(const Operands& io, std::byte* bytes) {
    constexpr std::ptrdiff_t columns = std::ptrdiff_t{gates} * g.units;
    const auto at = [&](const float* matrix, int term, int column) {
      const int unit = column % (per_gate * width);
      const int which = column / (per_gate * width);
      const bool is_gate = g.cell != Cell::rnn && which != 2;
      return unit < g.units ? matrix[term * columns + (which * g.units + unit)] * (halves_gates && is_gate ? 0.5F : 1)
                            : 0;
    };
    auto* const to = reinterpret_cast<float*>(bytes);
    const float* const recurrent = io.weights + g.features * columns;
    for (int column = 0; column < all_gates * width; ++column) {
      const bool apart = g.cell == Cell::gru && column >= 2 * per_gate * width;
      if constexpr (g.biases > 0) to[column] = at(io.biases, 0, column);
      if constexpr (g.biases > 1) to[column + (apart ? per_gate * width : 0)] += at(recurrent, g.units, column);
    }
    FromInput::pack(to + input_at, [&](int term, int column) { return at(io.weights, term, column); });
    FromState::pack(to + state_at, [&](int term, int column) { return at(recurrent, term, column); });
    if constexpr (early_gates < all_gates)
      FromReset::pack(to + reset_at,
                      [&](int term, int column) { return at(recurrent, term, early_gates * width + column); });
  }

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;
    in_pieces<g.batch, rows>(share.tasks, [&]<int Rows>(int first, Count<Rows>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      run_rows<Rows>(tasks == 1 ? 0 : first, io, reinterpret_cast<const float*>(share.packed),
                     *reinterpret_cast<Work*>(share.scratch));
    });
  }

 private:
  static constexpr int padded_units = per_gate * width;

  /// Into `Work`, whose states fill whole vectors.
  CONSTSHAPE_DETAIL_INLINE static void get(float* state, const float* from) {
    in_pieces<g.units, width>([&]<int Units>(int u, Count<Units>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      store<1>(state + u, g.first == FirstState::zeros ? V{} : load<V, 1, Units>(from + u));
    });
  }

  template <int Stride>
  CONSTSHAPE_DETAIL_INLINE static void put(float* to, const float* state) {
    in_pieces<g.units, width>([&]<int Units>(int u, Count<Units>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      store<Stride, V, Units>(to + std::ptrdiff_t{u} * Stride, load<V>(state + u));
    });
  }

  template <int Rows>
  CONSTSHAPE_DETAIL_INLINE static void each_state(const auto& visit) {
    for (int r = 0; r < Rows; ++r) {
      visit(0, r);
      if constexpr (g.cell == Cell::lstm) visit(1, r);
    }
  }

  template <int Rows>
  CONSTSHAPE_DETAIL_INLINE static void run_rows(int top, const Operands& io, const float* packed, Work& work) {
    each_state<Rows>([&](int which, int r) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      get(work.states[which][r], Recurrence::first_state<Target>(which, top + r, io));
    });
    // A lone step need not wait for that copy.
    constexpr bool reads_first = g.steps == 1 && g.first != FirstState::zeros;
    const float* hidden = reads_first ? Recurrence::first_state<Target>(0, top, io) : work.states[0][0];

    int skips = 0;  // The rows of a stream have all skipped as many.
    for (int r = 0; g.skipped > 0 && r < Rows; ++r) {
      std::uint32_t& so_far = *Recurrence::skipped_so_far<Target>(top + r, io);
      skips = Recurrence::left_to_skip(g.skipped, so_far, g.steps);
      so_far += static_cast<std::uint32_t>(skips);
    }

    const Recurrence::Row row = Recurrence::row_of<Target>(top, io);
    in_pieces<g.steps, chunk>([&]<int Steps>(int first, Count<Steps>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      project<Rows, Steps>(row.input + std::ptrdiff_t{g.time_of(first)} * g.in_step, packed, work);
      for (int turn = first; turn < first + Steps; ++turn) {
        if (turn >= skips) step<Rows, (reads_first ? g.units : padded_units)>(turn - first, hidden, packed, work);
        for (int r = 0; r < Rows; ++r)
          put<g.out_unit>(row.output + (r * g.out_batch + g.time_of(turn) * g.out_step), work.states[0][r]);
      }
    });

    each_state<Rows>([&](int which, int r) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      put<1>((which == 0 ? row.hidden : row.cell) + std::ptrdiff_t{r} * g.units, work.states[which][r]);
      if constexpr (g.first == FirstState::kept)
        put<1>(Recurrence::kept_state<Target>(which, top + r, io), work.states[which][r]);
    });
  }

  template <int Rows, int Steps>
  CONSTSHAPE_DETAIL_INLINE static void project(const float* input, const float* packed, Work& work) {
    constexpr bool by_rows = g.steps == 1;
    constexpr int stride = by_rows ? g.in_batch : (g.backwards != 0 ? -g.in_step : g.in_step);
    for (int r = 0; r < (by_rows ? 1 : Rows); ++r)
      FromInput::template multiply<(by_rows ? Rows : Steps), stride, g.in_feature>(
          packed + input_at, input + std::ptrdiff_t{r} * g.in_batch,
          [&](int /*i*/, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { return load<V>(packed + std::ptrdiff_t{v} * width); },
          [&](int i, int v, V sum) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
            store<1>(by_rows ? work.projected[i][0][v] : work.projected[r][i][v], sum);
          });
  }

  /// Adds the products of `state` to the sums of the vectors from `First` on.
  template <class Matrix, int First, int Rows, int RowStride>
  CONSTSHAPE_DETAIL_INLINE static void add_products(int turn, const float* state, const float* packed, Work& work) {
    Matrix::template multiply<Rows, RowStride, 1>(
        packed + (First == 0 ? state_at : reset_at), state,
        [&](int r, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          const bool apart = g.cell == Cell::gru && v >= 2 * per_gate;
          return load<V>(apart ? packed + std::ptrdiff_t{v + per_gate} * width : work.projected[r][turn][First + v]);
        },
        [&](int r, int v, V sum) CONSTSHAPE_DETAIL_INLINE_LAMBDA { store<1>(work.sums[r][First + v], sum); },
        turn % 2 != 0);
  }

  /// `turn` counts within the chunk.
  template <int Rows, int RowStride>
  CONSTSHAPE_DETAIL_INLINE static void step(int turn, const float* hidden, const float* packed, Work& work) {
    const auto each_vector = [&](const auto& visit) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      for (int r = 0; r < Rows; ++r)
        for (int v = 0; v < per_gate; ++v)
          visit(r, v, work.states[0][r] + std::ptrdiff_t{v} * width, work.states[1][r] + std::ptrdiff_t{v} * width);
    };
    add_products<FromState, 0, Rows, RowStride>(turn, hidden, packed, work);
    if constexpr (early_gates < all_gates) {
      each_vector([&](int r, int v, const float* state, float* reset) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        store<1>(reset, Math::gate(load<V>(work.sums[r][per_gate + v])) * load<V>(state));
      });
      add_products<FromReset, early_gates, Rows, padded_units>(turn, work.states[1][0], packed, work);
    }
    each_vector([&](int r, int v, float* state, float* cell_state) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      GateSums<V> sums;
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < gates; ++i) sums.of[i] = load<V>(work.sums[r][i * per_gate + v]);
      if constexpr (g.cell == Cell::gru) {
        sums.of[3] = sums.of[2];
        sums.of[2] = load<V>(work.projected[r][turn][2 * per_gate + v]);
      }
      V cell = g.cell == Cell::lstm ? load<V>(cell_state) : V{};
      store<1>(state, Recurrence::advance<Target, Math>(sums, load<V>(state), cell));
      if (g.cell == Cell::lstm) store<1>(cell_state, cell);
    });
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
