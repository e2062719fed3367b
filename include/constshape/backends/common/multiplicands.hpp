#pragma once

// A Product as a batch of matrix products, which is what a tiled kernel needs.

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/product.hpp>

namespace constshape::detail {

/// One of a product's two tensors.
struct Multiplicand {
  int input = 0;
  int offset = 0;
  Point strides;                    ///< For the loops of the result.
  Point depth_strides;              ///< For those of the sum.
  Point space{{1, 1, 1, 1, 1, 1}};  ///< The loops of the result along which only this tensor moves.
};

struct Multiplicands {
  Multiplicand left;   ///< Its own loops are the rows of the result.
  Multiplicand right;  ///< Its own are the columns. If either has the innermost loop, it is this one.
  Point batch{{1, 1, 1, 1, 1, 1}};
};

CONSTSHAPE_HOST_DEVICE constexpr Multiplicands multiplicands_of(const Product& g) {
  Multiplicands f{{0, g.a_offset, g.a, g.row.a}, {1, g.b_offset, g.b, g.row.b}};
  for (int i = 0; i < loop_count; ++i)
    ((g.a[i] == 0) == (g.b[i] == 0) ? f.batch : (g.b[i] == 0 ? f.left : f.right).space)[i] = g.space[i];
  return f.left.space[inner] > 1 ? Multiplicands{f.right, f.left, f.batch} : f;
}

}  // namespace constshape::detail
