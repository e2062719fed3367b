#pragma once

// Draws the arena over time: how many bytes are live at each step, and where in the arena they lie.

#include <constshape/plan/schedule.hpp>
#include <constshape/plan/tight_arena.hpp>
#include <constshape/report/analysis.hpp>
#include <constshape/report/markup.hpp>
#include <constshape/report/theme.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace constshape::detail {

inline constexpr std::string_view arena_rules = R"(
.arena .grid{stroke:$rule}.arena .limit{stroke:$ink;stroke-dasharray:5 4}
.arena rect{fill-opacity:.7}.arena .live{fill:$blue;fill-opacity:.35}.arena .peak{fill:$blue;fill-opacity:1}
.arena .live:hover{fill-opacity:.7}
)";

class ArenaPicture {
 public:
  explicit ArenaPicture(const Analysis& analysis) : analysis_(analysis), costs_(analysis.costs) {}

  Markup live() const {
    Markup drawn = frame();
    for (int step = 0; step < steps(); ++step) {
      const bool is_peak = costs_.live[step] == costs_.total.peak_bytes && head(step).index == costs_.total.peak.index;
      drawn += line(svg_rect(is_peak ? "peak" : "live", span(step, step, 0, costs_.live[step]), 0,
                             label(head(step)) + ": " + counted(costs_.live[step], "byte") + " live"));
    }
    return svg("arena", width, height, "The bytes that are live at each step", drawn);
  }

  Markup map() const {
    const Schedule schedule(analysis_.graph);
    const Arena arena = tight_arena(analysis_.graph, timetable(schedule));
    Markup drawn = frame();
    Markup names;
    for (int b = 0; b < schedule.blocks.size(); ++b) {
      const Lifetime& block = schedule.blocks[b];
      const LayerFacts& writer = block.first < 0 ? costs_.layers[b] : head(block.first + 1);
      const Rectangle r = span(block.first + 1, std::min(block.last + 1, steps() - 1), arena.offsets[b], block.bytes);
      drawn += line(svg_rect(family(analysis_.graph[writer.index]), r, 0,
                             label(writer) + ": " + counted(block.bytes, "byte") + " at " + grouped(arena.offsets[b])));
      const int columns = (r.width - 6) / 6;
      if (r.height >= 14 && columns >= std::min(12, display_width(label(writer))))
        names += svg_text("small middle", r.x + r.width / 2, r.y + r.height / 2 + 4, shortened(label(writer), columns));
    }
    return svg("arena", width, height, "Where each tensor lies in the arena, and for how long", drawn + names);
  }

 private:
  static constexpr int width = 1200;
  static constexpr int height = 236;
  static constexpr Rectangle plot{64, 22, width - 64, 190};

  int steps() const { return costs_.live.size(); }
  const LayerFacts& head(int step) const { return costs_.layers[costs_.live_layer[step]]; }
  int x_of(int step) const { return plot.x + static_cast<int>(plot.width * fraction(step, steps())); }

  int y_of(std::int64_t bytes) const {
    return plot.y + plot.height - static_cast<int>(plot.height * fraction(bytes, costs_.total.arena_bytes));
  }

  /// Never too small to see.
  Rectangle span(int first, int last, std::int64_t offset, std::int64_t bytes) const {
    const int across = x_of(last + 1) - x_of(first);
    const int tall = std::max(1, y_of(offset) - y_of(offset + bytes));
    return {x_of(first), y_of(offset) - tall, across > 4 ? across - 2 : std::max(1, across), tall};
  }

  /// Round sizes up the side, the arena's own at the top, and as many layers along the foot as fit.
  Markup frame() const {
    const std::int64_t arena = costs_.total.arena_bytes;
    const auto rule = [&](const char* style, std::int64_t bytes) {
      return svg_path(style, path_step('M', {plot.x, y_of(bytes)}) + path_step('H', {width}));
    };
    std::int64_t unit = 1;
    while (arena / unit > 4) unit *= 2;
    Markup drawn;
    for (std::int64_t bytes = 0; bytes <= arena; bytes += unit)
      drawn += rule("grid", bytes) + svg_text("small faint end", plot.x - 8, y_of(bytes) + 4, short_bytes(bytes));
    drawn += rule("limit", arena) + svg_text("small end", width, plot.y - 7, "arena " + short_bytes(arena));

    const int every = divide_up(steps(), 8);
    for (int step = 0; step + every <= steps(); step += every) {
      const int columns = (x_of(step + every) - x_of(step)) / 6 - 2;
      drawn += svg_path("grid", path_step('M', {x_of(step), y_of(0)}) + "v18");
      drawn += svg_text("small faint", x_of(step) + 4, y_of(0) + 16, shortened(label(head(step)), columns));
    }
    return line(drawn);
  }

  const Analysis& analysis_;
  const Costs& costs_;
};

}  // namespace constshape::detail
