#pragma once

#include <constshape/config/compiler.hpp>

/// Marks a function that the CPU and CUDA back ends both call. A user's own layer needs it too.
#define CONSTSHAPE_HOST_DEVICE CONSTSHAPE_DETAIL_HOST_DEVICE

#define CONSTSHAPE_DETAIL_FORMULA CONSTSHAPE_DETAIL_INLINE CONSTSHAPE_HOST_DEVICE

// Unrolls a loop of at most 32 turns. Without it, g++ -O2 keeps register tiles in memory.
#define CONSTSHAPE_DETAIL_UNROLL CONSTSHAPE_DETAIL_UNROLL_BY(, 32)
#define CONSTSHAPE_DETAIL_UNROLL_TWICE CONSTSHAPE_DETAIL_UNROLL_BY(2, 2)
