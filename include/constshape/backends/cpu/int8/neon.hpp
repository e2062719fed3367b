#pragma once

// The primitives of the int8 kernels for aarch64, with or without the dot-product extension. primitives.hpp describes
// them. They are assembly because a Jetson's nvcc may compile cpu.hpp, and it fails on <arm_neon.h> and its builtins.

#include <constshape/backends/cpu/int8/vectors.hpp>

#include <cstdint>

// Four or eight bytes are read as a float or a double, which compilers load straight into the start of a vector.
// NOLINTBEGIN(bugprone-macro-parentheses): an instruction must be a bare string.
#define CONSTSHAPE_DETAIL_BINARY(name, instruction)       \
  CONSTSHAPE_DETAIL_INLINE Ints name(auto a, auto b) {    \
    Ints result;                                          \
    __asm__(instruction : "=w"(result) : "w"(a), "w"(b)); \
    return result;                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

// NOLINTBEGIN(portability-no-assembler)
CONSTSHAPE_DETAIL_BINARY(sqrdmulh, "sqrdmulh %0.4s, %1.4s, %2.4s")
CONSTSHAPE_DETAIL_BINARY(srshl, "srshl %0.4s, %1.4s, %2.4s")
CONSTSHAPE_DETAIL_BINARY(zip_bytes, "zip1 %0.16b, %1.16b, %2.16b")
CONSTSHAPE_DETAIL_BINARY(zip_shorts, "zip1 %0.8h, %1.8h, %2.8h")
CONSTSHAPE_DETAIL_BINARY(zip_ints, "zip1 %0.4s, %1.4s, %2.4s")

CONSTSHAPE_DETAIL_INLINE Ints bytes_to_shorts(auto bytes) {
  Ints result;
  __asm__("sxtl %0.8h, %1.8b" : "=w"(result) : "w"(bytes));
  return result;
}

inline constexpr int vector_registers = 32;
inline constexpr bool loads_inputs_ahead = true;  // Compilers do, for the sake of in-order cores.
inline constexpr int spare_registers = 0;
inline constexpr int sums_in_flight = 8;
inline constexpr int input_offset = 0;

#ifdef CONSTSHAPE_DETAIL_INT8_DOT
using Spread = float;
CONSTSHAPE_DETAIL_INLINE Spread spread(const Operand* word) { return read<float>(word); }

constexpr int slot(int lane, int index) { return lane * word_size + index; }

CONSTSHAPE_DETAIL_INLINE Ints load_inputs(const std::int8_t* from) { return read<Ints>(from); }

CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Ints inputs, Ints weights) {
  __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(weights), "w"(inputs));
}

CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Spread inputs, Ints weights) {
  __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sum) : "w"(weights), "w"(inputs));
}

template <int Count>
CONSTSHAPE_DETAIL_INLINE Ints interleave(const std::int8_t* const (&from)[Count]) {
  const Ints pairs = zip_bytes(read<float>(from[0]), read<float>(from[1 % Count]));
  return zip_shorts(pairs, zip_bytes(read<float>(from[2 % Count]), read<float>(from[Count - 1])));
}
#else
using Spread = Reals;  // Only for a whole vector can clang be asked for the registers that smlal indexes.
CONSTSHAPE_DETAIL_INLINE Spread spread(const Operand* word) { return as<Reals>(Ints{} + read<std::int32_t>(word)); }

/// One instruction multiplies the low half of a vector, and another the high half.
constexpr int slot(int lane, int index) { return index * lanes + lane; }

CONSTSHAPE_DETAIL_INLINE Ints load_inputs(const std::int8_t* from) { return bytes_to_shorts(read<double>(from)); }

CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Ints inputs, Ints weights) {
  __asm__("smlal %0.4s, %1.4h, %2.4h" : "+w"(sum) : "w"(weights), "w"(inputs));
  __asm__("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sum) : "w"(weights), "w"(inputs));
}

CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Spread inputs, Ints weights) {
  __asm__("smlal %0.4s, %1.4h, %2.h[0]" : "+w"(sum) : "w"(weights), "x"(inputs));
  __asm__("smlal2 %0.4s, %1.8h, %2.h[1]" : "+w"(sum) : "w"(weights), "x"(inputs));
}

template <int Count>
CONSTSHAPE_DETAIL_INLINE Ints interleave(const std::int8_t* const (&from)[Count]) {
  return bytes_to_shorts(zip_ints(read<float>(from[0]), read<float>(from[Count - 1])));
}
#endif

CONSTSHAPE_DETAIL_INLINE Ints load_weights(const std::int8_t* from) { return load_inputs(from); }

CONSTSHAPE_DETAIL_INLINE Ints widen(const std::int8_t* from) {
  Ints result;
  __asm__("sxtl %0.4s, %1.4h" : "=w"(result) : "w"(bytes_to_shorts(read<float>(from))));
  return result;
}

template <Known Case>
class Rescale {
 public:
  CONSTSHAPE_DETAIL_INLINE explicit Rescale(const Multipliers& m)
      : fraction_(m.fraction), left_(m.left), shift_(-m.right) {}

  CONSTSHAPE_DETAIL_INLINE Ints operator()(Ints x) const {
    if constexpr (Case == Known::clipped) return srshl(sqrdmulh(x, fraction_), shift_);
    x = sqrdmulh(x << left_, fraction_);
    return srshl(x + ((x & shift_) >> 31), shift_);  // One less, so that a half below 0 rounds down.
  }

 private:
  Ints fraction_;
  Ints left_;
  Ints shift_;
};

CONSTSHAPE_DETAIL_INLINE Bytes narrow(const Ints (&x)[4], Shorts offset) {
  Shorts halves[2];
  CONSTSHAPE_DETAIL_UNROLL
  for (int i = 0; i < 2; ++i)
    __asm__("sqxtn %0.4h, %1.4s\n\tsqxtn2 %0.8h, %2.4s\n\tsqadd %0.8h, %0.8h, %3.8h"
            : "=&w"(halves[i])
            : "w"(x[2 * i]), "w"(x[2 * i + 1]), "w"(offset));
  Bytes result;
  __asm__("sqxtn %0.8b, %1.8h\n\tsqxtn2 %0.16b, %2.8h" : "=&w"(result) : "w"(halves[0]), "w"(halves[1]));
  return result;
}
// NOLINTEND(portability-no-assembler)

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8

#undef CONSTSHAPE_DETAIL_BINARY
