#pragma once

// Chooses a convolution's register tile from its geometry. A tile is some pixels of one output row, times some
// vectors of filters; each turn of its loop loads those vectors of weights and broadcasts an input for each pixel.

#include <constshape/cpu/vector.hpp>
#include <constshape/formulas/conv.hpp>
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
};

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

/// In half cycles, for one turn of every tile of a row: a core does two multiply-adds and two loads in a cycle, and
/// must wait four cycles for a sum. A little is added for each load, which breaks ties.
constexpr std::int64_t row_cost(int width, int vectors) {
  const auto cost = [&](int pixels) {
    return 16 * larger(larger(pixels * vectors, pixels + vectors), 8) + 2 * (pixels + vectors);
  };
  const RowTiles tiles = row_tiles(width, vectors);
  return tiles.large * cost(tiles.size) + (tiles.count - tiles.large) * cost(tiles.size - 1);
}

/// How many filters make a block, which one tile covers.
constexpr int filters_per_block(int width, int filters) {
  const int needed = divide_up(filters, lanes);
  int best = 1;
  std::int64_t least = overflowed;
  for (int vectors = 1; vectors <= needed && vectors <= 8 && vectors < registers - spare_registers; ++vectors) {
    const int rest = needed % vectors;
    const std::int64_t cost = needed / vectors * row_cost(width, vectors) + (rest > 0 ? row_cost(width, rest) : 0);
    if (cost < least) best = vectors;
    least = smaller(least, cost);
  }
  return best * lanes;
}

/// What of the input should stay in the second-level cache while every block of filters passes over it.
inline constexpr int band_bytes = 128 * 1024;

/// A 1x1 convolution has no use for rows, so short ones are joined into longer, which fill tiles better.
constexpr Conv join_rows(Conv g) {
  const auto is_plain = [&](int axis) {
    const PlacedWindow& w = g.windows[axis];
    return w.kernel == 1 && w.stride == 1 && w.pad_before == 0 && g.input[axis] == g.space[loop::depth + axis];
  };
  const int width = g.space[loop::width];
  const auto is_contiguous = [&](const Point& strides) {
    return strides[loop::height] == strides[loop::width] * width;
  };
  if (!is_plain(1) || !is_plain(2) || !is_contiguous(g.a) || !is_contiguous(g.out) || !is_contiguous(g.b)) return g;

  const std::int64_t rows_that_fit = 2 * band_bytes / (std::int64_t{width} * g.channels * 4);
  auto rows = static_cast<int>(larger(1, smaller(rows_that_fit, smaller(g.space[loop::height], 1024))));
  while (g.space[loop::height] % rows != 0) --rows;
  g.input[1] = g.space[loop::height] /= rows;
  g.input[2] = g.space[loop::width] *= rows;
  for (Point* strides : {&g.a, &g.out, &g.b}) (*strides)[loop::height] *= rows;
  return g;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
