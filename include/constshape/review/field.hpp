#pragma once

// How far the cells of a tensor reach on an input, along one axis, as if every tensor went on past its borders.

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/shape/shape_value.hpp>

#include <cstdint>

namespace constshape::detail {

/// Cell `o` depends on no input outside `o * stride + low` to `o * stride + high`. After an upsampling the cells
/// differ, in a pattern that repeats, and a table has the reach of each cell of one period.
struct Field {
  bool depends = false;
  bool exact = true;
  int position = -1;  ///< Of the axis in this tensor. With -1, all cells have one field and the stride is 0.
  double stride = 0;
  double low = 0;
  double high = 0;
  double centre = 0;  ///< Like `low`, for the mean of the cells' centres.
  int period = 1;
  int table = 0;
  std::int64_t shift = 0;  ///< The stride of a whole period, if there is a table.
};

constexpr double as_double(std::int64_t number) { return static_cast<double>(number); }
constexpr double absolute(double a) { return a < 0 ? -a : a; }

/// Rounds up, but not for the error of earlier arithmetic.
constexpr std::int64_t ceiling(double value) {
  const auto whole = static_cast<std::int64_t>(value - 1e-6);
  return whole + (value - 1e-6 > as_double(whole) ? 1 : 0);
}

/// The arithmetic of fields. Its work does not grow with the input: where a table would be long, it keeps the bounds.
class FieldTables {
 public:
  constexpr explicit FieldTables(std::int64_t input_extent) : whole_{0, input_extent - 1} {}

  /// For an exact field.
  constexpr Cells reach(const Field& f, std::int64_t cell) const {
    if (f.period == 1)
      return {ceiling(as_double(cell) * f.stride + f.low), ceiling(as_double(cell) * f.stride + f.high)};
    const std::int64_t periods = divide_down(cell, f.period);
    const Cells& phase = tables_[f.table + static_cast<int>(cell - periods * f.period)];
    return {phase.first + periods * f.shift, phase.last + periods * f.shift};
  }

  /// The field of all `extent` cells together.
  constexpr Field collapse(const Field& f, std::int64_t extent, bool exact) const {
    const double end = as_double(extent - 1) * f.stride;
    if (absolute(end) > farthest) return fixed(whole_, false);
    if (f.period > 1) return fixed(reach_of_run(f, {0, extent - 1}), exact);
    return fixed({ceiling(f.low + (end < 0 ? end : 0)), -ceiling(-f.high - (end > 0 ? end : 0))}, exact && f.exact);
  }

  constexpr Field slide(const Field& f, const AxisMap& map) {
    const std::int64_t spread = (map.taps - 1) * map.spacing;
    const double step = f.stride / as_double(map.period);
    const double from = step * as_double(map.first + (spread < 0 ? spread : 0) - map.period + 1);
    const double to = step * as_double(map.last + (spread > 0 ? spread : 0));
    Field next{true,
               f.exact,
               map.position,
               step * as_double(map.advance),
               f.low + (step < 0 ? to : from),
               f.high + (step < 0 ? from : to)};
    if (absolute(next.stride) + absolute(next.low) + absolute(next.high) > farthest) return fixed(whole_, false);
    next.centre = (next.low + next.high) / 2;
    if (!f.exact || (f.period == 1 && map.period == 1)) return next;

    const std::int64_t cycle = map.period * f.period;
    const std::int64_t common = common_divisor(map.advance, cycle);
    const std::int64_t width = smaller((map.last - map.first) / map.period + 2, 2 * f.period);
    next.exact = afford(cycle / common, map.taps * width);
    if (!next.exact) return next;
    for (std::int64_t cell = 0; cell < cycle / common; ++cell) {
      Cells all;
      for (std::int64_t tap = 0; tap < map.taps; ++tap) all = hull(all, reach_of_run(f, map.reads(cell, tap)));
      tables_.push_back(all);
    }
    return from_table(map.position, cycle / common, map.advance / common * shift_of(f, f.period));
  }

