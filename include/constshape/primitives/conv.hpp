#pragma once

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/primitives/pointwise.hpp>
#include <constshape/primitives/pool.hpp>

namespace constshape::detail {

/// A convolution or a dense layer: activation(windows x weights + bias + residual). It has no formula; each back end
/// tiles it in its own way. The last two loops are the groups and the filters of one group. In the input's strides
/// the last is that of a channel, and `b` is the residual's. The weights are [tap][channel of a group][filter].
struct Conv : Windows {
  int channels = 1;  ///< In one group.
  int residual = 0;
  Activation activation;
  int adds_last = 0;  ///< The residual follows the activation. Only a back end that asks for such steps gets them.

  CONSTSHAPE_HOST_DEVICE constexpr int taps() const {
    return windows[0].kernel * windows[1].kernel * windows[2].kernel;
  }
  CONSTSHAPE_HOST_DEVICE constexpr int filters() const { return space[loop::group] * space[loop::channel]; }
  CONSTSHAPE_HOST_DEVICE constexpr int products() const { return taps() * channels; }  ///< In one output's sum.

  /// Moves `from` to a tap along one axis, and says whether that is on the input.
  template <class K, int Axis>
  CONSTSHAPE_DETAIL_FORMULA static bool reaches(const Point& at, int tap, Point& from) {
    constexpr PlacedWindow window = K::value().windows[Axis];
    constexpr int input = K::value().input[Axis];
    constexpr bool unpadded = K::value().stays_on_input(Axis);
    const int position = from[loop::depth + Axis] = window.position(at[loop::depth + Axis], tap);
    return unpadded || (position >= 0 && position < input);
  }

  /// Calls `visit(tap, offset in the input)` for each tap that is not on padding.
  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  template <class K, class Visit>
  CONSTSHAPE_DETAIL_FORMULA static void for_each_tap(const Point& at, const Visit& visit) {
    using G = typename K::Geometry;
    constexpr G g = K::value();
    Point from = at;
    for (int z = 0; z < g.windows[0].kernel; ++z) {
      if (!G::template reaches<K, 0>(at, z, from)) continue;
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        if (!G::template reaches<K, 1>(at, y, from)) continue;
        for (int x = 0; x < g.windows[2].kernel; ++x)
          if (G::template reaches<K, 2>(at, x, from))
            visit((z * g.windows[1].kernel + y) * g.windows[2].kernel + x, dot(from, g.a));
      }
    }
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V with_residual(const Point& at, const Operands& io, V sum) {
    constexpr auto g = K::value();
    if constexpr (g.residual != 0) sum += load<V, g.b[inner]>(K::second(io) + dot(at, g.b));
    return sum;
  }

  /// `sum` and the residual, if that comes before the activation.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V start(const Point& at, const Operands& io, V sum) {
    if constexpr (K::value().adds_last == 0) sum = with_residual<K>(at, io, sum);
    return sum;
  }

  /// The activation of `total`, and the residual if that comes last.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V result([[maybe_unused]] const Point& at, [[maybe_unused]] const Operands& io,
                                            V total) {
    constexpr auto g = K::value();
    total = activated<g.activation.kind>(total, g.activation.alpha, g.activation.beta);
    if constexpr (g.adds_last != 0) total = with_residual<K>(at, io, total);
    return total;
  }

  /// Takes a sum that has its bias through those two, and stores it.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void finish(const Point& at, const Operands& io, V sum) {
    constexpr auto g = K::value();
    store<g.out[inner]>(K::out(io) + dot(at, g.out), result<K>(at, io, start<K>(at, io, sum)));
  }
};

/// A 1x1 convolution has no use for rows, so they are joined into one, which fills tiles better.
constexpr Conv join_rows(Conv g) {
  for (int axis = 1; axis <= 2; ++axis) {
    const PlacedWindow& w = g.windows[axis];
    if (w.kernel != 1 || w.stride != 1 || w.pad_before != 0 || g.input[axis] != g.space[loop::depth + axis]) return g;
  }
  Point* const operands[] = {&g.a, &g.out, &g.b};
  if (g.space[loop::width] == 1)
    for (Point* strides : operands) (*strides)[loop::width] = (*strides)[loop::height];
  g.input[2] = g.space[loop::width] *= g.space[loop::height];
  g.input[1] = g.space[loop::height] = 1;
  return g;
}

/// One filter for each channel. It has one group, and its last loop is over the channels.
struct Depthwise : Conv {
  constexpr bool lanewise() const { return true; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Depthwise g = K::value();
    ProductSum<V, g.products()> sum;
    sum.add(load<V>(io.biases + at[inner]));
    Point from = at;
    for (int z = 0; z < g.windows[0].kernel; ++z) {
      if (!reaches<K, 0>(at, z, from)) continue;
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        if (!reaches<K, 1>(at, y, from)) continue;
        const float* weights =
            io.weights + ((z * g.windows[1].kernel + y) * g.windows[2].kernel * g.filters() + at[inner]);
        for (int x = 0; x < g.windows[2].kernel; ++x, weights += g.filters())
          if (reaches<K, 2>(at, x, from)) sum.add(load<V, g.a[inner]>(K::in(io) + dot(from, g.a)) * load<V>(weights));
      }
    }
    finish<K>(at, io, sum.total());
  }
};

/// Each output gathers the inputs that reach it.
struct ConvTranspose : Conv {
  constexpr bool lanewise() const { return true; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr ConvTranspose g = K::value();
    const int filter = at[loop::group] * g.space[inner] + at[inner];
    ProductSum<V, g.taps()> sum;
    sum.add(load<V>(io.biases + filter));
    Point from = at;
    from[inner] = 0;
    for (int z = 0; z < g.windows[0].kernel; ++z) {
      if (!reaches<K, 0>(at, z, from)) continue;
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        if (!reaches<K, 1>(at, y, from)) continue;
        for (int x = 0; x < g.windows[2].kernel; ++x) {
          const int tap = (z * g.windows[1].kernel + y) * g.windows[2].kernel + x;
          if (reaches<K, 2>(at, x, from))
            sum.add(product<K, V>(io.in() + dot(from, g.a), io.weights + (tap * g.channels * g.filters() + filter)));
        }
      }
    }
    finish<K>(at, io, sum.total());
  }

  template <class K, int Axis>
  CONSTSHAPE_DETAIL_FORMULA static bool reaches(const Point& at, int tap, Point& from) {
    constexpr auto g = K::value();
    constexpr PlacedWindow window = g.windows[Axis];
    return (from[loop::depth + Axis] = window.source(at[loop::depth + Axis], tap, g.input[Axis])) >= 0;
  }

  /// Over the channels of one tap. Four sums, so that each multiply-add need not wait for the last.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V product(const float* in, const float* weights) {
    constexpr ConvTranspose g = K::value();
    ProductSum<V, g.channels> sums[4];
    for (int first = 0; first < g.channels; first += 4) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int c = first + i;
        if (g.channels % 4 == 0 || c < g.channels) sums[i].add(in[c * g.a[inner]] * load<V>(weights + c * g.filters()));
      }
    }
    return (sums[0].total() + sums[1].total()) + (sums[2].total() + sums[3].total());
  }
};

}  // namespace constshape::detail
