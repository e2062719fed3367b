#pragma once

// How the operands of a tile reach shared memory, and how its sums leave. `Core` is a RegisterCore or a TensorCore.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/product_matrices.hpp>
#include <constshape/backends/cuda/tiling.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// A tile of the output, and a part of its depth.
struct TilePlace {
  int part;
  int group;
  int first_row;
  int panel;
};

/// The sums take the place of the operands once those are spent.
template <class Core, int Buffers>
union TileMemory {
  typename Core::Tiles tiles[Buffers];
  typename Core::SumTile sums;
};

template <class K, class Core, int Parts>
inline constexpr int steps_in_part = divide_up(divide_up(Matrices<K>::depth, Core::depth), Parts);

/// One thread's share of a step of the right matrix, which is a panel of weights.
template <class K, class Core, int Parts>
class RightLoader {
 public:
  /// The base of the kernel, which tells the engine how to pack them.
  using Source = Panels<K, typename Core::Value, typename Core::Chunk,
                        steps_in_part<K, Core, Parts> * Parts * Core::depth, Core::columns>;

  CONSTSHAPE_DETAIL_DEVICE RightLoader(const Operands& io, const TilePlace& place, int first_k)
      : weights_(Source::panel_at(io, place.group, place.panel, first_k)) {}

  /// The steps must come in order.
  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& /*io*/, int /*first_k*/) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_chunk()) held_[i] = weights_[i * threads + thread_modulo(threads)];
    weights_ += chunks;
  }

  CONSTSHAPE_DETAIL_DEVICE void put(const Operands& /*io*/, typename Core::Tiles& tiles) const {
    const int line = thread_modulo(threads) / across;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_chunk()) tiles.right[i * (threads / across) + line][thread_modulo(across)] = held_[i];
  }

 private:
  static constexpr int threads = Core::threads;
  static constexpr int across = Source::chunks_across;
  static constexpr int chunks = Core::depth * across;
  static constexpr int count = divide_up(chunks, threads);

  CONSTSHAPE_DETAIL_DEVICE static bool has_chunk() { return chunks >= threads || thread_modulo(threads) < chunks; }

  const typename Core::Chunk* weights_;
  typename Core::Chunk held_[count]{};
};

/// The same where it is a tensor.
template <OfTwoTensors K, class Core, int Parts>
class RightLoader<K, Core, Parts> {
  using M = Matrices<K>;

 public:
  struct Source {
    static constexpr int panel_count = divide_up(M::columns, Core::columns);
  };

  CONSTSHAPE_DETAIL_DEVICE RightLoader(const Operands& /*io*/, const TilePlace& place, int /*first_k*/)
      : batch_(M::pixel(place.group, 0)), first_column_(place.panel * Core::columns) {}

  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& io, int first_k) {
    constexpr int end = steps_in_part<K, Core, Parts> * Parts * Core::depth;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_chunk())
        held_[i] = M::template right<Quad, end>(io, batch_, first_k + line(i), first_column_ + 4 * quad(i));
  }

  CONSTSHAPE_DETAIL_DEVICE void put(const Operands& io, typename Core::Tiles& tiles) const {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_chunk()) Core::put_right(tiles, line(i), quad(i), Core::narrow(io, held_[i]));
  }

 private:
  static constexpr int threads = Core::threads;
  static constexpr int quads = Core::depth * Core::columns / 4;
  static constexpr int count = divide_up(quads, threads);

  /// How many quads of a line go to neighbouring threads. With four, a warp has eight depths, which fill a sector.
  static constexpr int run = M::right_runs_along_depth ? 4 : Core::columns / 4;

  CONSTSHAPE_DETAIL_DEVICE static int number(int i) { return i * threads + thread_modulo(threads); }
  CONSTSHAPE_DETAIL_DEVICE static int line(int i) { return number(i) / run % Core::depth; }
  CONSTSHAPE_DETAIL_DEVICE static int quad(int i) { return number(i) / (run * Core::depth) * run + number(i) % run; }
  CONSTSHAPE_DETAIL_DEVICE static bool has_chunk() { return quads >= threads || thread_modulo(threads) < quads; }

  Point batch_;
  int first_column_;
  Quad held_[count]{};
};

template <class K, class Core, int Parts>
using TilePanels = typename RightLoader<K, Core, Parts>::Source;

/// One thread's share of a step's operands, held in registers between global and shared memory.
template <class K, class Core, int Parts>
class TileLoader {
  using M = Matrices<K>;
  static constexpr int threads = Core::threads;
  static constexpr int quads_across = Core::depth / 4;
  static constexpr int rows_at_once = threads / quads_across;
  static constexpr int left_count = divide_up(Core::rows, rows_at_once);

 public:
  static constexpr int steps = steps_in_part<K, Core, Parts>;

