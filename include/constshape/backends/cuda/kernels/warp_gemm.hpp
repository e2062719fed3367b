#pragma once

// At a batch of 1 many layers have too little work to fill a GPU with a block's tiles, or to pay for a second launch
// that adds up a split. So each warp multiplies a small tile over a slice of the depth, waiting for no other, and the
// block adds up the slices in shared memory.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>
#include <constshape/backends/cuda/kernels/tile_traffic.hpp>
#include <constshape/backends/cuda/tiling.hpp>

namespace constshape::cuda::detail {

/// `Core` is a warp's RegisterCore or TensorCore.
template <class K, class Core, int Slices>
struct WarpGemm : TilePanels<K, Core, Slices>, AwaitsInputs {
  using M = Matrices<K>;
  static constexpr int row_tiles = divide_up(M::rows, Core::rows);
  static constexpr int tiles = tiles_in_block(Slices);
  static constexpr int team = Slices * warp_size;
  static constexpr int threads = tiles * team;
  static constexpr int resident_blocks = Tiling{Core::rows, Core::columns, Slices, true}.resident_blocks();
  static constexpr int blocks = divide_up(row_tiles * M::groups * WarpGemm::panel_count, tiles);
  static constexpr Start earliest_start = Start::as_last_ends;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    // The last block's spare tiles lie past the last row.
    const Point at = point_at({{1, 1, 1, row_tiles + tiles - 1, M::groups, WarpGemm::panel_count}},
                              block_index() * tiles + thread_over(team));
    const TilePlace place{thread_modulo(team) / warp_size, at[4], at[3] * Core::rows, at[5]};
    auto& of_team = shared_memory<TileMemory<Core, 1>[tiles][Slices]>()[thread_over(team)];
    auto& own = of_team[place.part];
    using Loader = TileLoader<K, Core, Slices>;
    Loader loader(arguments.io, place);
    Core core;

    loader.fetch_first(arguments);
    const TileWriter<SplitSums<K, 1>, Core, team> writer(arguments, place);
    for (int step = 0; step < Loader::steps; ++step) {
      loader.put(own.tiles[0]);
      __syncwarp();
      if (step + 1 < Loader::steps) loader.fetch(arguments.io, step + 1);
      core.multiply(own.tiles[0]);
      __syncwarp();
    }

    core.store(own.sums);
    if constexpr (Slices == 1)
      __syncwarp();
    else
      __syncthreads();
    writer.template write<Slices>(arguments, of_team);
  }
};

}  // namespace constshape::cuda::detail
