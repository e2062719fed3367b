#pragma once

// A product of two tensors seen as matrices, so that it takes the kernels of a convolution. Its batches are their
// groups.

#include <constshape/backends/common/multiplicands.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/product.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

template <class K>
concept OfTwoTensors = std::is_same_v<typename K::Geometry, Product>;

/// A thinner product would leave most of a tile empty.
constexpr bool suits_tiles(const Product& g) {
  const Multiplicands f = multiplicands_of(g);
  return volume(f.left.space) > 4 && volume(f.right.space) > 4 && volume(g.row.space) >= 4;
}

template <OfTwoTensors K>
struct Matrices<K> {
  using Number = float;
  using Numbers = Quad;

  static constexpr Multiplicands sides = multiplicands_of(K::value());
  static constexpr int groups = volume(sides.batch);
  static constexpr int rows = volume(sides.left.space);
  static constexpr int columns = volume(sides.right.space);
  static constexpr int depth = volume(K::value().row.space);
  static constexpr int column_quads = divide_up(columns, 4);

  static constexpr bool left_in_quads =
      runs_in_quads(K::value().row.space, sides.left.depth_strides, sides.left.strides, sides.left.offset);
  static constexpr bool right_in_quads =
      runs_in_quads(sides.right.space, sides.right.strides, sides.right.depth_strides, sides.right.offset);
  static constexpr bool right_runs_along_depth = sides.right.depth_strides[inner] == 1;
  static constexpr bool stores_quads = runs_in_quads(sides.right.space, K::value().out, {}, 0);

  static constexpr Workload workload{{groups, rows, columns, depth}, false, false, left_in_quads ? 1 : 4, false};

  /// Where a row starts. A row past the end repeats the last, so that reading it needs no check.
  CONSTSHAPE_DETAIL_DEVICE static Point pixel(int group, int row) {
    constexpr Multiplicands f = sides;
    return moved(point_at(f.batch, group), f.left.space, row < rows ? row : rows - 1);
  }

  /// Four numbers of a row, from depth `k` on. They are 0 past the depth, which `k` may pass up to `End`.
  template <class V, int End>
  CONSTSHAPE_DETAIL_DEVICE static V left(const Operands& io, const Point& at, int k) {
    if constexpr (lanes_of<V> == 4 && !left_in_quads) {
      return {left<float, End>(io, at, k), left<float, End>(io, at, k + 1), left<float, End>(io, at, k + 2),
              left<float, End>(io, at, k + 3)};
    } else {
      constexpr Multiplicand side = sides.left;
      return read<V, End>(io, side, at, k);
    }
  }

  /// The same for four columns at one depth.
  template <class V, int End>
  CONSTSHAPE_DETAIL_DEVICE static V right(const Operands& io, const Point& at, int k, int column) {
    if constexpr (lanes_of<V> == 4 && !right_in_quads) {
      return {right<float, End>(io, at, k, column), right<float, End>(io, at, k, column + 1),
              right<float, End>(io, at, k, column + 2), right<float, End>(io, at, k, column + 3)};
    } else {
      constexpr Multiplicand side = sides.right;
      return read<V, End>(io, side, moved(at, side.space, column < columns ? column : columns - lanes_of<V>), k);
    }
  }

  CONSTSHAPE_DETAIL_DEVICE static Quad addends(const Operands& /*io*/, const Point& /*at*/, int /*column*/) {
    return {};
  }

  CONSTSHAPE_DETAIL_DEVICE static Quad results(const Operands& /*io*/, const Point& /*at*/, int /*column*/,
                                               const Quad& totals) {
    return totals;
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static void write(const Operands& io, const Point& at, int column, const V& values) {
    if constexpr (lanes_of<V> == 4 && !stores_quads) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i) write(io, at, column + i, values[i]);
    } else if (column < columns) {
      constexpr Point space = sides.right.space;
      constexpr Point strides = K::value().out;
      store<1>(io.out() + dot(moved(at, space, column), strides), values);
    }
  }

 private:
  /// `at`, moved on to the `index`th point of some of its loops.
  CONSTSHAPE_DETAIL_DEVICE static Point moved(const Point& at, const Point& space, int index) {
    return moved_by(at, point_at(space, index));
  }

  template <class V, int End>
  CONSTSHAPE_DETAIL_DEVICE static V read(const Operands& io, const Multiplicand& side, const Point& at, int k) {
    constexpr Point space = K::value().row.space;
    const unsigned offset = wrapped_dot(at, side.strides) + wrapped_dot(point_at(space, k), side.depth_strides);
    return End <= depth || k < depth ? load<V>(io.in(side.input) + (side.offset + static_cast<int>(offset))) : V{};
  }
};

}  // namespace constshape::cuda::detail
