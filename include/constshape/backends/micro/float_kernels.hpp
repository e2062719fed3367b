#pragma once

// The float layers that have weights. They read them in the library's own order.

#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/map.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <type_traits>

namespace constshape::micro::detail {

template <KernelOptions M>
CONSTSHAPE_DETAIL_INLINE float after_affines(float x, const Call& io, int channel, int channels) {
  for (int i = 0; i < M.affines; ++i) x = x * io.affines[i][channel] + io.affines[i][channels + channel];
  return x;
}

/// Batch norms and scales that follow no convolution.
template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_affines(const Call& io) {
  walk<K, false, loop_count>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
    constexpr Map g = K::value();
    constexpr int channels = 1 + dot(g.space, g.b) - dot({{1, 1, 1, 1, 1, 1}}, g.b);
    const float x = after_affines<M>(io.in()[dot(at, g.a)], io, dot(at, g.b), channels);
    io.out()[dot(at, g.out)] = activated<g.activation.kind>(x, g.activation.alpha, g.activation.beta);
  });
}

/// Some neighbouring filters at one pixel, of a convolution of any kind or a dense layer.
template <class K, KernelOptions M, int Filters>
CONSTSHAPE_DETAIL_INLINE void float_tile(Point at, int first, const Call& io) {
  constexpr bool depthwise = std::is_same_v<typename K::Geometry, Depthwise>;
  constexpr int filters = K::value().filters();
  constexpr int group_filters = K::value().space[inner];
  constexpr int channels = K::value().channels;
  constexpr int stride = K::value().a[inner];
  const int filter = at[loop::group] * group_filters + first;
  ProductSum<float, K::value().products()> sums[Filters];
  Conv::for_each_tap<K>(at, [&](int tap, int offset) CONSTSHAPE_DETAIL_FLAT {
    const float* in = io.in() + offset + (depthwise ? first * stride : 0);
    const float* weights = io.weights + (tap * channels * filters + filter);
    CONSTSHAPE_DETAIL_UNROLL_TWICE
    for (int c = 0; c < channels; ++c) {
      unrolled<Filters>([&](int i) CONSTSHAPE_DETAIL_FLAT {
        sums[i].add(in[(depthwise ? i : c) * stride] * weights[c * filters + i]);
      });
    }
  });
  unrolled<Filters>([&](int i) CONSTSHAPE_DETAIL_FLAT {
    at[inner] = first + i;
    float sum = sums[i].total();
    if constexpr (M.biased) sum += io.biases[filter + i];
    Conv::finish<K>(at, io, after_affines<M>(sum, io, filter + i, filters));
  });
}

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_float_conv(const Call& io) {
  walk<K, M.backwards, inner>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
    for_each_tile<K::value().space[inner], 8>([&]<int N>(int first, Count<N>)
                                                  CONSTSHAPE_DETAIL_FLAT { float_tile<K, M, N>(at, first, io); });
  });
}

}  // namespace constshape::micro::detail
