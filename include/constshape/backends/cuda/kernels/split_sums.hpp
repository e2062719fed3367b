#pragma once

// A product with long sums and few tiles has each sum split among blocks. Each leaves its part in the scratch, and the
// last of a tile to arrive adds them all up. It adds in a fixed order, so whichever that is, the result is the same.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

/// Each of a block's `Threads` has `Count` quads of a tile's sums.
template <std::int64_t Tiles, int Splits, int Threads, int Count>
struct SplitSums {
  static constexpr bool split = Splits > 1;
  static constexpr std::size_t tiles = split ? Tiles : 0;
  static constexpr std::size_t scratch_bytes = load_bytes * tiles * Splits * Count * Threads;

  /// All threads of the block must call this, though those that are not among `Threads` have no sums. If it returns
  /// true, `sums` are those of the whole depth. Otherwise the block has nothing more to do.
  template <class Numbers>
  CONSTSHAPE_DETAIL_DEVICE static bool add_up([[maybe_unused]] const Arguments& arguments, [[maybe_unused]] int tile,
                                              [[maybe_unused]] int part, [[maybe_unused]] Numbers (&sums)[Count]) {
    if constexpr (split) {
      const bool has_sums = thread_index() < Threads;
      uint4* const own = static_cast<uint4*>(arguments.scratch) +
                         (std::ptrdiff_t{tile} * Splits * Count * Threads + thread_modulo(Threads));
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < Count; ++i)
        if (has_sums) __stcg(own + (part * Count + i) * Threads, __builtin_bit_cast(uint4, sums[i]));
      if (!arrives_last(arguments.arrivals + tile)) return false;

      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (Numbers& sum : sums) sum = {};
      [[maybe_unused]] constexpr int at_once = Count < 8 ? 8 / Count : 1;
      CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(at_once)
      for (int each = 0; each < Splits; ++each) {
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int i = 0; i < Count; ++i)
          if (has_sums) sums[i] += __builtin_bit_cast(Numbers, __ldcg(own + (each * Count + i) * Threads));
      }
    }
    return true;
  }

 private:
  /// The first fence publishes a thread's sums before the count rises, and the second keeps the reads after it. The
  /// last increment wraps to 0, which readies the count for the next launch.
  CONSTSHAPE_DETAIL_DEVICE static bool arrives_last(unsigned* arrivals) {
    __threadfence();
    __syncthreads();
    bool last = false;
    if (thread_index() == 0) {
      last = atomicInc(arrivals, Splits - 1) == Splits - 1;
      __threadfence();
    }
    return __syncthreads_or(last ? 1 : 0) != 0;
  }
};

}  // namespace constshape::cuda::detail
