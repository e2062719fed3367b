#pragma once

// Runs of the int8 layers that only move elements.

#include <constshape/backends/cpu/int8/runs.hpp>
#include <constshape/primitives/copy.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

using Int8Copy = Copy<std::int8_t, std::int8_t>;
using Int8Padding = Padding<std::int8_t>;

template <>
inline constexpr bool has_run_formula<Int8Copy> = true;
template <>
inline constexpr bool has_run_formula<Int8Padding> = true;

constexpr bool has_runs(const Int8Padding& g) {
  return g.input[inner] == g.space[inner] && has_runs(static_cast<const Loops&>(g));
}

/// It reads no more than it writes, because a constant does not lie in the arena.
template <class K>
class RunFormula<K, Int8Copy> {
  static constexpr Int8Copy g = K::value();

 public:
  explicit RunFormula(const Operands& io)
      : from_((g.from_weights != 0 ? io.int8_values : io.in<std::int8_t>()) + g.in_offset),
        to_(io.out<std::int8_t>() + g.out_offset) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    if constexpr (g.a[inner] == 0)
      __builtin_memset(to_ + dot(at, g.out), from_[dot(at, g.a)], Used);
    else
      __builtin_memcpy(to_ + dot(at, g.out), from_ + dot(at, g.a), Used);
  }

 private:
  const std::int8_t* from_;
  std::int8_t* to_;
};

template <class K>
class RunFormula<K, Int8Padding> {
  static constexpr Int8Padding g = K::value();

 public:
  explicit RunFormula(const Operands& io) : io_(io) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    std::int8_t* to = io_.out<std::int8_t>() + dot(at, g.out);
    if (Point source = at; Int8Padding::find_source<K>(source))
      __builtin_memcpy(to, io_.in<std::int8_t>() + dot(source, g.a), Used);
    else
      __builtin_memset(to, PadRecord{io_.records.head}.element(), Used);
  }

 private:
  Operands io_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
