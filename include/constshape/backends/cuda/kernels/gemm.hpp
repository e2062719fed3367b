#pragma once

// Convolutions, dense layers and products as an implicit GEMM. A block makes one tile of the output. While its core
// multiplies one pair of tiles in shared memory, the next pair is on its way from global memory, so a step needs one
// barrier.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>
#include <constshape/backends/cuda/kernels/tile_traffic.hpp>
#include <constshape/backends/cuda/tiling.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// `Core` is a block's RegisterCore or TensorCore. Each of `Splits` blocks takes a part of the depth.
template <class K, class Core, int Splits>
struct Gemm : TilePanels<K, Core, Splits>, AwaitsInputs {
  using M = Matrices<K>;
  using Sums = SplitSums<K, Splits>;
  static constexpr int row_tiles = divide_up(M::rows, Core::rows);
  static constexpr int threads = Core::threads;
  static constexpr int resident_blocks = Tiling{Core::rows, Core::columns}.resident_blocks();
  static constexpr std::int64_t blocks = std::int64_t{Splits} * M::groups * row_tiles * Gemm::panel_count;
  static constexpr Start earliest_start = Start::as_last_ends;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    const Point at = point_at({{1, 1, Splits, M::groups, row_tiles, Gemm::panel_count}}, block_index());
    const TilePlace place{at[2], at[3], at[4] * Core::rows, at[5]};
    auto& shared = shared_memory<TileMemory<Core, 2>>();
    using Loader = TileLoader<K, Core, Splits>;
    Loader loader(arguments.io, place);
    Core core;

    loader.fetch_first(arguments);
    for (int step = 0; step < Loader::steps; ++step) {
      typename Core::Tiles& tiles = shared.tiles[step & 1];
      loader.put(tiles);
      __syncthreads();
      if (step + 1 < Loader::steps) loader.fetch(arguments.io, step + 1);
      core.multiply(tiles);
    }

    const TileWriter<Sums, Core, threads> writer(arguments, place);
    __syncthreads();
    core.store(shared.sums);
    __syncthreads();
    writer.template write<1>(arguments, &shared);
  }
};

}  // namespace constshape::cuda::detail
