#pragma once

// At a batch of 1 many layers have too little work to fill a GPU with a block's tiles, or to pay for adding up a split
// through global memory. So each warp multiplies a small tile over a slice of the depth, waiting for no other, and the
// block adds up the slices in shared memory.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/tile_traffic.hpp>
#include <constshape/backends/cuda/tiling.hpp>

namespace constshape::cuda::detail {

/// `Core` is a warp's RegisterCore or TensorCore.
template <class K, class Core, int Slices>
struct WarpGemm : TiledKernel<K, Core, Slices> {
  static constexpr const char* name = "warp gemm";
  static constexpr int teams = tiles_in_block(Slices);
  static constexpr int team = Slices * warp_size;
  static constexpr int threads = teams * team;
  static constexpr int blocks = divide_up(WarpGemm::tiles, teams);
  using Memory = TileMemory<Core, 1>[teams][Slices];

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    // The last block's spare tiles lie past the last row.
    const Point at = point_at({{1, 1, 1, WarpGemm::row_tiles + teams - 1, Matrices<K>::groups, WarpGemm::panel_count}},
                              block * teams + thread_over(team));
    const TilePlace place{thread_modulo(team) / warp_size, at[4], at[3] * Core::rows, at[5]};
    auto& of_team = shared_memory<Memory>()[thread_over(team)];
    auto& own = of_team[place.part];
    using Loader = TileLoader<K, Core, Slices>;
    Loader loader(arguments.io, place);
    Core core;

    loader.fetch_first(arguments);
    TileWriter<K, Core, team> writer(arguments.io, place, true);
    for (int step = 0; step < Loader::steps; ++step) {
      loader.put(arguments.io, own.tiles[0]);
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
    writer.template add<Slices>(of_team);
    writer.write(arguments.io);
  }
};

}  // namespace constshape::cuda::detail
