#pragma once

// The arithmetic of primitives/int8_records.hpp, for vectors.

#include <constshape/backends/cpu/int8/primitives.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// Whether `Known::small` holds for numbers of up to this magnitude.
constexpr bool stays_small(std::int64_t magnitude, Multiplier multiplier) {
  return magnitude < std::int64_t{1} << (30 - larger(multiplier.shift, 0));
}

/// The last stage of a step: it adds the zero point, saturates, and applies the clip if there is one.
class Bounds {
 public:
  CONSTSHAPE_DETAIL_INLINE Bounds(std::int32_t zero_point, const Records& records)
      : offset_(filled<Shorts>(zero_point)),
        low_(filled<Bytes>(records.clip ? ClipRecord{records.clip}.low() : INT8_MIN)),
        high_(filled<Bytes>(records.clip ? ClipRecord{records.clip}.high() : INT8_MAX)) {}

  /// Whether `Known::clipped` holds. It does after a ReLU, which hides how numbers below 0 round.
  CONSTSHAPE_DETAIL_INLINE bool hide_negatives(Multiplier multiplier) const {
    return multiplier.shift < 0 && low_[0] >= offset_[0];
  }

  CONSTSHAPE_DETAIL_INLINE Bytes operator()(Bytes x) const { return lesser_of(greater_of(x, low_), high_); }

  /// For up to four vectors. The bytes after theirs are junk.
  template <int Vectors, class Make>
  CONSTSHAPE_DETAIL_INLINE Bytes of(const Make& make) const {
    Ints x[4];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) x[i] = i < Vectors ? make(i) : x[0];
    return (*this)(narrow(x, offset_));
  }

 private:
  Shorts offset_;
  Bytes low_;
  Bytes high_;
};

/// Puts an input of add or sub, less its zero point, on the scale that both share.
class Term {
 public:
  /// Its multiplier is at most a half.
  static constexpr std::int64_t largest = UINT8_MAX << (ArithmeticRecord::headroom - 1);

  CONSTSHAPE_DETAIL_INLINE Term(ArithmeticRecord record, int input)
      : rescale_(with_headroom(Multipliers::all(record.multiplier(input)))),
        halves_(record.multiplier(input).fraction == 1 << 30 && record.multiplier(input).shift == 0) {}

  CONSTSHAPE_DETAIL_INLINE Ints operator()(Ints x) const {
    return halves_ ? x << (ArithmeticRecord::headroom - 1) : rescale_(x);
  }

 private:
  CONSTSHAPE_DETAIL_INLINE static Multipliers with_headroom(Multipliers m) {
    return {m.fraction, m.left + ArithmeticRecord::headroom, m.right};
  }

  Rescale<Known::small> rescale_;
  bool halves_;  ///< True of the input with the larger scale.
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
