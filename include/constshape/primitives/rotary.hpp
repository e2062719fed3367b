#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>

namespace constshape::detail {

/// Turns pairs of features. The inner loop is over the pairs of one head, and `b` is the strides of the cosines.
struct Rotate : Loops {
  Point c;           ///< The strides of the sines.
  int offsets[3]{};  ///< Of the input, the cosines and the sines.
  int in_step = 1;   ///< From one feature to the next.
  int out_step = 1;
  int partner = 1;   ///< How many features lie from the first of a pair to the second.
  int unturned = 0;  ///< The features of a head that follow its pairs.

  constexpr bool lanewise() const { return true; }

  /// Whether runs of so many pairs stay aligned in what its `Loops` do not describe.
  constexpr bool keeps_aligned(int count) const {
    bool aligned = true;
    for (int i = 0; i < inner; ++i) aligned = aligned && c[i] % count == 0;
    for (const int offset : offsets) aligned = aligned && offset % count == 0;
    return aligned;
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Rotate g = K::value();
    const float* from = io.in() + (g.offsets[0] + dot(at, g.a));
    float* to = io.out() + dot(at, g.out);
    const V cosine = load<V, g.b[inner]>(io.in(1) + (g.offsets[1] + dot(at, g.b)));
    const V sine = load<V, g.c[inner]>(io.in(2) + (g.offsets[2] + dot(at, g.c)));
    const V first = load<V, g.a[inner]>(from);
    const V second = load<V, g.a[inner]>(from + g.partner * g.in_step);
    store<g.out[inner]>(to, first * cosine - second * sine);
    store<g.out[inner]>(to + g.partner * g.out_step, second * cosine + first * sine);
    if constexpr (g.unturned > 0) {
      constexpr int turned = 2 * g.space[inner];
      for (int i = turned; at[inner] == 0 && i < turned + g.unturned; ++i) to[i * g.out_step] = from[i * g.in_step];
    }
  }
};

}  // namespace constshape::detail
