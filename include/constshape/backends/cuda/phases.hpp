#pragma once

// A transposed convolution as an ordinary one. Outputs that lie a stride apart are a phase, and each phase takes
// only every stride-th tap. So one short window over the input gives all the phases of a cell of the output, if each
// phase has filters of its own.

#include <constshape/primitives/conv.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// The same loops and windows, whatever their elements.
constexpr ConvTranspose as_transposed(const Conv& g) { return {g}; }

constexpr Point taps_of(const Conv& g) {
  return {{1, g.windows[0].kernel, g.windows[1].kernel, g.windows[2].kernel, 1, 1}};
}

/// How many outputs of the first cell are cropped.
constexpr int cropped(const PlacedWindow& w) { return w.pad_before - divide_down(w.pad_before, w.stride) * w.stride; }

constexpr int cell_count(const ConvTranspose& g, int axis) {
  return divide_up(cropped(g.windows[axis]) + g.space[loop::depth + axis], g.windows[axis].stride);
}

/// Every phase must have a tap, and the taps of one must be neighbours.
constexpr bool has_phases(const ConvTranspose& g) {
  std::int64_t outputs = std::int64_t{g.space[loop::batch]} * g.filters();
  std::int64_t weights = std::int64_t{g.channels} * g.filters();
  for (int axis = 0; axis < 3; ++axis) {
    const PlacedWindow& w = g.windows[axis];
    if (w.stride > w.kernel || (w.stride > 1 && w.dilation > 1)) return false;
    outputs = checked_mul(outputs, std::int64_t{cell_count(g, axis)} * w.stride);
    weights = checked_mul(weights, std::int64_t{divide_up(w.kernel, w.stride)} * w.stride);
  }
  return larger(outputs, weights) <= max_engine_elements;
}

constexpr int phase_count(const Conv& g) { return g.windows[0].stride * g.windows[1].stride * g.windows[2].stride; }

/// Where the stride does not divide the kernel, some phases lack the first tap of the short window. A weight of zero
/// there would turn a NaN or an infinity from outside their window into NaN. So in float each phase is then a group
/// of its own, which reads padding at that tap.
template <class G>
constexpr bool groups_by_phase([[maybe_unused]] const G& g) {
  if constexpr (std::is_same_v<G, ConvTranspose>)
    for (const PlacedWindow& w : g.windows)
      if (w.kernel % w.stride != 0) return true;
  return false;
}

/// Its pixels are the cells, and its filters are [group][phase][filter]. Only its input side describes memory.
constexpr Conv as_convolution(const ConvTranspose& g, bool phases_are_groups = false) {
  Conv cells = static_cast<const Conv&>(g);
  for (int axis = 0; axis < 3; ++axis) {
    const PlacedWindow& w = g.windows[axis];
    const int taps = divide_up(w.kernel, w.stride);
    cells.windows[axis] = {taps, 1, w.dilation, (taps - 1) * w.dilation - divide_down(w.pad_before, w.stride)};
    cells.space[loop::depth + axis] = cell_count(g, axis);
  }
  cells.space[phases_are_groups ? loop::group : loop::channel] *= phase_count(g);
  return cells;
}

/// The weights of `as_convolution(g)`. Its window runs backwards, and has zeros where a phase has fewer taps.
inline std::vector<float> weights_by_phase(const ConvTranspose& g, const std::vector<float>& weights) {
  const Conv cells = as_convolution(g);
  const int lines = g.channels * g.space[loop::group];
  const int filters = g.space[loop::channel];
  std::vector<float> arranged(static_cast<std::size_t>(cells.taps() * g.channels * cells.filters()));
  const float* next = weights.data();
  for (int index = 0; index < g.taps(); ++index) {
    const Point tap = point_at(taps_of(g), index);
    int short_tap = 0;
    int phase = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int stride = g.windows[axis].stride;
      short_tap = (short_tap + 1) * cells.windows[axis].kernel - 1 - tap[loop::depth + axis] / stride;
      phase = phase * stride + tap[loop::depth + axis] % stride;
    }
    for (int line = 0; line < lines; ++line) {
      float* to = arranged.data() + ((short_tap * lines + line) * cells.space[loop::channel] + phase * filters);
      for (int filter = 0; filter < filters; ++filter) to[filter] = *next++;
    }
  }
  return arranged;
}

}  // namespace constshape::cuda::detail
