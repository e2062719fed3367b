#pragma once

// Int8 layers whose output depends on one element of each input.

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/lanes.hpp>

#include <cstdint>

namespace constshape::detail {

/// Applies the clip that is fused into a step, unless its kind is the identity.
template <ActivationKind C>
CONSTSHAPE_DETAIL_FORMULA std::int8_t clipped(std::int8_t x, [[maybe_unused]] const Operands& io) {
  if constexpr (C != ActivationKind::identity) x = ClipRecord{io.records.clip}.result(x);
  return x;
}

/// clip(a (arithmetic) b), or with no arithmetic just the clip.
struct Int8Map : Loops {
  Arithmetic arithmetic = Arithmetic::none;
  ActivationKind kind = ActivationKind::identity;

  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Int8Map g = K::value();
    std::int8_t x = io.in<std::int8_t>()[dot(at, g.a)];
    if constexpr (g.arithmetic != Arithmetic::none) {
      const std::int8_t y = io.in<std::int8_t>(1)[dot(at, g.b)];
      if constexpr (g.arithmetic == Arithmetic::max || g.arithmetic == Arithmetic::min)
        x = g.arithmetic == Arithmetic::max ? greater_of(x, y) : lesser_of(x, y);
      else
        x = ArithmeticRecord{io.records.head}.result<g.arithmetic>(x, y);
    }
    io.out<std::int8_t>()[dot(at, g.out)] = clipped<g.kind>(x, io);
  }
};

/// clip(table[a]). It serves activations, arithmetic with a number, and a change of scale.
struct Int8Table : Loops {
  ActivationKind kind = ActivationKind::identity;

  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Int8Table g = K::value();
    io.out<std::int8_t>()[dot(at, g.out)] =
        clipped<g.kind>(looked_up(io.int8_values, io.in<std::int8_t>()[dot(at, g.a)]), io);
  }
};

/// Inverts the top bit of each byte, which adds 128 to an int8 and takes 128 from a uint8.
struct SignFlip : Loops {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr SignFlip g = K::value();
    io.out<std::uint8_t>()[dot(at, g.out)] = static_cast<std::uint8_t>(io.in<std::uint8_t>()[dot(at, g.a)] ^ 0x80U);
  }
};

struct Quantize : Loops {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Quantize g = K::value();
    io.out<std::int8_t>()[dot(at, g.out)] = QuantizationRecord{io.records.head}.value().quantize(io.in()[dot(at, g.a)]);
  }
};

struct Dequantize : Loops {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Dequantize g = K::value();
    io.out()[dot(at, g.out)] =
        QuantizationRecord{io.records.head}.value().dequantize(io.in<std::int8_t>()[dot(at, g.a)]);
  }
};

}  // namespace constshape::detail
