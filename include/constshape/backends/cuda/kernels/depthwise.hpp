#pragma once

// Depthwise convolution. A thread has four channels of a strip of pixels, and reads each input under them once.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/backends/cuda/strips.hpp>
#include <constshape/primitives/conv.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

template <class Layer>
struct ByChannel {
  static constexpr auto geometry() { return by_channel(Layer::value()); }
};

template <class Layer, int Length>
struct DepthwiseStrips : ThreadForEach<volume(strip_space(by_channel(Layer::value()), Length))> {
  using K = typename Precisions<Layer>::template For<ByChannel<Layer>>;
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;
  using Channels = std::conditional_t<in_int8<K>, typename M::Number, Numbers>;  ///< Four of them.
  using Weights = WholePanels<K, M::columns>;
  static constexpr const char* name = "depthwise";
  static constexpr int strips = strip_space(K::value(), Length)[loop::width];

  static Pack packer() { return Weights::packer(); }

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    constexpr Point space = K::value().space;
    if (DepthwiseStrips::is_spare(block)) return;
    Point at = point_at({{space[0], space[1], space[2], strips, 1, space[inner]}}, 4 * DepthwiseStrips::item(block));
    at[loop::width] *= Length;
    compute(arguments.io, at, {});
  }

  /// The strip that starts at `at`. The input's memory starts with its element at `origin`.
  CONSTSHAPE_DETAIL_DEVICE static void compute(const Operands& io, Point at, const Point& origin) {
    constexpr auto g = K::value();
    const auto pixel = [&](int i) {
      constexpr int width = K::value().space[loop::width];
      Point along = at;
      along[loop::width] += at[loop::width] + i < width ? i : 0;
      return along;
    };

    Numbers sums[Length];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i) sums[i] = M::addends(io, pixel(i), at[inner]);

    Point from = at;
    for (int z = 0; z < g.windows[0].kernel; ++z) {
      // Padding is not skipped: in int8 it counts, and with no branch the loads of three lines are under way together.
      const bool on_plane = Conv::reaches<K, 0>(at, z, from);
      CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(3)
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        const int first_tap = (z * g.windows[1].kernel + y) * g.windows[2].kernel;
        const bool on_input = all_of(on_plane, Conv::reaches<K, 1>(at, y, from));
        add_line(io, from, origin, on_input, Weights::panel_at(io, 0, 0, first_tap) + at[inner] / 4, sums);
      }
    }

    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i) sums[i] = M::results(io, pixel(i), at[inner], sums[i]);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < Length; ++i, ++at[loop::width])
      if (at[loop::width] < g.space[loop::width]) M::write(io, at, at[inner], sums[i]);
  }

  /// `from` is on a line of the input or its padding, but its width is still that of the strip's first output.
  CONSTSHAPE_DETAIL_DEVICE static void add_line(const Operands& io, Point from, const Point& origin, bool on_input,
                                                const Numbers* weights, Numbers (&sums)[Length]) {
    constexpr auto g = K::value();
    constexpr PlacedWindow along = g.windows[2];
    Channels inputs[(Length - 1) * along.stride + along.kernel];
    from[loop::width] = along.position(from[loop::width], 0);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (Channels& input : inputs) {
      const bool inside = on_input && from[loop::width] >= 0 && from[loop::width] < g.input[2];
      input = M::template input<Channels>(io, {inside, wrapped_dot(from, g.a) - wrapped_dot(origin, g.a), 0});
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
