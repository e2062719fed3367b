#pragma once

// The vectors of the int8 kernels. A lane is 32 bits: a sum, or a word of operands whose products are added to one.

#include <constshape/backends/cpu/vector.hpp>
#include <constshape/quant/fixed_point.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

using constshape::detail::Multiplier;  // Not the option of the same name.

inline constexpr int lanes = CONSTSHAPE_DETAIL_INT8_LANES;
inline constexpr int vector_bytes = 4 * lanes;

using Bytes [[gnu::vector_size(vector_bytes)]] = std::int8_t;
using Shorts [[gnu::vector_size(vector_bytes)]] = std::int16_t;
using Ints [[gnu::vector_size(vector_bytes)]] = std::int32_t;
using Longs [[gnu::vector_size(vector_bytes)]] = long long;  // As x86's builtins have it.
using Reals [[gnu::vector_size(vector_bytes)]] = float;

// With no dot product of bytes, operands have 16 bits. What multiplies bytes there can saturate, and so is not exact.
#ifdef CONSTSHAPE_DETAIL_INT8_DOT
using Operand = std::int8_t;
#else
using Operand = std::int16_t;
#endif

/// How many operands make a word.
inline constexpr int word_size = 4 / sizeof(Operand);

template <class V>
CONSTSHAPE_DETAIL_INLINE V read(const void* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
CONSTSHAPE_DETAIL_INLINE void write(void* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class V, class From>
CONSTSHAPE_DETAIL_INLINE V as(From bits) {
  return reinterpret_cast<V>(bits);
}

/// The value must fit an element.
template <class V>
CONSTSHAPE_DETAIL_INLINE V filled(std::int32_t value) {
  const auto element = static_cast<std::remove_cvref_t<decltype(V{}[0])>>(value);
  return V{} + element;
}

/// What is known of the numbers that are rescaled. The later cases take fewer instructions.
enum class Known : std::uint8_t {
  nothing,
  small,    ///< After the left shift, each is less than 2^30 in magnitude.
  clipped,  ///< The shift is to the right, and a result below 0 need only be at most 0.
};

/// A `Multiplier` for each lane, with its shift in two parts.
struct Multipliers {
  Ints fraction;
  Ints left;
  Ints right;

  static Multipliers all(Multiplier m) {
    return {Ints{} + m.fraction, Ints{} + (m.shift > 0 ? m.shift : 0), Ints{} + (m.shift < 0 ? -m.shift : 0)};
  }

  void set(int lane, Multiplier m) {
    const Multipliers one = all(m);
    fraction[lane] = one.fraction[0];
    left[lane] = one.left[0];
    right[lane] = one.right[0];
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
