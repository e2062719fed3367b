#pragma once

// An int8 convolution works on a patch of its output at a time. First it stages the inputs of that patch in scratch
// memory: as operands, channels last, and with the padding written out. So its inner loops know no borders or layouts.

#include <constshape/backends/cpu/vector.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// How the inputs of some neighbouring outputs are staged along one axis. Their windows share cells. Where that would
/// stage more cells that no tap reads than it saves, each tap has a part of its own.
struct StagedAxis {
  PlacedWindow window;
  int parts = window.kernel;
  int length = 1;                 ///< Of a part, in cells.
  int cell_step = window.stride;  ///< On the input.
  int output_step = 1;            ///< In cells.
  int tap_step = 1;               ///< In cells.

  constexpr StagedAxis(PlacedWindow placed, int outputs) : window(placed), length(outputs), tap_step(outputs) {
    const int step = common_divisor(window.stride, window.dilation);
    const std::int64_t span =
        (std::int64_t{outputs - 1} * window.stride + std::int64_t{window.kernel - 1} * window.dilation) / step + 1;
    if (window.kernel == 1 || span > std::int64_t{outputs} * window.kernel) return;
    parts = 1;
    length = static_cast<int>(span);
    cell_step = step;
    output_step = window.stride / step;
    tap_step = window.dilation / step;
  }

  CONSTSHAPE_DETAIL_INLINE constexpr int size() const { return parts * length; }

  /// The cells of one part, for `count` outputs from `first`.
  struct Cells {
    int count;
    int start;  ///< The first one's position on the input.
    int step;

    CONSTSHAPE_DETAIL_INLINE constexpr int position(int cell) const { return start + cell * step; }

    /// Those whose positions are from 0 up to `end`.
    CONSTSHAPE_DETAIL_INLINE constexpr Taps<int> before(int end) const {
      const Taps<int> cells = PlacedWindow{count, 1, step, -start}.taps_on_input(0, end);
      return {cells.first, cells.last < cells.first ? cells.first : cells.last};
    }
  };

  CONSTSHAPE_DETAIL_INLINE constexpr Cells cells(int part, int first, int count) const {
    const int beyond = parts > 1 ? 0 : (window.kernel - 1) * tap_step;
    return {(count - 1) * output_step + beyond + 1, window.position(first, part), cell_step};
  }

 private:
  static constexpr int common_divisor(int a, int b) {
    while (a % b != 0) a = std::exchange(b, a % b);
    return b;
  }
};

struct Patch {
  Point at;  ///< Its first output.
  int rows;
  int columns;
};

/// The largest patch, and how its inputs are staged: [tap along the depth][line][cell].
struct Staging {
  int rows;
  int columns;
  int planes;
  StagedAxis down;
  StagedAxis across;

  constexpr Staging(const Conv& g, PlacedWindow along_width, int patch_rows, int patch_columns)
      : rows(patch_rows),
        columns(patch_columns),
        planes(g.windows[0].kernel),
        down(g.windows[1], rows),
        across(along_width, columns) {}

  constexpr std::int64_t cells() const { return std::int64_t{planes} * down.size() * across.size(); }
};

/// Patches of at most about `pixels` pixels and `cells` cells. Rows are cut only if one is too much, and then at
/// multiples of `tile`.
constexpr Staging choose_staging(const Conv& g, PlacedWindow along_width, int pixels, std::int64_t cells, int tile) {
  const int height = g.space[loop::height];
  const int width = g.space[loop::width];
  auto tiles = static_cast<int>(larger(1, divide_up(smaller(width, pixels), tile)));
  while (tiles > 1 && Staging(g, along_width, 1, static_cast<int>(smaller(width, tiles * tile))).cells() > cells)
    tiles = divide_up(tiles, 2);
  if (tiles * tile < width) return {g, along_width, 1, tiles * tile};
  auto rows = static_cast<int>(larger(1, smaller(height, pixels / width)));
  while (rows > 1 && Staging(g, along_width, rows, width).cells() > cells) rows = divide_up(rows, 2);
  return {g, along_width, divide_up(height, divide_up(height, rows)), width};
}

/// How many patches lie along each loop. Each group has its own.
constexpr Point patch_counts(const Conv& g, const Staging& staging) {
  return {{g.space[loop::batch], g.space[loop::depth], divide_up(g.space[loop::height], staging.rows),
           divide_up(g.space[loop::width], staging.columns), g.space[loop::group], 1}};
}

template <const Conv& g, const Staging& staging>
CONSTSHAPE_DETAIL_INLINE Patch patch_at(int index) {
  // Where patches are all alike, their size is a constant.
  const auto piece = [](int start, int size, int end) {
    return end % size == 0 || size < end - start ? size : end - start;
  };
  constexpr Point counts = patch_counts(g, staging);
  Point at = point_at(counts, index);
  at[loop::height] *= staging.rows;
  at[loop::width] *= staging.columns;
  return {at, piece(at[loop::height], staging.rows, g.space[loop::height]),
          piece(at[loop::width], staging.columns, g.space[loop::width])};
}

/// Calls `visit(index, line, cells)` for each part of each staged line, in the order of memory. `index` is that of its
/// first cell, and `line` is the start of the input's row, or null on padding.
template <const Conv& g, const Staging& staging, class Visit>
CONSTSHAPE_DETAIL_INLINE void for_each_part(const std::int8_t* input, const Patch& patch, const Visit& visit) {
  constexpr StagedAxis down = staging.down;
  constexpr StagedAxis across = staging.across;
  Point from = patch.at;
  from[loop::width] = 0;
  for (int plane = 0; plane < staging.planes; ++plane) {
    const int z = from[loop::depth] = g.windows[0].position(patch.at[loop::depth], plane);
    for (int band = 0; band < down.parts; ++band) {
      const StagedAxis::Cells lines = down.cells(band, patch.at[loop::height], patch.rows);
      for (int line = 0; line < lines.count; ++line) {
        const int y = from[loop::height] = lines.position(line);
        const bool on_input = z >= 0 && z < g.input[0] && y >= 0 && y < g.input[1];
        const std::ptrdiff_t start = (std::ptrdiff_t{plane} * down.size() + band * down.length + line) * across.size();
        for (int part = 0; part < across.parts; ++part)
          visit(start + part * across.length, on_input ? input + dot(from, g.a) : nullptr,
                across.cells(part, staging.columns < g.space[loop::width] ? patch.at[loop::width] : 0, patch.columns));
      }
    }
  }
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
