#pragma once

// The integer arithmetic of int8 layers. It rounds as the reference kernels of TensorFlow Lite 2.19 do.

#include <constshape/shape/host_device.hpp>

#include <cstdint>

namespace constshape::detail {

/// a * b / 2^31. A half rounds up. They must not both be INT32_MIN.
CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t fraction_product(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>((std::int64_t{a} * b + (std::int64_t{1} << 30)) >> 31);
}

/// x / 2^shift, for a shift of 0 to 31. A half rounds away from 0.
CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t rounding_shift(std::int32_t x, std::int32_t shift) {
  const auto mask = static_cast<std::int32_t>((std::uint32_t{1} << shift) - 1);
  return (x >> shift) + ((x & mask) > (mask >> 1) + (x < 0 ? 1 : 0) ? 1 : 0);
}

/// a / b, for b above 0. A half rounds away from 0.
CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t rounding_quotient(std::int32_t a, std::int32_t b) {
  return (a < 0 ? a - b / 2 : a + b / 2) / b;
}

/// The real number `fraction / 2^31 * 2^shift`. The shift is -31 to 30.
struct Multiplier {
  std::int32_t fraction = 0;
  std::int32_t shift = 0;

  /// It rounds twice. The check of the weights has shown that the left shift cannot overflow.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t times(std::int32_t x) const {
#ifdef CONSTSHAPE_DETAIL_DEVICE_PASS
    return times_in_64_bits(x);
#else
    return shift > 0 ? fraction_product(x << shift, fraction) : rounding_shift(fraction_product(x, fraction), -shift);
#endif
  }

  /// The same in fewer of a GPU's instructions, and with no branch: both roundings are one addend of the product.
  /// The fraction must not be negative.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int32_t times_in_64_bits(std::int32_t x) const {
    const std::int32_t left = shift > 0 ? shift : 0;
    const std::int32_t right = left - shift;
    const std::int64_t half = std::int64_t{1} << 30;
    const std::int64_t if_positive = right > 0 ? (half << right) + half : half;
    const std::int64_t if_negative = right > 0 ? (half << right) - half : half;
    const std::int64_t product = std::int64_t{x << left} * fraction + (x < 0 ? if_negative : if_positive);
    return static_cast<std::int32_t>(product >> (31 + right));
  }
};

CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t saturated(std::int32_t x, std::int32_t low = INT8_MIN,
                                                          std::int32_t high = INT8_MAX) {
  return static_cast<std::int8_t>(x < low ? low : (x > high ? high : x));
}

}  // namespace constshape::detail
