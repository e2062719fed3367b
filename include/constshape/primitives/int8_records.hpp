#pragma once

// An int8 layer's record: the 32-bit words that its kernel needs beside its int8 values. They depend neither on the
// target nor on fusion. Embedded headers store them, so a change of meaning needs a new version of that format.
// Each struct here is a view of one record.

#include <constshape/config/compiler.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/quant/fixed_point.hpp>
#include <constshape/quant/quantization.hpp>

#include <cstdint>

namespace constshape::detail {

/// The input's zero point and the output's, then for each filter its bias, fraction and shift. The bias is as it was
/// given, and the fraction is at least 2^30.
struct ConvRecord {
  static constexpr int header = 2;
  static constexpr int per_filter = 3;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t input_zero_point() const { return words[0]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t output_zero_point() const { return words[1]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t bias(int filter) const {
    return words[header + per_filter * filter];
  }
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier multiplier(int filter) const {
    return {words[header + per_filter * filter + 1], words[header + per_filter * filter + 2]};
  }

  /// `sum` is the bias, plus weight * (input - its zero point) over the taps that fall on the input.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t result(int filter, std::int32_t sum) const {
    return saturated(multiplier(filter).times(sum) + output_zero_point());
  }
};

/// The zero points of a, b and the output, then the output's multiplier. Add and sub go on with those of a and b.
struct ArithmeticRecord {
  static constexpr int mul_size = 5;
  static constexpr int add_size = 9;
  static constexpr int headroom = 20;  ///< Add and sub shift their inputs left by this, so that no bit is lost.

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t zero_point(int input) const { return words[input]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t output_zero_point() const { return words[2]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier output_multiplier() const { return {words[3], words[4]}; }
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier multiplier(int input) const {
    return {words[5 + 2 * input], words[6 + 2 * input]};
  }

  /// An input of add or sub, on the scale that both share.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t term(int input, std::int8_t x) const {
    return multiplier(input).times((x - zero_point(input)) << headroom);
  }

  template <Arithmetic A>
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t result(std::int8_t a, std::int8_t b) const {
    std::int32_t wide = 0;
    if constexpr (A == Arithmetic::add) wide = term(0, a) + term(1, b);
    if constexpr (A == Arithmetic::sub) wide = term(0, a) - term(1, b);
    if constexpr (A == Arithmetic::mul) wide = (a - zero_point(0)) * (b - zero_point(1));
    return saturated(output_multiplier().times(wide) + output_zero_point());
  }
};

/// The lowest element and the highest.
struct ClipRecord {
  static constexpr int size = 2;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t low() const { return words[0]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t high() const { return words[1]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t result(std::int8_t x) const { return saturated(x, low(), high()); }
};

/// The element that stands for padding, in a pad or an average pool.
struct PadRecord {
  static constexpr int size = 1;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t element() const { return static_cast<std::int8_t>(words[0]); }

  /// Of `count` elements with this sum, and padding for the rest of the divisor.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t average(std::int32_t sum, int count, int divisor) const {
    if (count < 1) return element();
    return static_cast<std::int8_t>(rounding_quotient(sum + words[0] * (divisor - count), divisor));
  }
};

/// The input's zero point and the output's, then a multiplier that includes a mean's division.
struct MeanRecord {
  static constexpr int size = 4;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t input_zero_point() const { return words[0]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t output_zero_point() const { return words[1]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr Multiplier multiplier() const { return {words[2], words[3]}; }

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t result(std::int32_t sum, int count) const {
    return saturated(multiplier().times(sum - input_zero_point() * count) + output_zero_point());
  }
};

/// The bits of the scale, and the zero point.
struct QuantizationRecord {
  static constexpr int size = 2;

  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr Quantization value() const {
    return {CONSTSHAPE_DETAIL_BIT_CAST(float, words[0]), words[1]};
  }
};

/// A `QuantizationRecord` for the output, then one for each input.
struct ScalesRecord {
  const std::int32_t* words;

  CONSTSHAPE_DETAIL_FORMULA constexpr Quantization output() const { return QuantizationRecord{words}.value(); }
  CONSTSHAPE_DETAIL_FORMULA constexpr Quantization input(int index) const {
    return QuantizationRecord{words + QuantizationRecord::size * (1 + index)}.value();
  }
};

/// A table is 256 int8 values and no record. It starts with the result for -128.
inline constexpr int table_size = 256;

CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t looked_up(const std::int8_t* table, std::int8_t x) {
  return table[x - INT8_MIN];
}

/// e^(-scale * i) for each distance i below the largest element of a row, as a fraction of 2^31.
struct SoftmaxRecord {
  static constexpr int size = table_size;

  const std::int32_t* words;

  /// 1 / total is `fraction / 2^31 / 2^shift`.
  struct Reciprocal {
    std::int32_t fraction;
    std::int32_t shift;
  };

  /// What an element adds to its row's total, as a fraction of 2^19.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t term(int distance) const {
    return rounding_shift(words[distance], 12);
  }

  CONSTSHAPE_DETAIL_FORMULA static constexpr Reciprocal reciprocal(std::int64_t total) {
    if (total >= std::int64_t{512} << 19) return {0, 0};  // Every result is below half a step.
    std::int32_t shift = 0;
    while (total >> (20 + shift) != 0) ++shift;
    const auto half = static_cast<std::int32_t>(total << (11 - shift));  // From 1/2 up to 1.
    // Three steps of Newton's method from 48/17 - 32/17 * half, as fractions of 2^29.
    std::int32_t x = 1515870810 + fraction_product(half, -1010580540);
    for (int i = 0; i < 3; ++i) x += 4 * fraction_product(x, (1 << 29) - fraction_product(half, x));
    return {x >= 1 << 30 ? INT32_MAX : 2 * x, shift};
  }

  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t result(int distance, Reciprocal scale) const {
    return saturated(rounding_shift(fraction_product(scale.fraction, words[distance]), scale.shift + 23) + INT8_MIN);
  }
};

}  // namespace constshape::detail
