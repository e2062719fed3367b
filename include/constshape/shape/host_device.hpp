#pragma once

#ifdef __CUDACC__
#define CONSTSHAPE_HOST_DEVICE __host__ __device__
// If such a function calls one for the host, nvcc only warns, and drops the kernel's body. The call is in the user's
// code, and only a pragma that comes before it counts, so this one holds to the end of the file.
#pragma nv_diag_error 20011, 20013
#else
/// Marks a function that the CPU and CUDA back ends both call. A user's own layer needs it too.
#define CONSTSHAPE_HOST_DEVICE
#endif

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CONSTSHAPE_DETAIL_SANITIZED
#endif
#endif

// Kernel code is always inlined. That folds its static geometry, and leaves the linker no copy that was compiled for
// another instruction set. Under a sanitizer it would only multiply the time that a build takes.
#if defined(__SANITIZE_ADDRESS__) || defined(CONSTSHAPE_DETAIL_SANITIZED)
#define CONSTSHAPE_DETAIL_INLINE inline
#define CONSTSHAPE_DETAIL_INLINE_LAMBDA
#else
#define CONSTSHAPE_DETAIL_INLINE [[gnu::always_inline]] inline
#define CONSTSHAPE_DETAIL_INLINE_LAMBDA __attribute__((always_inline))
#endif
#define CONSTSHAPE_DETAIL_FORMULA CONSTSHAPE_DETAIL_INLINE CONSTSHAPE_HOST_DEVICE

// Unrolls a loop of at most 32 turns. Without it, g++ -O2 keeps register tiles in memory.
#define CONSTSHAPE_DETAIL_UNROLL CONSTSHAPE_DETAIL_UNROLL_BY(, 32)
#define CONSTSHAPE_DETAIL_UNROLL_TWICE CONSTSHAPE_DETAIL_UNROLL_BY(2, 2)

#define CONSTSHAPE_DETAIL_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns) CONSTSHAPE_DETAIL_PRAGMA(unroll turns)
#elif defined(__CUDACC__)  // nvcc does not know the pragma, but passes it on to g++.
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns)                                                           \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") CONSTSHAPE_DETAIL_PRAGMA(GCC unroll gcc_turns) \
      _Pragma("nv_diagnostic pop")
#else
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns) CONSTSHAPE_DETAIL_PRAGMA(GCC unroll gcc_turns)
#endif
