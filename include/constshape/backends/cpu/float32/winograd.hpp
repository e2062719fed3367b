#pragma once

// 3x3 convolution by Winograd's method: a tile of 4x4 outputs takes 36 products for each channel in place of 144, and
// one of 2x2 takes 16 in place of 36. Each of those points is a matrix product of its own, between two transforms.
// A tile whose inputs differ too much in size for that is convolved directly.

#include <constshape/backends/cpu/float32/epilogue.hpp>
#include <constshape/backends/cpu/float32/winograd_range.hpp>
#include <constshape/backends/cpu/float32/winograd_tiling.hpp>
#include <constshape/backends/cpu/float32/winograd_transforms.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// One point's matrix product, for one strip. Layers that differ only in other things share it.
template <int Pixels, int Filters, int Channels, std::size_t PrefetchStep>
CONSTSHAPE_DETAIL_NOINLINE void multiply_tile(const float* inputs, const float* weights, Prefetcher<PrefetchStep> ahead,
                                              float* products) {
  TileFor<Pixels, Filters, Channels> sums{};
  sums.template add<Steps<Channels, 1, Filters>, Channels>(inputs, weights, ahead);
  sums.total().for_each([&](Vector sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
    FilterBlock<Filters>::write(products + p * Filters, v, sum);
  });
}

template <class K, int Size>
class WinogradKernel : public Kernel {
  static constexpr Conv g = K::value();
  static constexpr WinogradTiles tiles{g, Size};
  static constexpr RowTiles strips = tiles.strips;
  static constexpr int span = Size + 2;
  static constexpr int blocks = divide_up(g.filters(), tiles.block);

  // In scratch memory inputs are [point][tile][channel], and products [point][tile][filter of a block]. The extra
  // cache line keeps the points from all falling in one set of the cache.
  static constexpr std::ptrdiff_t batch_tiles = std::ptrdiff_t{tiles.batches.size} * strips.size;
  static constexpr std::ptrdiff_t input_step = divide_up(batch_tiles * g.channels, 32) * 32 + 16;
  static constexpr std::ptrdiff_t product_step = divide_up(batch_tiles * tiles.block, 32) * 32 + 16;

  // In floats, the packed weights are a line of padding, each channel's importance, the transformed filters, and the
  // crosses that direct convolution needs beside those.
  static constexpr std::ptrdiff_t importances_at = divide_up(std::ptrdiff_t{span} * g.channels, 16) * 16;
  static constexpr std::ptrdiff_t filters_at = importances_at + divide_up(std::ptrdiff_t{g.channels}, 16) * 16;
  static constexpr std::ptrdiff_t crosses_at = filters_at + tiles.weight_bytes / 4;
  static constexpr std::ptrdiff_t cross_size = std::ssize(cross_taps) * g.channels;

 public:
  static constexpr const char* name = Size == 4 ? "Winograd 4x4" : "Winograd 2x2";
  static constexpr int tasks = tiles.batches.count * blocks;
  static constexpr std::int64_t scratch_bytes = std::int64_t{tiles.points()} * (input_step + product_step) * 4;
  static constexpr std::int64_t packed_bytes = (crosses_at + std::int64_t{cross_size} * g.filters()) * 4;

  static void pack(const Operands& io, std::byte* to) {
    auto* packed = reinterpret_cast<float*>(to);
    weigh_channels(io.weights, g.channels, g.filters(), packed + importances_at);
    pack_winograd<Size>(io.weights, g.channels, g.filters(), tiles.block, packed + filters_at);
    pack_cross(io.weights, g.channels, g.filters(), tiles.block, packed + crosses_at);
  }

  static void run(const Operands& io, const Share& share) {
    const auto* packed = reinterpret_cast<const float*>(share.packed);
    auto* inputs = reinterpret_cast<float*>(share.scratch);
    float* products = inputs + tiles.points() * input_step;
    for_each_outer<tiles.batches.count, blocks>(share.tasks, [&](int number, Range wanted) {
      const Range batch{tiles.batches.start(number), tiles.batches.start(number + 1)};
      const int first = strips.start(batch.first);
      const int count = strips.start(batch.end) - first;
      bool transformed[batch_tiles];
      for (int i = 0; i < count; ++i)
        transformed[i] = stage_inputs(io.in(), packed, corner(first + i), inputs + i * g.channels);
      in_pieces<g.filters(), tiles.block>(wanted, [&]<int Filters>(int filter, Count<Filters>) {
        const float* filters = packed + (filters_at + std::ptrdiff_t{filter} * tiles.points() * g.channels);
        multiply<Filters>(batch, inputs, filters, products);
        for (int i = 0; i < count; ++i) {
          if (transformed[i])
            transform_products(products + i * Filters, corner(first + i, filter), Filters, io);
          else
            convolve<Filters>(inputs + i * g.channels, filters, packed + (crosses_at + filter * cross_size),
                              corner(first + i, filter), io);
        }
      });
    });
  }

