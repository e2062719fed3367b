#pragma once

#include <constshape/quant/fixed_point.hpp>

#include <cmath>
#include <cstdint>

namespace constshape::detail {

/// The nearest multiplier, whose fraction is 2^30 or more in size. One that is too small to matter gives 0 for any
/// sum. The caller must see that the left shift is safe.
inline Multiplier multiplier_for(double real) {
  constexpr Multiplier negligible{1 << 30, -31};
  constexpr double huge = 0x1p40;
  if (real == 0) return negligible;
  int shift = 0;
  std::int64_t fraction = std::llround(std::ldexp(std::frexp(std::fmin(std::fmax(real, -huge), huge), &shift), 31));
  if (fraction > INT32_MAX) {
    fraction /= 2;
    ++shift;
  }
  return shift < -31 ? negligible : Multiplier{static_cast<std::int32_t>(fraction), shift};
}

/// Leaves room to add a zero point.
inline constexpr std::int64_t largest_sum = INT32_MAX - 256;

/// Whether it can be applied to any number of up to this size.
constexpr bool can_scale(Multiplier multiplier, std::int64_t size) {
  return multiplier.shift < 31 && size <= largest_sum >> (multiplier.shift > 0 ? multiplier.shift : 0);
}

}  // namespace constshape::detail
