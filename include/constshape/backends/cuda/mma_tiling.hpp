#pragma once

// Chooses how an MmaGemm shares out its product. docs/cuda-kernels.md says where the costs come from.

#include <constshape/backends/cuda/product.hpp>
#include <constshape/backends/cuda/target.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

/// A step takes this many 32-bit words of each row and each column.
inline constexpr int mma_step_words = 16;
inline constexpr int mma_panel = 32;
inline constexpr int mma_pixels = 8;
inline constexpr int register_file = 1 << 16;

/// How much of the depth that is. In int8 the depth is already in words.
constexpr int mma_step(bool int8) { return int8 ? mma_step_words : 2 * mma_step_words; }

/// A warp has a tile of `rows` x `columns`. A block has `down` x `across` tiles, and `slices` warps for each. Each of
/// `splits` blocks takes a part of the depth.
struct MmaTiling {
  int rows = 0;
  int columns = 0;
  int down = 1;
  int across = 1;
  int slices = 1;
  int splits = 1;
  int stages = 1;     ///< How many steps of operands are held or on their way.
  int pipelined = 0;  ///< The stages are in shared memory, and not in each warp's registers.

  constexpr int warps() const { return down * across * slices; }
  constexpr int sums() const { return rows * columns; }
  constexpr int steps(const Workload& work) const {
    return divide_up(divide_up(work.depth, mma_step(work.int8)), splits * slices);
  }

  /// The outputs that it computes beyond those of the layer, as a share of those.
  constexpr double padding(const Workload& work) const {
    const auto share = [](int count, int tile) { return 1.0 * divide_up(count, tile) * tile / count; };
    return share(work.rows, down * rows) * share(work.columns, across * columns) - 1;
  }

  /// Of a thread: for its sums, for where its pixels lie and for the rest, and then for each stage that it holds.
  constexpr int fixed_registers() const { return sums() / warp_size + rows / (pipelined != 0 ? 2 * across : 2) + 40; }
  constexpr int stage_registers(const Workload& work) const {
    const int addresses = work.loads_for_quad > 4 ? 16 : 0;
    return (work.int8 || work.loads_for_quad == 1 ? rows / 2 : rows) + columns / 2 + addresses;
  }
  constexpr int registers(const Workload& work) const {
    return fixed_registers() + (pipelined != 0 ? 1 : stages) * stage_registers(work);
  }

  /// As many as there is room for.
  constexpr int most_stages(const Workload& work, const Target& target, int most_registers) const {
    const int stage_bytes = slices * (down * rows + across * columns) * mma_step_words * 4;
    const int room = pipelined != 0 ? static_cast<int>(target.shared_bytes()) / stage_bytes
                                    : (most_registers - fixed_registers()) / stage_registers(work);
    return static_cast<int>(larger(1, smaller(smaller(4, room), steps(work))));
  }

  /// The slices' sums must fit in shared memory. The largest tiles leave no registers for rescaling or narrow loads.
  constexpr bool fits(const Workload& work) const {
    return (slices == 1 || warps() * sums() <= (warps() > 8 ? 8192 : 16384)) &&
           (work.loads_for_quad == 1 || (pipelined == 0 && sums() <= 2048)) &&
           (sums() <= 2048 || !work.int8 || pipelined != 0);
  }
};

// Rows of 40, 56 and 104 fit the 49, 196, 784 and 3,136 pixels that a picture of 224x224 shrinks to.
inline constexpr int mma_tiles[][2] = {{8, 32}, {16, 32}, {32, 32}, {40, 32}, {56, 32}, {104, 32},
                                       {8, 64}, {16, 64}, {32, 64}, {40, 64}, {56, 64}, {16, 128}};

