#pragma once

// A tile fills the registers, so one well-meant optimisation is enough to spill it. These keep the compiler to the code
// as it is written. None changes a result.

#include <constshape/backends/cpu/vector.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// How many turns of the inner loop are written out. It divides their number.
constexpr int unrolled_turns([[maybe_unused]] int turns) {
#ifdef __aarch64__  // There the loads of several turns would be made ahead, and spill.
  return 1;
#else
  return turns % 2 == 0 ? 2 : (turns % 3 == 0 ? 3 : 1);
#endif
}

// NOLINTBEGIN(portability-no-assembler)

/// The same pointer, but the compiler cannot tell. So it cannot keep what it loaded or worked out from it before.
template <class T>
CONSTSHAPE_DETAIL_INLINE T* afresh(T* pointer) {
#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
  __asm__ volatile("" : "+r"(pointer));
#endif
  return pointer;
}

/// Left to itself, g++ may load a vector again for each use.
CONSTSHAPE_DETAIL_INLINE Vector held(Vector x) {
#if defined(__FMA__) && defined(CONSTSHAPE_DETAIL_GCC) && !defined(CONSTSHAPE_DETAIL_ANY_LANES)
  __asm__ volatile("" : "+v"(x));
#endif
  return x;
}

/// Left to itself, g++ moves sums from one x86 register to another, and runs out of them.
CONSTSHAPE_DETAIL_INLINE void multiply_add(Vector& sum, Vector a, Vector b) {
#if defined(__FMA__) && defined(CONSTSHAPE_DETAIL_GCC) && !defined(CONSTSHAPE_DETAIL_ANY_LANES)
  __asm__ volatile("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
#else
  sum += a * b;
#endif
}

/// Left to itself, g++ makes all the sums of a turn before their products, and runs out of registers.
CONSTSHAPE_DETAIL_INLINE Vector sum_in_turn(Vector a, Vector b) {
#if defined(__FMA__) && defined(CONSTSHAPE_DETAIL_GCC) && !defined(CONSTSHAPE_DETAIL_ANY_LANES)
  Vector sum;
  __asm__ volatile("vaddps {%2, %1, %0|%0, %1, %2}" : "=v"(sum) : "v"(a), "v"(b));
  return sum;
#else
  return a + b;
#endif
}

// NOLINTEND(portability-no-assembler)

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
