#pragma once

// The target's vectors, through the vector extensions of g++ and clang. Without those, a vector is one float.
// Everything that uses them lies in a namespace named for the instruction set, so that one file's kernels are never
// taken for another's.

#include <constshape/config/compiler.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/target/one_target.hpp>

// INT8_LANES is defined where int8 layers have vector kernels, and INT8_DOT where one instruction adds four products
// of bytes to each lane. SPARE_ADDERS is defined where a core can add vectors while it does all the multiply-adds that
// it can. Such a core has kernels of its own, and so a namespace, but ISA_NAME is still that of its instructions.
// clang-format off
// NOLINTBEGIN(modernize-macro-to-enum)
#if !defined(CONSTSHAPE_DETAIL_GNU_EXTENSIONS)  // Scalar, as below.
#elif defined(CONSTSHAPE_DETAIL_LANES)  // Tests set this, to run the tiles of a processor that they lack.
#  define CONSTSHAPE_DETAIL_ISA generic
#  define CONSTSHAPE_DETAIL_ANY_LANES
#  define CONSTSHAPE_DETAIL_SPARE_ADDERS
#  define CONSTSHAPE_DETAIL_REGISTERS (CONSTSHAPE_DETAIL_LANES == 16 ? 32 : 16)
#elif defined(__AVX512F__)
#  if defined(__AVX512BW__) && defined(__AVX512VNNI__)
#    if defined(__znver3__) || defined(__znver4__) || defined(__znver5__)  // Older compilers take Zen 4 and 5 for 3.
#      define CONSTSHAPE_DETAIL_ISA avx512_zen
#      define CONSTSHAPE_DETAIL_ISA_NAME avx512_vnni
#      define CONSTSHAPE_DETAIL_SPARE_ADDERS
#    else
#      define CONSTSHAPE_DETAIL_ISA avx512_vnni
#    endif
#    define CONSTSHAPE_DETAIL_INT8_LANES 16
#    define CONSTSHAPE_DETAIL_INT8_DOT
#  elif defined(__AVX512BW__)
#    define CONSTSHAPE_DETAIL_ISA avx512
#    define CONSTSHAPE_DETAIL_INT8_LANES 16
#  else
#    define CONSTSHAPE_DETAIL_ISA avx512f
#    define CONSTSHAPE_DETAIL_INT8_LANES 8
#  endif
#  define CONSTSHAPE_DETAIL_LANES 16
#  define CONSTSHAPE_DETAIL_REGISTERS 32
#elif defined(__AVX2__) && defined(__FMA__)
#  if defined(__AVXVNNI__)
#    define CONSTSHAPE_DETAIL_ISA avx_vnni
#    define CONSTSHAPE_DETAIL_INT8_DOT
#  elif defined(__znver3__)
#    define CONSTSHAPE_DETAIL_ISA avx2_zen
#    define CONSTSHAPE_DETAIL_ISA_NAME avx2
#    define CONSTSHAPE_DETAIL_SPARE_ADDERS
#  else
#    define CONSTSHAPE_DETAIL_ISA avx2
#  endif
#  define CONSTSHAPE_DETAIL_LANES 8
#  define CONSTSHAPE_DETAIL_INT8_LANES 8
#  define CONSTSHAPE_DETAIL_REGISTERS 16
#elif defined(__AVX__)
#  define CONSTSHAPE_DETAIL_ISA avx
#  define CONSTSHAPE_DETAIL_LANES 8
#  define CONSTSHAPE_DETAIL_REGISTERS 16
#elif defined(__SSE2__)
#  define CONSTSHAPE_DETAIL_ISA sse2
#  define CONSTSHAPE_DETAIL_LANES 4
#  define CONSTSHAPE_DETAIL_REGISTERS (sizeof(void*) == 8 ? 16 : 8)
#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
#  if defined(__ARM_FEATURE_DOTPROD)
#    define CONSTSHAPE_DETAIL_ISA neon_dotprod
#    define CONSTSHAPE_DETAIL_INT8_DOT
#  else
#    define CONSTSHAPE_DETAIL_ISA neon
#  endif
#  define CONSTSHAPE_DETAIL_LANES 4
#  define CONSTSHAPE_DETAIL_INT8_LANES 4
#  define CONSTSHAPE_DETAIL_REGISTERS 32
#elif defined(__ARM_NEON)
#  define CONSTSHAPE_DETAIL_ISA neon
#  define CONSTSHAPE_DETAIL_LANES 4
#  define CONSTSHAPE_DETAIL_REGISTERS (sizeof(void*) == 8 ? 32 : 16)
#endif
#ifndef CONSTSHAPE_DETAIL_ISA
#  define CONSTSHAPE_DETAIL_ISA scalar
#  define CONSTSHAPE_DETAIL_LANES 1
#  define CONSTSHAPE_DETAIL_REGISTERS 16
#endif
#ifndef CONSTSHAPE_DETAIL_ISA_NAME
#  define CONSTSHAPE_DETAIL_ISA_NAME CONSTSHAPE_DETAIL_ISA
#endif
#ifdef __i386__  // It has too few registers.
#  undef CONSTSHAPE_DETAIL_INT8_LANES
#  undef CONSTSHAPE_DETAIL_SPARE_ADDERS
#endif
// NOLINTEND(modernize-macro-to-enum)
// clang-format on

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {

/// "avx512_vnni", "avx512", "avx512f", "avx_vnni", "avx2", "avx", "sse2", "neon_dotprod", "neon" or "scalar". The
/// compiler's -march flag chooses it.
inline constexpr const char* instruction_set = CONSTSHAPE_DETAIL_SPELL(CONSTSHAPE_DETAIL_ISA_NAME);

namespace detail {

using namespace constshape::detail;

// nvcc reads host code again when it compiles for the device, and there it refuses vector types.
#ifdef CONSTSHAPE_DETAIL_DEVICE_PASS
inline constexpr int lanes = 1;
#else
inline constexpr int lanes = CONSTSHAPE_DETAIL_LANES;
#endif

inline constexpr int registers = CONSTSHAPE_DETAIL_REGISTERS;
inline constexpr bool has_many_registers = registers >= 32;

template <int Lanes>
struct VectorOf {
#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
  typedef float Type __attribute__((vector_size(Lanes * sizeof(float))));  // NOLINT(modernize-use-using): g++ needs it
#endif
};

template <>
struct VectorOf<1> {
  using Type = float;
};

template <int Lanes>
using Floats = typename VectorOf<Lanes>::Type;

using Vector = Floats<lanes>;

template <class V>
CONSTSHAPE_DETAIL_INLINE float lane_at(V x, [[maybe_unused]] int index) {
  if constexpr (lanes_of<V> == 1)
    return x;
  else
    return x[index];
}

/// By halves, which takes few instructions.
template <class V>
CONSTSHAPE_DETAIL_INLINE float sum_of_lanes(V x) {
  if constexpr (lanes_of<V> == 1) {
    return x;
  } else {
    Floats<lanes_of<V> / 2> halves[2];
    CONSTSHAPE_DETAIL_MEMCPY(halves, &x, sizeof x);
    return sum_of_lanes(halves[0] + halves[1]);
  }
}

/// Makes what is instantiated from a kernel's type, even outside this namespace, differ by instruction set.
template <class K>
struct ForTarget : K {};

}  // namespace detail
}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
