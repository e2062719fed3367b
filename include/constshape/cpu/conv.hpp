#pragma once

// Direct convolution in register tiles. Taps on padding are skipped: along the width at compile time, and along the
// other axes by the bounds of a loop. Nothing is copied, so it needs no scratch memory.

#include <constshape/cpu/tiling.hpp>
#include <constshape/cpu/vector.hpp>
#include <constshape/formulas/conv.hpp>
#include <constshape/formulas/lanes.hpp>
#include <constshape/graph/list.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Puts the weights of each block of filters together, in the order in which they are read, and fills the last
/// vector of a group with zeros: [group][block][tap and channel][filter of the block].
inline std::vector<float> pack_filters(const std::vector<float>& weights, int groups, int filters, int block) {
  const std::ptrdiff_t row = std::ptrdiff_t{groups} * filters;
  const auto rows = static_cast<std::ptrdiff_t>(weights.size()) / row;
  std::vector<float> packed(static_cast<std::size_t>(rows * groups * divide_up(filters, lanes) * lanes));
  float* to = packed.data();
  for (std::ptrdiff_t group = 0; group < groups; ++group) {
    for (int first = 0; first < filters; first += block) {
      const auto count = static_cast<int>(smaller(block, filters - first));
      for (std::ptrdiff_t r = 0; r < rows; ++r, to += std::ptrdiff_t{divide_up(count, lanes)} * lanes)
        copy_n(weights.data() + r * row + group * filters + first, count, to);
    }
  }
  return packed;
}

/// With `Packed` the weights are those of `pack`, and otherwise in the library's own order.
template <class K, bool Packed>
class ConvKernel {
  static constexpr Conv g = join_rows(K::value());
  static constexpr PlacedWindow across = g.windows[2];
  static constexpr int width = g.space[loop::width];
  static constexpr int filters = g.space[loop::channel];
  static constexpr int block = filters_per_block(width, filters);

 public:
  static std::vector<float> pack(const std::vector<float>& weights) {
    return pack_filters(weights, g.space[loop::group], filters, block);
  }

  static void run(const Operands& io) {
    constexpr int height = g.space[loop::height];
    constexpr std::int64_t row_bytes = std::int64_t{g.input[2]} * g.channels * g.windows[1].stride * 4;
    constexpr auto band = static_cast<int>(larger(1, band_bytes / row_bytes));
    Point at;
    for (at[loop::batch] = 0; at[loop::batch] < g.space[loop::batch]; ++at[loop::batch])
      for (at[loop::depth] = 0; at[loop::depth] < g.space[loop::depth]; ++at[loop::depth])
        for (int top = 0; top < height; top += band)
          for (at[loop::group] = 0; at[loop::group] < g.space[loop::group]; ++at[loop::group])
            run_band(io, at, top, top + band < height ? top + band : height);
  }

 private:
  /// One row of the output, for one block of filters.
  struct Row {
    const float* input;    ///< At the row's batch and group.
    const float* weights;  ///< Of the block.
    const float* biases;
    const float* residual;
    float* output;
    int depth;
    int height;
  };

  static void run_band(const Operands& io, Point at, int top, int bottom) {
    for (at[inner] = 0; at[inner] + block <= filters; at[inner] += block) Block<block>::run(io, at, top, bottom);
    if constexpr (filters % block != 0) Block<filters % block>::run(io, at, top, bottom);
  }

  /// The tiles for a block of `Filters` filters.
  template <int Filters>
  struct Block {
    static constexpr int vectors = divide_up(Filters, lanes);
    static constexpr int last_lanes = Filters - (vectors - 1) * lanes;
    static constexpr std::ptrdiff_t weight_row = Packed ? vectors * lanes : g.filters();
    static constexpr RowTiles tiles = row_tiles(width, vectors);

    // The tiles from `first_inner` up to `end_inner` have every tap on the input.
    static constexpr int first_inner = [] {
      int tile = 0;
      while (tile < tiles.count && across.position(tiles.start(tile), 0) < 0) ++tile;
      return tile;
    }();
    static constexpr int end_inner = [] {
      int tile = tiles.count;
      while (tile > first_inner && across.position(tiles.start(tile) - 1, across.kernel - 1) >= g.input[2]) --tile;
      return tile;
    }();

