#pragma once

// Chooses a convolution's register tiles and panels from its geometry.

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// A row in tiles whose sizes differ by at most one, the larger first.
struct RowTiles {
  int count;
  int size;
  int large;  ///< How many have `size` pixels.

  constexpr RowTiles(int width, int most)
      : count(divide_up(width, most)), size(divide_up(width, count)), large(width - count * (size - 1)) {}

  constexpr int pixels(int tile) const { return tile < large ? size : size - 1; }
  constexpr int start(int tile) const { return tile * (size - 1) + (tile < large ? tile : large); }
  constexpr int tile_at(int x) const { return x < large * size || size == 1 ? x / size : (x - large) / (size - 1); }
};

/// Calls `visit(first pixel, Count<pixels>)` for the tiles that are wanted.
template <int Width, int Most, class Visit>
CONSTSHAPE_DETAIL_INLINE void for_each_tile(const Visit& visit, Range wanted = {0, RowTiles(Width, Most).count}) {
  constexpr RowTiles tiles(Width, Most);
  for (int tile = wanted.first; tile < wanted.within(0, tiles.large).end; ++tile)
    visit(tile * tiles.size, Count<tiles.size>{});
  if constexpr (tiles.large < tiles.count)
    for (int tile = wanted.within(tiles.large, tiles.count).first; tile < wanted.end; ++tile)
      visit(tile * (tiles.size - 1) + tiles.large, Count<tiles.size - 1>{});
}

// Registers that hold neither sums nor weights: some for the whole tile, and some for each of its pixels.
#if defined(__aarch64__)  // Compilers load every pixel's input ahead, for the sake of in-order cores.
inline constexpr int spare_registers = 0;
inline constexpr int pixel_registers = 1;
#elif defined(__FMA__)  // One for the broadcast.
inline constexpr int spare_registers = 1;
inline constexpr int pixel_registers = 0;
#else                   // And one for the product.
inline constexpr int spare_registers = 2;
inline constexpr int pixel_registers = 0;
#endif

/// Beyond this, the addresses of a tile's pixels cost more than its size gains.
inline constexpr int max_tile_pixels = 14;

constexpr int pixels_that_fit(int vectors) {
  return static_cast<int>(
      smaller((registers - spare_registers - vectors) / (vectors + pixel_registers), max_tile_pixels));
}

/// A single pixel uses each weight once, and so holds none in a register.
constexpr RowTiles row_tiles(int width, int vectors) {
  return {width, static_cast<int>(larger(1, pixels_that_fit(vectors)))};
}

/// In 32nds of a cycle, for one turn of every tile of a row: a core does two multiply-adds and two loads in a cycle,
/// and must wait four cycles for a sum. A little is added for each load, and more for weights, which come from afar.
constexpr std::int64_t row_cost(const RowTiles& tiles, int vectors) {
  const auto cost = [&](int pixels) {
    return 16 * larger(larger(pixels * vectors, pixels + vectors), 8) + pixels + 4 * vectors;
  };
  return vectors == 0 ? 0 : tiles.large * cost(tiles.size) + (tiles.count - tiles.large) * cost(tiles.size - 1);
}

/// The same for all the filters, in blocks of `vectors`.
constexpr std::int64_t row_cost(int width, int filters, int vectors) {
  const int needed = divide_up(filters, lanes);
  const RowTiles tiles = row_tiles(width, vectors);
  return needed / vectors * row_cost(tiles, vectors) + row_cost(tiles, needed % vectors);
}

/// How many filters make a block, which one tile covers.
constexpr int filters_per_block(int width, int filters) {
  const std::int64_t most = smaller(divide_up(filters, lanes), smaller(8, registers - spare_registers - 1));
  int best = 1;
  for (int vectors = 2; vectors <= most; ++vectors)
    if (row_cost(width, filters, vectors) < row_cost(width, filters, best)) best = vectors;
  return best * lanes;
}

/// Two panels, and the inputs that pass them, should fit the second-level cache.
inline constexpr std::int64_t panel_bytes = 128 * 1024;

constexpr int blocks_per_panel(std::int64_t block_bytes) {
  return static_cast<int>(larger(1, panel_bytes / block_bytes));
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
