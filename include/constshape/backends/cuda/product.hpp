#pragma once

// What the choice of a convolution's tiles starts from.

#include <constshape/primitives/conv.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

inline constexpr int warp_size = 32;

/// A layer as a product of matrices for each group: [rows][depth] x [depth][columns].
struct MatrixSizes {
  int groups;
  int rows;     ///< Output pixels.
  int columns;  ///< Filters of a group.
  int depth;    ///< Taps times the channels of a group.

  constexpr std::int64_t outputs() const { return std::int64_t{groups} * rows * columns; }
};

constexpr MatrixSizes product_of(const Conv& g) {
  return {g.space[loop::group], volume(g.space) / g.filters(), g.space[loop::channel], g.taps() * g.channels};
}

/// A product, and what else its time depends on.
struct Workload : MatrixSizes {
  bool int8;
  bool windowed;       ///< It has several taps, which read the same inputs.
  int loads_for_quad;  ///< Of the input.
  bool residual;
};

/// A product with more outputs for each multiprocessor has blocks enough without a split. That bounds the scratch.
constexpr bool may_split(const MatrixSizes& product, int multiprocessors) {
  return product.outputs() / multiprocessors <= 1 << 15;
}

/// Of the launch that adds up the parts of a split, in nanoseconds of an H100.
constexpr double time_to_add(const MatrixSizes& product, int splits, int multiprocessors) {
  return splits > 1 ? 1150 + 0.04 * static_cast<double>(splits * product.outputs()) / multiprocessors : 0;
}

}  // namespace constshape::cuda::detail
