#pragma once

// The few x86 instructions that vector extensions do not reach, for AVX2 and AVX-512 alike. These are the builtins
// behind Intel's intrinsics. <immintrin.h> itself would add a fifth to the time that cpu.hpp takes to parse, for float
// networks too, and g++ 12 warns hundreds of times of its AVX-512 functions.

#include <constshape/backends/cpu/int8/vectors.hpp>

#include <cstdint>

// clang-format off
#if CONSTSHAPE_DETAIL_INT8_LANES == 8
#  define CONSTSHAPE_DETAIL_X86(Result, name, ...) __builtin_ia32_##name##256(__VA_ARGS__)
#elif defined(__clang__)
#  define CONSTSHAPE_DETAIL_X86(Result, name, ...) __builtin_ia32_##name##512(__VA_ARGS__)
#else  // g++ has only the forms that take a mask.
#  define CONSTSHAPE_DETAIL_X86(Result, name, ...) \
     __builtin_ia32_##name##512_mask(__VA_ARGS__, Result{}, UINT64_MAX >> (64 - 64 / sizeof(Result{}[0])))
#endif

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

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

using Chars [[gnu::vector_size(vector_bytes)]] = char;

CONSTSHAPE_DETAIL_INLINE Shorts vpackssdw(Ints a, Ints b) { return CONSTSHAPE_DETAIL_X86(Shorts, packssdw, a, b); }
CONSTSHAPE_DETAIL_INLINE Longs vpmuldq(Ints a, Ints b) { return CONSTSHAPE_DETAIL_X86(Longs, pmuldq, a, b); }

CONSTSHAPE_DETAIL_INLINE Bytes vpacksswb(Shorts a, Shorts b) {
  return as<Bytes>(CONSTSHAPE_DETAIL_X86(Chars, packsswb, a, b));
}

CONSTSHAPE_DETAIL_INLINE Ints vpmaddwd(Ints a, Ints b) {
  return CONSTSHAPE_DETAIL_X86(Ints, pmaddwd, as<Shorts>(a), as<Shorts>(b));
}

CONSTSHAPE_DETAIL_INLINE Shorts vpaddsw(Shorts a, Shorts b) {
#if __clang_major__ >= 15
  return __builtin_elementwise_add_sat(a, b);
#else
  return CONSTSHAPE_DETAIL_X86(Shorts, paddsw, a, b);
#endif
}

#ifdef __clang__
CONSTSHAPE_DETAIL_INLINE Shorts vpmovsxbw(const std::int8_t* from) {
  using Half [[gnu::vector_size(2 * lanes)]] = std::int8_t;
  return __builtin_convertvector(read<Half>(from), Shorts);
}

CONSTSHAPE_DETAIL_INLINE Ints vpmovsxbd(const std::int8_t* from) {
  using Quarter [[gnu::vector_size(lanes)]] = std::int8_t;
  return __builtin_convertvector(read<Quarter>(from), Ints);
}
#else  // g++ converts vectors in several steps, or a lane at a time.
using HalfChars [[gnu::vector_size(2 * lanes)]] = char;
using Chars16 [[gnu::vector_size(16)]] = char;
using Longs2 [[gnu::vector_size(16)]] = std::int64_t;

CONSTSHAPE_DETAIL_INLINE Shorts vpmovsxbw(const std::int8_t* from) {
  return CONSTSHAPE_DETAIL_X86(Shorts, pmovsxbw, read<HalfChars>(from));
}

CONSTSHAPE_DETAIL_INLINE Ints vpmovsxbd(const std::int8_t* from) {
  const Chars16 chars = lanes == 16 ? read<Chars16>(from) : as<Chars16>(Longs2{read<std::int64_t>(from), 0});
  return CONSTSHAPE_DETAIL_X86(Ints, pmovsxbd, chars);
}
#endif

// A tile's sums are added in assembly. Compilers reorder a plain sum until the tile no longer fits the registers, and
// g++ copies registers around its builtin for vpdpbusd. The braces hold the operands for both of -masm's dialects.
// NOLINTBEGIN(portability-no-assembler)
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
// NOLINTEND(portability-no-assembler)

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8

#undef CONSTSHAPE_DETAIL_ANY
#undef CONSTSHAPE_DETAIL_REG
#undef CONSTSHAPE_DETAIL_VPDPBUSD
#undef CONSTSHAPE_DETAIL_X86
