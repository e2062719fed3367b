#pragma once

// Direct convolution in register tiles. The filters are cut into panels whose weights stay in the second-level cache.
// A panel passes over the image once, and each tile of pixels meets all of its blocks while it is in the first.

#include <constshape/backends/cpu/float32/epilogue.hpp>
#include <constshape/backends/cpu/float32/row_walk.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Unless `Packed`, the weights are in the library's own order.
template <class K, bool Packed, bool FromRing = false, bool ToRing = false>
class ConvKernel : public Kernel {
  static constexpr bool chained = FromRing || ToRing;
  static constexpr Conv g = chained ? with_output(ToRing, K::value()) : join_rows(K::value());
  static constexpr PlacedWindow across = g.windows[2];
  static constexpr int filters = g.space[inner];
  static constexpr int block = filters_per_block(g.space[loop::width], filters);
  static constexpr RowTiles tiles = row_tiles(g.space[loop::width], block / lanes);
  using Walk = RowWalk<g, tiles, FromRing>;

  static constexpr std::ptrdiff_t weight_rows = std::ptrdiff_t{g.taps()} * g.channels;
  static constexpr std::int64_t block_bytes = std::int64_t{weight_rows} * block * 4;
  static constexpr int group_blocks = divide_up(filters, block);
  static constexpr int first_block = group_blocks > 1 ? block : filters;  ///< Only a group's last can be short.
  static constexpr int last_block = filters - (group_blocks - 1) * block;
  static constexpr int all_blocks = g.space[loop::group] * group_blocks;
  static constexpr RowTiles panels{all_blocks, chained ? all_blocks : blocks_per_panel(block_bytes)};
  static constexpr int panel_tiles = Walk::rows * tiles.count;

  /// Where few tiles use each weight, waiting for it would show. So between them they fetch the next panel.
  static constexpr bool prefetches = Packed && !chained && panel_tiles <= 64 && packed_filter_bytes(g) >= panel_bytes;
  static constexpr std::size_t prefetch_step = prefetches ? divide_up(block * 4, panel_tiles) : 0;

 public:
  static constexpr const char* name = g.taps() == 1 ? "pointwise" : "direct";
  static constexpr int tasks = panels.count * panel_tiles;
  static constexpr std::int64_t packed_bytes = packed_filter_bytes(g);

  /// In a chain every row reads all the weights, so they must stay in the cache.
  static constexpr RowFlow flow = packed_bytes <= 2 * panel_bytes ? row_flow(K::value()) : RowFlow{};
  template <bool From, bool To>
  using Chained = ConvKernel<K, Packed, From, To>;

  static void pack(const Operands& io, std::byte* to) {
    pack_filters(g, block, io.weights, reinterpret_cast<float*>(to));
  }

  static void run(const Operands& io, const Share& share) {
    const float* weights = Packed ? reinterpret_cast<const float*>(share.packed) : io.weights;
    for_each_outer<panels.count * Walk::rows, tiles.count>(share.tasks, [&](int line, Range wanted) {
      const int panel = line / Walk::rows;
      const int number = line % Walk::rows;
      const Range blocks{panels.start(panel), panels.start(panel + 1)};
      const Row row{io, Walk::start_of(number), number, blocks, weights};
      Walk::template run<ConvKernel>(row, wanted);
    });
  }

 private:
  friend Walk;

  /// One row of the output, for one panel.
  struct Row {
    const Operands& io;
    Point at;
    int number;
    Range blocks;
    const float* weights;
  };

  /// Not inlined, so that the register allocator sees one kind of tile at a time. The loops are plain because g++
  /// optimises a tile again in every function that it is inlined into.
  template <int Pixels, int X>
  CONSTSHAPE_DETAIL_NOINLINE static void run_tiles(const Row& row, Range pixels) {
    const Range blocks = panels.count == 1 ? Range{0, panels.size} : row.blocks;
    for (int x = pixels.first; x < pixels.end; x += Pixels) {
      const int start = X >= 0 ? X : x;
      for (int number = blocks.first; number < blocks.end; ++number) {
        const int group = all_blocks == group_blocks ? 0 : number / group_blocks;
        const int first = (number - group * group_blocks) * block;
        if (last_block == first_block || first + block <= filters)
          run_tile<Pixels, first_block, X>(row, start, group, first);
        else
          run_tile<Pixels, last_block, X>(row, start, group, first);
      }
    }
  }

