#pragma once

// Lanes in another order. Compilers make one instruction, or two, of a vector that is listed lane by lane.

#include <constshape/primitives/lanes.hpp>

#include <utility>

namespace constshape::detail {

template <class V>
using LaneNumbers = std::make_integer_sequence<int, lanes_of<V>>;

/// The lanes of `a` are numbered first, and then those of `b`.
template <int... Source, class V>
CONSTSHAPE_DETAIL_FORMULA V shuffled(V a, [[maybe_unused]] V b) {
  if constexpr (lanes_of<V> == 1)
    return (Source + ...) == 0 ? a : b;
  else
    return V{(Source < lanes_of<V> ? a : b)[Source % lanes_of<V>]...};
}

template <class V, int... Lane>
CONSTSHAPE_DETAIL_FORMULA V reversed(V x, std::integer_sequence<int, Lane...> /*lanes*/) {
  return shuffled<(lanes_of<V> - 1 - Lane)...>(x, x);
}

/// The even lanes of the two, or the odd ones.
template <int First, class V, int... Lane>
CONSTSHAPE_DETAIL_FORMULA V every_other(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return shuffled<(First + 2 * Lane)...>(a, b);
}

/// Takes `Run` lanes from each in turn. The result fills two vectors, of which this is number `Half`.
template <int Run, int Half, class V, int... Lane>
CONSTSHAPE_DETAIL_FORMULA V interleaved(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int lanes = lanes_of<V>;
  return shuffled<((Half * lanes + Lane) / Run % 2 * lanes + (Half * lanes + Lane) / (2 * Run) * Run + Lane % Run)...>(
      a, b);
}

/// Stores what `interleaved` gives for two vectors, or for four.
template <int Run, class V>
CONSTSHAPE_DETAIL_FORMULA void store_interleaved(float* to, V a, V b) {
  store<1>(to, interleaved<Run, 0>(a, b, LaneNumbers<V>{}));
  store<1>(to + lanes_of<V>, interleaved<Run, 1>(a, b, LaneNumbers<V>{}));
}

template <int Run, class V>
CONSTSHAPE_DETAIL_FORMULA void store_interleaved(float* to, V a, V b, V c, V d) {
  constexpr LaneNumbers<V> all{};
  store_interleaved<Run>(to, interleaved<Run, 0>(a, c, all), interleaved<Run, 0>(b, d, all));
  store_interleaved<Run>(to + 2 * lanes_of<V>, interleaved<Run, 1>(a, c, all), interleaved<Run, 1>(b, d, all));
}

}  // namespace constshape::detail
