#pragma once

// Chooses how an MmaGemm shares out its product. docs/cuda-kernels.md says how the costs were fitted.

#include <constshape/backends/cuda/product.hpp>

#include <cfloat>
#include <cstdint>

namespace constshape::cuda::detail {

inline constexpr int mma_step = 16;
inline constexpr int register_file = 1 << 16;

/// A warp has a tile of `rows` x `columns`. A block has `down` x `across` tiles, and `slices` warps for each. Each of
/// `splits` blocks takes a part of the depth.
struct MmaTiling {
  int rows = 0;
  int columns = 0;
  int down = 1;
  int across = 1;
  int slices = 1;
  int splits = 1;

  constexpr int warps() const { return down * across * slices; }
  constexpr int sums() const { return rows * columns; }

  /// Of a thread: for its sums, for where its pixels lie and for the rest, and then for each stage of operands.
  constexpr int fixed_registers() const { return sums() / warp_size + rows / 2 + 40; }
  constexpr int stage_registers(bool int8) const { return rows / 2 + columns / (int8 ? 2 : 4); }

  /// How many steps of operands are on their way at once.
  constexpr int stages(bool int8) const {
    const int spare = (warps() > 8 ? 120 : 240) - fixed_registers();
    return static_cast<int>(larger(1, smaller(4, spare / stage_registers(int8))));
  }

  /// The slices' sums must fit in shared memory. The largest tiles leave no registers for rescaling or narrow loads.
  constexpr bool fits(const Workload& work) const {
    return (slices == 1 || warps() * sums() <= (warps() > 8 ? 8192 : 12288)) &&
           (sums() <= 2048 || (!work.int8 && work.loads_for_quad == 1));
  }
};

inline constexpr int mma_tiles[][2] = {{8, 32},  {16, 32}, {32, 32}, {56, 32},  {8, 64},
                                       {16, 64}, {32, 64}, {56, 64}, {16, 128}, {32, 128}};

/// Down, across and slices.
inline constexpr int mma_blocks[][3] = {{4, 1, 1}, {2, 2, 1}, {1, 4, 1}, {2, 1, 2}, {1, 2, 2},
                                        {1, 1, 4}, {2, 1, 4}, {1, 1, 8}, {1, 1, 16}};

/// Of the busiest multiprocessor, in nanoseconds of an H100, beyond those of any launch.
constexpr double estimated_time(const Workload& work, int multiprocessors, const MmaTiling& t) {
  const std::int64_t all_blocks = std::int64_t{work.groups} * t.splits * divide_up(work.rows, t.down * t.rows) *
                                  divide_up(work.columns, t.across * t.columns);
  const std::int64_t blocks = divide_up(all_blocks, multiprocessors);
  const int steps = divide_up(divide_up(work.depth, mma_step), t.splits * t.slices);
  const int stages = static_cast<int>(smaller(t.stages(work.int8), steps));
  const int registers = t.fixed_registers() + stages * t.stage_registers(work.int8);
  const std::int64_t waves = divide_up(blocks, larger(1, register_file / warp_size / (registers * t.warps())));

  // A warp's work in a step, and at its end.
  const double inputs = t.rows * work.loads_for_quad;
  const double weights = t.columns * (work.int8 ? 2 : 1);
  const double pixels = t.rows * (0.0031 * weights + (work.windowed ? 0.13 : 0));
  const int for_each_output = work.int8 ? (work.residual ? 7 : 3) : (work.residual ? 2 : 1);
  const double outputs = (t.splits > 1 ? 1.0 : for_each_output) * t.sums() / t.slices;
  const double from_l2 = t.slices * ((work.windowed ? 0.5 : 2) * t.down * t.rows + t.across * weights);

  // Warps that run together hide each other's latency, but take turns at the units that they share.
  const double latency = 93.0 * divide_up(steps, stages) + steps * (1.3 * inputs + 0.27 * weights) + 0.044 * outputs;
  const double of_warp =
      14 + steps * (0.13 * inputs + 0.038 * weights + pixels) + 0.043 * outputs + (t.slices > 1 ? 0.033 * t.sums() : 0);
  const double of_block = t.warps() * of_warp + 0.1 * steps * from_l2;
  return static_cast<double>(waves) * latency + static_cast<double>(blocks) * of_block +
         time_to_add(work, t.splits, multiprocessors);
}

constexpr MmaTiling choose_mma_tiling(const Workload& work, int multiprocessors) {
  MmaTiling best;
  double least = DBL_MAX;
  for (const auto& tile : mma_tiles) {
    for (const auto& block : mma_blocks) {
      MmaTiling tiling{tile[0], tile[1], block[0], block[1], block[2]};
      if (!tiling.fits(work)) continue;
      tiling.splits = divide_up(work.depth, longest_sum * tiling.slices);
      do {
        if (const double time = estimated_time(work, multiprocessors, tiling); time < least) {
          least = time;
          best = tiling;
        }
        tiling.splits *= 2;
      } while (tiling.splits <= 16 && work.depth >= 128 * tiling.splits && may_split(work, multiprocessors));
    }
  }
  return best;
}

}  // namespace constshape::cuda::detail
