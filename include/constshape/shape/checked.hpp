#pragma once

// Arithmetic on counts, which are never negative. A result that does not fit becomes `overflowed`, and stays so.

#include <constshape/config/compiler.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::detail {

inline constexpr std::int64_t overflowed = INT64_MAX;

/// The most bytes that the target can address.
inline constexpr std::int64_t max_bytes = SIZE_MAX < INT64_MAX ? static_cast<std::int64_t>(SIZE_MAX) : overflowed - 1;

constexpr std::int64_t checked_add(std::int64_t a, std::int64_t b) { return a > overflowed - b ? overflowed : a + b; }

constexpr std::int64_t checked_mul(std::int64_t a, std::int64_t b) {
  return b != 0 && a > overflowed / b ? overflowed : a * b;
}

// These two take a dividend of either sign, and a positive divisor. The result has their common type.
CONSTSHAPE_HOST_DEVICE constexpr auto divide_down(auto a, auto b) { return a / b - (a % b < 0 ? 1 : 0); }
CONSTSHAPE_HOST_DEVICE constexpr auto divide_up(auto a, auto b) { return a / b + (a % b > 0 ? 1 : 0); }

// By their bits, so that -ffast-math neither removes these nor warns of them.
inline constexpr float minus_infinity = CONSTSHAPE_DETAIL_BIT_CAST(float, 0xFF800000U);

constexpr bool is_finite(const float& value) {
  return (CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, value) & 0x7FFFFFFFU) < 0x7F800000U;
}
constexpr bool is_finite(const double& value) {
  return (CONSTSHAPE_DETAIL_BIT_CAST(std::uint64_t, value) >> 52U & 0x7FFU) != 0x7FFU;
}
constexpr bool is_nan(const float& value) {
  return (CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, value) & 0x7FFFFFFFU) > 0x7F800000U;
}

// Here so that checking a network need not read <algorithm>.
constexpr std::int64_t larger(std::int64_t a, std::int64_t b) { return a < b ? b : a; }
constexpr std::int64_t smaller(std::int64_t a, std::int64_t b) { return b < a ? b : a; }

}  // namespace constshape::detail
