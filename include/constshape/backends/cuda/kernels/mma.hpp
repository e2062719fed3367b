#pragma once

// The matrix instruction of sm_80 and later. Unlike wmma's fragments, its operands have a documented place in each
// lane, so they can be loaded from global memory as they are.
//
// A warp adds A x B to sums of 16x8. A is 16x8 words and B is 8x8, where a word is two fp16 or four int8 along the
// depth. Lane 4g + t holds
//
//   of A, (g, t), (g + 8, t), (g, t + 4) and (g + 8, t + 4);
//   of B, (t, g) and (t + 4, g);
//   of the sums, (g, 2t), (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1).

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// In fp16, with sums in float.
CONSTSHAPE_DETAIL_DEVICE void mma(Quad& sums, const WordQuad& a, std::uint32_t b0, std::uint32_t b1) {
#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  emulator::mma(sums.lanes, a.lanes, {b0, b1});
#else
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#endif
}

/// In int8, with sums modulo 2^32.
CONSTSHAPE_DETAIL_DEVICE void mma(WordQuad& sums, const WordQuad& a, std::uint32_t b0, std::uint32_t b1) {
#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  emulator::mma(sums.lanes, a.lanes, {b0, b1});
#else
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#endif
}

}  // namespace constshape::cuda::detail
