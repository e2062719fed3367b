#pragma once

// The two ways in which operands reach an MmaTile. `T` is the numbers of an MmaTiling, as a `Fixed`.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/mma_tile.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>

#include <cuda_pipeline_primitives.h>

namespace constshape::cuda::detail {

/// The toolkit's copy of 16 bytes passes the L1 cache by. One that `WillBeReread`, by the next tap, goes through it.
template <bool WillBeReread>
CONSTSHAPE_DETAIL_DEVICE void copy_async(WordQuad& to_shared, const void* from_global) {
#ifndef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  if constexpr (WillBeReread) {
    const auto to = static_cast<unsigned>(__cvta_generic_to_shared(&to_shared));
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(__cvta_generic_to_global(from_global))
                 : "memory");
  } else
#endif
    __pipeline_memcpy_async(&to_shared, from_global, sizeof to_shared);
}

/// Which step of the depth a warp takes in each of its turns, and where that step's operands lie.
template <class K, class T>
class MmaTurns {
  using M = Matrices<K>;
  static constexpr int slices = T::value().slices;
  static constexpr int splits = T::value().splits;
  static constexpr int step = mma_step(in_int8<K>);
  static constexpr int all_steps = divide_up(M::depth, step);

 public:
  static constexpr int count = divide_up(divide_up(all_steps, splits), slices);
  static constexpr bool has_spare_steps = count * slices * splits > all_steps;
  static constexpr int end = (all_steps + (has_spare_steps ? 1 : 0)) * step;

  /// The depth of a thread's four words.
  CONSTSHAPE_DETAIL_DEVICE static int own_depth(const WarpPlace& place, int turn) {
    return step_at(place, turn) * step + step / 4 * thread_modulo(4);
  }

  /// A panel past the last repeats it.
  CONSTSHAPE_DETAIL_DEVICE static const WordQuad* weights(const Operands& io, const WarpPlace& place, int panel,
                                                          int turn) {
    constexpr int panels = MmaPanels<K>::panel_count;
    constexpr bool has_spare_panels = panels % (T::value().across * T::value().columns / mma_panel) != 0;
    return MmaPanels<K>::panel_at(io, place.group, has_spare_panels && panel >= panels ? panels - 1 : panel,
                                  step_at(place, turn) * step);
  }

 private:
  /// Where it can, a block takes a part of the channels and not of the taps, since the taps read the same inputs.
  CONSTSHAPE_DETAIL_DEVICE static int step_at(const WarpPlace& place, int turn) {
    constexpr int channels = M::Ordinary::value().channels;
    constexpr unsigned run =
        channels % (splits * step) == 0 ? channels / (splits * step) : divide_up(all_steps, splits);
    const auto own = static_cast<unsigned>(turn * slices + place.slice);
    const int at = static_cast<int>((own / run * splits + static_cast<unsigned>(place.part)) * run + own % run);
    return has_spare_steps && at > all_steps ? all_steps : at;
  }
};

/// At a batch of 1 most of a small layer's time goes in waiting for memory. So operands go straight to registers,
/// several steps ahead, and no warp waits for another. Warps share operands through the L1 cache.
template <class K, class T>
class DirectFeed {
  using WarpTile = MmaTile<K, T::value().rows, T::value().columns>;
  using Turns = MmaTurns<K, T>;
  static constexpr int stages = smaller(T::value().stages, Turns::count);

 public:
  struct Stages {};

  template <class Memory>
  CONSTSHAPE_DETAIL_DEVICE static void multiply(const Arguments& arguments, const WarpPlace& place, WarpTile& tile) {
    const Operands& io = arguments.io;
    DirectFeed feed;
    feed.place_ = place;
    typename WarpTile::Step ring[stages];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages; ++s) feed.fetch_weights(io, ring[s], s);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < WarpTile::octets; ++i)
      feed.pixels_[i] = Matrices<K>::pixel(place.group, place.first_row + i * mma_pixels + WarpTile::lane() / 4);
    await_inputs(arguments);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages; ++s) feed.fetch_inputs(io, ring[s], s);
    tile.start(io, place);

    constexpr int looped = (Turns::count / stages - 1) * stages;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
    for (int turn = 0; turn < looped; turn += stages) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int s = 0; s < stages; ++s) feed.advance(io, tile, ring[s], turn + s + stages, true);
    }
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int turn = looped; turn < Turns::count; ++turn)
      feed.advance(io, tile, ring[turn % stages], turn + stages, turn + stages < Turns::count);
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE void fetch_weights(const Operands& io, typename WarpTile::Step& step, int turn) const {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int j = 0; j < WarpTile::panels; ++j) {
      const WordQuad* from = Turns::weights(io, place_, place_.first_panel + j, turn) + WarpTile::lane();
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < fragments_in_step; ++i) step.weights[j][i] = from[i * warp_size];
    }
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_inputs(const Operands& io, typename WarpTile::Step& step, int turn) const {
    const int k = Turns::own_depth(place_, turn);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < WarpTile::octets; ++i) step.inputs[i].template fetch<Turns::end>(io, pixels_[i], k);
  }

  /// Multiplies what a stage holds, and refills it for a later turn if there is one.
  CONSTSHAPE_DETAIL_DEVICE void advance(const Operands& io, WarpTile& tile, typename WarpTile::Step& step,
                                        int next_turn, bool refills) const {
    tile.multiply(io, step);
    if (!refills) return;
    fetch_inputs(io, step, next_turn);
    fetch_weights(io, step, next_turn);
  }

  WarpPlace place_{};
  Point pixels_[WarpTile::octets];
};

