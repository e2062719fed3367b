#pragma once

// Int8 recurrent layers. A vector holds units of one gate, so no sum runs across lanes.

#include <constshape/backends/cpu/int8/filters.hpp>
#include <constshape/primitives/int8_recurrence.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// One side's matrix. Packed, it is the constants of each vector of rows, and then the weights as [tile][word][vector].
template <class K, CellSide S>
class GateMatrix {
  static constexpr Int8Recurrence g = K::value();
  static constexpr int depth = g.depth(S);
  static constexpr int words = divide_up(depth, word_size);
  static constexpr int vector_weights = lanes * word_size;
  static constexpr int gate_vectors = divide_up(g.units, lanes);
  static constexpr int vectors = gates_of(g.cell) * gate_vectors;
  /// The vectors that are always multiplied together. No tile reaches beyond them.
  static constexpr int together = g.cell == Cell::gru_reset_before ? gate_vectors : vectors;
  static constexpr int tile = 8;

 public:
  static constexpr std::int64_t weights_start = vectors * std::int64_t{sizeof(FilterLanes)};
  static constexpr std::int64_t packed_bytes =
      weights_start + divide_up(std::int64_t{vectors} * words, std::int64_t{4 / word_size}) * vector_bytes;
  static constexpr std::int64_t terms_bytes = std::int64_t{vectors} * vector_bytes;
  static constexpr std::int64_t scratch_bytes =
      terms_bytes + std::int64_t{divide_up(depth, vector_weights)} * vector_bytes;

  static void pack(const Operands& io, std::byte* to) {
    const RecurrentRecord record{io.records.head};
    auto* constants = reinterpret_cast<FilterLanes*>(to);
    auto* weights = reinterpret_cast<std::int8_t*>(to + weights_start);
    for (int v = 0; v < vectors; ++v)
      constants[v].multipliers = Multipliers::all(record.multiplier(S, v / gate_vectors));
    for (int row = 0; row < g.rows(); ++row) {
      const int vector = row / g.units * gate_vectors + row % g.units / lanes;
      const int lane = row % g.units % lanes;
      const int in_tile = vector % together % tile;
      const std::ptrdiff_t width = smaller(tile, together - (vector % together - in_tile));
      std::int64_t total = 0;
      for (int i = 0; i < depth; ++i) {
        const std::ptrdiff_t place = std::ptrdiff_t{vector - in_tile} * words + i / word_size * width + in_tile;
        total += weights[place * vector_weights + slot(lane, i % word_size)] = io.int8_values[g.row_start(S, row) + i];
      }
      // This may wrap. So does the sum that is added to it, and the result is known to fit.
      constants[vector].bias[lane] = static_cast<std::int32_t>(record.bias(S, row, g.rows(), g.biases) -
                                                               total * (record.zero_point(S) + input_offset));
    }
  }

  /// As `UnitByUnit::terms`, but it works them all out at once, into the scratch memory.
  template <int First, int End>
  CONSTSHAPE_DETAIL_INLINE static auto terms(const std::int8_t* operand, const std::byte* packed, std::byte* scratch) {
    auto* staged = reinterpret_cast<Operand*>(scratch + terms_bytes);
    if constexpr (g.stride(S) == 1)
      for (int i = 0; i < depth; i += vector_weights) write(staged + i, load_inputs(operand + i));
    else
      for (int i = 0; i < depth; ++i) staged[i] = static_cast<Operand>(operand[i * g.stride(S)] + input_offset);
    for (int start = First * gate_vectors; start < End * gate_vectors; start += together)
      in_pieces<together, tile>(
          [&]<int Vectors>(int first, Count<Vectors>) { multiply<Vectors>(start + first, staged, packed, scratch); });
    return [scratch](int u) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      GateTerms all;
      CONSTSHAPE_DETAIL_UNROLL
      for (int gate = First; gate < End; ++gate)
        all.of[gate] = read<std::int32_t>(scratch + std::ptrdiff_t{gate * gate_vectors * lanes + u} * 4);
      return all;
    };
  }

 private:
  template <int Vectors>
  [[gnu::noinline]] static void multiply(std::ptrdiff_t first, const Operand* staged, const std::byte* packed,
                                         std::byte* to) {
    const FilterLanes* constants = reinterpret_cast<const FilterLanes*>(packed) + first;
    const std::int8_t* weights =
        reinterpret_cast<const std::int8_t*>(packed + weights_start) + first * words * vector_weights;
    Ints sums[Vectors];
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[v] = constants[v].bias;
    for (int word = 0; word < words; ++word, staged += word_size) {
      const Spread x = spread(staged);
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < Vectors; ++v, weights += vector_weights) add_products(sums[v], x, load_weights(weights));
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Ints term = Rescale<Known::nothing>(constants[v].multipliers)(sums[v]);
      write(to + (first + v) * vector_bytes, lesser_of(greater_of(term, Ints{} + INT16_MIN), Ints{} + INT16_MAX));
    }
  }
};

template <class K>
class RecurrenceKernel : public Kernel {
  using Input = GateMatrix<K, CellSide::input>;
  using Hidden = GateMatrix<K, CellSide::hidden>;

  struct Products {
    const Share& share;

    template <CellSide S, int First, int End>
    CONSTSHAPE_DETAIL_INLINE auto terms(const std::int8_t* operand) const {
      return GateMatrix<K, S>::template terms<First, End>(
          operand, share.packed + (S == CellSide::input ? 0 : Input::packed_bytes),
          share.scratch + (S == CellSide::input ? 0 : Input::scratch_bytes));
    }
  };

 public:
  static constexpr const char* name = "int8 recurrence";
  static constexpr int tasks = K::value().tasks();
  static constexpr std::int64_t packed_bytes = Input::packed_bytes + Hidden::packed_bytes;
  static constexpr std::int64_t scratch_bytes = Input::scratch_bytes + Hidden::scratch_bytes;

  static void pack(const Operands& io, std::byte* to) {
    Input::pack(io, to);
    Hidden::pack(io, to + Input::packed_bytes);
  }

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;
    for (int row = share.tasks.first; row < share.tasks.end; ++row)
      Int8Recurrence::run_row<ForTarget<K>>(Solo{}, Products{share}, row, io);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
