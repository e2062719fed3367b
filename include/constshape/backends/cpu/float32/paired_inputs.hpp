#pragma once

// The rows of one paired tile, scaled as its weights are, and laid out for its inner loop.

#include <constshape/backends/cpu/float32/matrix_reader.hpp>
#include <constshape/backends/cpu/float32/paired_weights.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

inline constexpr int paired_rows = has_many_registers ? 10 : 4;

template <int Terms>
struct PairedInputs {
  static constexpr int pairs = pairs_among(Terms);
  static constexpr int in_turns = turn_terms * pairs;

  /// It is an odd number of vectors, which spreads rows over the cache's sets.
  static constexpr int row_size = ((divide_up(Terms, lanes) + 1) | 1) * lanes;

  // A small tile has no time to spare for loads, so all that a turn reads is in one line of the cache.
  static constexpr bool by_turns = !has_many_registers;
  static constexpr int row_step = by_turns ? turn_terms : row_size;
  static constexpr int run_step = by_turns ? 1 : pairs;
  static constexpr int turn_step = by_turns ? paired_rows * turn_terms : 1;

  // A row's tail is the rest of its terms, its scale, and the sum of the products of its pairs.
  static constexpr int tails = by_turns ? paired_rows * in_turns : in_turns;
  static constexpr int tail_step = by_turns ? row_size - in_turns : row_size;
  static constexpr int scale_at = in_whole_vectors(Terms) - in_turns;
  static constexpr int excess_at = scale_at + 1;

  alignas(64) float values[paired_rows * row_size];

  float scale(int row) const { return values[tails + row * tail_step + scale_at]; }
  float excess(int row) const { return values[tails + row * tail_step + excess_at]; }

  /// `room` is for one row, and may be `from`. Returns whether the row may be paired.
  CONSTSHAPE_DETAIL_INLINE bool pack(int row, const float* from, const float* input_scales, float* room) {
    Vector energies[turn_terms]{};
    Vector products{};
    const auto take = [&]<int Used>(int i, Count<Used>, int run) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Vector x = load<Vector, 1, Used>(from + i) * load<Vector>(input_scales + i);
      store<1>(room + i, x);
      energies[run] += x * x;
      return x;
    };
    for (int i = 0; i < pairs; i += lanes) {
      products += take(i, Count<lanes>{}, 0) * take(pairs + i, Count<lanes>{}, 1);
      CONSTSHAPE_DETAIL_UNROLL
      for (int run = 2; run < turn_terms; ++run) take(run * pairs + i, Count<lanes>{}, run);
    }
    in_pieces<Terms - in_turns, lanes>([&](int i, auto used)
                                           CONSTSHAPE_DETAIL_INLINE_LAMBDA { take(in_turns + i, used, 0); });

    Vector energy{};
    CONSTSHAPE_DETAIL_UNROLL
    for (const Vector of_run : energies) energy += of_run;
    const float total = sum_of_lanes(energy);
    // A lane that has 1/256 of an even share holds a large input.
    const float large_lanes = sum_of_lanes(energy * (256.0F * lanes) < total ? Vector{} : splat<Vector>(1));
    const float extreme = total < 1 ? 1 : 0x1p20F;  // It leaves room for a sum before the filter's scale is applied.
    const float size = is_moderate(total) ? power_of_two_near_root(total * (1.0F / Terms)) : extreme;
    const float inverse = 1 / size;

    lay_out(room, inverse, values + row * row_step);
    float* tail = values + (tails + row * tail_step);
    for (int i = in_turns; i < Terms; i += lanes) store<1>(tail + (i - in_turns), load<Vector>(room + i) * inverse);
    tail[scale_at] = size;
    tail[excess_at] = sum_of_lanes(products) * inverse * inverse;
    return is_moderate(total) && large_lanes >= least_large_inputs;
  }

 private:
  template <int Side = turn_terms>
  CONSTSHAPE_DETAIL_INLINE static void lay_out(const float* runs, float factor, float* to) {
    if constexpr (by_turns) {
      for (int first = 0; first < pairs; first += Side) {
        Floats<Side> square[Side];
        CONSTSHAPE_DETAIL_UNROLL
        for (int run = 0; run < Side; ++run) square[run] = load<Floats<Side>>(runs + (run * pairs + first)) * factor;
        transpose(square);
        CONSTSHAPE_DETAIL_UNROLL
        for (int turn = 0; turn < Side; ++turn) store<1>(to + (first + turn) * turn_step, square[turn]);
      }
    } else {
      for (int i = 0; i < in_turns; i += lanes) store<1>(to + i, load<Vector>(runs + i) * factor);
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
