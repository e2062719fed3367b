#pragma once

// Convolutions and dense layers in fp16 or int8, on the tensor cores of sm_80 and later. Each warp multiplies a tile
// over a slice of the depth, and then the block adds up its slices.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/mma_feeds.hpp>
#include <constshape/backends/cuda/kernels/mma_tile.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

/// The numbers are those of an MmaTiling. With one warp and no split it needs no barrier.
template <class K, int... Numbers>
class MmaGemm : public MmaPanels<K>, public AwaitsInputs {
  using M = Matrices<K>;
  using T = Fixed<MmaTiling, Numbers...>;
  using WarpTile = MmaTile<K, T::value().rows, T::value().columns>;
  using Feed = std::conditional_t<T::value().pipelined != 0, PipelinedFeed<K, T>, DirectFeed<K, T>>;
  static constexpr int down = T::value().down;
  static constexpr int across = T::value().across;
  static constexpr int tiles_of_block = down * across;
  static constexpr int slices = T::value().slices;
  static constexpr int splits = T::value().splits;
  static constexpr int blocks_down = divide_up(divide_up(M::rows, T::value().rows), down);
  static constexpr int blocks_across = divide_up(divide_up(M::columns, T::value().columns), across);
  static constexpr int tiles = M::groups * blocks_down * blocks_across;

  /// The warps of a tile share out its quads.
  static constexpr int own_quads = divide_up(WarpTile::quads, slices);

 public:
  static constexpr MmaTiling tiling = T::value();
  static constexpr const char* name = tiling.pipelined != 0 ? "pipelined mma" : "mma";
  static constexpr int tile_rows = tiling.rows;
  static constexpr int tile_columns = tiling.columns;
  static constexpr int tile_threads = warp_size;
  static constexpr int threads = tiling.warps() * warp_size;
  static constexpr int resident_blocks = 1;
  static constexpr std::int64_t blocks = std::int64_t{splits} * tiles;
  static constexpr std::uint32_t key = key_of(mma_workload<K>, !in_int8<K>, true);

  /// Padding included.
  static constexpr std::int64_t products =
      blocks * tiling.warps() * tiling.sums() * MmaTurns<K, T>::count * mma_step_words * (in_int8<K> ? 4 : 2);

  using Sums = SplitSums<tiles, splits, threads, own_quads>;

  /// The sums take the place of the operands once those are spent.
  union Memory {
    typename Feed::Stages stages;
    typename M::Numbers sums[slices > 1 ? tiles_of_block : 1][slices][slices > 1 ? WarpTile::quads : 1][warp_size];
  };

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    const Point at = point_at({{1, 1, splits, M::groups, blocks_down, blocks_across}}, block);
    const Point warp = point_at({{1, 1, 1, slices, down, across}}, thread_modulo(threads) / warp_size);
    compute(
        arguments, block % tiles,
        {at[2], warp[3], at[3], (at[4] * down + warp[4]) * tile_rows, (at[5] * across + warp[5]) * WarpTile::panels});
  }

  /// For a kernel that gives tiles to its own warps.
  CONSTSHAPE_DETAIL_DEVICE static void compute(const Arguments& arguments, int group, int first_row, int column) {
    compute(arguments, 0, {0, 0, group, first_row, column / mma_panel});
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static void compute(const Arguments& arguments, int tile_number, const WarpPlace& place) {
    WarpTile tile;
    Feed::template multiply<Memory>(arguments, place, tile);
    typename M::Numbers totals[own_quads];
    add_slices(tile, place.slice, totals);
    if (!Sums::add_up(arguments, tile_number, place.part, totals)) return;

    // Rescaling needs registers for each quad that is under way.
    constexpr int at_once = in_int8<K> && own_quads > 16 ? 8 : own_quads;
    const auto own = [&](int i) { return i * slices + place.slice; };
    const auto pixel = [&](int i) { return M::pixel(place.group, WarpTile::row(place, own(i))); };
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int first = 0; first < own_quads; first += at_once) {
      const int end = first + at_once < own_quads ? first + at_once : own_quads;
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = first; i < end; ++i)
        totals[i] = M::results(arguments.io, pixel(i), WarpTile::column(place, own(i)), totals[i]);
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = first; i < end; ++i)
        if (has_quad(own(i)) && WarpTile::row(place, own(i)) < M::rows)
          M::write(arguments.io, pixel(i), WarpTile::column(place, own(i)), totals[i]);
    }
  }

  CONSTSHAPE_DETAIL_DEVICE static bool has_quad(int quad) {
    return WarpTile::quads % slices == 0 || quad < WarpTile::quads;
  }

  CONSTSHAPE_DETAIL_DEVICE static void add_slices(WarpTile& tile, [[maybe_unused]] int slice,
                                                  typename M::Numbers (&totals)[own_quads]) {
    if constexpr (slices == 1) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int quad = 0; quad < WarpTile::quads; ++quad) totals[quad] = tile.sums_of(quad);
    } else {
      auto& of_tile = shared_memory<Memory>().sums[thread_modulo(tiles_of_block * warp_size) / warp_size];
      if constexpr (T::value().pipelined != 0) __syncthreads();
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int quad = 0; quad < WarpTile::quads; ++quad) of_tile[slice][quad][WarpTile::lane()] = tile.sums_of(quad);
      __syncthreads();
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < own_quads; ++i) {
        const int quad = i * slices + slice;
        totals[i] = {};
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int each = 0; each < slices; ++each)
          if (has_quad(quad)) totals[i] += of_tile[each][quad][WarpTile::lane()];
      }
    }
  }
};

}  // namespace constshape::cuda::detail