/// The warps of a slice fetch each operand once between them, by asynchronous copies to a ring of stages in shared
/// memory. Both operands lie there in the order of the lanes, so a warp's 16-byte loads use every bank once.
template <class K, class T>
class PipelinedFeed {
  using M = Matrices<K>;
  using WarpTile = MmaTile<K, T::value().rows, T::value().columns>;
  using Turns = MmaTurns<K, T>;
  static constexpr int stages = T::value().stages;
  static constexpr int team = T::value().down * T::value().across * warp_size;
  static constexpr int rows = T::value().down * T::value().rows;
  static constexpr int panels = T::value().across * WarpTile::panels;
  static constexpr int panel_quads = fragments_in_step * warp_size;
  static constexpr int own_rows = divide_up(4 * rows, team);

  struct Stage {
    WordQuad weights[panels * panel_quads];
    WordQuad inputs[rows * 4];
  };

 public:
  using Stages = Stage[T::value().slices][stages];

  /// `Memory` is the kernel's shared memory, which has the `stages`.
  template <class Memory>
  CONSTSHAPE_DETAIL_DEVICE static void multiply(const Arguments& arguments, const WarpPlace& place, WarpTile& tile) {
    const Operands& io = arguments.io;
    auto& ring = shared_memory<Memory>().stages[place.slice];
    PipelinedFeed feed;
    feed.block_ = place;
    feed.block_.first_row -= row_in_block();
    feed.block_.first_panel -= panel_in_block();
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages - 1; ++s)
      if (s < Turns::count) feed.copy_weights(io, ring[s], s);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_rows; ++i) feed.pixels_[i] = M::pixel(place.group, feed.block_.first_row + own_quad(i) / 4);
    await_inputs(arguments);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages - 1; ++s) {
      if (s < Turns::count) feed.copy_inputs(io, ring[s], s);
      __pipeline_commit();
    }
    tile.start(io, place);

    // The barrier shows that all copies of this turn have landed, and that the last turn's stage is free.
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
    for (unsigned turn = 0; turn < Turns::count; ++turn) {
      __pipeline_wait_prior(stages - 2);
      __syncthreads();
      const typename WarpTile::Step step = read(ring[turn % stages]);
      if (const unsigned later = turn + stages - 1; later < Turns::count) {
        feed.copy_inputs(io, ring[later % stages], static_cast<int>(later));
        feed.copy_weights(io, ring[later % stages], static_cast<int>(later));
      }
      __pipeline_commit();
      tile.multiply(io, step);
    }
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static int own_quad(int i) { return i * team + thread_modulo(team); }

  CONSTSHAPE_DETAIL_DEVICE static int row_in_block() {
    return thread_modulo(team) / (panels / WarpTile::panels * warp_size) * WarpTile::octets * mma_pixels;
  }

  CONSTSHAPE_DETAIL_DEVICE static int panel_in_block() {
    return thread_modulo(panels / WarpTile::panels * warp_size) / warp_size * WarpTile::panels;
  }

  CONSTSHAPE_DETAIL_DEVICE void copy_weights(const Operands& io, Stage& stage, int turn) const {
    constexpr int quads = panels * panel_quads;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < divide_up(quads, team); ++i) {
      const int quad = own_quad(i);
      const WordQuad* panel = Turns::weights(io, block_, block_.first_panel + quad / panel_quads, turn);
      if (quads % team == 0 || quad < quads) copy_async<false>(stage.weights[quad], panel + quad % panel_quads);
    }
  }

  /// A copy could fill with zeros, but padding in int8 is the zero point.
  CONSTSHAPE_DETAIL_DEVICE void copy_inputs(const Operands& io, Stage& stage, int turn) const {
    const int k = Turns::own_depth(block_, turn);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      if (4 * rows % team != 0 && own_quad(i) >= 4 * rows) continue;
      WordQuad& to = stage.inputs[own_quad(i)];
      if (const typename M::Source from = M::template source<Turns::end>(pixels_[i], k); from.inside)
        copy_async<M::workload.windowed>(to, M::Elements::input(io) + from.offset);
      else
        to = M::Elements::template padding<WordQuad>(io);
    }
  }

  CONSTSHAPE_DETAIL_DEVICE static typename WarpTile::Step read(const Stage& stage) {
    typename WarpTile::Step step;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < WarpTile::panels * fragments_in_step; ++i)
      step.weights[i / fragments_in_step][i % fragments_in_step] =
          stage.weights[panel_in_block() * panel_quads + i * warp_size + WarpTile::lane()];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < WarpTile::octets; ++i)
      step.inputs[i].held = stage.inputs[4 * row_in_block() + i * warp_size + WarpTile::lane()];
    return step;
  }

  WarpPlace block_{};  ///< That of the slice's first warp.
  Point pixels_[own_rows];
};

}  // namespace constshape::cuda::detail
