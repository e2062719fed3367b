#pragma once

// Dense layers and convolutions with only a few output pixels. Each weight is used once for each pixel, so the time
// goes in reading the weights: they go straight to registers, and a block's threads share out the depth.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>

namespace constshape::cuda::detail {

inline constexpr int vector_warps = 8;

/// A lone warp takes a sector of each line, so that a layer has work for many.
constexpr int vector_panel_width(int warps) { return warps == 1 ? 8 : 32; }
constexpr int vector_lines_at_once(int warps) { return warps * warp_size * 4 / vector_panel_width(warps); }

constexpr bool suits_matrix_vector(const Conv& g) { return product_of(g).rows <= 4; }

/// Enough for two blocks on each multiprocessor, if each part is then still worth adding up.
constexpr int matrix_vector_splits(const Conv& g, int multiprocessors) {
  constexpr int least_depth = 1024;
  const MatrixSizes product = product_of(g);
  const int panels = divide_up(product.columns, vector_panel_width(vector_warps));
  const int wanted = 2 * multiprocessors / (product.groups * panels);
  const int needed = divide_up(product.depth, vector_lines_at_once(vector_warps) * longest_sum);
  return static_cast<int>(larger(needed, smaller(wanted, product.depth / least_depth)));
}

template <class K, int Warps, int Splits>
struct MatrixVector : WholePanels<K, vector_panel_width(Warps)> {
  using M = Matrices<K>;
  using Number = typename M::Number;
  using Numbers = typename M::Numbers;
  static constexpr const char* name = "matrix-vector";
  static constexpr int across = vector_panel_width(Warps) / 4;
  static constexpr int lines_at_once = vector_lines_at_once(Warps);
  static constexpr int tiles = M::groups * MatrixVector::panel_count;
  static constexpr int threads = Warps * warp_size;
  static constexpr int blocks = Splits * tiles;
  static constexpr int turns = divide_up(divide_up(M::depth, lines_at_once), Splits);

  /// The first threads each finish one quad of one row.
  using Sums = SplitSums<tiles, Splits, M::rows * across, 1>;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    const Operands& io = arguments.io;
    const Point at = point_at({{1, 1, 1, Splits, M::groups, MatrixVector::panel_count}}, block);
    const int part = at[3];
    const int group = at[4];
    const int panel = at[5];
    const int quad = thread_modulo(across);
    const int line = thread_modulo(threads) / across;
    const int column = 4 * (panel * across + quad);
    const Point own_pixel = M::pixel(group, line);

    Numbers total[] = {part == 0 ? M::addends(io, own_pixel, column) : Numbers{}};
    Numbers sums[M::rows]{};
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(8)
    for (int turn = 0; turn < turns; ++turn) {
      const int k = (part * turns + turn) * lines_at_once + line;
      if (Splits * turns * lines_at_once > M::depth && k >= M::depth) continue;
      const Numbers weights = MatrixVector::panel_at(io, group, panel, k)[quad];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int row = 0; row < M::rows; ++row)
        multiply_add(sums[row], M::template left<Number, M::depth>(io, M::pixel(group, row), k), weights);
    }

    add_row(line, sums, total[0]);
    if (Sums::add_up(arguments, block % tiles, part, total) && line < M::rows)
      M::write(io, own_pixel, column, M::results(io, own_pixel, column, total[0]));
  }

 private:
  /// Adds to `total` the sums that all the block's threads have for one row, and for this thread's columns.
  CONSTSHAPE_DETAIL_DEVICE static void add_row(int own_row, const Numbers (&sums)[M::rows], Numbers& total) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int row = 0; row < M::rows; ++row) {
      const Numbers of_warp = sum_over_warp(sums[row]);
      if constexpr (Warps == 1) {
        if (row == own_row) total += of_warp;
      } else if (thread_modulo(warp_size) < across) {
        shared_memory<OfWarps>()[row][thread_over(warp_size)][thread_modulo(across)] = of_warp;
      }
    }
    if constexpr (Warps > 1) {
      __syncthreads();
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int warp = 0; warp < Warps; ++warp)
        if (own_row < M::rows) total += shared_memory<OfWarps>()[own_row][warp][thread_modulo(across)];
    }
  }

  /// Over the warp's threads that have the same columns.
  CONSTSHAPE_DETAIL_DEVICE static Numbers sum_over_warp(Numbers sums) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (Number& sum : sums.lanes) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int distance = across; distance < warp_size; distance *= 2)
        sum += __shfl_xor_sync(whole_warp, sum, distance);
    }
    return sums;
  }

  using OfWarps = Numbers[M::rows][Warps][across];
};

}  // namespace constshape::cuda::detail
