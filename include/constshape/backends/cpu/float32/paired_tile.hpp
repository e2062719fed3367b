#pragma once

// Winograd's inner product of 1968, for cores whose adders are idle beside their multipliers:
//
//   x0 w0 + x1 w1 = (x0 + w1) (x1 + w0) - x0 x1 - w0 w1
//
// The last two terms are summed once for each row and each filter, so a pair costs two additions and one multiply-add.
// Plain terms go between the pairs, to keep the multipliers busy.

#include <constshape/backends/cpu/float32/paired_inputs.hpp>
#include <constshape/backends/cpu/float32/register_tile.hpp>

#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <int Rows, int Filters, int Terms>
class PairedTile : public RegisterTile<Rows, in_whole_vectors(Filters)> {
  using Inputs = PairedInputs<Terms>;
  static constexpr int vectors = divide_up(Filters, lanes);
  static constexpr int pairs = Inputs::pairs;

  /// The sums of so many turns are added up in memory, which halves the rounding.
  static constexpr int part_turns = 192 / turn_terms;

 public:
  /// Of packed rows and a packed block. The same loop takes plain products if either may not be paired.
  CONSTSHAPE_DETAIL_INLINE void sum(const Inputs* inputs, const float* block, bool rows_are_even, auto ahead) {
    const bool paired = rows_are_even && block[PairedLayout::is_uneven] == 0;
    const float* weights = block + PairedLayout::weights;
    Vector room[Rows][vectors];
    for (int first = 0;; first += part_turns) {
      const Range turns = Range{first, first + part_turns}.within(0, pairs);
      if (paired)
        add_turns<true>(inputs->values, weights, turns, ahead);
      else
        add_turns<false>(inputs->values, weights, turns, ahead);
      const auto totals = afresh(room);  // Or they would take the tile's registers.
      if (first > 0)
        this->for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum += totals[p][v]; });
      if (turns.end == pairs) break;
      this->for_each([&](Vector& sum, int p, int v)
                         CONSTSHAPE_DETAIL_INLINE_LAMBDA { totals[p][v] = std::exchange(sum, Vector{}); });
    }
    inputs = afresh(inputs);
    if (paired)
      this->for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        sum -= load<Vector>(block + PairedLayout::excesses + v * lanes) + inputs->excess(p);
      });
    if constexpr (Terms > Inputs::in_turns)
      this->template add<Steps<Inputs::tail_step, 1, paired_block>, Terms - Inputs::in_turns>(
          inputs->values + Inputs::tails, weights + Inputs::in_turns * paired_block);
    this->for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      sum = sum * load<Vector>(block + PairedLayout::filter_scales + v * lanes) * inputs->scale(p);
    });
  }

 private:
  template <bool Paired>
  CONSTSHAPE_DETAIL_INLINE void add_turns(const float* inputs, const float* weights, Range turns, auto& ahead) {
    inputs += turns.first * Inputs::turn_step;
    weights += turns.first * turn_terms * paired_block;
    for (int i = turns.first; i < turns.end; ++i, inputs += Inputs::turn_step, weights += turn_terms * paired_block) {
      ahead.advance();
      inputs = afresh(inputs);
      if constexpr (Inputs::by_turns) {
        add_terms<Paired, 2>(inputs, weights);
        add_terms<false, 1>(inputs + 2, weights + 2 * paired_block);
        add_terms<false, 1>(inputs + 3, weights + 3 * paired_block);
      } else {
        // The processor does not follow so many streams by itself, so the rows take turns to fetch their next lines.
        CONSTSHAPE_DETAIL_UNROLL
        for (int run = 0; run < turn_terms; ++run)
          CONSTSHAPE_DETAIL_PREFETCH_NEAR(inputs + ((i & (lanes - 1)) * Inputs::row_step + run * pairs + lanes));
        add_terms<Paired, turn_terms>(inputs, weights);
      }
    }
  }

  /// The weights of these terms are held in registers.
  template <bool Paired, int Count>
  CONSTSHAPE_DETAIL_INLINE void add_terms(const float* inputs, const float* weights) {
    Vector w[Count][vectors];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Count * vectors; ++i)
      w[i / vectors][i % vectors] = held(load<Vector>(weights + i / vectors * paired_block + i % vectors * lanes));
    CONSTSHAPE_DETAIL_UNROLL
    for (int p = 0; p < Rows; ++p) {
      Vector x[Count];
      CONSTSHAPE_DETAIL_UNROLL
      for (int term = 0; term < Count; ++term)
        x[term] = splat<Vector>(inputs[p * Inputs::row_step + term * Inputs::run_step]);
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) add_products<Paired>(this->sums[p][v], x, w, v);
    }
  }

  template <bool Paired, int Count>
  CONSTSHAPE_DETAIL_INLINE static void add_products(Vector& sum, const Vector (&x)[Count],
                                                    const Vector (&w)[Count][vectors], int v) {
    if constexpr (Paired) {
      const Vector first = sum_in_turn(x[0], w[1][v]);
      const Vector second = sum_in_turn(x[1], w[0][v]);
      if constexpr (Count > 2) multiply_add(sum, x[2], w[2][v]);
      multiply_add(sum, first, second);
    } else {
      CONSTSHAPE_DETAIL_UNROLL
      for (int term = 0; term < Count; ++term) multiply_add(sum, x[term], w[term][v]);
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