    /// Each border tile gets its own code for each tap. Where that is too much, borders go a pixel at a time.
    static constexpr bool static_borders = std::int64_t{first_inner + tiles.count - end_inner} * across.kernel <= 32;

    // In place of a tile's first pixel, where that is not a constant.
    static constexpr int inner_tile = -1;
    static constexpr int border_pixel = -2;

    static void run(const Operands& io, Point at, int top, int bottom) {
      constexpr std::ptrdiff_t rows = std::ptrdiff_t{g.taps()} * g.channels;
      const int filter = at[loop::group] * filters + at[inner];
      const float* weights =
          io.weights + (Packed ? rows * (at[loop::group] * divide_up(filters, lanes) * lanes + at[inner]) : filter);
      const float* input = io.in() + (at[loop::batch] * g.a[loop::batch] + at[loop::group] * g.a[loop::group]);
      for (at[loop::height] = top; at[loop::height] < bottom; ++at[loop::height]) {
        const float* residual = g.residual != 0 ? io.in(1) + dot(at, g.b) : nullptr;
        run_row({input, weights, io.biases + filter, residual, io.out() + dot(at, g.out), at[loop::depth],
                 at[loop::height]});
      }
    }

    CONSTSHAPE_DETAIL_INLINE static void run_row(const Row& row) {
      border<0, first_inner>(row);
      constexpr auto first_small = static_cast<int>(larger(first_inner, smaller(tiles.large, end_inner)));
      if constexpr (first_inner < first_small)
        for (int t = first_inner; t < first_small; ++t) tile<tiles.size, inner_tile>(row, tiles.start(t));
      if constexpr (first_small < end_inner)
        for (int t = first_small; t < end_inner; ++t) tile<tiles.size - 1, inner_tile>(row, tiles.start(t));
      border<end_inner, tiles.count>(row);
    }

    template <int First, int End>
    CONSTSHAPE_DETAIL_INLINE static void border(const Row& row) {
      if constexpr (First < End && static_borders) {
        tile<tiles.pixels(First), tiles.start(First)>(row, tiles.start(First));
        border<First + 1, End>(row);
      } else if constexpr (First < End) {
        for (int x = tiles.start(First); x < tiles.start(End); ++x) tile<1, border_pixel>(row, x);
      }
    }

    /// Not inlined, so that the register allocator sees one tile at a time.
    template <int Pixels, int X>
    [[gnu::noinline]] static void tile(const Row& row, int x) {
      Vector sums[Pixels][vectors];
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) {
        const Vector bias = load_vector<1>(row.biases, v);
        CONSTSHAPE_DETAIL_UNROLL
        for (int p = 0; p < Pixels; ++p) sums[p][v] = bias;
      }
      const Taps<int> planes = taps<0>(row.depth);
      const Taps<int> lines = taps<1>(row.height);
      for (int z = planes.first; z < planes.last; ++z) {
        for (int y = lines.first; y < lines.last; ++y) {
          const int line = g.windows[0].position(row.depth, z) * g.a[loop::depth] +
                           g.windows[1].position(row.height, y) * g.a[loop::height];
          const int tap = (z * g.windows[1].kernel + y) * across.kernel;
          add_line<X>(sums, row.input + line, row.weights + weight_row * tap * g.channels, x);
        }
      }
      finish(sums, row, x);
    }

    template <int Axis>
    CONSTSHAPE_DETAIL_INLINE static Taps<int> taps(int output) {
      constexpr PlacedWindow window = g.windows[Axis];
      return Windows::stays_on_input<K, Axis>() ? Taps<int>{0, window.kernel}
                                                : window.taps_on_input(output, g.input[Axis]);
    }

    /// Adds the taps that lie along one line of the input.
    template <int X, int Pixels>
    CONSTSHAPE_DETAIL_INLINE static void add_line(Vector (&sums)[Pixels][vectors], const float* line,
                                                  const float* weights, int x) {
      constexpr bool contiguous = across.dilation == 1 && g.a[loop::width] == g.channels * g.a[inner];
      if constexpr (X >= 0) {
        add_border_taps<X>(sums, line, weights, std::make_integer_sequence<int, across.kernel>{});
      } else if constexpr (X == inner_tile && contiguous) {
        add_run<0, Pixels, across.kernel * g.channels>(sums, line + offset(x, 0), weights);
      } else {
        const Taps<int> range = X == inner_tile ? Taps<int>{0, across.kernel} : taps<2>(x);
        for (int tap = range.first; tap < range.last; ++tap)
          add_run<0, Pixels, g.channels>(sums, line + offset(x, tap), weights + weight_row * tap * g.channels);
      }
    }

