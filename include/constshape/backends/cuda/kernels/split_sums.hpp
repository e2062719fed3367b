#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>

#include <cstddef>

namespace constshape::cuda::detail {

/// A launch with a thread for each four columns of each row of each group.
template <class K, class M = Matrices<K>>
struct ThreadForEachQuad : ThreadForEach<M::rows * M::groups * M::column_quads> {
  struct Place {
    Point pixel;
    int column;
  };

  CONSTSHAPE_DETAIL_DEVICE static Place place() {
    const Point at = point_at({{1, 1, 1, M::rows, M::groups, M::column_quads}}, ThreadForEachQuad::item());
    return {M::pixel(at[loop::group], at[loop::width]), 4 * at[inner]};
  }
};

/// Where a kernel's sums go. If its depth is split, they go to the scratch, and this is the kernel that adds them up.
/// It adds in a fixed order, so unlike atomics it gives the same result every time.
template <class K, int Splits>
struct SplitSums : ThreadForEachQuad<K> {
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;
  static constexpr bool split = Splits > 1;
  static constexpr int quads = M::rows * M::groups * M::column_quads;
  static constexpr std::size_t scratch_bytes = sizeof(Numbers) * Splits * quads;

  /// What the sums that are given to `results` must start from.
  CONSTSHAPE_DETAIL_DEVICE static Numbers start(const Arguments& arguments, int group, int row, int column) {
    if constexpr (split)
      return {};
    else
      return M::addends(arguments.io, M::pixel(group, row), column);
  }

  /// What `deliver` must be given.
  CONSTSHAPE_DETAIL_DEVICE static Numbers results(const Arguments& arguments, int group, int row, int column,
                                                  const Numbers& sums) {
    if constexpr (split)
      return sums;
    else
      return M::results(arguments.io, M::pixel(group, row), column, sums);
  }

  CONSTSHAPE_DETAIL_DEVICE static void deliver(const Arguments& arguments, int part, int group, int row, int column,
                                               const Numbers& sums) {
    if (row >= M::rows) return;
    if constexpr (!split)
      M::write(arguments.io, M::pixel(group, row), column, sums);
    else if (column < M::columns)
      partial_sums(arguments, part)[(row * M::groups + group) * M::column_quads + column / 4] = sums;
  }

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    if (SplitSums::is_spare()) return;
    const auto place = SplitSums::place();
    Numbers sums = M::addends(arguments.io, place.pixel, place.column);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(32)
    for (int part = 0; part < Splits; ++part) sums += partial_sums(arguments, part)[SplitSums::item()];
    M::finish(arguments.io, place.pixel, place.column, sums);
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static Numbers* partial_sums(const Arguments& arguments, int part) {
    return static_cast<Numbers*>(arguments.scratch) + std::ptrdiff_t{part} * quads;
  }
};

}  // namespace constshape::cuda::detail