  template <int Pixels, int Filters, int X>
  CONSTSHAPE_DETAIL_INLINE static void run_tile(const Row& row, int x, int group, int first) {
    constexpr int read_filters = Packed ? in_whole_vectors(Filters) : Filters;
    using Step =
        Steps<std::ptrdiff_t{across.stride} * g.a[loop::width], g.a[inner], Packed ? read_filters : g.filters()>;
    const int filter = group * filters + first;
    const float* weights = row.weights + (Packed ? packed_filter_start(g, group, first) : filter);
    const float* input = row.io.in() + (row.at[loop::batch] * g.a[loop::batch] + group * g.a[loop::group]);
    const int turn = row.number * tiles.count + tiles.tile_at(x);
    Prefetcher<prefetch_step> ahead(weights, panels.size * block_bytes + turn * weight_rows * int{prefetch_step});

    TileFor<Pixels, read_filters, g.products(), g.channels> tile;
    tile.template start_from<Filters>(row.io.biases + filter);
    Walk::for_each_line(row.at, [&](int tap, int line) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      add_line<Step, X>(tile, input + line, weights + Step::weight_row * tap * g.channels, x, ahead);
    });
    const Point& at = row.at;
    Epilogue<g, Filters>(row.io, {{at[loop::batch], at[loop::depth], at[loop::height], x, group, first}})
        .finish(tile.total());
  }

  /// Adds the taps that lie along one line of the input.
  template <class Step, int X>
  CONSTSHAPE_DETAIL_INLINE static void add_line(auto& tile, const float* line, const float* weights, int x,
                                                auto& ahead) {
    // With one channel, or with channels last, the taps of a line are one run.
    constexpr bool one_run = g.channels == 1 || (across.dilation == 1 && g.a[loop::width] == g.channels * g.a[inner]);
    if constexpr (X >= 0) {
      add_border_taps<Step, X>(tile, line, weights, ahead, std::make_integer_sequence<int, across.kernel>{});
    } else if constexpr (X == inner_tile && one_run) {
      constexpr std::ptrdiff_t step = g.channels == 1 ? std::ptrdiff_t{across.dilation} * g.a[loop::width] : g.a[inner];
      tile.template add<Steps<Step::pixel, step, Step::weight_row>, across.kernel * g.channels>(line + offset(x, 0),
                                                                                                weights, ahead);
    } else {
      const Taps<int> taps = X == inner_tile ? Taps<int>{0, across.kernel} : Walk::template taps<2>(x);
      for (int tap = taps.first; tap < taps.last; ++tap)
        tile.template add<Step, g.channels>(line + offset(x, tap), weights + Step::weight_row * tap * g.channels,
                                            ahead);
    }
  }

  template <class Step, int X, int... Tap>
  CONSTSHAPE_DETAIL_INLINE static void add_border_taps(auto& tile, const float* line, const float* weights, auto& ahead,
                                                       std::integer_sequence<int, Tap...> /*taps*/) {
    (add_border_tap<Step, X, Tap>(tile, line, weights + Step::weight_row * Tap * g.channels, ahead), ...);
  }

  template <class Step, int X, int Tap, class Tile>
  CONSTSHAPE_DETAIL_INLINE static void add_border_tap(Tile& tile, const float* line, const float* weights,
                                                      auto& ahead) {
    constexpr Taps<int> inside = outputs_reaching(g, Tap, X, Tile::pixels);
    if constexpr (inside.count() > 0)
      tile.template add<Step, g.channels, inside.first, inside.last>(line + offset(X + inside.first, Tap), weights,
                                                                     ahead);
  }

  static constexpr std::ptrdiff_t offset(int x, int tap) {
    return std::ptrdiff_t{across.position(x, tap)} * g.a[loop::width];
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
