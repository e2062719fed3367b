#pragma once

// Grouped convolutions whose groups have too few filters to fill a tile, such as a depthwise one with a multiplier.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>

namespace constshape::cuda::detail {

constexpr bool suits_narrow_groups(const Conv& g) {
  const MatrixSizes product = product_of(g);
  return product.groups > 1 && product.columns <= 4 && product.depth <= longest_sum;
}

template <class K>
struct NarrowGroups : ThreadForEachQuad<K>, WholePanels<K, 4> {
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    if (NarrowGroups::is_spare()) return;
    const Point pixel = NarrowGroups::place().pixel;
    const Numbers* weights = NarrowGroups::panel_at(arguments.io, pixel[loop::group], 0);
    Numbers sums = M::addends(arguments.io, pixel, 0);
    for (int k = 0; k < M::depth; ++k)
      multiply_add(sums, M::template left<typename M::Number, M::depth>(arguments.io, pixel, k), Numbers(weights[k]));
    M::finish(arguments.io, pixel, 0, sums);
  }
};

}  // namespace constshape::cuda::detail
