#pragma once

// How to declare a windowed layer to an engine that takes explicit pads and only rounds down, as TorchDown does.

#include <constshape/graph/node.hpp>
#include <constshape/padding/slide.hpp>

#include <cstdint>

namespace constshape {

/// What `explicit_pads` gives. The lists have an entry for each spatial axis, outermost first.
struct ExplicitPads {
  int rank = 0;                                             ///< How many spatial axes there are.
  std::int64_t before[detail::max_spatial_rank]{};          ///< The pad at the start.
  std::int64_t after[detail::max_spatial_rank]{};           ///< The pad at the end.
  std::int64_t output_padding[detail::max_spatial_rank]{};  ///< Of a transposed convolution.
  std::int64_t crop_after[detail::max_spatial_rank]{};      ///< Outputs to drop, if a user's policy stops early.
  bool count_include_pad = false;                           ///< Of an average.
  bool exact = true;  ///< If not, the size is right, but the values of some windows at the borders are not.
};

namespace detail {

constexpr bool is_average(const Node& node) { return is_pool(node) && node.pooling.average; }

/// A layer's window along one axis, between the extents of its input and its output.
struct Sweep {
  PlacedWindow window;
  std::int64_t input;
  std::int64_t output;
  bool transposed;
  std::int64_t extent;    ///< From the first tap to the last.
  std::int64_t overhang;  ///< How far the last window ends past the input. If transposed, how much is cropped there.

  constexpr std::int64_t empty_windows() const {
    return !transposed && window.pad_before < extent && overhang < extent && window.dilation <= input
               ? 0
               : count_empty(transposed, window, input, output);
  }
};

constexpr Sweep sweep_of(const GraphView& graph, const Node& node, int i) {
  const int position = facts(node.shape.layout()).first_spatial + i;
  const PlacedWindow& w = node.windows[i];
  const std::int64_t input = graph.input_shape(node)[position];
  const std::int64_t output = node.shape[position];
  const std::int64_t extent = std::int64_t{w.kernel - 1} * w.dilation + 1;
  const bool transposed = is_transposed(node);
  const std::int64_t end = ((transposed ? input : output) - 1) * w.stride + extent - w.pad_before;
  return {w, input, output, transposed, extent, end - (transposed ? output : input)};
}

constexpr bool has_empty_windows(const GraphView& graph, const Node& node) {
  for (int i = 0; i < facts(node.shape.layout()).spatial_rank; ++i)
    if (sweep_of(graph, node, i).empty_windows() > 0) return true;
  return false;
}

/// Whether some tap falls on a pad. What hangs over the end of the pad is not on it.
constexpr bool touches_pad(const Sweep& s) {
  if (s.window.pad_before > 0 || s.window.pad_after == 0 || s.overhang <= 0) return s.window.pad_before > 0;
  return count_unreached_outputs(s.window, s.output, s.input + s.window.pad_after) -
             count_unreached_outputs(s.window, s.output, s.input) <
         s.window.pad_after;
}

/// The node must be windowed. The pads that it has are kept wherever they serve.
constexpr ExplicitPads explicit_pads_of(const GraphView& graph, const Node& node) {
  ExplicitPads pads{.rank = facts(node.shape.layout()).spatial_rank};
  bool overhangs = false;
  bool padded = false;
  for (int i = 0; i < pads.rank; ++i) {
    const Sweep s = sweep_of(graph, node, i);
    const std::int64_t given = s.window.pad_after;
    const bool serves = given >= s.overhang && (s.transposed || given < s.overhang + s.window.stride);
    pads.before[i] = s.window.pad_before;
    pads.after[i] = serves ? given : larger(s.overhang, 0);
    (s.transposed ? pads.output_padding : pads.crop_after)[i] =
        (pads.after[i] - s.overhang) / (s.transposed ? 1 : s.window.stride);
    overhangs = overhangs || s.overhang > given;
    padded = padded || (node.pooling.counts_pad && touches_pad(s));
  }
  // The overhang becomes a pad, so an engine counts both of them or neither.
  pads.count_include_pad = node.pooling.counts_pad && !overhangs;
  if (is_average(node))
    pads.exact = !node.pooling.counts_pad || !overhangs || (!padded && !has_empty_windows(graph, node));
  else if (is_pool(node))  // Engines give minus infinity for the maximum of nothing.
    pads.exact = !is_finite(node.pooling.empty_max) || !has_empty_windows(graph, node);
  return pads;
}

}  // namespace detail
}  // namespace constshape
