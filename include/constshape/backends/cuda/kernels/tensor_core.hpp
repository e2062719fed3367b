#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/half.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/backends/cuda/tiling.hpp>

#include <cuda_fp16.h>
#include <mma.h>

#include <cstddef>

namespace constshape::cuda::detail {

// CUDA 12 builds for sm_52 unless it is told otherwise, and then declares no matrix instructions.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700

template <int Rows, int Columns, int Threads>
class TensorCore;

#else

/// Multiplies tiles of fp16 on tensor cores, into float, on a block or a warp. Each warp keeps its sums in fragments of
/// 16x16.
template <int Rows, int Columns, int Threads>
class TensorCore {
  static constexpr int side = 16;
  static constexpr int warps = Threads / warp_size;

 public:
  using Value = __half;
  using Number = float;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int threads = Threads;
  static constexpr int depth = step_depth(true);

  using Chunk = WordQuad;  ///< Eight weights, which are only moved.

  // Each line of a fragment must start on a multiple of 32 bytes. An odd multiple moves the next to other banks.
  struct alignas(32) Tiles {
    HalfQuad left[Rows][depth / 4 | 4];
    Chunk right[depth][Columns / 8 | 2];
  };
  using SumTile = Quad[Rows][Columns / 4 | 2];

  CONSTSHAPE_DETAIL_DEVICE static HalfQuad narrow(const Operands& io, const Quad& values) {
    return narrowed(values, overflow_flag(io));
  }

  CONSTSHAPE_DETAIL_DEVICE static void put_right(Tiles& tiles, int k, int quad, const HalfQuad& values) {
    reinterpret_cast<HalfQuad*>(tiles.right[k])[quad] = values;
  }

  CONSTSHAPE_DETAIL_DEVICE TensorCore() {
    for_each_fragment([&](int i, int j) { nvcuda::wmma::fill_fragment(sums_[i][j], 0.0F); });
  }

  CONSTSHAPE_DETAIL_DEVICE void multiply(const Tiles& tiles) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int k = 0; k < depth; k += side) {
      Operand<nvcuda::wmma::matrix_a> left[own_rows];
      Operand<nvcuda::wmma::matrix_b> right[own_columns];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < own_rows; ++i) load_fragment(left[i], tiles.left[row(i)], k);
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int j = 0; j < own_columns; ++j) load_fragment(right[j], tiles.right[k], column(j));
      for_each_fragment([&](int i, int j) { nvcuda::wmma::mma_sync(sums_[i][j], left[i], right[j], sums_[i][j]); });
    }
  }

  CONSTSHAPE_DETAIL_DEVICE void store(SumTile& tile) const {
    for_each_fragment([&](int i, int j) {
      nvcuda::wmma::store_matrix_sync(tile[row(i)][column(j) / 4].lanes, sums_[i][j], pitch<float>(sizeof tile[0]),
                                      nvcuda::wmma::mem_row_major);
    });
  }

 private:
  static constexpr int warps_across = warps == 1 || Rows >= 4 * Columns ? 1 : 2;
  static constexpr int own_rows = Rows / side / (warps / warps_across);
  static constexpr int own_columns = Columns / side / warps_across;

  template <class Use>
  using Operand = nvcuda::wmma::fragment<Use, side, side, side, __half, nvcuda::wmma::row_major>;

  CONSTSHAPE_DETAIL_DEVICE static int warp() { return thread_modulo(Threads) / warp_size; }
  CONSTSHAPE_DETAIL_DEVICE static int row(int i) { return (warp() / warps_across * own_rows + i) * side; }
  CONSTSHAPE_DETAIL_DEVICE static int column(int j) { return (warp() % warps_across * own_columns + j) * side; }

  template <class Element>
  CONSTSHAPE_DETAIL_DEVICE static unsigned pitch(std::size_t line_bytes) {
    return static_cast<unsigned>(line_bytes / sizeof(Element));
  }

  template <class Fragment, class Line>
  CONSTSHAPE_DETAIL_DEVICE static void load_fragment(Fragment& fragment, const Line& first_line, int offset) {
    nvcuda::wmma::load_matrix_sync(fragment, reinterpret_cast<const __half*>(&first_line) + offset,
                                   pitch<__half>(sizeof first_line));
  }

  template <class Visit>
  CONSTSHAPE_DETAIL_DEVICE static void for_each_fragment(const Visit& visit) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_rows * own_columns; ++i) visit(i / own_columns, i % own_columns);
  }

  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, side, side, side, float> sums_[own_rows][own_columns];
};

#endif

}  // namespace constshape::cuda::detail