  /// Where two branches meet, in a tensor of this shape.
  constexpr Field merge(const Field& a, const Field& b, const ShapeValue& shape) {
    if (!a.depends || !b.depends) return a.depends ? a : b;
    const bool parallel = a.position == b.position && absolute(a.stride - b.stride) <= 1e-12 * absolute(a.stride);
    if (!parallel && (a.position != b.position || shape[a.position] == 1)) return merge_whole(a, b, shape);
    const double drift = parallel ? 0 : (b.stride - a.stride) * as_double(shape[a.position] - 1);
    if (absolute(drift) > farthest) return fixed(whole_, false);
    const double low = b.low + (drift < 0 ? drift : 0);
    const double high = b.high + (drift > 0 ? drift : 0);
    Field both{true,     parallel && a.exact && b.exact, a.position,
               a.stride, low < a.low ? low : a.low,      high > a.high ? high : a.high};
    both.centre = (both.low + both.high) / 2;
    if (!both.exact || (a.period == 1 && b.period == 1)) return both;

    const std::int64_t period = a.period / common_divisor(a.period, b.period) * b.period;
    both.exact = afford(period, 2);
    if (!both.exact) return both;
    for (std::int64_t cell = 0; cell < period; ++cell) tables_.push_back(hull(reach(a, cell), reach(b, cell)));
    return from_table(a.position, period, shift_of(a, period));
  }

 private:
  /// Keeps whole numbers exact in a double, and a period's worth of them within 64 bits.
  static constexpr double farthest = 0x1p48;
  static constexpr std::int64_t longest_period = 256;

  static constexpr Field fixed(const Cells& cells, bool exact) {
    return {cells.first <= cells.last, exact, -1, 0, as_double(cells.first), as_double(cells.last)};
  }

  static constexpr std::int64_t shift_of(const Field& f, std::int64_t cells) {
    return cells / f.period * (f.period == 1 ? ceiling(f.stride) : f.shift);
  }

  /// Keeps one evaluation within the steps that clang allows.
  constexpr bool afford(std::int64_t period, std::int64_t lookups) {
    if (period > longest_period || period * lookups > lookups_left_) return false;
    lookups_left_ -= period * lookups;
    return true;
  }

  /// The first and the last period of a run hold its ends.
  constexpr Cells reach_of_run(const Field& f, const Cells& run) const {
    Cells all;
    for (std::int64_t cell = run.first; cell <= run.last; ++cell) {
      if (cell == run.first + f.period) cell = larger(cell, run.last + 1 - f.period);
      all = hull(all, reach(f, cell));
    }
    return all;
  }

  /// The table is the last `period` entries.
  constexpr Field from_table(int position, std::int64_t period, std::int64_t shift) const {
    const int count = static_cast<int>(period);
    Field f{false, true, position, as_double(shift) / as_double(period), 0, 0, 0, count, tables_.size() - count, shift};
    int filled = 0;
    for (int cell = 0; cell < count; ++cell) {
      const Cells& cells = tables_[f.table + cell];
      if (cells.first > cells.last) continue;
      const double low = as_double(cells.first) - cell * f.stride;
      const double high = as_double(cells.last) - cell * f.stride;
      f.low = filled == 0 || low < f.low ? low : f.low;
      f.high = filled == 0 || high > f.high ? high : f.high;
      f.centre += ((low + high) / 2 - f.centre) / ++filled;
    }
    f.depends = filled > 0;
    return f;
  }

  /// For branches with no stride in common. That is exact for one cell, and if a global branch covers the other.
  constexpr Field merge_whole(const Field& a, const Field& b, const ShapeValue& shape) const {
    const auto extent = [&](const Field& f) { return f.position < 0 ? 1 : shape[f.position]; };
    const Field x = collapse(a, extent(a), true);
    const Field y = collapse(b, extent(b), true);
    const auto ends = [](const Field& f) { return Cells{ceiling(f.low), ceiling(f.high)}; };
    const Cells all = hull(ends(x), ends(y));
    const auto covers = [&](const Field& f) { return ends(f).first == all.first && ends(f).last == all.last; };
    const bool uniform = (extent(a) == 1 && (extent(b) == 1 || covers(x))) || (extent(b) == 1 && covers(y));
    return fixed(all, uniform && x.exact && y.exact);
  }

  Cells whole_;
  List<Cells> tables_;
  std::int64_t lookups_left_ = 16'000;
};

}  // namespace constshape::detail
