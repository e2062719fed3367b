#pragma once

// Draws rows of windows one above the other, with their cells in line.

#include <constshape/report/markup.hpp>
#include <constshape/report/ruler.hpp>
#include <constshape/report/theme.hpp>
#include <constshape/report/window_row.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace constshape::detail {

inline constexpr std::string_view window_rules = R"(
.windows .paper{fill:$paper}.windows .rule{stroke:$rule}
.windows .read{fill:$blue-tint;stroke:$blue}
.windows .pad{fill:$amber-tint;stroke:$amber;stroke-dasharray:4 2}
.windows .overhang{fill:none;stroke:$red;stroke-dasharray:1.5 2.5}
.windows .dropped{fill:$panel;stroke:$wire}.windows .strike{stroke:$red;stroke-opacity:.55}
.windows .window{fill:$green-tint;stroke:$green}.windows .tap{stroke:$green}
.windows .empty .window{fill:$red-tint;stroke:$red}.windows .empty .tap{stroke:$red}
.windows .tap{stroke-width:5;stroke-linecap:round}
)";

class WindowPicture {
 public:
  explicit WindowPicture(std::vector<WindowRow> rows) : rows_(std::move(rows)), ruler_(boundaries(rows_)) {
    for (const WindowRow& row : rows_) {
      for (const std::string& text : {shortened(row.label, label_columns), row.outcome(), row.pads()})
        left_ = std::max(left_, 2 * margin + text_width(display_width(text)));
      for (const std::string& text : row.remarks()) right_ = std::max(right_, text_width(display_width(text)));
    }
  }

  /// `style` is empty inside a page that has the rules already.
  Markup draw(const std::string& heading, const Markup& style = {}) const {
    int legend_width = 0;
    const Markup key = legend(legend_width);
    const int width = std::max({left_ + ruler_.width() + right_ + 2 * margin, legend_width + margin,
                                text_width(display_width(heading)) + 2 * margin});
    Markup body = line(svg_text("bold", margin, 26, heading)) + key;
    int y = 66;
    for (const WindowRow& row : rows_) {
      body += svg_path("rule", path_step('M', {margin, y}) + path_step('H', {width - margin}));
      body += line(tag("g", {{"class", "row"}}, draw_row(row, y + 12)));
      y += std::max(68, 24 + cell_height + lanes(row) * lane_height);
    }
    return svg("windows", width, y + 4, heading, style + line(svg_rect("paper", {0, 0, width, y + 4}, 6)) + body);
  }

 private:
  static constexpr int margin = 16;
  static constexpr int cell_height = 22;
  static constexpr int lane_height = 14;
  static constexpr int most_lanes = 8;
  static constexpr int label_columns = 32;
  static constexpr const char* cell_styles[] = {"", "read", "dropped", "pad", "overhang"};  // By CellKind.

  static std::vector<std::int64_t> boundaries(const std::vector<WindowRow>& rows) {
    std::vector<std::int64_t> found{0};
    for (const WindowRow& row : rows)
      found.insert(found.end(), {row.start(0), row.cells, row.padded_end(), row.windows_end()});
    return found;
  }

  /// Windows that overlap go in different lanes.
  static std::int64_t overlapping(const WindowRow& row) {
    return std::min(row.windows, divide_up(row.extent(), row.window.stride));
  }
  static int lanes(const WindowRow& row) { return static_cast<int>(smaller(overlapping(row), most_lanes)); }

  static Markup draw_cell(CellKind kind, const Rectangle& r) {
    Markup drawn = svg_rect(cell_styles[static_cast<int>(kind)], r, 3);
    if (kind == CellKind::dropped)
      drawn += svg_path("strike", path_step('M', {r.x, r.y + r.height}) + path_step('l', {r.width, -r.height}));
    return drawn;
  }

  Markup legend(int& x) const {
    const bool transposed = !rows_.empty() && rows_[0].transposed;
    Markup key;
    x = margin;
    const auto entry = [&](const Markup& sample, std::string_view text) {
      key += sample + svg_text("faint", x + 22, 51, text);
      x += 38 + text_width(display_width(text));
    };
    entry(draw_cell(CellKind::read, {x, 40, 16, 14}), transposed ? "output" : "input");
    entry(draw_cell(CellKind::pad, {x, 40, 16, 14}), transposed ? "cropped" : "pad");
    if (!transposed) entry(draw_cell(CellKind::overhang, {x, 40, 16, 14}), "overhang");
    entry(draw_cell(CellKind::dropped, {x, 40, 16, 14}), transposed ? "unreached" : "dropped");
    entry(svg_rect("window", {x, 42, 16, 10}, 5) + svg_path("tap", path_step('M', {x + 8, 47}) + "h0"),
          transposed ? "an input and its taps" : "a window and its taps");
    return line(tag("g", {{"class", "legend"}}, key));
  }

