#pragma once

// The most multiply-adds that a core can do: independent ones, in registers, with no loads.

#include <constshape/backends/cpu/int8/kernel.hpp>
#include <constshape/backends/cpu/vector.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

inline constexpr int peak_sums = registers * 3 / 4;
inline constexpr int peak_turns = 20'000;

CONSTSHAPE_DETAIL_INLINE Vector peak_turn(Vector sum, Vector x) { return sum * x + x; }

#ifdef CONSTSHAPE_DETAIL_INT8_KERNELS
using Int8Sums = int8::Ints;
inline constexpr int int8_turn_macs = int8::lanes * int8::word_size;

CONSTSHAPE_DETAIL_INLINE Int8Sums peak_turn(Int8Sums sum, Int8Sums x) {
  int8::add_products(sum, sum, x);
  return sum;
}
#else
using Int8Sums = Vector;
inline constexpr int int8_turn_macs = lanes;
#endif

/// Makes the compiler forget what it knows of a value, and keep it.
template <class V>
CONSTSHAPE_DETAIL_INLINE V opaque(V value) {
  const volatile V copy = value;
  return copy;
}

/// The sums are parameters so that they stay in registers.
template <class V, class... Sums>
CONSTSHAPE_DETAIL_INLINE void saturate_core(V operand, Sums... sums) {
  if constexpr (sizeof...(Sums) < peak_sums) {
    saturate_core(operand, opaque(operand), sums...);
  } else {
    for (int turn = 0; turn < peak_turns; ++turn) ((sums = peak_turn(sums, operand)), ...);
    (opaque(sums), ...);
  }
}

/// A `Saturate`, with the instructions that the kernels use for this element.
template <class Element>
std::int64_t saturate() {
  constexpr bool bytes = std::is_same_v<Element, std::int8_t>;
  saturate_core(opaque(std::conditional_t<bytes, Int8Sums, Vector>{}));
  return std::int64_t{peak_sums} * peak_turns * (bytes ? int8_turn_macs : lanes);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