/// Down, across, slices, and whether it is pipelined.
inline constexpr int mma_blocks[][4] = {{4, 1, 1, 0}, {2, 2, 1, 0}, {1, 4, 1, 0}, {2, 1, 2, 0},  {1, 2, 2, 0},
                                        {1, 1, 4, 0}, {2, 1, 4, 0}, {1, 1, 8, 0}, {1, 1, 16, 0}, {4, 1, 1, 1},
                                        {2, 2, 1, 1}, {1, 4, 1, 1}, {4, 2, 1, 1}, {2, 4, 1, 1},  {1, 8, 1, 1},
                                        {2, 2, 2, 1}, {1, 4, 2, 1}, {1, 2, 2, 1}, {1, 2, 4, 1},  {1, 1, 4, 1}};

/// Of the busiest multiprocessor, in nanoseconds of an H100, beyond those of any launch.
constexpr double estimated_time(const Workload& work, const Target& target, const MmaTiling& t) {
  const std::int64_t all_blocks = std::int64_t{work.groups} * t.splits * divide_up(work.rows, t.down * t.rows) *
                                  divide_up(work.columns, t.across * t.columns);
  const std::int64_t blocks = divide_up(all_blocks, target.multiprocessors);
  const int steps = t.steps(work);
  const std::int64_t waves = divide_up(blocks, larger(1, register_file / warp_size / (t.registers(work) * t.warps())));

  // A warp's work in a step, and at its end. The tensor cores of an Orin cannot keep up with those of an H100.
  const bool pipelined = t.pipelined != 0;
  const double inputs = t.rows * work.loads_for_quad;
  const double weights = 2 * t.columns;
  const double multiplying = (target.architecture < 900 ? 0.0089 : 0.0031) * t.rows * weights;
  const double gathering = 0.13 * (inputs + (work.windowed ? t.rows : 0));
  const double loading = pipelined ? gathering / t.across + 0.038 * (weights / t.down + weights + 2 * t.rows)
                                   : gathering + 0.038 * weights;
  const int for_each_output = work.int8 ? (work.residual ? 7 : 3) : (work.residual ? 2 : 1);
  const double outputs = 1.0 * for_each_output * t.sums() / t.slices;
  const double from_l2 = t.slices * ((work.windowed ? 0.5 : 2) * t.down * t.rows + t.across * weights);

  // Warps that run together hide each other's latency, but take turns at the units that they share.
  const double issuing =
      pipelined ? 30 + 1.3 * inputs / t.across + 0.27 * weights / t.down : 1.3 * inputs + 0.27 * weights;
  const double latency = 93.0 * divide_up(steps, t.stages - t.pipelined) + steps * issuing + 0.044 * outputs;
  const double of_warp = 14 + steps * (loading + multiplying) + 0.043 * outputs + (t.slices > 1 ? 0.033 * t.sums() : 0);
  const double of_block = t.warps() * of_warp + 0.1 * steps * from_l2;
  return static_cast<double>(waves) * latency + static_cast<double>(blocks) * of_block +
         time_to_add(work, t.down * t.across * t.sums(), t.splits, target.multiprocessors);
}

/// An estimate is good to a few percent, but padding surely costs power. So it counts twice more against a tiling.
constexpr MmaTiling choose_mma_tiling(const Workload& work, const Target& target, const TileChoice& listed) {
  TilePicker<MmaTiling> picker(listed, target.rank);
  for (const auto& tile : mma_tiles) {
    for (const auto& block : mma_blocks) {
      MmaTiling t{tile[0], tile[1], block[0], block[1], block[2], 1, 1, block[3]};
      if (!t.fits(work)) continue;
      t.splits = divide_up(work.depth, longest_sum * t.slices);
      do {
        const int most_registers = t.warps() > 8 ? 120 : 240;
        t.stages = t.most_stages(work, target, most_registers);
        if (t.registers(work) <= most_registers && (t.pipelined == 0 || t.stages >= 3))
          picker.offer(t, t.pipelined != 0, estimated_time(work, target, t) * (1 + 2 * t.padding(work)));
        t.splits *= 2;
      } while (t.splits <= 16 && work.depth >= 128 * t.splits && may_split(work, target.multiprocessors));
    }
  }
  return picker.picked();
}

}  // namespace constshape::cuda::detail
