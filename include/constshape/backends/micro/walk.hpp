#pragma once

// The order in which kernels go through their output. plan/overlap.hpp relies on it.

#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::micro::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// What a kernel is instantiated for, beside its geometry.
struct KernelOptions {
  bool backwards = false;
  bool scratch = false;
  bool aligned_weights = false;  ///< An int8 layer's kernel starts on a word.
  bool biased = false;           ///< A float convolution has biases.
  int affines = 0;               ///< Batch norms and scales. Weights in flash cannot have them folded in.
};

struct Call : Operands {
  const float* const* affines = nullptr;  ///< Each is its scales, then its shifts.
  std::byte* scratch = nullptr;
};

/// Visits each point of the loops before `End`, from the first to the last or from the last to the first.
template <class K, bool Backwards, int End, class Visit, class... Outer>
CONSTSHAPE_DETAIL_INLINE void walk(const Visit& visit, Outer... outer) {
  if constexpr (sizeof...(Outer) == End) {
    visit(Point{{outer...}});
  } else {
    constexpr int extent = K::value().space[sizeof...(Outer)];
    for (int i = 0; i < extent; ++i) walk<K, Backwards, End>(visit, outer..., Backwards ? extent - 1 - i : i);
  }
}

template <int N>
using Count = std::integral_constant<int, N>;

// Marks a kernel's lambdas. What one captures stays in memory unless it is inlined from the start.
#ifdef __OPTIMIZE__
#define CONSTSHAPE_DETAIL_FLAT __attribute__((always_inline))
#else
#define CONSTSHAPE_DETAIL_FLAT
#endif

/// Calls `visit(0)` to `visit(N - 1)`. An unroll pragma acts too late for g++ to keep a tile's array in registers.
template <int N, class Visit>
CONSTSHAPE_DETAIL_INLINE void unrolled(const Visit& visit) {
  if constexpr (N > 0) {
    unrolled<N - 1>(visit);
    visit(N - 1);
  }
}

/// Calls `visit(first, Count<size>)` for whole tiles, and then for what is left.
template <int Total, int Tile, class Visit>
CONSTSHAPE_DETAIL_INLINE void for_each_tile(const Visit& visit) {
  constexpr int whole = Total / Tile * Tile;
  if constexpr (whole > 0)
    for (int first = 0; first < whole; first += Tile) visit(first, Count<Tile>{});
  if constexpr (whole < Total) visit(whole, Count<Total - whole>{});
}

/// Along one axis, a bit for each tap that is not on padding. The bits are `Spacing` apart.
template <class K, int Axis, int Spacing>
CONSTSHAPE_DETAIL_INLINE std::uint32_t taps_along(const Point& at) {
  constexpr PlacedWindow window = K::value().windows[Axis];
  constexpr auto input = static_cast<unsigned>(K::value().input[Axis]);
  constexpr bool unpadded = K::value().stays_on_input(Axis);
  std::uint32_t taps = 0;
  CONSTSHAPE_DETAIL_UNROLL
  for (int tap = 0; tap < window.kernel; ++tap)
    if (unpadded || static_cast<unsigned>(window.position(at[loop::depth + Axis], tap)) < input)
      taps |= std::uint32_t{1} << tap * Spacing;
  return taps;
}

/// The same for a whole window of at most 32 taps.
template <class K>
CONSTSHAPE_DETAIL_INLINE std::uint32_t taps_on_input(const Point& at) {
  constexpr int row = K::value().windows[2].kernel;
  constexpr int plane = row * K::value().windows[1].kernel;
  return taps_along<K, 0, plane>(at) * taps_along<K, 1, row>(at) * taps_along<K, 2, 1>(at);
}

/// Whether a window has no tap on padding along an axis.
template <class K, int Axis>
CONSTSHAPE_DETAIL_INLINE bool is_inside_along(const Point& at) {
  constexpr PlacedWindow window = K::value().windows[Axis];
  constexpr int input = K::value().input[Axis];
  constexpr bool unpadded = K::value().stays_on_input(Axis);
  const int output = at[loop::depth + Axis];
  return unpadded || (window.position(output, 0) >= 0 && window.position(output, window.kernel - 1) < input);
}

template <class K>
CONSTSHAPE_DETAIL_INLINE bool is_inside(const Point& at) {
  return is_inside_along<K, 0>(at) && is_inside_along<K, 1>(at) && is_inside_along<K, 2>(at);
}

constexpr bool has_adjacent_channels(const Conv& g) { return g.channels == 1 || g.a[inner] == 1; }

/// Whether the channels of every pixel and group are a run of memory that starts on a word, as every tensor does.
constexpr bool has_aligned_channels(const Conv& g) {
  for (int outer = 0; outer < inner; ++outer) {
    const bool slides = outer >= loop::depth && outer <= loop::width && g.input[outer - loop::depth] > 1;
    if ((slides || g.space[outer] > 1) && g.a[outer] % 4 != 0) return false;
  }
  return g.a[inner] == 1;
}

/// Whether the taps of one row of a window, with their channels, are one run of memory.
constexpr bool has_adjacent_taps(const Conv& g) {
  return has_adjacent_channels(g) && g.a[loop::width] == g.channels && g.windows[2].dilation == 1;
}

/// Where a window's first tap would lie in the input.
template <class K>
CONSTSHAPE_DETAIL_INLINE int window_start(const Point& at) {
  constexpr auto g = K::value();
  const Point first{{at[loop::batch], g.windows[0].position(at[loop::depth], 0),
                     g.windows[1].position(at[loop::height], 0), g.windows[2].position(at[loop::width], 0),
                     at[loop::group], 0}};
  return dot(first, g.a);
}

/// How far a tap lies from the first.
template <class K>
CONSTSHAPE_DETAIL_INLINE int tap_offset(int tap) {
  constexpr auto g = K::value();
  constexpr int row = g.windows[2].kernel;
  constexpr int plane = row * g.windows[1].kernel;
  return tap / plane * g.windows[0].dilation * g.a[loop::depth] +
         tap % plane / row * g.windows[1].dilation * g.a[loop::height] +
         tap % row * g.windows[2].dilation * g.a[loop::width];
}

}  // namespace constshape::micro::detail