 private:
  /// A tile's first output.
  CONSTSHAPE_DETAIL_INLINE static Point corner(int tile, int filter = 0) {
    const Point at = point_at({{g.space[loop::batch], 1, tiles.down, tiles.across, 1, 1}}, tile);
    return {{at[loop::batch], 0, at[loop::height] * Size, at[loop::width] * Size, 0, filter}};
  }

  /// The inputs of a tile.
  struct Patch {
    const float* padding;
    Taps<int> columns;         ///< Those that are on the input.
    const float* lines[span];  ///< Each from the first of those.

    CONSTSHAPE_DETAIL_INLINE Patch(const float* input, const float* zeros, const Point& at) : padding(zeros) {
      const int left = g.windows[2].position(at[loop::width], 0);
      columns = PlacedWindow{span, 1, 1, -left}.taps_on_input(0, g.input[2]);
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < span; ++i) {
        const int y = g.windows[1].position(at[loop::height], i);
        const bool on_input = y >= 0 && y < g.input[1] && columns.count() > 0;
        lines[i] = on_input ? input + dot({{at[loop::batch], 0, y, left + columns.first}}, g.a) : padding;
      }
    }

    CONSTSHAPE_DETAIL_INLINE bool has_column(int x) const { return x >= columns.first && x < columns.last; }
    CONSTSHAPE_DETAIL_INLINE const float* operator()(int y, int x) const {
      return has_column(x) ? lines[y] + std::ptrdiff_t{x - columns.first} * g.channels : padding;
    }
  };

  /// Transforms a tile's inputs if they are in range, and returns true. Otherwise it copies them as they are.
  CONSTSHAPE_DETAIL_NOINLINE static bool stage_inputs(const float* input, const float* packed, const Point& at,
                                                      float* to) {
    return transform_inputs(Patch(input, packed, at), packed + importances_at, to) ||
           !copy_if_out_of_range(input, packed, at, to);
  }

  CONSTSHAPE_DETAIL_NOINLINE static bool copy_if_out_of_range(const float* input, const float* packed, const Point& at,
                                                              float* to) {
    const Patch patch(input, packed, at);
    const float* pixels[span][span];
    for (int i = 0; i < tiles.points(); ++i) pixels[i / span][i % span] = patch(i / span, i % span);
    if (is_in_range(pixels, within<loop::height>(at), within<loop::width>(at), g.channels, packed + importances_at))
      return false;
    for (std::ptrdiff_t i = 0; i < tiles.points(); ++i)
      CONSTSHAPE_DETAIL_MEMCPY(to + i * input_step, pixels[i / span][i % span], g.channels * sizeof(float));
    return true;
  }

  /// Returns whether they pass the quick check.
  CONSTSHAPE_DETAIL_INLINE static bool transform_inputs(const Patch& patch, const float* importances, float* to) {
    Vector margin{};
    for (std::ptrdiff_t next = 0; next < g.channels; next += lanes) {
      const std::ptrdiff_t c = g.channels % lanes == 0 ? next : smaller(next, g.channels - lanes);
      QuickRangeCheck<Size> range;
      Vector half[span][span];  // [column][point]
      CONSTSHAPE_DETAIL_UNROLL
      for (int x = 0; x < span; ++x) {
        if (!patch.has_column(x)) {
          CONSTSHAPE_DETAIL_UNROLL
          for (Vector& point : half[x]) point = Vector{};
          continue;
        }
        Vector column[span];
        CONSTSHAPE_DETAIL_UNROLL
        for (int y = 0; y < span; ++y) column[y] = load<Vector>(patch(y, x) + c);
        range.add_column(x, column);
        Winograd<Size>::transform_inputs(column, half[x]);
      }
      margin += range.margin() * load<Vector>(importances + c);
      for (std::ptrdiff_t y = 0; y < span; ++y) {
        Vector row[span];
        Vector points[span];
        CONSTSHAPE_DETAIL_UNROLL
        for (int x = 0; x < span; ++x) row[x] = half[x][y];
        Winograd<Size>::transform_inputs(row, points);
        CONSTSHAPE_DETAIL_UNROLL
        for (int x = 0; x < span; ++x) store<1>(to + ((y * span + x) * input_step + c), points[x]);
      }
    }
    return is_finite_and_not_negative(sum_of_lanes(margin));
  }

  /// Between them, the strips of a batch fetch weights that are some points ahead.
  template <int Filters>
  CONSTSHAPE_DETAIL_INLINE static void multiply(Range batch, const float* inputs, const float* weights,
                                                float* products) {
    constexpr std::ptrdiff_t point_bytes = std::ptrdiff_t{g.channels} * Filters * 4;
    constexpr std::ptrdiff_t distance = divide_up(8192, point_bytes) * point_bytes;
    constexpr std::size_t step = tiles.weight_bytes > panel_bytes ? divide_up(Filters * 4, tiles.batches.size) : 0;
    for (int point = 0; point < tiles.points(); ++point, weights += g.channels * Filters) {
      for (int t = batch.first; t < batch.end; ++t) {
        const int tile = strips.start(t) - strips.start(batch.first);
        const float* from = inputs + (point * input_step + tile * g.channels);
        float* to = products + (point * product_step + tile * Filters);
        const Prefetcher<step> ahead(weights, distance + (t - batch.first) * g.channels * int{step});
        if (t < strips.large)
          multiply_tile<strips.size, Filters, g.channels>(from, weights, ahead, to);
        else if constexpr (strips.large < strips.count)
          multiply_tile<strips.size - 1, Filters, g.channels>(from, weights, ahead, to);
      }
    }
  }

  CONSTSHAPE_DETAIL_NOINLINE static void transform_products(const float* products, Point at, int filters,
                                                            const Operands& io) {
    const int rows = within<loop::height>(at);
    const int columns = within<loop::width>(at);
    for (std::ptrdiff_t f = 0; f < filters; f += lanes, at[inner] += lanes) {
      Vector half[span][Size];  // [point][row]
      for (std::ptrdiff_t x = 0; x < span; ++x) {
        Vector column[span];
        CONSTSHAPE_DETAIL_UNROLL
        for (int y = 0; y < span; ++y) column[y] = load<Vector>(products + ((y * span + x) * product_step + f));
        Winograd<Size>::transform_products(column, half[x]);
      }
      const auto bias = load<Vector>(io.biases + at[inner]);
      const Epilogue<g, lanes> finish(io, at);
      for (std::ptrdiff_t y = 0; y < rows; ++y) {
        Vector row[span];
        Vector sums[Size];
        CONSTSHAPE_DETAIL_UNROLL
        for (int x = 0; x < span; ++x) row[x] = half[x][y];
        Winograd<Size>::transform_products(row, sums);
        CONSTSHAPE_DETAIL_UNROLL
        for (int x = 0; x < Size; ++x)
          if (x < columns) finish(sums[x] + bias, x, 0, y);
      }
    }
  }

  /// Direct convolution, for a tile whose inputs are out of range.
  template <int Filters>
  CONSTSHAPE_DETAIL_NOINLINE static void convolve(const float* inputs, const float* filters, const float* crosses,
                                                  Point at, const Operands& io) {
    constexpr int width = Filters % (2 * lanes) == 0 ? 2 * lanes : lanes;
    constexpr std::ptrdiff_t tap_size = std::ptrdiff_t{g.channels} * Filters;
    const float* taps[9]{};
    for (const int y : {0, 1})
      for (const int x : {0, 1}) taps[6 * y + 2 * x] = filters + (y * span + x) * (span - 1) * tap_size;
    for (std::ptrdiff_t i = 0; const int tap : cross_taps) taps[tap] = crosses + i++ * tap_size;

    Prefetcher<0> none(filters, 0);
    for (int f = 0; f < Filters; f += width, at[inner] += width) {
      for (int y = 0; y < within<loop::height>(at); ++y) {
        TileFor<Size, width, g.products()> sums;
        sums.template start_from<width>(io.biases + at[inner]);
        for (int tap = 0; tap < 9; ++tap)
          sums.template add<Steps<input_step, 1, Filters>, g.channels>(
              inputs + ((y + tap / 3) * span + tap % 3) * input_step, taps[tap] + f, none);
        const Epilogue<g, width> finish(io, at);
        sums.total().for_each([&](Vector sum, int x, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          if (x < within<loop::width>(at)) finish(sum, x, v, y);
        });
      }
    }
  }

  /// How much of a tile is on the output, along one loop.
  template <int Loop>
  CONSTSHAPE_DETAIL_INLINE static int within(const Point& at) {
    return g.space[Loop] % Size == 0 ? Size : static_cast<int>(smaller(Size, g.space[Loop] - at[Loop]));
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
