#pragma once

// The few x86 instructions that vector extensions do not reach, for AVX2 and AVX-512 alike. They are written in
// assembly because <immintrin.h> would add a quarter to the time that cpu.hpp takes to compile.

#include <constshape/backends/cpu/int8/vectors.hpp>

#include <cstdint>

// clang-format off
#if CONSTSHAPE_DETAIL_INT8_LANES == 16
#  define CONSTSHAPE_DETAIL_REG "v"
#  define CONSTSHAPE_DETAIL_VPDPBUSD "vpdpbusd"
#else
#  define CONSTSHAPE_DETAIL_REG "x"
#  define CONSTSHAPE_DETAIL_VPDPBUSD "%{vex%} vpdpbusd"
#endif
#ifdef __clang__  // Given the choice, it always takes memory.
#  define CONSTSHAPE_DETAIL_ANY CONSTSHAPE_DETAIL_REG
#else
#  define CONSTSHAPE_DETAIL_ANY CONSTSHAPE_DETAIL_REG "m"
#endif
// clang-format on

// The braces hold the operands for both of -masm's dialects.
#define CONSTSHAPE_DETAIL_BINARY(name, Result, Argument)           \
  CONSTSHAPE_DETAIL_INLINE Result name(Argument a, Argument b) {   \
    Result result;                                                 \
    __asm__(#name " {%2, %1, %0|%0, %1, %2}"                       \
            : "=" CONSTSHAPE_DETAIL_REG(result)                    \
            : CONSTSHAPE_DETAIL_REG(a), CONSTSHAPE_DETAIL_ANY(b)); \
    return result;                                                 \
  }

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

// NOLINTBEGIN(portability-no-assembler)
CONSTSHAPE_DETAIL_BINARY(vpackssdw, Shorts, Ints)
CONSTSHAPE_DETAIL_BINARY(vpacksswb, Bytes, Shorts)
CONSTSHAPE_DETAIL_BINARY(vpaddsw, Shorts, Shorts)
CONSTSHAPE_DETAIL_BINARY(vpermd, Ints, Ints)
CONSTSHAPE_DETAIL_BINARY(vpmaddwd, Ints, Ints)
CONSTSHAPE_DETAIL_BINARY(vpmuldq, Longs, Ints)
CONSTSHAPE_DETAIL_BINARY(vpunpckhdq, Ints, Ints)
CONSTSHAPE_DETAIL_BINARY(vpunpckldq, Ints, Ints)

/// Unlike `+`, compilers cannot reorder this, which they do until a tile no longer fits the registers.
CONSTSHAPE_DETAIL_INLINE void vpaddd(Ints& sum, Ints term) {
  __asm__("vpaddd {%1, %0, %0|%0, %0, %1}" : "+" CONSTSHAPE_DETAIL_REG(sum) : CONSTSHAPE_DETAIL_REG(term));
}

#ifdef CONSTSHAPE_DETAIL_INT8_DOT
CONSTSHAPE_DETAIL_INLINE void vpdpbusd(Ints& sum, Ints unsigned_bytes, Ints signed_bytes) {
  __asm__(CONSTSHAPE_DETAIL_VPDPBUSD " {%2, %1, %0|%0, %1, %2}"
          : "+" CONSTSHAPE_DETAIL_REG(sum)
          : CONSTSHAPE_DETAIL_REG(unsigned_bytes), CONSTSHAPE_DETAIL_ANY(signed_bytes));
}
#endif

template <int Choice>
CONSTSHAPE_DETAIL_INLINE Ints vshufps(Longs a, Longs b) {
  Ints result;
  __asm__("vshufps {%3, %2, %1, %0|%0, %1, %2, %3}"
          : "=" CONSTSHAPE_DETAIL_REG(result)
          : CONSTSHAPE_DETAIL_REG(a), CONSTSHAPE_DETAIL_REG(b), "n"(Choice));
  return result;
}

// g++ converts vectors in several steps, or a lane at a time.
CONSTSHAPE_DETAIL_INLINE Shorts vpmovsxbw(const std::int8_t* from) {
  using Half [[gnu::vector_size(2 * lanes)]] = std::int8_t;
#ifdef __clang__
  return __builtin_convertvector(read<Half>(from), Shorts);
#else
  Shorts result;
  __asm__("vpmovsxbw {%1, %0|%0, %1}" : "=" CONSTSHAPE_DETAIL_REG(result) : CONSTSHAPE_DETAIL_ANY(read<Half>(from)));
  return result;
#endif
}

CONSTSHAPE_DETAIL_INLINE Ints vpmovsxbd(const std::int8_t* from) {
  using Quarter [[gnu::vector_size(lanes)]] = std::int8_t;
#ifdef __clang__
  return __builtin_convertvector(read<Quarter>(from), Ints);
#else
  Ints result;
  __asm__("vpmovsxbd {%1, %0|%0, %1}" : "=" CONSTSHAPE_DETAIL_REG(result) : CONSTSHAPE_DETAIL_ANY(read<Quarter>(from)));
  return result;
#endif
}
// NOLINTEND(portability-no-assembler)

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8

#undef CONSTSHAPE_DETAIL_ANY
#undef CONSTSHAPE_DETAIL_BINARY
#undef CONSTSHAPE_DETAIL_REG
#undef CONSTSHAPE_DETAIL_VPDPBUSD
