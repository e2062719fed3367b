#pragma once

// Depthwise convolutions and max pools, in which each channel keeps to itself. A tile is one vector of channels for
// some pixels of a row. Their windows overlap, so each input that is loaded serves several of them.

#include <constshape/backends/cpu/float32/epilogue.hpp>
#include <constshape/backends/cpu/float32/row_walk.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The widest vector that some channels fill.
constexpr int lanes_within(int channels) { return channels >= lanes ? lanes : (channels >= 8 ? 8 : 4); }

constexpr bool has_channel_vectors(const Windows& g) {
  return g.space[inner] >= smaller(4, lanes) && g.a[inner] == 1 && g.out[inner] == 1 && g.windows[2].kernel <= 7;
}

/// The last vector may repeat some channels, which a residual that is added in place would not survive.
template <std::same_as<Depthwise> G>
constexpr bool suits_channelwise(const G& g) {
  return has_channel_vectors(g) && !is_long_product(g.products()) &&
         (g.residual == 0 || g.space[inner] % lanes_within(g.space[inner]) == 0);
}

template <std::same_as<Pool> G>
constexpr bool suits_channelwise(const G& g) {
  return has_channel_vectors(g) && g.average == 0 && g.adaptive == 0;
}

template <class K, bool FromRing = false, bool ToRing = false>
class ChannelwiseKernel : public Kernel {
  static constexpr auto g = with_output(ToRing, K::value());
  static constexpr bool is_pool = std::is_same_v<typename K::Geometry, Pool>;
  static constexpr bool keeps_nan = requires { requires K::value().nan_wins != 0; };
  static constexpr PlacedWindow across = g.windows[2];
  static constexpr int channels = g.space[inner];
  static constexpr int width = lanes_within(channels);
  using V = Floats<width>;

  // Beside the sums, registers hold a line of weights and the inputs that are yet to be used again.
  static constexpr RowTiles tiles{g.space[loop::width],
                                  static_cast<int>(larger(4, smaller(8, registers - 2 * across.kernel)))};
  using Walk = RowWalk<g, tiles, FromRing>;

 public:
  static constexpr const char* name = is_pool ? "max pool" : "depthwise";
  static constexpr int tasks = Walk::rows * tiles.count;

  static constexpr RowFlow flow = row_flow(g);
  template <bool From, bool To>
  using Chained = ChannelwiseKernel<K, From, To>;

  static void run(const Operands& io, const Share& share) {
    for_each_outer<Walk::rows, tiles.count>(share.tasks, [&](int row, Range wanted) {
      Walk::template run<ChannelwiseKernel>(Row{Walk::start_of(row), io}, wanted);
    });
  }

 private:
  friend Walk;

  struct Row {
    Point at;
    const Operands& io;
  };

  /// A maximum that keeps NaN takes three instructions, and one that passes over it takes one. So a pool tries the
  /// second, and adds up its inputs on the side. Only if that sum is NaN does it start again, `Careful`.
  template <int Pixels, int X, bool Careful = false>
  CONSTSHAPE_DETAIL_NOINLINE static void run_tiles(const Row& row, Range pixels) {
    const Operands io = row.io;  // Copies that no store can change.
    const Point at = row.at;
    V probes[4]{};
    for (int x = pixels.first; x < pixels.end; x += Pixels)
      for (int c = 0; c < channels; c += width)
        run_tile<Pixels, X, Careful>(io, at, X >= 0 ? X : x,
                                     channels % width == 0 || c + width < channels ? c : channels - width, probes);
    if constexpr (keeps_nan && !Careful)
      if (is_nan(sum_of_lanes((probes[0] + probes[1]) + (probes[2] + probes[3]))))
        run_tiles<1, border_pixel, true>(row, pixels);
  }

  template <int Pixels, int X, bool Careful>
  CONSTSHAPE_DETAIL_INLINE static void run_tile(const Operands& io, Point at, std::ptrdiff_t x, std::ptrdiff_t c,
                                                V (&probes)[4]) {
    V sums[Pixels];
    CONSTSHAPE_DETAIL_UNROLL
    for (int p = 0; p < Pixels; ++p) sums[p] = start(io, c);

    const float* input = io.in() + (at[loop::batch] * g.a[loop::batch] + c);
    Walk::for_each_line(at, [&](std::ptrdiff_t first_tap, int line) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      CONSTSHAPE_DETAIL_UNROLL
      for (int p = 0; p < Pixels; ++p) {
        CONSTSHAPE_DETAIL_UNROLL
        for (std::ptrdiff_t tap = 0; tap < across.kernel; ++tap) {
          const std::ptrdiff_t position = across.position(x + p, tap);
          if (X != inner_tile && (position < 0 || position >= g.input[2])) continue;
          const V value = load<V>(input + (line + position * g.a[loop::width]));
          if constexpr (is_pool)
            sums[p] = Careful ? Pool::maximum<ForTarget<K>>(sums[p], value) : greater_of(value, sums[p]);
          else
            sums[p] += value * load<V>(io.weights + ((first_tap + tap) * channels + c));
          const bool read_by_next = p + 1 < Pixels && across.dilation == 1 && tap >= across.stride;
          if (keeps_nan && !read_by_next) probes[p % 4] += value;
        }
      }
    });

    at[loop::width] = static_cast<int>(x);
    at[inner] = static_cast<int>(c);
    finish(io, at, sums);
  }

  CONSTSHAPE_DETAIL_INLINE static V start(const Operands& io, std::ptrdiff_t c) {
    if constexpr (is_pool)
      return splat<V>(g.empty_max);
    else
      return load<V>(io.biases + c);
  }

  template <int Pixels>
  CONSTSHAPE_DETAIL_INLINE static void finish(const Operands& io, Point at, V (&sums)[Pixels]) {
    float* output = io.out() + dot(at, g.out);
    if constexpr (!is_pool) {
      const Activator<g, V> activate;
      CONSTSHAPE_DETAIL_UNROLL
      for (int p = 0; p < Pixels; ++p, ++at[loop::width])
        sums[p] = activate(Conv::with_residual<ForTarget<K>>(at, io, sums[p]));
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (std::ptrdiff_t p = 0; p < Pixels; ++p) store<1>(output + p * g.out[loop::width], sums[p]);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
