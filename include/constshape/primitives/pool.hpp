#pragma once

#include <constshape/padding/taps.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/index_maps.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/primitives/math.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>

namespace constshape::detail {

/// Windows over an image: `a` is the input's strides.
struct Windows : Loops {
  int input[3]{1, 1, 1};
  PlacedWindow windows[3];

  /// Whether every tap of every window along an axis is on the input.
  CONSTSHAPE_HOST_DEVICE constexpr bool stays_on_input(int axis) const {
    const PlacedWindow& window = windows[axis];
    return window.pad_before == 0 && window.position(space[loop::depth + axis] - 1, window.kernel - 1) < input[axis];
  }
};

struct Pool : Windows {
  int adaptive = 0;
  int average = 0;
  int counts_pad = 0;
  float empty_max = 0;
  int nan_wins = 0;

  constexpr bool lanewise() const { return true; }

  /// No window has more.
  CONSTSHAPE_HOST_DEVICE constexpr std::int64_t most_inputs() const {
    std::int64_t most = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int reach = adaptive != 0 ? input[axis] / space[loop::depth + axis] + 2 : windows[axis].kernel;
      most *= reach < input[axis] ? reach : input[axis];
    }
    return most;
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V maximum(V so_far, V value) {
    if constexpr (K::value().nan_wins != 0)
      return combined<Arithmetic::max>(value, so_far);
    else
      return greater_of(value, so_far);
  }

  /// The inputs that one output reads along an axis.
  struct Reach {
    int first;
    int count;
    int divisor;
  };

  template <class K, int Axis>
  CONSTSHAPE_DETAIL_FORMULA static Reach reach(const Point& at) {
    constexpr Pool g = K::value();
    constexpr PlacedWindow window = g.windows[Axis];
    constexpr int input = g.input[Axis];
    constexpr int outputs = g.space[loop::depth + Axis];
    const int output = at[loop::depth + Axis];
    if constexpr (g.adaptive != 0) {
      const Taps<int> inputs = adaptive_window(output, outputs, input);
      return {inputs.first, inputs.count(), inputs.count()};
    } else if constexpr (g.stays_on_input(Axis)) {
      return {output * window.stride, window.kernel, window.kernel};
    } else {
      const Taps<int> taps = window.taps_on_input(output, input);
      return {window.position(output, taps.first), taps.count(), window.divisor(g.counts_pad != 0, output, input)};
    }
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Pool g = K::value();
    const Reach d = reach<K, 0>(at);
    const Reach h = reach<K, 1>(at);
    const Reach w = reach<K, 2>(at);
    V result = splat<V>(g.empty_max);
    [[maybe_unused]] LongSum<V, g.most_inputs()> sum;
    Point from = at;
    for (int z = 0; z < d.count; ++z) {
      from[loop::depth] = d.first + z * g.windows[0].dilation;
      for (int y = 0; y < h.count; ++y) {
        from[loop::height] = h.first + y * g.windows[1].dilation;
        for (int x = 0; x < w.count; ++x) {
          from[loop::width] = w.first + x * g.windows[2].dilation;
          const V value = load<V, g.a[inner]>(K::in(io) + dot(from, g.a));
          if constexpr (g.average != 0)
            sum.add(value);
          else
            result = maximum<K>(result, value);
        }
      }
    }
    if constexpr (g.average != 0)
      result =
          sum.total() / (static_cast<float>(d.divisor) * static_cast<float>(h.divisor) * static_cast<float>(w.divisor));
    store<g.out[inner]>(K::out(io) + dot(at, g.out), result);
  }
};

/// Local response normalisation. Its loops are those of an image, and its window is a box in them.
struct Lrn : Loops {
  Point size{{1, 1, 1, 1, 1, 1}};
  Point before{};
  float alpha = 0;
  float beta = 0;
  float bias = 0;

  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Lrn g = K::value();
    LongSum<float, volume(g.size)> squares;
    for (int tap = 0; tap < volume(g.size); ++tap) {
      Point from = point_at(g.size, tap);
      bool inside = true;
      CONSTSHAPE_DETAIL_UNROLL
      for (int loop = 0; loop < loop_count; ++loop) {
        from[loop] += at[loop] - g.before[loop];
        inside = inside && (g.size[loop] == 1 || (from[loop] >= 0 && from[loop] < g.space[loop]));
      }
      const float value = inside ? io.in()[dot(from, g.a)] : 0;
      squares.add(value * value);
    }
    io.out()[dot(at, g.out)] = io.in()[dot(at, g.a)] * ::powf(g.bias + g.alpha * squares.total(), -g.beta);
  }
};

}  // namespace constshape::detail
