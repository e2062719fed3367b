#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/index_maps.hpp>
#include <constshape/primitives/lanes.hpp>

namespace constshape::detail {

/// Its loops are those of an image.
struct Resize : Loops {
  Resampling axes[3];
  int linear = 0;
  Rounding rounding = Rounding::floor;

  constexpr bool lanewise() const { return true; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Resize g = K::value();
    store<g.out[inner]>(K::out(io) + dot(at, g.out), sample<K, V, loop::depth>(at, io));
  }

  /// Moves `at` from the output to the input, one axis at a time.
  template <class K, class V, int Loop>
  CONSTSHAPE_DETAIL_FORMULA static V sample(Point at, const Operands& io) {
    constexpr Resize g = K::value();
    if constexpr (Loop > loop::width) {
      return load<V, g.a[inner]>(K::in(io) + dot(at, g.a));
    } else if constexpr (g.linear == 0 || g.axes[Loop - loop::depth].input == 1) {
      constexpr Resampling axis = g.axes[Loop - loop::depth];
      at[Loop] = axis.input == 1 ? 0 : axis.nearest(g.rounding, at[Loop]);
      return sample<K, V, Loop + 1>(at, io);
    } else {
      constexpr Resampling axis = g.axes[Loop - loop::depth];
      const Blend blend = axis.blend(at[Loop]);
      at[Loop] = blend.low;
      const V low = sample<K, V, Loop + 1>(at, io);
      at[Loop] = blend.high;
      return low + (sample<K, V, Loop + 1>(at, io) - low) * blend.fraction;
    }
  }
};

/// A resize to the nearest neighbour only moves elements, so it serves any type.
template <class T>
struct Nearest : Resize {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Nearest g = K::value();
    Point from = at;
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i)
      from[loop::depth + i] = g.axes[i].input == 1 ? 0 : g.axes[i].nearest(g.rounding, at[loop::depth + i]);
    io.out<T>()[dot(at, g.out)] = io.in<T>()[dot(from, g.a)];
  }
};

}  // namespace constshape::detail
