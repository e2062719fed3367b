#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/backends/cuda/tiling.hpp>

namespace constshape::cuda::detail {

/// Multiplies tiles of floats or of int8 words, on a block or a warp. Each thread keeps from 2x4 to 8x8 sums in
/// registers. Its rows and its quads of columns are interleaved with those of other threads, so that neighbours read
/// different banks.
template <class T, int Rows, int Columns, int Threads>
class RegisterCore {
 public:
  using Value = T;
  using Number = T;
  using Chunk = QuadOf<Value>;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int threads = Threads;
  static constexpr int depth = step_depth(false);

  struct Tiles {
    Chunk left[Rows][depth / 4 + 1];  // The spare quad moves each row to other banks.
    Chunk right[depth][Columns / 4];
  };

  using SumTile = Chunk[Rows][Columns / 4 + 1];

  CONSTSHAPE_DETAIL_DEVICE static Chunk narrow(const Operands& /*io*/, const Chunk& values) { return values; }

  CONSTSHAPE_DETAIL_DEVICE static void put_right(Tiles& tiles, int k, int quad, const Chunk& values) {
    tiles.right[k][quad] = values;
  }

  CONSTSHAPE_DETAIL_DEVICE void multiply(const Tiles& tiles) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int k = 0; k < depth; k += 4) {
      Chunk left[own_rows];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < own_rows; ++i) left[i] = tiles.left[row(i)][k / 4];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int lane = 0; lane < 4; ++lane) {
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int j = 0; j < own_quads; ++j) {
          const Chunk right = tiles.right[k + lane][quad(j)];
          CONSTSHAPE_DETAIL_DEVICE_UNROLL
          for (int i = 0; i < own_rows; ++i) multiply_add(sums_[i][j], left[i][lane], right);
        }
      }
    }
  }

  CONSTSHAPE_DETAIL_DEVICE void store(SumTile& tile) const {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int j = 0; j < own_quads; ++j) tile[row(i)][quad(j)] = sums_[i][j];
    }
  }

 private:
  static constexpr int own_quads = Rows * Columns / Threads > 32 ? 2 : 1;
  static constexpr int threads_across = Columns / 4 / own_quads;
  static constexpr int threads_down = Threads / threads_across;
  static constexpr int own_rows = Rows / threads_down;

  // Each four threads make a square. Shared memory serves a 16-byte load in half the time if they read only two places.
  CONSTSHAPE_DETAIL_DEVICE static int row(int i) {
    return i * threads_down + thread_modulo(Threads) / (2 * threads_across) * 2 + thread_modulo(2);
  }
  CONSTSHAPE_DETAIL_DEVICE static int quad(int j) { return j * threads_across + thread_modulo(2 * threads_across) / 2; }

  Chunk sums_[own_rows][own_quads]{};
};

}  // namespace constshape::cuda::detail
