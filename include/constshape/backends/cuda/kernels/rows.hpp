#pragma once

// Reductions, argmax, softmax, layer norm and thin products: a team of threads shares each row.

#include <constshape/backends/common/multiplicands.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/primitives/pool.hpp>
#include <constshape/primitives/rows.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

inline constexpr int row_threads = 256;

/// The members of a team are `Spread` threads apart, and the threads between them work on neighbouring rows.
template <int Size, int Spread>
struct Team {
  static constexpr int size = Size;
  static constexpr int span = Size * Spread;
  static constexpr int span_in_warp = smaller(span, warp_size);

  int rank;
  bool writes;

  /// Gives every member the combination of all of their values.
  template <Arithmetic A, class T>
  CONSTSHAPE_DETAIL_DEVICE static T combine(T value) {
    using constshape::detail::combined;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int distance = Spread; distance < span_in_warp; distance *= 2)
      value = combined<A>(value, __shfl_xor_sync(whole_warp, value, distance));
    if constexpr (span > warp_size) {
      auto& of_threads = shared_memory<T[row_threads]>();
      of_threads[thread_index()] = value;
      __syncthreads();
      const int first = thread_over(span) * span + thread_modulo(Spread);
      value = of_threads[first];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = warp_size; i < span; i += warp_size) value = combined<A>(value, of_threads[first + i]);
      __syncthreads();
    }
    return value;
  }
};

constexpr bool has_contiguous_rows(const Rows& g) { return g.row.a[inner] == 1; }

/// The larger tensor of a thin product is most of what it reads.
constexpr bool has_contiguous_rows(const Product& g) {
  const Multiplicands sides = multiplicands_of(g);
  return (volume(sides.right.space) > volume(sides.left.space) ? sides.right : sides.left).depth_strides[inner] == 1;
}

/// Where rows are not contiguous, eight neighbouring rows fill each 32-byte sector that a warp reads.
template <class G>
constexpr int team_spread(const G& g) {
  return has_contiguous_rows(g) || volume(g.space) < 8 ? 1 : 8;
}

/// A team grows to a warp, so that its reads coalesce, and further only while that gives an idle GPU useful work.
template <class G>
constexpr int team_size(const G& g, int multiprocessors) {
  const int length = volume(g.row.space);
  int size = 1;
  for (int span = team_spread(g); span < row_threads && 2 * size <= length; span *= 2, size *= 2) {
    const bool idle = volume(g.space) < multiprocessors * max_threads / size;
    if (span >= warp_size && (!idle || length < 8 * size)) break;
  }
  return size;
}

/// Whether a pool has one window, which is the whole image, and gives its mean.
template <class G>
constexpr bool is_global_mean([[maybe_unused]] const G& g) {
  bool global = std::is_same_v<G, Pool>;
  if constexpr (std::is_same_v<G, Pool>) {
    for (int axis = 0; axis < 3; ++axis) {
      const PlacedWindow& w = g.windows[axis];
      const bool covers = w.kernel == g.input[axis] && g.stays_on_input(axis);
      global = global && g.average != 0 && g.space[loop::depth + axis] == 1 && (g.adaptive != 0 || covers);
    }
  }
  return global;
}

/// Such a pool as a reduction, so that a team shares its window.
template <class K>
struct AsMean {
  static constexpr Reduce geometry() {
    constexpr Pool g = K::value();
    const Loops image{{{1, 1, 1, g.input[0], g.input[1], g.input[2]}},
                      {},
                      {{0, 0, 0, g.a[loop::depth], g.a[loop::height], g.a[loop::width]}},
                      {}};
    return {{static_cast<const Loops&>(g), image}, Arithmetic::add, volume(image.space)};
  }
};

/// It needs no barrier if a team lies within a warp.
template <class K, int Size>
struct RowTeams {
  static constexpr const char* name = "row teams";
  static constexpr int spread = team_spread(K::value());
  using Members = Team<Size, spread>;

  static constexpr int rows = volume(K::value().space);
  static constexpr int threads = row_threads;
  static constexpr int rows_in_block = threads / Members::size;
  static constexpr int blocks = divide_up(rows, rows_in_block);

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    constexpr Point space = K::value().space;
    const int row = block * rows_in_block + thread_modulo(threads) / Members::span * spread + thread_modulo(spread);
    // A team with no row must still take part in shuffles and barriers.
    const Members team{thread_modulo(Members::span) / spread, row < rows};
    K::Geometry::template compute<K, float>(point_at(space, team.writes ? row : rows - 1), arguments.io, team);
  }
};

}  // namespace constshape::cuda::detail
