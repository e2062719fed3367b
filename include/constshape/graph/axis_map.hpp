#pragma once

// Which cells of its input each cell of a layer's output reads, along one axis. A cell is a position on that axis,
// with all that lies along the others. Receptive fields follow these maps forwards, and unread input backwards.

#include <constshape/primitives/functions.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

/// The cells from `first` to `last`. There are none if `first` is the greater.
struct Cells {
  std::int64_t first = 0;
  std::int64_t last = -1;
};

constexpr Cells hull(const Cells& a, const Cells& b) {
  return a.first > a.last ? b : (b.first > b.last ? a : Cells{smaller(a.first, b.first), larger(a.last, b.last)});
}

constexpr std::int64_t absolute(std::int64_t a) { return a < 0 ? -a : a; }

constexpr std::int64_t common_divisor(std::int64_t a, std::int64_t b) {
  while (b != 0) {
    const std::int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return absolute(a);
}

/// The input moves on by `advance` cells for every `period` of the output. Cells outside the input are padding.
struct AxisMap {
  enum class Kind : std::uint8_t {
    same,     ///< Each cell reads the one at its own place, if the input has one.
    sliding,  ///< As `reads` says.
    mixing,   ///< Each cell reads them all.
    unknown,  ///< Each cell may read any.
  };

  Kind kind = Kind::unknown;
  int position = -1;  ///< Of the axis in the output, for the first two kinds.
  std::int64_t advance = 1;
  std::int64_t period = 1;
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t taps = 1;  ///< A dilated window has one for each of its own; any other is one wide tap.
  std::int64_t spacing = 0;
  PadMode border = PadMode::constant;  ///< Which cells, if any, stand for those past a border.

  constexpr Cells reads(std::int64_t cell, std::int64_t tap) const {
    const std::int64_t start = cell * advance + tap * spacing;
    return {divide_down(start + first, period), divide_down(start + last, period)};
  }

  /// Whether neighbouring cells leave nothing out between what one tap of theirs reads.
  constexpr bool gapless() const { return absolute(advance) <= last - first + period; }
};

constexpr AxisMap same_cell(int position) { return {AxisMap::Kind::same, position}; }

constexpr AxisMap sliding(int position, std::int64_t advance, std::int64_t period, std::int64_t first,
                          std::int64_t last) {
  if (advance == period && first == 0 && last == 0) return {AxisMap::Kind::same, position};
  if (period == 1) return {AxisMap::Kind::sliding, position, advance, 1, first, last};
  const std::int64_t common = common_divisor(advance, period);
  return {AxisMap::Kind::sliding,   position, advance / common, period / common, divide_down(first, common),
          divide_down(last, common)};
}

}  // namespace constshape::detail
