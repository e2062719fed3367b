#pragma once

// The DSP instructions of Cortex-M4, M7 and M33. Each is also defined in plain C++, so that the kernels that are made
// of them can be tested on any host, under its sanitizers.

#include <constshape/backends/micro/alignment.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstdint>

#if defined(__ARM_FEATURE_DSP) && defined(__thumb2__) && !defined(__ARM_BIG_ENDIAN)
#define CONSTSHAPE_DETAIL_DSP 1
// They are volatile to keep them in order: hoisting a tile's loads would spill its sums.
#define CONSTSHAPE_DETAIL_INSTRUCTION(text, meaning, ...) \
  std::int32_t result;                                    \
  asm volatile(text : "=r"(result) : __VA_ARGS__);        \
  return result
#else
#define CONSTSHAPE_DETAIL_DSP 0
#define CONSTSHAPE_DETAIL_INSTRUCTION(text, meaning, ...) return static_cast<std::int32_t>(meaning)
#endif

namespace constshape::micro::detail::dsp {

#if CONSTSHAPE_DETAIL_DSP || defined(CONSTSHAPE_DETAIL_EMULATE_DSP)
inline constexpr bool available = true;
#else
inline constexpr bool available = false;
#endif

using Bytes = std::int32_t;   ///< Four int8, the first in the lowest bits.
using Halves = std::int32_t;  ///< Two int16.

constexpr std::int32_t byte(Bytes x, int index) { return static_cast<std::int8_t>(x >> (8 * index)); }
constexpr std::int32_t low(Halves x) { return static_cast<std::int16_t>(x); }
constexpr std::int32_t high(Halves x) { return x >> 16; }
constexpr Halves halves(std::int32_t first, std::int32_t second) { return (first & 0xFFFF) | second << 16; }

constexpr std::int64_t within(std::int64_t x, std::int64_t limit) {
  return x < -limit - 1 ? -limit - 1 : (x > limit ? limit : x);
}

/// Hides how a value was made. The compiler then keeps it in one register, and does not rebuild it for each use.
template <class T>
CONSTSHAPE_DETAIL_INLINE T opaque(T value) {
#if CONSTSHAPE_DETAIL_DSP
  asm("" : "+r"(value));
#endif
  return value;
}

CONSTSHAPE_DETAIL_INLINE Bytes load_aligned(const std::int8_t* from) {
  return reinterpret_cast<const Word*>(from)->bits;
}

/// From any address, one at a time. The bytes that are not loaded are 0.
template <int Count>
CONSTSHAPE_DETAIL_INLINE Bytes load_bytes(const std::int8_t* from) {
  const Bytes first = opaque(Bytes{static_cast<std::uint8_t>(*from)});
  if constexpr (Count == 1)
    return first;
  else
    return first | load_bytes<Count - 1>(from + 1) << 8;
}

// Bytes 0 and 2, or 1 and 3, widened and perhaps added to an offset.

CONSTSHAPE_DETAIL_INLINE Halves even(Bytes x) {
  CONSTSHAPE_DETAIL_INSTRUCTION("sxtb16 %0, %1", halves(byte(x, 0), byte(x, 2)), "r"(x));
}

CONSTSHAPE_DETAIL_INLINE Halves odd(Bytes x) {
  CONSTSHAPE_DETAIL_INSTRUCTION("sxtb16 %0, %1, ror #8", halves(byte(x, 1), byte(x, 3)), "r"(x));
}

CONSTSHAPE_DETAIL_INLINE Halves even(Bytes x, Halves offset) {
  CONSTSHAPE_DETAIL_INSTRUCTION("sxtab16 %0, %1, %2", halves(low(offset) + byte(x, 0), high(offset) + byte(x, 2)),
                                "r"(offset), "r"(x));
}

CONSTSHAPE_DETAIL_INLINE Halves odd(Bytes x, Halves offset) {
  CONSTSHAPE_DETAIL_INSTRUCTION("sxtab16 %0, %1, %2, ror #8",
                                halves(low(offset) + byte(x, 1), high(offset) + byte(x, 3)), "r"(offset), "r"(x));
}

// The sum, plus the products of both halves or of one.

CONSTSHAPE_DETAIL_INLINE std::int32_t add_products(std::int32_t sum, Halves a, Halves b) {
  CONSTSHAPE_DETAIL_INSTRUCTION("smlad %0, %1, %2, %3", sum + low(a) * low(b) + high(a) * high(b), "r"(a), "r"(b),
                                "r"(sum));
}

CONSTSHAPE_DETAIL_INLINE std::int32_t add_low_product(std::int32_t sum, Halves a, Halves b) {
  CONSTSHAPE_DETAIL_INSTRUCTION("smlabb %0, %1, %2, %3", sum + low(a) * low(b), "r"(a), "r"(b), "r"(sum));
}

CONSTSHAPE_DETAIL_INLINE std::int32_t add_high_product(std::int32_t sum, Halves a, Halves b) {
  CONSTSHAPE_DETAIL_INSTRUCTION("smlatt %0, %1, %2, %3", sum + high(a) * high(b), "r"(a), "r"(b), "r"(sum));
}

/// x + x * factor / 2^32. A half rounds up.
CONSTSHAPE_DETAIL_INLINE std::int32_t add_share(std::int32_t x, std::int32_t factor) {
  CONSTSHAPE_DETAIL_INSTRUCTION("smmlar %0, %1, %2, %1", x + ((std::int64_t{x} * factor + (1LL << 31)) >> 32), "r"(x),
                                "r"(factor));
}

CONSTSHAPE_DETAIL_INLINE std::int32_t saturating_add(std::int32_t a, std::int32_t b) {
  CONSTSHAPE_DETAIL_INSTRUCTION("qadd %0, %1, %2", within(std::int64_t{a} + b, INT32_MAX), "r"(a), "r"(b));
}

/// x / 2, rounded down and saturated to int8.
CONSTSHAPE_DETAIL_INLINE std::int32_t narrow_half(std::int32_t x) {
  CONSTSHAPE_DETAIL_INSTRUCTION("ssat %0, #8, %1, asr #1", within(x >> 1, INT8_MAX), "r"(x));
}

}  // namespace constshape::micro::detail::dsp

#undef CONSTSHAPE_DETAIL_INSTRUCTION
