#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/primitives/team.hpp>

namespace constshape::cuda::detail {

/// As `Solo`, for the threads of a block.
template <int Threads>
struct Block {
  template <class Turn>
  CONSTSHAPE_DETAIL_DEVICE void each(int count, const Turn& turn) const {
    for (int i = thread_index(); i < count; i += Threads) turn(i);
    __syncthreads();
  }

  template <class T>
  CONSTSHAPE_DETAIL_DEVICE void copy(T* to, const T* from, int count) const {
    each(count, [&](int i) { to[i] = from[i]; });
  }
};

/// Runs work that has phases, with a block for each task.
template <class K>
struct Teams {
  static constexpr const char* name = "teams";
  static constexpr int blocks = K::value().tasks();
  static constexpr auto threads = static_cast<int>(smaller(divide_up(K::value().width(), warp_size) * warp_size, 256));

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    K::Geometry::template cooperate<K>(Block<threads>{}, block, arguments.io);
  }
};

}  // namespace constshape::cuda::detail