    template <int X, int Pixels, int... Tap>
    CONSTSHAPE_DETAIL_INLINE static void add_border_taps(Vector (&sums)[Pixels][vectors], const float* line,
                                                         const float* weights,
                                                         std::integer_sequence<int, Tap...> /*taps*/) {
      (add_border_tap<X, Tap>(sums, line, weights + weight_row * Tap * g.channels), ...);
    }

    template <int X, int Tap, int Pixels>
    CONSTSHAPE_DETAIL_INLINE static void add_border_tap(Vector (&sums)[Pixels][vectors], const float* line,
                                                        const float* weights) {
      // One tap of neighbouring pixels is itself a window, with the stride as its dilation.
      constexpr PlacedWindow pixels{Pixels, 1, across.stride, -across.position(X, Tap)};
      constexpr Taps<int> inside = pixels.taps_on_input(0, g.input[2]);
      if constexpr (inside.count() > 0)
        add_run<inside.first, inside.last, g.channels>(sums, line + offset(X + inside.first, Tap), weights);
    }

    static constexpr std::ptrdiff_t offset(int x, int tap) {
      return std::ptrdiff_t{across.position(x, tap)} * g.a[loop::width];
    }

    /// The inner loop: `Count` channels, for the pixels from `First`, whose input is at `input`, up to `End`.
    template <int First, int End, int Count, int Pixels>
    CONSTSHAPE_DETAIL_INLINE static void add_run(Vector (&sums)[Pixels][vectors], const float* input,
                                                 const float* weights) {
      constexpr std::ptrdiff_t pixel_step = std::ptrdiff_t{across.stride} * g.a[loop::width];
#ifndef __aarch64__  // There the loads of both turns would be made ahead, and spill.
      CONSTSHAPE_DETAIL_UNROLL_TWICE
#endif
      for (std::ptrdiff_t c = 0; c < Count; ++c) {
        Vector w[vectors];
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v)
          w[v] = Packed ? load<Vector>(weights + (c * weight_row + v * lanes))
                        : load_vector<1>(weights + c * weight_row, v);
        CONSTSHAPE_DETAIL_UNROLL
        for (int p = First; p < End; ++p) {
          const auto value = splat<Vector>(input[(p - First) * pixel_step + c * g.a[inner]]);
          CONSTSHAPE_DETAIL_UNROLL
          for (int v = 0; v < vectors; ++v) sums[p][v] += value * w[v];
        }
      }
    }

    template <int Pixels>
    CONSTSHAPE_DETAIL_INLINE static void finish(Vector (&sums)[Pixels][vectors], const Row& row, std::ptrdiff_t x) {
      const float* residual = row.residual;
      float* output = row.output;
      CONSTSHAPE_DETAIL_UNROLL
      for (int p = 0; p < Pixels; ++p) {
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v) {
          Vector sum = sums[p][v];
          if constexpr (g.residual != 0) sum += load_vector<g.b[inner]>(residual + (x + p) * g.b[loop::width], v);
          store_vector(output + (x + p) * g.out[loop::width], v, activation(sum));
        }
      }
    }

    /// The `v`th vector of a block, of which the last can be short.
    template <int Stride>
    CONSTSHAPE_DETAIL_INLINE static Vector load_vector(const float* from, int v) {
      from += std::ptrdiff_t{v} * lanes * Stride;
      if constexpr (last_lanes < lanes)
        if (v == vectors - 1) return load<Vector, Stride, last_lanes>(from);
      return load<Vector, Stride>(from);
    }

    CONSTSHAPE_DETAIL_INLINE static void store_vector(float* to, int v, Vector value) {
      to += std::ptrdiff_t{v} * lanes * g.out[inner];
      if constexpr (last_lanes < lanes)
        if (v == vectors - 1) return store<g.out[inner], Vector, last_lanes>(to, value);
      store<g.out[inner]>(to, value);
    }
  };

  /// Left to the compiler to inline: a ReLU is, and an exponential is not repeated for every register.
  static Vector activation(Vector sum) {
    return activated<g.activation.curve>(sum, g.activation.alpha, g.activation.beta);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
