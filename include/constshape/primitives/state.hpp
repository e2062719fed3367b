#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// Copies a tensor out of the state, or into it. Int8 is kept less its zero point, modulo 256, so that a state whose
/// bytes are all 0 stands for zeros.
template <class T>
struct StateCopy : Loops {
  int saves = 0;

  constexpr bool lanewise() const { return std::is_same_v<T, float>; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr StateCopy g = K::value();
    const T* from = (g.saves != 0 ? io.in<T>() : io.kept<T>()) + dot(at, g.a);
    T* to = (g.saves != 0 ? io.kept<T>() : io.out<T>()) + dot(at, g.out);
    if constexpr (std::is_same_v<T, float>)
      store<g.out[inner]>(to, load<V, g.a[inner]>(from));
    else if constexpr (std::is_same_v<T, std::int8_t>)
      *to = static_cast<T>(*from + (g.saves != 0 ? -1 : 1) * PadRecord{io.records.head}.element());
    else
      *to = *from;
  }
};

}  // namespace constshape::detail
