#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/table.hpp>

namespace constshape::detail {

/// The values of a window, which is a `Fixed` function of a sample's place.
template <class Window, int Length>
struct WindowValues {
  static constexpr auto make() {
    FixedTable<float, Length> table;
    const auto window = Window::value();
    for (int n = 0; n < Length; ++n) table.at[n] = static_cast<float>(window(n));
    return table;
  }

  /// On a GPU the table is not aligned for a vector, so there V must be float.
  template <class V>
  CONSTSHAPE_DETAIL_FORMULA static V at(int n) {
    return load<V>(constant_table<WindowValues>().at + n);
  }
};

/// Multiplies the elements along the inner loop by a window's.
template <class Values>
struct Tapering : Loops {
  constexpr bool lanewise() const { return true; }
  constexpr bool keeps_aligned(int /*count*/) const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Tapering g = K::value();
    const V x = load<V, g.a[inner]>(io.in() + dot(at, g.a));
    store<g.out[inner]>(io.out() + dot(at, g.out), x * Values::template at<V>(at[inner]));
  }
};

}  // namespace constshape::detail
