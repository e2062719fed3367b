#pragma once

// One row of a picture of windows: what a policy makes of an axis, before any of it is drawn.

#include <constshape/padding/slide.hpp>
#include <constshape/report/text.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace constshape::detail {

enum class CellKind : std::uint8_t { outside, read, dropped, pad, overhang };

/// A transposed convolution is the same picture with the roles exchanged: a cell is an output, and a window an input.
struct WindowRow {
  std::string label{};
  bool transposed = false;
  PlacedWindow window{};
  std::int64_t cells = 0;
  std::int64_t windows = 0;
  std::string refusal{};  ///< Why there is no output; else empty. The one window is then that which does not fit.

  std::int64_t extent() const { return std::int64_t{window.kernel - 1} * window.dilation + 1; }
  std::int64_t start(std::int64_t index) const { return window.position(index, std::int64_t{0}); }
  std::int64_t padded_end() const { return cells + window.pad_after; }
  std::int64_t windows_end() const { return windows == 0 ? 0 : start(windows - 1) + extent(); }
  bool is_empty(std::int64_t index) const { return window.taps_on_input(index, cells).count() < 1; }

  bool has_tap(std::int64_t index, std::int64_t cell) const {
    const std::int64_t offset = cell - start(index);
    return offset >= 0 && offset < extent() && offset % window.dilation == 0;
  }

  /// Tries the taps or the windows, whichever ends sooner: either can be many millions.
  bool is_reached(std::int64_t cell) const {
    if (window.kernel <= window.dilation) {
      for (std::int64_t tap = 0; tap < window.kernel; ++tap)
        if (window.source(cell, tap, windows) >= 0) return true;
      return false;
    }
    const std::int64_t last = std::min(windows - 1, (cell + window.pad_before) / window.stride);
    for (std::int64_t index = last; index >= 0 && index > last - window.dilation; --index)
      if (has_tap(index, cell)) return true;
    return false;
  }

  CellKind kind(std::int64_t cell) const {
    if (cell < start(0) || cell >= std::max(padded_end(), windows_end())) return CellKind::outside;
    if (cell >= padded_end()) return CellKind::overhang;
    if (cell < 0 || cell >= cells) return CellKind::pad;
    return !refusal.empty() || is_reached(cell) ? CellKind::read : CellKind::dropped;
  }

  std::string outcome() const { return refusal.empty() ? counted(transposed ? cells : windows, "output") : "refused"; }

  std::string pads() const {
    if (!refusal.empty() || (window.pad_before == 0 && window.pad_after == 0)) return {};
    return (transposed ? "crops " : "pads ") + grouped(window.pad_before) + "+" + grouped(window.pad_after);
  }

  /// What deserves a second look.
  std::vector<std::string> remarks() const {
    if (!refusal.empty()) return {refusal};
    std::vector<std::string> found;
    if (const std::int64_t dropped = count_unreached_outputs(window, windows, cells); dropped > 0)
      found.push_back(transposed ? counted(dropped, "output") + " unreached" : counted(dropped, "cell") + " dropped");
    if (windows_end() > padded_end()) found.push_back("overhang of " + grouped(windows_end() - padded_end()));
    if (const std::int64_t empty = count_empty_windows(window, cells, windows); empty > 0)
      found.push_back(transposed ? counted(empty, "input") + " cropped away" : counted(empty, "empty window"));
    return found;
  }
};

inline WindowRow window_row(std::string label, bool transposed, const PlacedWindow& window, std::int64_t input,
                            std::int64_t output) {
  return {std::move(label), transposed, window, transposed ? output : input, transposed ? input : output};
}

/// A policy that chooses its own pads is not given the window's, so that one picture can show both sorts.
inline WindowRow window_row(const AnyPolicy& policy, WindowOp op, Window window) {
  if (!policy.takes_pads) window.pad_before = window.pad_after = 0;
  const bool transposed = op == WindowOp::conv_transpose;
  const Placed placed = place(policy, op, window);
  WindowRow row{.label = std::string(policy.name), .transposed = transposed};
  if (placed.fault == FaultKind::none && (transposed ? 1 : placed.window.stride) <= overflowed / 4 * 3 / placed.output)
    return window_row(row.label, transposed, placed.window, window.input, placed.output);

  if (placed.fault == FaultKind::none || placed.fault == FaultKind::overflow) {
    row.refusal = "a number is too large";
  } else if (placed.fault != FaultKind::window_too_large) {
    row.refusal = "a number is out of range";
  } else if (transposed || window.span() >= 0) {
    row.refusal = "it leaves no output";
  } else {
    const PlacedWindow misfit{static_cast<int>(window.kernel), static_cast<int>(window.stride),
                              static_cast<int>(window.dilation), static_cast<int>(window.pad_before),
                              static_cast<int>(window.pad_after)};
    row = window_row(row.label, false, misfit, window.input, 1);
    row.refusal = "the window does not fit";
  }
  return row;
}

}  // namespace constshape::detail
