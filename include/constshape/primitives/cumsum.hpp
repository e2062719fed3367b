#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/long_sum.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// Running sums. Its space is the other axes, and each point walks a whole row, so the cost is linear.
template <class T>
struct RunningSum : Loops {
  int length = 1;
  int in_step = 0;
  int out_step = 0;
  int exclusive = 0;
  int reverse = 0;

  constexpr bool lanewise() const { return std::is_same_v<T, float>; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr RunningSum g = K::value();
    constexpr bool real = std::is_same_v<T, float>;
    using Sum = std::conditional_t<real, V, std::uint32_t>;  // Integers wrap around.
    LongSum<Sum, real ? g.length : 1> sum;
    for (int turn = 0; turn < g.length; ++turn) {
      const int i = g.reverse != 0 ? g.length - 1 - turn : turn;
      const T* from = io.in<T>() + (dot(at, g.a) + i * g.in_step);
      T* to = io.out<T>() + (dot(at, g.out) + i * g.out_step);
      const Sum earlier = sum.total();
      if constexpr (real) {
        sum.add(load<V, g.a[inner]>(from));
        store<g.out[inner]>(to, g.exclusive != 0 ? earlier : sum.total());
      } else {
        sum.add(static_cast<Sum>(*from));
        *to = static_cast<T>(g.exclusive != 0 ? earlier : sum.total());
      }
    }
  }
};

}  // namespace constshape::detail
