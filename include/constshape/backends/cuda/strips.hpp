#pragma once

// Which depthwise convolutions are computed in strips, and how long those are.

#include <constshape/backends/cuda/alignment.hpp>
#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

constexpr Depthwise by_channel(const Depthwise& g) { return g; }

/// In int8, a convolution with a group for each channel and each filter keeps its loop over the groups. This makes
/// that the last loop, as it is in a depthwise one.
constexpr Int8Depthwise by_channel(const Int8Filters& filters) {
  Int8Depthwise g{filters};
  if (g.channels == 1 && g.space[inner] == 1) {
    Point* const points[] = {&g.space, &g.out, &g.a, &g.b};
    for (Point* point : points) {
      (*point)[inner] = (*point)[loop::group];
      (*point)[loop::group] = point == &g.space ? 1 : 0;
    }
  }
  return g;
}

constexpr bool windows_overlap(const Conv& g) {
  return g.windows[2].dilation == 1 && g.windows[2].stride < g.windows[2].kernel;
}

/// A line of weights must fit in registers. In float the formula takes four channels too, so strips are used only
/// where they save loads.
template <class G>
constexpr bool suits_strips([[maybe_unused]] const G& g) {
  if constexpr (std::is_same_v<G, Depthwise>) {
    return takes_quads(g) && windows_overlap(g) && g.windows[2].kernel <= 7 && !is_long_product(g.products());
  } else if constexpr (std::is_same_v<G, Int8Depthwise> || std::is_same_v<G, Int8Conv>) {
    const Int8Depthwise loops = by_channel(g);
    const bool depthwise = loops_over_channels(g) || (g.channels == 1 && g.space[inner] == 1);
    return depthwise && writes_quads(loops) && keeps_quads_aligned(loops.a) && g.windows[2].kernel <= 15;
  } else {
    return false;
  }
}

constexpr Point strip_space(const Conv& g, int length) {
  Point space = g.space;
  space[loop::width] = divide_up(space[loop::width], length);
  space[inner] /= 4;
  return space;
}

/// Longer strips read less, as long as they leave each multiprocessor enough threads.
constexpr int strip_length(const Conv& g, int multiprocessors) {
  if (!windows_overlap(g)) return 1;
  return volume(strip_space(g, 4)) >= 256 * multiprocessors ? 4 : 2;
}

}  // namespace constshape::cuda::detail
