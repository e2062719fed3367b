#pragma once

// Whether Winograd's method pays for a convolution, and how its tiles of outputs are then grouped.

#include <constshape/backends/cpu/float32/tiling.hpp>
#include <constshape/primitives/conv.hpp>

#include <cstdint>
#include <initializer_list>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The output in tiles of `size` pixels a side. Such a tile is to a register tile what a pixel is in a direct
/// convolution. A strip is those that fill one register tile, and a batch is the strips that are transformed together.
struct WinogradTiles {
  int size;
  int down;
  int across;
  int count;
  int block;  ///< Filters.
  RowTiles strips;
  std::int64_t weight_bytes;
  RowTiles batches;

  constexpr WinogradTiles(const Conv& g, int side)
      : size(side),
        down(divide_up(g.space[loop::height], size)),
        across(divide_up(g.space[loop::width], size)),
        count(g.space[loop::batch] * down * across),
        block(filters_per_block(count, g.filters())),
        strips(row_tiles(count, block / lanes)),
        weight_bytes(std::int64_t{points()} * g.channels * g.filters() * 4),
        batches(strips.count, strips_per_batch(g.channels)) {}

  constexpr int points() const { return (size + 2) * (size + 2); }

  /// Roughly, on a desktop core.
  constexpr double cycles(const Conv& g) const {
    const double products =
        static_cast<double>(row_cost(count, g.filters(), block / lanes)) / 32 * points() * g.channels;
    const double bytes_per_cycle = weight_bytes > 32 * panel_bytes ? 6 : 24;
    const double reading = static_cast<double>(weight_bytes) * batches.count / bytes_per_cycle;
    const double transforms = 3.0 * points() * count * (g.channels + g.filters()) / lanes;
    return (products < reading ? reading : products) + transforms;
  }

 private:
  /// Weights that stay in the second-level cache can be read for every strip. Others should serve several.
  constexpr int strips_per_batch(int channels) const {
    if (weight_bytes <= 2 * panel_bytes) return 1;
    const std::int64_t that_fit = 2 * panel_bytes / (std::int64_t{points()} * channels * 4 * strips.size);
    return static_cast<int>(larger(divide_up(16, strips.size), smaller(that_fit, 4)));
  }
};

constexpr bool suits_winograd(const Conv& g) {
  for (int axis = 1; axis <= 2; ++axis)
    if (g.windows[axis].kernel != 3 || g.windows[axis].stride != 1 || g.windows[axis].dilation != 1) return false;
  const bool flat = g.taps() == 9 && g.space[loop::depth] == 1 && g.stays_on_input(0);
  const bool channels_last = g.a[inner] == 1 && g.out[inner] == 1 && (g.residual == 0 || g.b[inner] == 1);
  return flat && channels_last && g.space[loop::group] == 1 && g.channels >= 16 && g.filters() % lanes == 0;
}

/// 2 or 4, or 0 unless that is clearly quicker than direct convolution.
constexpr int best_winograd_size(const Conv& g) {
  if (!suits_winograd(g)) return 0;
  const int width = g.space[loop::width];
  const auto turn = static_cast<double>(row_cost(width, g.filters(), filters_per_block(width, g.filters()) / lanes));
  double least = 0.8 * turn / 32 * g.space[loop::batch] * g.space[loop::height] * g.taps() * g.channels;
  int best = 0;
  for (int size = 2; size <= 4; size *= 2) {
    if (const double cycles = WinogradTiles(g, size).cycles(g); cycles < least) {
      best = size;
      least = cycles;
    }
  }
  return best;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
