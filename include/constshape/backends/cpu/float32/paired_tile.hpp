#pragma once

// Winograd's inner product of 1968, for cores whose adders are idle beside their multipliers:
//
//   x0 w0 + x1 w1 = (x0 + w1) (x1 + w0) - x0 x1 - w0 w1
//
// The last two terms are summed once for each row and each filter, so a pair costs two additions and one multiply-add.
// With one plain term for each pair all four units are busy, and three terms take the time of two.

#include <constshape/backends/cpu/float32/paired_operands.hpp>
#include <constshape/backends/cpu/float32/register_tile.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <int Rows, int Filters, int Terms>
class PairedTile : public RegisterTile<Rows, in_whole_vectors(Filters)> {
  static constexpr int vectors = divide_up(Filters, lanes);
  static constexpr int pairs = pairs_among(Terms);
  static constexpr int pitch = paired_pitch(Terms);

  /// The sums of so many turns are added up in memory, which halves the rounding.
  static constexpr int part_turns = 64;

 public:
  /// Of packed rows and a packed block. The same loop takes plain products if either may not be paired.
  CONSTSHAPE_DETAIL_INLINE void sum(const float* inputs, const float* block, bool rows_are_even, auto ahead) {
    const bool paired = rows_are_even && block[PairedLayout::is_uneven] == 0;
    const float* weights = block + PairedLayout::weights;
    const float* notes = inputs + in_whole_vectors(Terms);
    Vector totals[Rows][vectors];
    this->for_each([&](Vector& /*sum*/, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Vector excess =
          load<Vector>(block + PairedLayout::excesses + v * lanes) + notes[p * pitch + PairedRow::excess];
      totals[p][v] = paired ? -excess : Vector{};
    });
    for (int first = 0;; first += part_turns) {
      const Range turns = Range{first, first + part_turns}.within(0, pairs);
      if (paired)
        add_turns<true>(inputs, weights, turns, ahead);
      else
        add_turns<false>(inputs, weights, turns, ahead);
      if (turns.end == pairs) break;
      this->for_each([kept = afresh(totals)](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        kept[p][v] += sum;
        sum = Vector{};
      });
    }
    if constexpr (Terms > 3 * pairs)
      this->template add<Steps<pitch, 1, paired_block>, Terms - 3 * pairs>(inputs + 3 * pairs,
                                                                           weights + 3 * pairs * paired_block);
    notes = afresh(notes);
    this->for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      sum = (sum + totals[p][v]) * load<Vector>(block + PairedLayout::filter_scales + v * lanes) *
            notes[p * pitch + PairedRow::scale];
    });
  }

 private:
  /// Each turn takes three terms.
  template <bool Paired>
  CONSTSHAPE_DETAIL_INLINE void add_turns(const float* inputs, const float* weights, Range turns, auto& ahead) {
    inputs += turns.first;
    weights += turns.first * 3 * paired_block;
    for (int i = turns.first; i < turns.end; ++i, ++inputs, weights += 3 * paired_block) {
      ahead.advance();
      inputs = afresh(inputs);
      Vector w[3][vectors];
      CONSTSHAPE_DETAIL_UNROLL
      for (int part = 0; part < 3; ++part) {
        // The processor does not follow so many streams by itself, so the rows take turns to fetch their next lines.
        CONSTSHAPE_DETAIL_PREFETCH_NEAR(inputs + ((i & (lanes - 1)) * pitch + part * pairs + lanes));
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v) w[part][v] = load<Vector>(weights + part * paired_block + v * lanes);
      }
      CONSTSHAPE_DETAIL_UNROLL
      for (int p = 0; p < Rows; ++p) add_row<Paired>(this->sums[p], inputs + p * pitch, w);
    }
  }

  template <bool Paired>
  CONSTSHAPE_DETAIL_INLINE static void add_row(Vector (&row)[vectors], const float* inputs,
                                               const Vector (&w)[3][vectors]) {
    const Vector x[] = {splat<Vector>(inputs[0]), splat<Vector>(inputs[pairs]), splat<Vector>(inputs[2 * pairs])};
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) {
      if constexpr (Paired) {
        const Vector first = sum_in_turn(x[0], w[1][v]);
        const Vector second = sum_in_turn(x[1], w[0][v]);
        multiply_add(row[v], x[2], w[2][v]);
        multiply_add(row[v], first, second);
      } else {
        CONSTSHAPE_DETAIL_UNROLL
        for (int part = 0; part < 3; ++part) multiply_add(row[v], x[part], w[part][v]);
      }
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
