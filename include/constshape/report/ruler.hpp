#pragma once

// Places the cells of an axis across a picture. Of a long axis it keeps only those near the places that matter.

#include <constshape/report/text.hpp>
#include <constshape/report/theme.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace constshape::detail {

class Ruler {
 public:
  static constexpr int gap_width = 32;

  /// The cells from `first` up to `end`, drawn from `x` on. A gap stands for those between two stretches.
  struct Stretch {
    std::int64_t first;
    std::int64_t end;
    int x;
  };

  /// The axis runs from the least of the boundaries to the greatest. There must be one.
  explicit Ruler(std::vector<std::int64_t> boundaries) {
    constexpr std::int64_t most_drawn_whole = 24;
    constexpr std::int64_t fewest_left_out = 3;
    std::sort(boundaries.begin(), boundaries.end());
    const std::int64_t low = boundaries.front();
    const std::int64_t high = boundaries.back();
    const std::int64_t margin = high - low <= most_drawn_whole ? most_drawn_whole : 6;
    cell_width_ = std::max(28, 8 + 6 * display_width(std::to_string(high)));
    stretches_.push_back({low, low, 0});
    for (const std::int64_t boundary : boundaries) {
      if (boundary - margin >= stretches_.back().end + fewest_left_out)
        stretches_.push_back({boundary - margin, boundary, width() + gap_width});
      stretches_.back().end = std::min(high, boundary + margin);
    }
  }

  const std::vector<Stretch>& stretches() const { return stretches_; }
  int cell_width() const { return cell_width_; }
  int width() const { return x_of(stretches_.back(), stretches_.back().end); }

  /// Where a cell starts and ends. For one that is left out, both are the middle of its gap.
  int left(std::int64_t cell) const { return edge(cell, 0); }
  int right(std::int64_t cell) const { return edge(cell, 1); }

 private:
  int x_of(const Stretch& stretch, std::int64_t cell) const {
    return stretch.x + static_cast<int>(cell - stretch.first) * cell_width_;
  }

  int edge(std::int64_t cell, int side) const {
    for (const Stretch& stretch : stretches_)
      if (cell < stretch.end) return cell < stretch.first ? stretch.x - gap_width / 2 : x_of(stretch, cell + side);
    return width();
  }

  std::vector<Stretch> stretches_;
  int cell_width_ = 0;
};

}  // namespace constshape::detail
