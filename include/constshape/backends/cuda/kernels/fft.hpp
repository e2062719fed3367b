#pragma once

#include <constshape/backends/cuda/kernels/teams.hpp>
#include <constshape/primitives/fft.hpp>

#include <cstddef>

namespace constshape::cuda::detail {

/// A block transforms a frame in its shared memory.
template <class K>
struct BlockFft : Teams<K> {
  static constexpr const char* name = "fft";

  struct Memory {
    float work[static_cast<std::size_t>(K::value().work_floats())];
  };

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    Fft<K>::run(Block<Teams<K>::threads>{}, block, arguments.io, shared_memory<Memory>().work);
  }
};

}  // namespace constshape::cuda::detail
