#pragma once

// How the operands of a tile reach shared memory, and how its sums leave. `Core` is a RegisterCore or a TensorCore.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>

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
  SumTile<typename Core::Number, Core::rows, Core::columns> sums;
};

template <class K, class Core, int Parts>
inline constexpr int steps_in_part = divide_up(divide_up(Matrices<K>::depth, Core::depth), Parts);

template <class K, class Core, int Parts>
using TilePanels = Panels<K, typename Core::Value, typename Core::Chunk,
                          steps_in_part<K, Core, Parts> * Parts * Core::depth, Core::columns>;

/// One thread's share of a step's operands, held in registers between global and shared memory.
template <class K, class Core, int Parts>
class TileLoader {
  using M = Matrices<K>;
  using Weights = TilePanels<K, Core, Parts>;
  static constexpr int threads = Core::threads;
  static constexpr int quads_across = Core::depth / 4;
  static constexpr int rows_at_once = threads / quads_across;
  static constexpr int left_count = Core::rows / rows_at_once;
  static constexpr int chunks = Core::depth * Weights::chunks_across;
  static constexpr int right_count = divide_up(chunks, threads);

 public:
  static constexpr int steps = steps_in_part<K, Core, Parts>;

  CONSTSHAPE_DETAIL_DEVICE TileLoader(const Operands& io, const TilePlace& place)
      : first_k_(place.part * steps * Core::depth),
        weights_(Weights::panel_at(io, place.group, place.panel, first_k_)) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i) pixels_[i] = M::pixel(place.group, place.first_row + left_row(i));
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_first(const Arguments& arguments) {
    fetch_right();
    await_inputs(arguments);
    fetch_left(arguments.io, 0);
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& io, int step) {
    fetch_left(io, step);
    fetch_right();
  }

  CONSTSHAPE_DETAIL_DEVICE void put(typename Core::Tiles& tiles) const {
    constexpr int across = Weights::chunks_across;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i) tiles.left[left_row(i)][thread_modulo(quads_across)] = Core::narrow(left_[i]);
    const int line = thread_modulo(threads) / across;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < right_count; ++i)
      if (has_chunk()) tiles.right[i * (threads / across) + line][thread_modulo(across)] = right_[i];
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE void fetch_left(const Operands& io, int step) {
    const int k = first_k_ + step * Core::depth + 4 * thread_modulo(quads_across);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < left_count; ++i)
      left_[i] = M::template left<typename M::Numbers, Parts * steps * Core::depth>(io, pixels_[i], k);
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_right() {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < right_count; ++i)
      if (has_chunk()) right_[i] = weights_[i * threads + thread_modulo(threads)];
    weights_ += chunks;
  }

  /// Rows are stored two at once, and at a pitch of 80 bytes only rows that lie four apart share no bank. So each
  /// eight are taken in the order 0, 4, 1, 5, 2, 6, 3, 7.
  CONSTSHAPE_DETAIL_DEVICE static int interleaved(int n) { return n / 8 * 8 + n % 2 * 4 + n % 8 / 2; }

  CONSTSHAPE_DETAIL_DEVICE static int left_row(int i) {
    return interleaved(i * rows_at_once) + interleaved(thread_modulo(threads) / quads_across);
  }
  CONSTSHAPE_DETAIL_DEVICE static bool has_chunk() { return chunks >= threads || thread_modulo(threads) < chunks; }

  int first_k_;
  const typename Core::Chunk* weights_;
  Point pixels_[left_count];
  typename M::Numbers left_[left_count]{};
  typename Core::Chunk right_[right_count]{};
};

/// One of `Threads` that take a tile's sums from shared memory to `Sums`, a SplitSums. Neighbours write neighbouring
/// quads. The constructor starts to read the addends, so it should come early.
template <class Sums, class Core, int Threads>
class TileWriter {
  using Numbers = QuadOf<typename Core::Number>;
  static constexpr int across = Core::columns / 4;
  static constexpr int rows_at_once = Threads / across;
  static constexpr int count = divide_up(Core::rows, rows_at_once);

 public:
  CONSTSHAPE_DETAIL_DEVICE TileWriter(const Arguments& arguments, const TilePlace& place) : place_(place) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      starts_[i] = Sums::start(arguments, place.group, place.first_row + row(i), column());
  }

  /// Adds up the sums of `Parts` neighbouring TileMemories.
  template <int Parts, class Memory>
  CONSTSHAPE_DETAIL_DEVICE void write(const Arguments& arguments, const Memory* parts) const {
    Numbers results[count];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i) {
      Numbers total = starts_[i];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int part = 0; part < Parts; ++part)
        total += parts[part].sums[has_row(i) ? row(i) : 0][thread_modulo(across)];
      results[i] = Sums::results(arguments, place_.group, place_.first_row + row(i), column(), total);
    }
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < count; ++i)
      if (has_row(i))
        Sums::deliver(arguments, place_.part, place_.group, place_.first_row + row(i), column(), results[i]);
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static int row(int i) { return i * rows_at_once + thread_modulo(Threads) / across; }
  CONSTSHAPE_DETAIL_DEVICE static bool has_row(int i) { return Core::rows % rows_at_once == 0 || row(i) < Core::rows; }
  CONSTSHAPE_DETAIL_DEVICE int column() const { return place_.panel * Core::columns + 4 * thread_modulo(across); }

  TilePlace place_;
  Numbers starts_[count];
};

}  // namespace constshape::cuda::detail