  Markup draw_row(const WindowRow& row, int y) const {
    Markup drawn = svg_text("bold", margin, y + 12, shortened(row.label, label_columns));
    drawn += svg_text(row.refusal.empty() ? "" : "alarm", margin, y + 28, row.outcome());
    if (!row.pads().empty()) drawn += svg_text("faint", margin, y + 44, row.pads());
    if (row.cells > 0) drawn += draw_cells(row, y) + draw_windows(row, y + cell_height + 5) + draw_gaps(row, y);
    const int x = row.cells > 0 ? left_ + ruler_.width() + margin : left_;
    for (int baseline = y + 15; const std::string& remark : row.remarks()) {
      drawn += svg_text(row.refusal.empty() ? "faint" : "alarm", x, baseline, remark);
      baseline += 16;
    }
    return drawn;
  }

  Markup draw_cells(const WindowRow& row, int y) const {
    Markup drawn;
    for (const Ruler::Stretch& stretch : ruler_.stretches()) {
      for (std::int64_t cell = stretch.first; cell < stretch.end; ++cell) {
        const CellKind kind = row.kind(cell);
        if (kind == CellKind::outside) continue;
        drawn += draw_cell(kind, {left_ + ruler_.left(cell) + 2, y, ruler_.cell_width() - 4, cell_height});
        if (cell >= 0 && cell < row.cells)
          drawn += svg_text("small middle", centre(cell), y + 15, std::to_string(cell));
      }
    }
    return drawn;
  }

  /// Those with an end in sight. If too many overlap, only the first and the last few.
  Markup draw_windows(const WindowRow& row, int y) const {
    Markup drawn;
    if (overlapping(row) > most_lanes) {
      for (int lane = 0; lane < most_lanes; ++lane) {
        const int top = y + lane * lane_height;
        if (lane == most_lanes / 2)
          drawn += svg_text("small faint", margin, top + 9, grouped(row.windows - most_lanes + 1) + " not drawn");
        else
          drawn += draw_window(row, lane < most_lanes / 2 ? lane : row.windows - most_lanes + lane, top);
      }
      return drawn;
    }
    std::int64_t index = 0;
    for (const Ruler::Stretch& stretch : ruler_.stretches()) {
      index = std::max(index, divide_up(stretch.first - row.start(0) - row.extent() + 1, row.window.stride));
      for (; index < row.windows && row.start(index) < stretch.end; ++index)
        drawn += draw_window(row, index, y + static_cast<int>(index % lanes(row)) * lane_height);
    }
    return drawn;
  }

  Markup draw_window(const WindowRow& row, std::int64_t index, int y) const {
    const int from = ruler_.left(row.start(index)) + 4;
    const int to = ruler_.right(row.start(index) + row.extent() - 1) - 4;
    std::string taps;
    for (const Ruler::Stretch& stretch : ruler_.stretches())
      for (std::int64_t cell = stretch.first; cell < stretch.end; ++cell)
        if (row.has_tap(index, cell)) taps += path_step('M', {centre(cell), y + 5}) + "h0";
    return tag("g", {{"class", !row.refusal.empty() || row.is_empty(index) ? "empty" : ""}},
               tooltip(row.refusal.empty() ? (row.transposed ? "input " : "output ") + std::to_string(index) : "") +
                   svg_rect("window", {left_ + from, y, std::max(0, to - from), 10}, 5) + svg_path("tap", taps));
  }

  Markup draw_gaps(const WindowRow& row, int y) const {
    Markup drawn;
    for (const Ruler::Stretch& stretch : ruler_.stretches()) {
      if (stretch.x == 0 || row.kind(stretch.first - 1) == CellKind::outside) continue;
      const int x = left_ + stretch.x - Ruler::gap_width;
      drawn += svg_rect("paper", {x + 3, y, Ruler::gap_width - 6, cell_height + 5 + lanes(row) * lane_height});
      drawn += svg_text("faint middle", x + Ruler::gap_width / 2, y + 15, "\u00b7\u00b7\u00b7");
    }
    return drawn;
  }

  int centre(std::int64_t cell) const { return left_ + ruler_.left(cell) + ruler_.cell_width() / 2; }

  std::vector<WindowRow> rows_;
  Ruler ruler_;
  int left_ = 0;   ///< Where the cells start.
  int right_ = 0;  ///< The width of the remarks.
};

}  // namespace constshape::detail
