#pragma once

// Walks the tiles of a row of the output. Taps on padding are skipped: along the width at compile time, by giving each
// border tile its own code, and along the other axes by the bounds of a loop. So no padded copy is made.

#include <constshape/backends/cpu/float32/tiling.hpp>
#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/primitives/pool.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

// In place of a tile's first pixel, where that is not a constant.
inline constexpr int inner_tile = -1;    ///< Every tap is on the input.
inline constexpr int border_pixel = -2;  ///< It has one pixel, and must work out which taps are.

/// Of `count` outputs of a row from `first`, those for which a tap is on the input. One tap of neighbouring outputs is
/// itself a window, with the stride as its dilation.
constexpr Taps<int> outputs_reaching(const Windows& g, int tap, int first, int count) {
  const PlacedWindow& across = g.windows[2];
  return PlacedWindow{count, 1, across.stride, -across.position(first, tap)}.taps_on_input(0, g.input[2]);
}

/// Only a single image of two dimensions can be made a row at a time.
constexpr RowFlow row_flow(const Windows& g) {
  const std::int64_t row = std::int64_t{g.space[loop::width]} * g.space[loop::group] * g.space[inner];
  const bool is_flat = g.space[loop::batch] == 1 && g.space[loop::depth] == 1 && g.input[0] == 1;
  return is_flat && g.space[loop::height] > 1 ? RowFlow{g.space[loop::height], row * 4, g.windows[1]} : RowFlow{};
}

/// A kernel that writes to a ring is given the place of each row as its output.
template <class G>
constexpr G with_output(bool to_ring, G g) {
  if (to_ring) g.out[loop::height] = 0;
  return g;
}

/// `g` is some `Windows`. If `FromRing`, the input holds only as many rows as a window spans, and they wrap round.
template <const auto& g, const RowTiles& tiles, bool FromRing>
class RowWalk {
  static constexpr PlacedWindow across = g.windows[2];

  static constexpr int left = outputs_reaching(g, 0, 0, g.space[loop::width]).first;
  static constexpr int right = outputs_reaching(g, across.kernel - 1, 0, g.space[loop::width]).last;
  static constexpr int first_inner = left > 0 ? tiles.tile_at(left - 1) + 1 : 0;
  static constexpr auto end_inner =
      static_cast<int>(right < g.space[loop::width] ? larger(first_inner, tiles.tile_at(right)) : tiles.count);

  /// Where code for each tap of each border tile would be too much, borders go a pixel at a time.
  static constexpr bool static_borders = std::int64_t{first_inner + tiles.count - end_inner} * across.kernel <= 32;

 public:
  /// Calls `Body::run_tiles<Pixels, X>(row, pixels)` for each stretch of like tiles among those that are wanted.
  template <class Body, class Row>
  CONSTSHAPE_DETAIL_INLINE static void run(const Row& row, Range wanted) {
    constexpr auto first_small = static_cast<int>(larger(first_inner, smaller(tiles.large, end_inner)));
    border<Body, 0, first_inner>(row, wanted);
    stretch<Body, first_inner, first_small, tiles.size, inner_tile>(row, wanted);
    stretch<Body, first_small, end_inner, tiles.size - 1, inner_tile>(row, wanted);
    border<Body, end_inner, tiles.count>(row, wanted);
  }

  /// The taps along an axis that are on the input.
  template <int Axis>
  CONSTSHAPE_DETAIL_INLINE static Taps<int> taps(int output) {
    constexpr PlacedWindow window = g.windows[Axis];
    constexpr bool unpadded = g.stays_on_input(Axis);
    return unpadded ? Taps<int>{0, window.kernel} : window.taps_on_input(output, g.input[Axis]);
  }

  /// Calls `visit(first tap, offset in the input)` for each line of taps that is on the input.
  template <class Visit>
  CONSTSHAPE_DETAIL_INLINE static void for_each_line(const Point& at, const Visit& visit) {
    const Taps<int> planes = taps<0>(at[loop::depth]);
    const Taps<int> lines = taps<1>(at[loop::height]);
    for (int z = planes.first; z < planes.last; ++z)
      for (int y = lines.first; y < lines.last; ++y)
        visit((z * g.windows[1].kernel + y) * across.kernel,
              g.windows[0].position(at[loop::depth], z) * g.a[loop::depth] +
                  stored_row(g.windows[1].position(at[loop::height], y)) * g.a[loop::height]);
  }

  static constexpr int rows = g.space[loop::batch] * g.space[loop::depth] * g.space[loop::height];

  CONSTSHAPE_DETAIL_INLINE static Point start_of(int row) {
    return point_at({{g.space[loop::batch], g.space[loop::depth], g.space[loop::height], 1, 1, 1}}, row);
  }

 private:
  CONSTSHAPE_DETAIL_INLINE static int stored_row(int row) {
    constexpr auto ring_rows = static_cast<unsigned>(row_flow(g).input_rows());
    return FromRing ? static_cast<int>(static_cast<unsigned>(row) % ring_rows) : row;
  }

  template <class Body, int First, int End, int Pixels, int X, class Row>
  CONSTSHAPE_DETAIL_INLINE static void stretch(const Row& row, Range wanted) {
    if constexpr (First < End)
      if (const Range some = wanted.within(First, End); some.count() > 0)
        Body::template run_tiles<Pixels, X>(row, {tiles.start(some.first), tiles.start(some.end)});
  }

  template <class Body, int First, int End, class Row>
  CONSTSHAPE_DETAIL_INLINE static void border(const Row& row, Range wanted) {
    if constexpr (First < End && static_borders) {
      stretch<Body, First, First + 1, tiles.pixels(First), tiles.start(First)>(row, wanted);
      border<Body, First + 1, End>(row, wanted);
    } else {
      stretch<Body, First, End, 1, border_pixel>(row, wanted);
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
