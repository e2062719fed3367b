#pragma once

// A convolution with one output pixel, as a stream has, is a dense layer if the taps on its input lie in one run.

#include <constshape/backends/cpu/vector.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/shape/layout.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

struct LonePixel {
  int terms = 0;   ///< 0 if the convolution is no such layer.
  int stride = 0;  ///< Between them in the input.
  int first_input = 0;
  int first_term = 0;  ///< Among the rows of the weights.

  constexpr explicit LonePixel(const Conv& g) {
    if (volume(g.space) != g.space[inner]) return;
    int count = g.channels;
    int step = g.a[inner];
    int rows = g.channels;  // Of the weights, for one tap along this axis.
    for (int axis = max_spatial_rank - 1; axis >= 0; --axis) {
      const PlacedWindow& w = g.windows[axis];
      const Taps<int> taps = w.taps_on_input(0, g.input[axis]);
      const int along = g.a[loop::depth + axis];
      if (count == 1 && taps.count() > 1) step = along * w.dilation;
      if (taps.count() < 1 || (taps.count() > 1 && (rows != count || along * w.dilation != step * count))) return;
      first_input += w.position(0, taps.first) * along;
      first_term += taps.first * rows;
      count *= taps.count();
      rows *= w.kernel;
    }
    terms = count;
    stride = step;
  }

  /// The dense layer, which starts at `first_input` and `first_term`.
  constexpr Conv as_dense(Conv g) const {
    g.channels = terms;
    g.a[inner] = stride;
    for (PlacedWindow& window : g.windows) window = {};
    return g;
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
