#pragma once

// Measures the most multiply-adds that this core can do: independent ones, in registers, with no loads.

#include <constshape/cpu/int8/kernel.hpp>
#include <constshape/cpu/vector.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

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

/// One try, of some tens of microseconds.
template <class Element>
double sample_peak() {
  constexpr bool bytes = std::is_same_v<Element, std::int8_t>;
  using V = std::conditional_t<bytes, Int8Sums, Vector>;
  const auto start = std::chrono::steady_clock::now();
  saturate_core(opaque(V{}));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return double{peak_sums} * peak_turns * (bytes ? int8_turn_macs : lanes) / time.count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace detail

/// The peak of the calling core, measured now, with the instructions that the kernels use for `float` or for
/// `std::int8_t`. Where int8 has no vector kernels, it is that of float.
template <class Element = float>
  requires std::is_same_v<Element, float> || std::is_same_v<Element, std::int8_t>
double peak_macs_per_second() {
  std::vector<double> samples(21);
  for (double& sample : samples) sample = detail::sample_peak<Element>();
  return detail::median(samples);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
