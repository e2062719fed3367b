#pragma once

// Products of two float tensors.

#include <constshape/backends/common/multiplicands.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/primitives/product.hpp>

namespace constshape::micro::detail {

/// Its 16 sums and 8 operands fit in a Cortex-M4's 32 float registers.
inline constexpr int tile_side = 4;

/// Sums that stay in registers, so that each operand that is loaded serves a whole row or column of them.
template <int Rows, int Columns, int Depth>
class ProductTile {
 public:
  /// Adds `left(i) * right(j)` to each sum.
  template <class Left, class Right>
  CONSTSHAPE_DETAIL_INLINE void add(const Left& left, const Right& right) {
    unrolled<Rows>([&](int i) CONSTSHAPE_DETAIL_FLAT {
      unrolled<Columns>([&](int j) CONSTSHAPE_DETAIL_FLAT { sums_[i][j].add(left(i) * right(j)); });
    });
  }

  /// Calls `visit(i, j, sum)`.
  template <class Visit>
  CONSTSHAPE_DETAIL_INLINE void for_each(const Visit& visit) const {
    unrolled<Rows>([&](int i) CONSTSHAPE_DETAIL_FLAT {
      unrolled<Columns>([&](int j) CONSTSHAPE_DETAIL_FLAT { visit(i, j, sums_[i][j].total()); });
    });
  }

 private:
  ProductSum<float, Depth> sums_[Rows][Columns];
};

/// A tile lies along the innermost of each tensor's own loops, and the other loops are walked.
template <class K>
class TiledProduct {
 public:
  CONSTSHAPE_DETAIL_INLINE static void run(const Call& io) {
    walk<Outer, false, loop_count>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
      for_each_tile<down.extent, tile_side>([&]<int Rows>(int row, Count<Rows>) CONSTSHAPE_DETAIL_FLAT {
        for_each_tile<across.extent, tile_side>([&]<int Columns>(int column, Count<Columns>) CONSTSHAPE_DETAIL_FLAT {
          multiply<Rows, Columns>(start(io, sides.left, at) + row * down.in,
                                  start(io, sides.right, at) + column * across.in,
                                  io.out() + (dot(at, K::value().out) + row * down.out + column * across.out));
        });
      });
    });
  }

 private:
  struct Edge {
    int loop = 0;
    int extent = 1;
    int in = 0;
    int out = 0;
  };

  static constexpr Edge edge_of(const Multiplicand& side) {
    for (int i = inner; i >= 0; --i)
      if (side.space[i] > 1) return {i, side.space[i], side.strides[i], K::value().out[i]};
    return {};
  }

  static constexpr Multiplicands sides = multiplicands_of(K::value());
  static constexpr Edge down = edge_of(sides.left);
  static constexpr Edge across = edge_of(sides.right);

  struct Outer {
    static constexpr Loops value() {
      Loops g = K::value();
      g.space[down.loop] /= down.extent;
      g.space[across.loop] /= across.extent;
      return g;
    }
  };

  struct Sum {
    static constexpr Loops value() { return K::value().row; }
  };

  CONSTSHAPE_DETAIL_INLINE static const float* start(const Call& io, const Multiplicand& side, const Point& at) {
    return io.in(side.input) + (side.offset + dot(at, side.strides));
  }

  template <int Rows, int Columns>
  // NOLINTNEXTLINE(readability-non-const-parameter): the lambda writes through `out`
  CONSTSHAPE_DETAIL_INLINE static void multiply(const float* left, const float* right, float* out) {
    ProductTile<Rows, Columns, volume(Sum::value().space)> tile;
    walk<Sum, false, loop_count>([&](const Point& k) CONSTSHAPE_DETAIL_FLAT {
      tile.add([&](int i) CONSTSHAPE_DETAIL_FLAT { return left[dot(k, sides.left.depth_strides) + i * down.in]; },
               [&](int j) CONSTSHAPE_DETAIL_FLAT { return right[dot(k, sides.right.depth_strides) + j * across.in]; });
    });
    tile.for_each([&](int i, int j, float sum) CONSTSHAPE_DETAIL_FLAT { out[i * down.out + j * across.out] = sum; });
  }
};

}  // namespace constshape::micro::detail