  CONSTSHAPE_DETAIL_DEVICE TileLoader(const Operands& io, const TilePlace& place)
      : first_k_(place.part * steps * Core::depth), right_(io, place, first_k_) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i) pixels_[i] = M::pixel(place.group, place.first_row + left_row(i));
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_first(const Arguments& arguments) {
    if constexpr (!OfTwoTensors<K>) right_.fetch(arguments.io, first_k_);
    await_inputs(arguments);
    fetch_left(arguments.io, 0);
    if constexpr (OfTwoTensors<K>) right_.fetch(arguments.io, first_k_);
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& io, int step) {
    fetch_left(io, step);
    right_.fetch(io, first_k_ + step * Core::depth);
  }

  CONSTSHAPE_DETAIL_DEVICE void put(const Operands& io, typename Core::Tiles& tiles) const {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i)
      if (has_row(i)) tiles.left[left_row(i)][thread_modulo(quads_across)] = Core::narrow(io, left_[i]);
    right_.put(io, tiles);
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE void fetch_left(const Operands& io, int step) {
    const int k = first_k_ + step * Core::depth + 4 * thread_modulo(quads_across);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i)
      if (has_row(i)) left_[i] = M::template left<typename M::Numbers, Parts * steps * Core::depth>(io, pixels_[i], k);
  }

  /// Rows are stored two at once, and at a pitch of 80 bytes only rows that lie four apart share no bank. So each
  /// eight are taken in the order 0, 4, 1, 5, 2, 6, 3, 7.
  CONSTSHAPE_DETAIL_DEVICE static int interleaved(int n) { return n / 8 * 8 + n % 2 * 4 + n % 8 / 2; }

  CONSTSHAPE_DETAIL_DEVICE static int left_row(int i) {
    return interleaved(i * rows_at_once) + interleaved(thread_modulo(threads) / quads_across);
  }

  CONSTSHAPE_DETAIL_DEVICE static bool has_row(int i) {
    return (i + 1) * rows_at_once <= Core::rows || left_row(i) < Core::rows;
  }

  int first_k_;
  RightLoader<K, Core, Parts> right_;
  Point pixels_[left_count];
  typename M::Numbers left_[left_count]{};
};

/// One of `Threads` that take a tile's sums from shared memory to the output. Neighbours write neighbouring quads.
template <class K, class Core, int Threads>
class TileWriter {
  using M = Matrices<K>;
  static constexpr int across = Core::columns / 4;
  static constexpr int rows_at_once = Threads / across;

 public:
  static constexpr int count = divide_up(Core::rows, rows_at_once);

  /// It starts to read the addends, if it `has_addends`, so it should come early.
  CONSTSHAPE_DETAIL_DEVICE TileWriter(const Operands& io, const TilePlace& place, bool has_addends) : place_(place) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      totals[i] = has_addends ? M::addends(io, pixel(i), column()) : typename M::Numbers{};
  }

  /// Adds the sums of `Parts` neighbouring TileMemories.
  template <int Parts, class Memory>
  CONSTSHAPE_DETAIL_DEVICE void add(const Memory* parts) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int part = 0; part < Parts; ++part)
        totals[i] += parts[part].sums[has_row(i) ? row(i) : 0][thread_modulo(across)];
    }
  }

  CONSTSHAPE_DETAIL_DEVICE void write(const Operands& io) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i) totals[i] = M::results(io, pixel(i), column(), totals[i]);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_row(i) && place_.first_row + row(i) < M::rows) M::write(io, pixel(i), column(), totals[i]);
  }

  typename M::Numbers totals[count];

 private:
  CONSTSHAPE_DETAIL_DEVICE static int row(int i) { return i * rows_at_once + thread_modulo(Threads) / across; }
  CONSTSHAPE_DETAIL_DEVICE static bool has_row(int i) { return Core::rows % rows_at_once == 0 || row(i) < Core::rows; }
  CONSTSHAPE_DETAIL_DEVICE Point pixel(int i) const {
    return M::pixel(place_.group, place_.first_row + (has_row(i) ? row(i) : 0));
  }
  CONSTSHAPE_DETAIL_DEVICE int column() const { return place_.panel * Core::columns + 4 * thread_modulo(across); }

  TilePlace place_;
};

/// What the host is told of a Gemm or a WarpGemm. `Parts` is its splits or its slices.
template <class K, class Core, int Parts>
struct TiledKernel : TilePanels<K, Core, Parts>, AwaitsInputs {
  static constexpr Tiling tiling{Core::rows, Core::columns, Parts, Core::threads == warp_size};
  static constexpr int resident_blocks = tiling.resident_blocks();
  static constexpr Start earliest_start = Start::as_last_ends;
  static constexpr std::uint32_t key = key_of(Matrices<K>::workload, sizeof(typename Core::Value) == 2, false);
  static constexpr int row_tiles = divide_up(Matrices<K>::rows, Core::rows);
  static constexpr int tiles = Matrices<K>::groups * row_tiles * TiledKernel::panel_count;

  /// Padding included.
  static constexpr std::int64_t products = std::int64_t{tiles} * Core::rows * Core::columns * Parts *
                                           steps_in_part<K, Core, Parts> * Core::depth * (in_int8<K> ? 4 : 1);
};

}  // namespace constshape::cuda::detail
