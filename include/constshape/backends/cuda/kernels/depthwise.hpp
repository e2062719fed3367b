#pragma once

// Depthwise convolution. A thread has four channels of a strip of pixels, and reads each input under them once.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/conv.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

constexpr Depthwise by_channel(const Depthwise& g) { return g; }

/// In int8, a convolution with a group for each channel and each filter keeps its loop over the groups. This makes
/// that the last loop, as it is in a depthwise one.
constexpr Int8Depthwise by_channel(const Int8Filters& filters) {
  Int8Depthwise g{filters};
  if (g.channels == 1 && g.space[inner] == 1) {
    Point* const points[] = {&g.space, &g.out, &g.a, &g.b};
    for (Point* point : points) {
      (*point)[inner] = (*point)[loop::group];
      (*point)[loop::group] = point == &g.space ? 1 : 0;
    }
  }
  return g;
}

constexpr bool windows_overlap(const Conv& g) {
  return g.windows[2].dilation == 1 && g.windows[2].stride < g.windows[2].kernel;
}

/// A line of weights must fit in registers. In float the formula takes four channels too, so strips are used only
/// where they save loads.
template <class G>
constexpr bool suits_strips([[maybe_unused]] const G& g) {
  if constexpr (std::is_same_v<G, Depthwise>) {
    return takes_quads(g) && windows_overlap(g) && g.windows[2].kernel <= 7 && !is_long_product(g.products());
  } else if constexpr (std::is_same_v<G, Int8Depthwise> || std::is_same_v<G, Int8Conv>) {
    const Int8Depthwise loops = by_channel(g);
    const bool depthwise = loops_over_channels(g) || (g.channels == 1 && g.space[inner] == 1);
    return depthwise && writes_quads(loops) && keeps_quads_aligned(loops.a) && g.windows[2].kernel <= 15;
  } else {
    return false;
  }
}

constexpr Point strip_space(const Conv& g, int length) {
  Point space = g.space;
  space[loop::width] = divide_up(space[loop::width], length);
  space[inner] /= 4;
  return space;
}

/// Longer strips read less, as long as they leave each multiprocessor enough threads.
constexpr int strip_length(const Conv& g, int multiprocessors) {
  if (!windows_overlap(g)) return 1;
  return volume(strip_space(g, 4)) >= 256 * multiprocessors ? 4 : 2;
}

template <class Layer>
struct ByChannel {
  static constexpr auto geometry() { return by_channel(Layer::value()); }
};

template <class Layer, int Length>
struct DepthwiseStrips : ThreadForEach<volume(strip_space(by_channel(Layer::value()), Length))> {
  using K = typename Fix<ByChannel<Layer>>::Type;
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;
  using Channels = std::conditional_t<in_int8<K>, typename M::Number, Numbers>;  ///< Four of them.
  using Weights = WholePanels<K, M::columns>;
  static constexpr int strips = strip_space(K::value(), Length)[loop::width];

  static Pack packer() { return Weights::packer(); }

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    constexpr auto g = K::value();
    if (DepthwiseStrips::is_spare()) return;
    Point at = point_at({{g.space[0], g.space[1], g.space[2], strips, 1, g.space[inner]}}, 4 * DepthwiseStrips::item());
    at[loop::width] *= Length;
    const auto pixel = [&](int i) {
      constexpr int width = K::value().space[loop::width];
      Point along = at;
      along[loop::width] += at[loop::width] + i < width ? i : 0;
      return along;
    };

    const Operands& io = arguments.io;
    Numbers sums[Length];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i) sums[i] = M::addends(io, pixel(i), at[inner]);

    Point from = at;
    for (int z = 0; z < g.windows[0].kernel; ++z) {
      if (!Conv::reaches<K, 0>(at, z, from)) continue;
      // A line of padding is not skipped: with no branch, the loads of three lines are under way together.
      CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(3)
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        const int first_tap = (z * g.windows[1].kernel + y) * g.windows[2].kernel;
        const bool on_input = Conv::reaches<K, 1>(at, y, from);
        add_line(io, from, on_input, Weights::panel_at(io, 0, 0, first_tap) + at[inner] / 4, sums);
      }
    }

    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i) sums[i] = M::results(io, pixel(i), at[inner], sums[i]);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i, ++at[loop::width])
      if (at[loop::width] < g.space[loop::width]) M::write(io, at, at[inner], sums[i]);
  }

  /// `from` is on a line of the input or its padding, but its width is still that of the strip's first output.
  CONSTSHAPE_DETAIL_DEVICE static void add_line(const Operands& io, Point from, bool on_input, const Numbers* weights,
                                                Numbers (&sums)[Length]) {
    constexpr auto g = K::value();
    constexpr PlacedWindow along = g.windows[2];
    Channels inputs[(Length - 1) * along.stride + along.kernel];
    from[loop::width] = along.position(from[loop::width], 0);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (Channels& input : inputs) {
      const bool inside = on_input && from[loop::width] >= 0 && from[loop::width] < g.input[2];
      input = M::template input<Channels>(io, inside, wrapped_dot(from, g.a), 0);
      from[loop::width] += along.dilation;  // It is 1, unless the strip is one pixel.
    }
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int tap = 0; tap < along.kernel; ++tap) {
      const Numbers weight = weights[tap * M::column_quads];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < Length; ++i) multiply_add(sums[i], inputs[i * along.stride + tap], weight);
    }
  }
};

}  // namespace constshape::cuda::detail
