#pragma once

// Chooses the tile of a Gemm or a WarpGemm, and how many ways to split its sums. docs/cuda-kernels.md says how the
// costs were fitted.

#include <constshape/backends/cuda/options.hpp>
#include <constshape/backends/cuda/product.hpp>

#include <cfloat>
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
  bool by_warps = false;  ///< A tile, and a part of its depth, belongs to a warp and not to a block.

  /// How many must fit on a multiprocessor, which sets the compiler's budget of registers.
  constexpr int resident_blocks() const {
    if (by_warps) return (rows * columns < 1024 ? 16 : 12) / (tiles_in_block(splits) * splits);
    return rows * columns > 4096 ? 2 : (rows < 128 ? 4 : 3);
  }
};

inline constexpr Tiling block_tiles[] = {{128, 64}, {64, 128}, {64, 64}, {128, 32}, {64, 32}, {32, 64}, {128, 16}};
inline constexpr Tiling warp_tiles[] = {{32, 32, 1, true}, {32, 16, 1, true}, {16, 32, 1, true}, {16, 16, 1, true}};

/// Of the busiest multiprocessor, in nanoseconds of an H100, beyond those of any launch.
constexpr double estimated_time(const Workload& work, const Target& target, const Tiling& t) {
  const int together = t.by_warps ? tiles_in_block(t.splits) : 1;
  const int warps = t.by_warps ? together * t.splits : schedulers;
  const int splits = t.by_warps ? 1 : t.splits;
  const std::int64_t tiles =
      std::int64_t{work.groups} * divide_up(work.rows, t.rows) * divide_up(work.columns, t.columns);
  const std::int64_t blocks = divide_up(divide_up(tiles, together) * splits, target.multiprocessors);
  const std::int64_t waves = divide_up(blocks, t.resident_blocks());
  const auto cores = static_cast<double>(t.by_warps ? divide_up(blocks * warps, schedulers) * schedulers : blocks);
  const int steps = divide_up(divide_up(work.depth, step_depth(target.fp16)), t.splits);

  const double multiplying = t.rows * t.columns * (target.fp16 ? 0.25 : 1);
  const double inputs = t.rows * work.loads_for_quad * (target.fp16 ? 2 : 1);
  const double latency = steps * 0.14 * multiplying / (t.by_warps ? 1 : schedulers);
  const double of_core = steps * (0.068 * multiplying + 0.3 * inputs + 0.14 * t.columns);
  const double of_block = 16.0 * warps * steps + 0.078 * (t.by_warps ? warps : 1) * t.rows * t.columns;
  return static_cast<double>(waves) * latency + cores * of_core + static_cast<double>(blocks) * of_block +
         time_to_add(work, splits, target.multiprocessors);
}

constexpr int most_splits(const MatrixSizes& product, const Target& target, const Tiling& tiling) {
  // Each warp needs shared memory for its operands.
  if (tiling.by_warps) return tiling.rows + tiling.columns <= 32 ? 16 : 8;
  return may_split(product, target.multiprocessors) ? 32 : 1;
}

constexpr Tiling choose_tiling(const Workload& work, const Target& target) {
  Tiling best;
  double least = DBL_MAX;
  const auto consider = [&](Tiling tiling) {
    tiling.splits = divide_up(work.depth, longest_sum);
    const int most = most_splits(work, target, tiling);
    // A block's parts go to the scratch, so there can be as many as the depth needs.
    for (const auto last = tiling.by_warps ? most : larger(most, tiling.splits); tiling.splits <= last;
         ++tiling.splits) {
      if (const double time = estimated_time(work, target, tiling); time < least) {
        least = time;
        best = tiling;
      }
    }
  };
  for (const Tiling& tiling : block_tiles) consider(tiling);
  for (const Tiling& tiling : warp_tiles) consider(tiling);
  return best;
}

}  // namespace constshape::cuda::detail
