#pragma once

// Dense layers and convolutions with only a few output pixels. Each weight is used once for each pixel, so the time
// goes in reading the weights: they go straight to registers, and a block's threads share out the depth.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>

namespace constshape::cuda::detail {

inline constexpr int vector_panel_width = 32;
inline constexpr int vector_lines_at_once = 32;

constexpr bool suits_matrix_vector(const Conv& g) { return product_of(g).rows <= 4; }

/// Enough for two blocks on each multiprocessor, if each part is then still worth the second launch.
constexpr int matrix_vector_splits(const Conv& g, int multiprocessors) {
  constexpr int least_depth = 1024;
  const MatrixSizes product = product_of(g);
  const int wanted = 2 * multiprocessors / (product.groups * divide_up(product.columns, vector_panel_width));
  const int needed = divide_up(product.depth, vector_lines_at_once * longest_sum);
  return static_cast<int>(larger(needed, smaller(wanted, product.depth / least_depth)));
}

template <class K, int Splits>
struct MatrixVector : WholePanels<K, vector_panel_width> {
  using M = Matrices<K>;
  using Number = typename M::Number;
  using Numbers = typename M::Numbers;
  using Sums = SplitSums<K, Splits>;
  static constexpr int across = vector_panel_width / 4;
  static constexpr int lines_at_once = vector_lines_at_once;
  static constexpr int threads = lines_at_once * across;
  static constexpr int blocks = Splits * M::groups * MatrixVector::panel_count;

  static constexpr int warps = threads / warp_size;
  static constexpr int turns = divide_up(divide_up(M::depth, lines_at_once), Splits);

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    const Point at = point_at({{1, 1, 1, Splits, M::groups, MatrixVector::panel_count}}, block_index());
    const int part = at[3];
    const int group = at[4];
    const int panel = at[5];
    const int quad = thread_modulo(across);
    const int own_row = thread_over(across);  // The first threads each finish one quad of one row.
    const int column = panel * vector_panel_width + 4 * quad;

    Numbers total = Sums::start(arguments, group, own_row, column);
    Numbers sums[M::rows]{};
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(8)
    for (int turn = 0; turn < turns; ++turn) {
      const int k = (part * turns + turn) * lines_at_once + thread_over(across);
      if (Splits * turns * lines_at_once > M::depth && k >= M::depth) continue;
      const Numbers weights = MatrixVector::panel_at(arguments.io, group, panel, k)[quad];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int row = 0; row < M::rows; ++row)
        multiply_add(sums[row], M::template left<Number, M::depth>(arguments.io, M::pixel(group, row), k), weights);
    }

    auto& of_warps = shared_memory<Numbers[M::rows][warps][across]>();
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int row = 0; row < M::rows; ++row) {
      const Numbers of_warp = sum_over_warp(sums[row]);
      if (thread_modulo(warp_size) < across) of_warps[row][thread_over(warp_size)][quad] = of_warp;
    }
    __syncthreads();

    if (own_row >= M::rows) return;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int warp = 0; warp < warps; ++warp) total += of_warps[own_row][warp][quad];
    Sums::deliver(arguments, part, group, own_row, column, Sums::results(arguments, group, own_row, column, total));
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
};

}  // namespace constshape::cuda::detail
