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
struct Gemm : TiledKernel<K, Core, Splits> {
  using Writer = TileWriter<K, Core, Core::threads>;
  using Sums = SplitSums<Gemm::tiles, Splits, Core::threads, Writer::count>;
  using Memory = TileMemory<Core, 2>;
  static constexpr const char* name = "gemm";
  static constexpr int threads = Core::threads;
  static constexpr std::int64_t blocks = std::int64_t{Splits} * Gemm::tiles;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    const Point at = point_at({{1, 1, Splits, Matrices<K>::groups, Gemm::row_tiles, Gemm::panel_count}}, block);
    const TilePlace place{at[2], at[3], at[4] * Core::rows, at[5]};
    auto& shared = shared_memory<Memory>();
    using Loader = TileLoader<K, Core, Splits>;
    Loader loader(arguments.io, place);
    Core core;

    loader.fetch_first(arguments);
    for (int step = 0; step < Loader::steps; ++step) {
      typename Core::Tiles& tiles = shared.tiles[step & 1];
      loader.put(arguments.io, tiles);
      __syncthreads();
      if (step + 1 < Loader::steps) loader.fetch(arguments.io, step + 1);
      core.multiply(tiles);
    }

    Writer writer(arguments.io, place, place.part == 0);
    __syncthreads();
    core.store(shared.sums);
    __syncthreads();
    writer.template add<1>(&shared);
    if (Sums::add_up(arguments, block % Gemm::tiles, place.part, writer.totals)) writer.write(arguments.io);
  }
};

}  // namespace constshape::cuda::detail
