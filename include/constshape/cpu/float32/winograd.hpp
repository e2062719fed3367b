#pragma once

// 3x3 convolution by Winograd's method: a square of 4x4 outputs takes 36 products for each channel in place of 144, and
// one of 2x2 takes 16 in place of 36. Each of those points is a matrix product of its own, between two transforms.

#include <constshape/cpu/float32/ending.hpp>
#include <constshape/cpu/float32/winograd_tiling.hpp>
#include <constshape/cpu/float32/winograd_transforms.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// One point's matrix product, for one tile. Layers that differ only in other things share it.
template <int Pixels, int Filters, int Channels, std::size_t PrefetchStep>
[[gnu::noinline]] void multiply_tile(const float* inputs, const float* weights, Prefetcher<PrefetchStep> ahead,
                                     float* products) {
  RegisterTile<Pixels, Filters> tile{};
  tile.template add<Steps<Channels, 1, Filters>, Channels>(inputs, weights, ahead);
  tile.for_each([&](Vector sum, int p, int v)
                    CONSTSHAPE_DETAIL_INLINE_LAMBDA { FilterBlock<Filters>::write(products + p * Filters, v, sum); });
}

template <class K, int Size>
class WinogradKernel : public Kernel {
  static constexpr Conv g = K::value();
  static constexpr Squares squares{g, Size};
  static constexpr RowTiles tiles = squares.tiles;
  static constexpr int span = Size + 2;
  static constexpr int blocks = divide_up(g.filters(), squares.block);

  // In scratch memory inputs are [point][square][channel], and products [point][square][filter of a block]. The extra
  // cache line keeps the points from all falling in one set of the cache.
  static constexpr std::ptrdiff_t batch_squares = std::ptrdiff_t{squares.batches.size} * tiles.size;
  static constexpr std::ptrdiff_t input_step = divide_up(batch_squares * g.channels, 32) * 32 + 16;
  static constexpr std::ptrdiff_t product_step = divide_up(batch_squares * squares.block, 32) * 32 + 16;

  /// A line of padding lies before the packed weights.
  static constexpr std::ptrdiff_t padding_size = divide_up(std::ptrdiff_t{span} * g.channels, 16) * 16;

 public:
  static constexpr const char* name = Size == 4 ? "Winograd 4x4" : "Winograd 2x2";
  static constexpr int tasks = squares.batches.count * blocks;
  static constexpr std::int64_t scratch_bytes = std::int64_t{squares.points()} * (input_step + product_step) * 4;
  static constexpr std::int64_t packed_bytes = padding_size * 4 + squares.weight_bytes;

  static void pack(const Operands& io, std::byte* to) {
    pack_winograd<Size>(io.weights, g.channels, g.filters(), squares.block,
                        reinterpret_cast<float*>(to) + padding_size);
  }

  static void run(const Operands& io, const Share& share) {
    const auto* padding = reinterpret_cast<const float*>(share.packed);
    auto* inputs = reinterpret_cast<float*>(share.scratch);
    float* products = inputs + squares.points() * input_step;
    for_each_outer<squares.batches.count, blocks>(share.tasks, [&](int number, Range wanted) {
      const Range batch{squares.batches.start(number), squares.batches.start(number + 1)};
      const int first = tiles.start(batch.first);
      const int count = tiles.start(batch.end) - first;
      for (int i = 0; i < count; ++i) transform_inputs(io.in(), padding, corner(first + i), inputs + i * g.channels);
      in_pieces<g.filters(), squares.block>(wanted, [&]<int Filters>(int filter, Count<Filters>) {
        multiply<Filters>(batch, inputs,
                          padding + (padding_size + std::ptrdiff_t{filter} * squares.points() * g.channels), products);
        for (int i = 0; i < count; ++i)
          transform_products(products + i * Filters, corner(first + i, filter), Filters, io);
      });
    });
  }

 private:
  /// A square's first output.
  CONSTSHAPE_DETAIL_INLINE static Point corner(int square, int filter = 0) {
    const Point at = point_at({{g.space[loop::batch], 1, squares.down, squares.across, 1, 1}}, square);
    return {{at[loop::batch], 0, at[loop::height] * Size, at[loop::width] * Size, 0, filter}};
  }

  [[gnu::noinline]] static void transform_inputs(const float* input, const float* padding, const Point& at, float* to) {
    const int left = g.windows[2].position(at[loop::width], 0);
    const Taps<int> columns = PlacedWindow{span, 1, 1, -left}.taps_on_input(0, g.input[2]);
    const float* lines[span];  // Each from its first column that is on the input.
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < span; ++i) {
      const int y = g.windows[1].position(at[loop::height], i);
      const bool on_input = y >= 0 && y < g.input[1] && columns.count() > 0;
      lines[i] = on_input ? input + dot({{at[loop::batch], 0, y, left + columns.first}}, g.a) : padding;
    }

    Vector half[span][span];  // [column][point]
    for (int x = 0; x < span; ++x)
      if (x < columns.first || x >= columns.last)
        for (Vector& point : half[x]) point = Vector{};
    for (std::ptrdiff_t next = 0; next < g.channels; next += lanes) {
      const std::ptrdiff_t c = g.channels % lanes == 0 ? next : smaller(next, g.channels - lanes);
      for (std::ptrdiff_t x = columns.first, from = c; x < columns.last; ++x, from += g.channels) {
        Vector column[span];
        CONSTSHAPE_DETAIL_UNROLL
        for (int y = 0; y < span; ++y) column[y] = load<Vector>(lines[y] + from);
        Winograd<Size>::transform_inputs(column, half[x]);
      }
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
  }

  /// Between them, the tiles of a batch fetch weights that are some points ahead.
  template <int Filters>
  CONSTSHAPE_DETAIL_INLINE static void multiply(Range batch, const float* inputs, const float* weights,
                                                float* products) {
    constexpr std::ptrdiff_t point_bytes = std::ptrdiff_t{g.channels} * Filters * 4;
    constexpr std::ptrdiff_t distance = divide_up(8192, point_bytes) * point_bytes;
    constexpr std::size_t step = squares.weight_bytes > panel_bytes ? divide_up(Filters * 4, squares.batches.size) : 0;
    for (int point = 0; point < squares.points(); ++point, weights += g.channels * Filters) {
      for (int t = batch.first; t < batch.end; ++t) {
        const int square = tiles.start(t) - tiles.start(batch.first);
        const float* from = inputs + (point * input_step + square * g.channels);
        float* to = products + (point * product_step + square * Filters);
        const Prefetcher<step> ahead(weights, distance + (t - batch.first) * g.channels * int{step});
        if (t < tiles.large)
          multiply_tile<tiles.size, Filters, g.channels>(from, weights, ahead, to);
        else if constexpr (tiles.large < tiles.count)
          multiply_tile<tiles.size - 1, Filters, g.channels>(from, weights, ahead, to);
      }
    }
  }

  [[gnu::noinline]] static void transform_products(const float* products, Point at, int filters, const Operands& io) {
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
      const Ending<g, lanes> finish(io, at);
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

  /// How much of a square is on the output, along one loop.
  template <int Loop>
  CONSTSHAPE_DETAIL_INLINE static int within(const Point& at) {
    return g.space[Loop] % Size == 0 ? Size : static_cast<int>(smaller(Size, g.space[Loop] - at[Loop]));
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
