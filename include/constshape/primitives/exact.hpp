#pragma once

// Kernels that round nothing: integer arithmetic, comparisons and selection.

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// A divisor of 0 gives 0, as in NumPy.
template <bool RoundsDown, bool GivesRemainder>
CONSTSHAPE_DETAIL_FORMULA std::int32_t integer_division(std::int32_t a, std::int32_t b) {
  // A processor may trap on these.
  if (b == 0 || b == -1)
    return GivesRemainder || b == 0 ? 0 : static_cast<std::int32_t>(0U - static_cast<std::uint32_t>(a));
  const int lower = RoundsDown && a % b != 0 && (a < 0) != (b < 0) ? 1 : 0;
  return GivesRemainder ? a % b + lower * b : a / b - lower;
}

/// It wraps around.
template <Arithmetic A>
CONSTSHAPE_DETAIL_FORMULA std::int32_t integer_result(std::int32_t a, std::int32_t b) {
  if constexpr (A == Arithmetic::add || A == Arithmetic::sub || A == Arithmetic::mul)
    return static_cast<std::int32_t>(combined<A>(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)));
  else if constexpr (A == Arithmetic::max || A == Arithmetic::min)
    return combined<A>(a, b);
  else
    return integer_division<(A == Arithmetic::floor_div || A == Arithmetic::mod),
                            (A == Arithmetic::mod || A == Arithmetic::fmod)>(a, b);
}

template <Predicate P, class T>
CONSTSHAPE_DETAIL_FORMULA bool holds(T a, T b) {
  bool result = false;
  if constexpr (P == Predicate::equal) result = a == b;
  if constexpr (P == Predicate::not_equal) result = a != b;
  if constexpr (P == Predicate::less) result = a < b;
  if constexpr (P == Predicate::less_equal) result = a <= b;
  if constexpr (P == Predicate::greater) result = a > b;
  if constexpr (P == Predicate::greater_equal) result = a >= b;
  if constexpr (P == Predicate::both) result = lesser_of(a, b);
  if constexpr (P == Predicate::either) result = greater_of(a, b);

  return result;
}

/// Loops over up to three inputs of any type.
struct Terms : Loops {
  Point c;
  Term terms[3];

  constexpr bool lanewise() const { return true; }

  template <class K, class T, int Index>
  CONSTSHAPE_DETAIL_FORMULA static T read([[maybe_unused]] Point at, [[maybe_unused]] int lane,
                                          [[maybe_unused]] const Operands& io) {
    constexpr auto g = K::value();
    constexpr Term term = g.terms[Index];
    if constexpr (term.input < 0) {
      return term.number<T>();
    } else {
      constexpr Point strides = term.input == 0 ? g.a : (term.input == 1 ? g.b : g.c);
      return (io.in<T>(term.input) + dot(at, strides))[lane * strides[inner]];
    }
  }

  /// All lanes are read before any is written, which lets a compiler make vectors of them.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    using G = typename K::Geometry;
    constexpr Point strides = K::value().out;
    typename G::Result results[lanes_of<V>];
    CONSTSHAPE_DETAIL_UNROLL
    for (int lane = 0; lane < lanes_of<V>; ++lane) results[lane] = G::template result<K>(at, lane, io);
    auto* const out = io.out<typename G::Result>() + dot(at, strides);
    CONSTSHAPE_DETAIL_UNROLL
    for (int lane = 0; lane < lanes_of<V>; ++lane) out[lane * strides[inner]] = results[lane];
  }
};

struct IntegerMap : Terms {
  using Result = std::int32_t;
  Arithmetic arithmetic = Arithmetic::add;

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static Result result(const Point& at, int lane, const Operands& io) {
    return integer_result<K::value().arithmetic>(read<K, Result, 0>(at, lane, io), read<K, Result, 1>(at, lane, io));
  }
};

template <class T>
struct Compare : Terms {
  using Result = bool;
  Predicate predicate = Predicate::equal;

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static bool result(const Point& at, int lane, const Operands& io) {
    constexpr Predicate wanted = K::value().predicate;
    if constexpr (wanted == Predicate::is_nan || wanted == Predicate::is_inf) {
      // By its bits, and never as a float, which -ffast-math would take to be finite.
      constexpr Point strides = K::value().a;
      std::int32_t bits = 0;
      CONSTSHAPE_DETAIL_MEMCPY(&bits, io.in() + dot(at, strides) + lane * strides[inner], sizeof bits);
      return wanted == Predicate::is_nan ? (bits & INT32_MAX) > 0x7F800000 : (bits & INT32_MAX) == 0x7F800000;
    } else {
      return holds<wanted>(read<K, T, 0>(at, lane, io), read<K, T, 1>(at, lane, io));
    }
  }
};

template <class T>
struct Select : Terms {
  using Result = T;

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static T result(const Point& at, int lane, const Operands& io) {
    // By a mask, since a compiler would branch on the condition, and a processor cannot foresee it.
    using Bits =
        std::conditional_t<sizeof(T) == 4, std::int32_t, std::conditional_t<sizeof(T) == 2, std::int16_t, std::int8_t>>;
    const auto a = CONSTSHAPE_DETAIL_BIT_CAST(Bits, read<K, T, 1>(at, lane, io));
    const auto b = CONSTSHAPE_DETAIL_BIT_CAST(Bits, read<K, T, 2>(at, lane, io));
    const int mask = -static_cast<int>(read<K, std::uint8_t, 0>(at, lane, io));
    return CONSTSHAPE_DETAIL_BIT_CAST(T, static_cast<Bits>(b ^ ((a ^ b) & mask)));
  }
};

}  // namespace constshape::detail
