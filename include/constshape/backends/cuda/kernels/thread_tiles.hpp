#pragma once

// A convolution in which no thread waits for another: each has four filters of a few pixels. It serves groups with too
// few filters to fill a tile, such as a depthwise layer with a multiplier, and convolutions within other kernels.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>

namespace constshape::cuda::detail {

constexpr bool has_narrow_groups(const Conv& g) {
  const MatrixSizes product = product_of(g);
  return product.groups > 1 && product.columns <= 4 && product.depth <= longest_sum;
}

template <class K, int Rows, class M = Matrices<K>>
using ThreadForEachTile = ThreadForEach<divide_up(M::rows, Rows) * M::groups * M::column_quads>;

/// One panel for each group, so that neighbouring threads read neighbouring weights.
template <class K, class M = Matrices<K>>
using GroupPanels = Panels<K, typename M::Number, typename M::Numbers, divide_up(M::depth, 4) * 4, M::column_quads * 4>;

template <class K, int Rows>
struct ThreadTiles : ThreadForEachTile<K, Rows>, GroupPanels<K> {
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;
  static constexpr const char* name = "thread tiles";
  static constexpr int tile_rows = Rows;
  static constexpr int tile_columns = 4;
  static constexpr int tile_threads = 1;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    if (ThreadTiles::is_spare(block)) return;
    constexpr int row_tiles = divide_up(M::rows, Rows);
    const Point at = point_at({{1, 1, 1, row_tiles, M::groups, M::column_quads}}, ThreadTiles::item(block));
    compute(arguments, at[4], at[3] * Rows, 4 * at[5]);
  }

  CONSTSHAPE_DETAIL_DEVICE static void compute(const Arguments& arguments, int group, int first_row, int column) {
    const Operands& io = arguments.io;
    Point pixels[Rows];
    Numbers sums[Rows];
    for_each_row([&](int i) { sums[i] = M::addends(io, pixels[i] = M::pixel(group, first_row + i), column); });

    constexpr int end = divide_up(M::depth, 4) * 4;
    const Numbers* weights = ThreadTiles::panel_at(io, group, 0) + column / 4;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(2)
    for (int k = 0; k < end; k += 4) {
      Numbers inputs[Rows];
      for_each_row([&](int i) { inputs[i] = M::template left<Numbers, end>(io, pixels[i], k); });
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int lane = 0; lane < 4; ++lane, weights += M::column_quads) {
        const Numbers line = *weights;
        for_each_row([&](int i) { multiply_add(sums[i], inputs[i][lane], line); });
      }
    }

    for_each_row([&](int i) { sums[i] = M::results(io, pixels[i], column, sums[i]); });
    for_each_row([&](int i) {
      if (M::rows % Rows == 0 || first_row + i < M::rows) M::write(io, pixels[i], column, sums[i]);
    });
  }

 private:
  template <class Visit>
  CONSTSHAPE_DETAIL_DEVICE static void for_each_row(const Visit& visit) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Rows; ++i) visit(i);
  }
};

}  // namespace constshape::cuda::detail
