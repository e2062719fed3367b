#pragma once

// Kernels that move elements, of any type.

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/index_maps.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// A strided copy. It serves transposes, slices, concats, broadcasts, shuffles, constants and casts.
template <class From, class To>
struct Copy : Loops {
  int in_offset = 0;
  int out_offset = 0;
  int from_weights = 0;

  constexpr bool lanewise() const { return std::is_same_v<From, float> && std::is_same_v<To, float>; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Copy g = K::value();
    const int from = g.in_offset + dot(at, g.a);
    const int to = g.out_offset + dot(at, g.out);
    if constexpr (!std::is_same_v<From, float> || !std::is_same_v<To, float>) {
      const void* constant = io.weights;
      if constexpr (std::is_same_v<From, std::int8_t>) constant = io.int8_values;
      if constexpr (std::is_same_v<From, std::int32_t>) constant = io.records.head;
      io.out<To>()[to] = converted<To>(static_cast<const From*>(g.from_weights != 0 ? constant : io.inputs[0])[from]);
    } else if constexpr (g.from_weights != 0) {
      store<g.out[inner]>(K::out(io) + to, load<V, g.a[inner]>(io.weights + from));
    } else {
      store<g.out[inner]>(K::out(io) + to, load<V, g.a[inner]>(K::in(io) + from));
    }
  }
};

template <class T>
struct Padding : Loops {
  Point input{{1, 1, 1, 1, 1, 1}};
  Point before{};
  PadMode mode = PadMode::constant;
  float value = 0;

  constexpr bool lanewise() const { return std::is_same_v<T, float> && input[inner] == space[inner]; }

  /// Moves a point of the output to its source, and says whether that is on the input.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static bool find_source(Point& source) {
    constexpr Padding g = K::value();
    bool inside = true;
    CONSTSHAPE_DETAIL_UNROLL
    for (int loop = 0; loop < loop_count; ++loop) {
      if (g.input[loop] != g.space[loop])
        source[loop] = padded_source(g.mode, source[loop] - g.before[loop], g.input[loop]);
      inside = inside && source[loop] >= 0;
    }
    return inside;
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Padding g = K::value();
    Point source = at;
    const bool inside = find_source<K>(source);
    const int to = dot(at, g.out);
    if constexpr (std::is_same_v<T, float>)
      store<g.out[inner]>(K::out(io) + to,
                          inside ? load<V, g.a[inner]>(K::in(io) + dot(source, g.a)) : splat<V>(g.value));
    else if constexpr (std::is_same_v<T, std::int8_t>)
      io.out<T>()[to] = inside ? io.in<T>()[dot(source, g.a)] : PadRecord{io.records.head}.element();
    else
      io.out<T>()[to] = inside ? io.in<T>()[dot(source, g.a)] : converted<T>(g.value);
  }
};

}  // namespace constshape::detail
