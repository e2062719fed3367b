#pragma once

// A formula is written for a type V: float, or a vector of floats that holds neighbours along the innermost loop.
// On a GPU the vector is a class, and contiguous lanes are always aligned for it.

#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace constshape::detail {

template <class V>
inline constexpr int lanes_of = sizeof(V) / sizeof(float);  // NOLINT(bugprone-sizeof-expression): V may be float

template <class V>
CONSTSHAPE_DETAIL_FORMULA V splat(float value) {
  return value - V{};  // Unlike adding 0, this is exact, so it compiles to the broadcast alone.
}

template <class V, int Stride, std::ptrdiff_t... Lane>
CONSTSHAPE_DETAIL_FORMULA V gather(const float* from, std::integer_sequence<std::ptrdiff_t, Lane...> /*lanes*/) {
  return V{from[Lane * Stride]...};
}

/// Fills the first `Count` lanes from elements that lie `Stride` apart. The rest are 0.
template <class V, int Stride = 1, int Count = lanes_of<V>>
CONSTSHAPE_DETAIL_FORMULA V load(const float* from) {
  if constexpr (lanes_of<V> == 1 || (Stride == 0 && Count == lanes_of<V>)) {
    return splat<V>(*from);
  } else if constexpr (std::is_class_v<V> && Stride == 1) {
    return *reinterpret_cast<const V*>(from);
  } else if constexpr (Stride == 1 && Count == lanes_of<V>) {
    V lanes{};
    CONSTSHAPE_DETAIL_MEMCPY(&lanes, from, sizeof lanes);
    return lanes;
  } else {
    return gather<V, Stride>(from, std::make_integer_sequence<std::ptrdiff_t, Count>{});
  }
}

template <int Stride, class V, int Count = lanes_of<V>>
CONSTSHAPE_DETAIL_FORMULA void store(float* to, V lanes) {
  if constexpr (lanes_of<V> == 1) {
    *to = lanes;
  } else if constexpr (std::is_class_v<V> && Stride == 1) {
    *reinterpret_cast<V*>(to) = lanes;
  } else if constexpr (Stride == 1) {
    CONSTSHAPE_DETAIL_MEMCPY(to, &lanes, Count * sizeof(float));
  } else {
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) to[std::ptrdiff_t{i} * Stride] = lanes[i];
  }
}

// If either is NaN, these give the second.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V greater_of(V a, V b) {
  return a > b ? a : b;
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V lesser_of(V a, V b) {
  return a < b ? a : b;
}

/// A constant for those two. g++ makes one x86 instruction of them only if it does not know the bound.
template <class V>
CONSTSHAPE_DETAIL_FORMULA V bound(float value) {
  V lanes = splat<V>(value);
  if constexpr (lanes_of<V> > 1) CONSTSHAPE_DETAIL_CONCEAL(lanes);
  return lanes;
}

template <class V>
CONSTSHAPE_DETAIL_FORMULA V clamp(V x, float low, float high) {
  return lesser_of(splat<V>(high), greater_of(splat<V>(low), x));
}

}  // namespace constshape::detail
