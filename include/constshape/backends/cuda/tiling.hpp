#pragma once

// Chooses the tile of a Gemm or a WarpGemm, and how many ways to split its sums. docs/cuda-kernels.md says how the
// costs were fitted.

#include <constshape/backends/cuda/product.hpp>
#include <constshape/backends/cuda/target.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// A multiprocessor has four schedulers, so it takes four warps to keep it busy.
inline constexpr int schedulers = 4;
inline constexpr int gemm_threads = schedulers * warp_size;

/// How much of the depth is multiplied in one step.
constexpr int step_depth(bool fp16) { return fp16 ? 32 : 16; }

/// Where warps have the tiles, a block has all the parts of this many.
constexpr int tiles_in_block(int splits) { return splits < schedulers ? schedulers / splits : 1; }

struct Tiling {
  int rows = 0;
  int columns = 0;
  int splits = 1;
  int by_warps = 0;  ///< A tile, and a part of its depth, belongs to a warp and not to a block.

  /// How many must fit on a multiprocessor, which sets the compiler's budget of registers.
  constexpr int resident_blocks() const {
    if (by_warps != 0) return (rows * columns <= 512 ? 16 : 12) / (tiles_in_block(splits) * splits);
    return rows * columns > 4096 ? 2 : (rows < 128 ? 4 : 3);
  }

  /// Its warps must have whole fragments of 16x16.
  constexpr bool suits_wmma() const { return rows % (by_warps != 0 ? 16 : 32) == 0; }
};

// Rows of 56 and 40 fit the 49, 196, 784 and 3,136 pixels that a picture of 224x224 shrinks to.
inline constexpr Tiling block_tiles[] = {{128, 64}, {64, 128}, {64, 64},  {128, 32}, {64, 32}, {32, 64},
                                         {128, 16}, {56, 64},  {56, 128}, {40, 64},  {40, 128}};
inline constexpr Tiling warp_tiles[] = {{32, 32, 1, 1}, {32, 16, 1, 1}, {16, 32, 1, 1}, {16, 16, 1, 1}, {40, 16, 1, 1}};

/// Of the busiest multiprocessor, in nanoseconds of an H100, beyond those of any launch.
constexpr double estimated_time(const Workload& work, int multiprocessors, bool fp16, const Tiling& t) {
  const bool by_warps = t.by_warps != 0;
  const int together = by_warps ? tiles_in_block(t.splits) : 1;
  const int warps = by_warps ? together * t.splits : schedulers;
  const int splits = by_warps ? 1 : t.splits;
  const std::int64_t tiles =
      std::int64_t{work.groups} * divide_up(work.rows, t.rows) * divide_up(work.columns, t.columns);
  const std::int64_t blocks = divide_up(divide_up(tiles, together) * splits, multiprocessors);
  const std::int64_t waves = divide_up(blocks, t.resident_blocks());
  const auto cores = static_cast<double>(by_warps ? divide_up(blocks * warps, schedulers) * schedulers : blocks);
  const int steps = divide_up(divide_up(work.depth, step_depth(fp16)), t.splits);

  const double multiplying = t.rows * t.columns * (fp16 ? 0.25 : 1);
  const double inputs = t.rows * work.loads_for_quad * (fp16 ? 2 : 1);
  const double latency = steps * 0.14 * multiplying / (by_warps ? 1 : schedulers);
  const double of_core = steps * (0.068 * multiplying + 0.3 * inputs + 0.14 * t.columns);
  const double of_block = 16.0 * warps * steps + 0.078 * (by_warps ? warps : 1) * t.rows * t.columns;
  return static_cast<double>(waves) * latency + cores * of_core + static_cast<double>(blocks) * of_block +
         time_to_add(work, t.rows * t.columns, splits, multiprocessors);
}

constexpr int most_splits(const MatrixSizes& product, int multiprocessors, const Tiling& tiling) {
  // Each warp needs shared memory for its operands.
  if (tiling.by_warps != 0) return tiling.rows + tiling.columns <= 32 ? 16 : 8;
  return may_split(product, multiprocessors) ? 32 : 1;
}

constexpr Tiling choose_tiling(const Workload& work, const Target& target, bool fp16, const TileChoice& listed) {
  TilePicker<Tiling> picker(listed, target.rank);
  const auto consider = [&](Tiling tiling) {
    if (fp16 && !tiling.suits_wmma()) return;
    tiling.splits = divide_up(work.depth, longest_sum);
    const int most = most_splits(work, target.multiprocessors, tiling);
    // A block's parts go to the scratch, so there can be as many as the depth needs.
    for (const auto last = tiling.by_warps != 0 ? most : larger(most, tiling.splits); tiling.splits <= last;
         ++tiling.splits)
      picker.offer(tiling, tiling.by_warps != 0, estimated_time(work, target.multiprocessors, fp16, tiling));
  };
  for (const Tiling& tiling : block_tiles) consider(tiling);
  for (const Tiling& tiling : warp_tiles) consider(tiling);
  return picker.picked();
}

}  // namespace constshape::cuda::detail
