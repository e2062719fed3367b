#pragma once

// The arithmetic of one unit of an int8 recurrent layer. An LSTM's is that of TensorFlow Lite Micro, and the other
// cells are made of the same steps. What goes into a gate is an int16 fraction of 2^12, and what comes out one of 2^15.

#include <constshape/primitives/functions.hpp>
#include <constshape/quant/fixed_point.hpp>

#include <cstdint>

namespace constshape::detail {

/// The two things that a recurrent layer multiplies by a matrix.
enum class CellSide : std::uint8_t { input, hidden };

/// What one side adds to each gate of a unit.
struct GateTerms {
  std::int32_t of[4]{};
};

CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t within_int16(std::int32_t x) {
  return x < INT16_MIN ? INT16_MIN : (x > INT16_MAX ? INT16_MAX : x);
}

/// In the sense of int8_records.hpp. It has the zero points of the input and the output, the multiplier that gives the
/// output, a cell state's multiplier, exponent and bounds, and a multiplier for each gate of each side. Then come the
/// sigmoid's segments, and last the biases as they were given.
struct RecurrentRecord {
  static constexpr int gate_bits = 12;
  static constexpr int unit_bits = 15;
  static constexpr int spare_bits = 8;  ///< A GRU mixes its states in steps that are this much finer than the output's.
  static constexpr int segments = 256;
  static constexpr int gates_start = 9;
  static constexpr int segments_start = gates_start + 2 * 4 * 2;
  static constexpr int size_without_biases = segments_start + segments;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t zero_point(CellSide side) const {
    return words[static_cast<int>(side)];
  }
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier multiplier(CellSide side, int gate) const {
    return multiplier_at(gates_start + 2 * (4 * static_cast<int>(side) + gate));
  }

  /// Of one of `rows` rows, in a layer with 0, 1 or 2 `biases`. The hidden side has one only if there are 2.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t bias(CellSide side, int row, int rows, int biases) const {
    const int which = biases - 1 - static_cast<int>(side);
    return which < 0 ? 0 : words[size_without_biases + which * rows + row];
  }

  /// `sum` is the bias, plus weight * (element - its zero point) along a row.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t term(CellSide side, int gate, std::int32_t sum) const {
    return within_int16(multiplier(side, gate).times(sum));
  }

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t lstm(const GateTerms& x, const GateTerms& h,
                                                       std::int16_t& cell) const {
    constexpr Multiplier per_unit{1 << 30, 1 - unit_bits};
    const std::int32_t kept = per_unit.times(sigmoid(x.of[1] + h.of[1]) * cell);
    const std::int32_t added = multiplier_at(4).times(sigmoid(x.of[0] + h.of[0]) * tanh(x.of[2] + h.of[2]));
    const std::int32_t sum = kept + within_int16(added);
    cell = static_cast<std::int16_t>(sum < words[7] ? words[7] : (sum > words[8] ? words[8] : sum));
    return output(sigmoid(x.of[3] + h.of[3]) * tanh(cell, words[6]));
  }

  /// With `ResetAfter` the reset gate is applied here. Otherwise `h.of[2]` was made of what `reset` gave.
  template <bool ResetAfter>
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t gru(const GateTerms& x, const GateTerms& h,
                                                      std::int8_t hidden) const {
    const std::int32_t update = sigmoid(x.of[0] + h.of[0]);
    const std::int32_t recalled =
        ResetAfter ? rounding_shift(sigmoid(x.of[1] + h.of[1]) * h.of[2], unit_bits) : h.of[2];
    const std::int32_t fresh = multiplier_at(2).times(((1 << unit_bits) - update) * tanh(x.of[2] + recalled));
    const std::int32_t kept = rounding_shift(update * (hidden - zero_point(CellSide::hidden)), unit_bits - spare_bits);
    return saturated(rounding_shift(fresh + kept, spare_bits) + zero_point(CellSide::hidden));
  }

  /// A GRU's hidden state times its reset gate.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t reset(const GateTerms& x, const GateTerms& h,
                                                        std::int8_t hidden) const {
    const std::int32_t zero = zero_point(CellSide::hidden);
    return static_cast<std::int8_t>(rounding_shift(sigmoid(x.of[1] + h.of[1]) * (hidden - zero), unit_bits) + zero);
  }

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t rnn(const GateTerms& x, const GateTerms& h) const {
    return output(tanh(x.of[0] + h.of[0]) * (1 << unit_bits));
  }

  /// Of a sum of two terms.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t sigmoid(std::int32_t sum) const {
    const std::int32_t x = 3 * within_int16(sum);
    const std::int32_t upper = (interpolated(x < 0 ? -x : x, 9) + (1 << 9)) >> 10;
    return x < 0 ? (1 << unit_bits) - upper : upper;
  }

  /// The same for `sum * 2^exponent`. tanh(x) is 2 * sigmoid(2 * x) - 1.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t tanh(std::int32_t sum, std::int32_t exponent = -gate_bits) const {
    const std::int32_t left = exponent + gate_bits;
    const std::int32_t tripled = 3 * within_int16(sum);
    const std::int32_t x = left >= 0 ? tripled * (1 << left) : (tripled + (1 << (-left - 1))) >> -left;
    const std::int32_t size = ((interpolated(x < 0 ? -x : x, 8) + (1 << 7)) >> 8) - (1 << unit_bits);
    return x < 0 ? -size : size;
  }

 private:
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier multiplier_at(int word) const {
    return {words[word], words[word + 1]};
  }

  /// From a fraction of 2^30.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t output(std::int32_t product) const {
    return saturated(multiplier_at(2).times(product) + zero_point(CellSide::hidden));
  }

  /// sigmoid(x / 2^bits / 24) as a fraction of 2^(16 + bits). A segment's low half is its start, and its high half how
  /// far it rises. The last one is flat, and goes on for ever.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t interpolated(std::int32_t x, int bits) const {
    const std::int32_t segment = words[segments_start + (x >> bits < segments ? x >> bits : segments - 1)];
    return ((segment & 0xFFFF) << bits) + (x & ((1 << bits) - 1)) * (segment >> 16);
  }
};

/// The state that an int8 recurrent layer keeps: any cell states, the hidden states, and a word for each row if it
/// skips steps. A hidden state is kept less its zero point, modulo 256, so that zeros are the first state.
struct Int8Kept {
  void* state;
  Cell cell;
  int count;  ///< The batch times the units.

  /// Those before the counts of skipped steps.
  CONSTSHAPE_DETAIL_FORMULA static constexpr std::int64_t words(Cell of, std::int64_t units) {
    const int bytes = of == Cell::lstm ? 3 : 1;
    return units / 4 * bytes + (units % 4 * bytes + 3) / 4;
  }

  CONSTSHAPE_DETAIL_FORMULA std::int16_t* cells() const { return static_cast<std::int16_t*>(state); }
  CONSTSHAPE_DETAIL_FORMULA std::uint8_t* hidden() const {
    return reinterpret_cast<std::uint8_t*>(cells() + (cell == Cell::lstm ? count : 0));
  }
  CONSTSHAPE_DETAIL_FORMULA std::uint32_t* skipped() const {
    return static_cast<std::uint32_t*>(state) + words(cell, count);
  }
};

}  // namespace constshape::detail
