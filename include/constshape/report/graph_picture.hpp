#pragma once

// Draws a graph: a box for each layer with its shape, and the wires between them.

#include <constshape/report/analysis.hpp>
#include <constshape/report/graph_layout.hpp>
#include <constshape/report/markup.hpp>
#include <constshape/report/theme.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

inline constexpr std::string_view graph_rules = R"(
svg .source{fill:$paper;stroke:$ink}svg .weighted{fill:$blue-tint;stroke:$blue}
svg .sampling{fill:$green-tint;stroke:$green}svg .joining{fill:$violet-tint;stroke:$violet}
svg .plain{fill:$panel;stroke:$wire}
.graph .wire{fill:none;stroke:$wire;stroke-width:1.5}.graph .arrow{fill:$wire}
.graph .warning{fill:$red}.graph .note{fill:$amber}.graph .badge{fill:$paper}
.graph a:hover rect,.graph a:target rect{stroke-width:2.5}
)";

class GraphPicture {
 public:
  explicit GraphPicture(const Analysis& analysis)
      : analysis_(analysis), columns_(columns_needed(analysis)), layout_(analysis.graph, box_width()) {}

  Markup draw() const {
    Markup wires;
    Markup boxes;
    for (const Box& box : layout_.boxes()) {
      wires += draw_wires(box);
      boxes += line(draw_box(box));
    }
    // A wide graph shrinks to fit the page, but only while it can be read.
    const int width = layout_.width() + 2 * margin;
    return tag("div", {{"class", "fitted"}, {"style", "min-width:" + std::to_string(width / 3 * 2) + "px"}},
               svg("graph", width, top(layout_.ranks()) - rank_gap + margin + 4, "The layers and their shapes",
                   wires + boxes));
  }

 private:
  using Box = GraphLayout::Box;

  static constexpr int margin = 12;
  static constexpr int box_height = 54;
  static constexpr int rank_gap = 30;
  static constexpr int arrow = 6;

  static int columns_needed(const Analysis& analysis) {
    int columns = 22;
    for (const LayerFacts& layer : analysis.costs.layers)
      columns = std::max({columns, std::min(28, display_width(shown(layer.name))), display_width(tensor_text(layer))});
    return std::min(columns, 40);
  }

  int box_width() const { return (text_width(columns_) + 20) / 2 * 2; }
  static int top(int rank) { return margin + rank * (box_height + rank_gap); }
  int centre(std::size_t track) const { return margin + layout_.centre(track); }

  /// From the foot of one rank to the top of the next, less the room for an arrow.
  static std::string bend(int from, int to, int rank) {
    const int start = top(rank) - rank_gap;
    const int end = top(rank) - arrow;
    return from == to ? path_step('V', {end}) : path_step('C', {from, end - 4, to, start + 4, to, end});
  }

  /// Those that lead to the box. They enter in the order in which they arrive, so that they do not cross.
  Markup draw_wires(const Box& box) const {
    const auto arrival = [&](std::size_t index) {
      const Box& source = layout_.boxes()[index];
      return centre(source.rank + 1 < box.rank ? source.wire : source.track);
    };
    std::vector<std::size_t> sources = box.sources;
    std::sort(sources.begin(), sources.end(), [&](std::size_t a, std::size_t b) { return arrival(a) < arrival(b); });
    const int count = static_cast<int>(sources.size());
    const int spread = std::min(box_width() / 2 - 12, 24 * (count - 1));
    const auto along = [&](int i) { return count == 1 ? 0 : spread * i / (count - 1); };
    int first_port = centre(box.track) - spread / 2;
    for (int i = 0; i < count; ++i)  // A wire from straight above stays straight.
      if (arrival(sources[static_cast<std::size_t>(i)]) == centre(box.track)) first_port = centre(box.track) - along(i);
    Markup drawn;
    for (int i = 0; const std::size_t index : sources) {
      const Box& source = layout_.boxes()[index];
      const int port = first_port + along(i++);
      std::string steps = path_step('M', {centre(source.track), top(source.rank) + box_height});
      if (source.rank + 1 < box.rank)
        steps +=
            bend(centre(source.track), arrival(index), source.rank + 1) + path_step('V', {top(box.rank) - rank_gap});
      drawn += svg_path("wire", steps + bend(arrival(index), port, box.rank));
      drawn += svg_path("arrow", path_step('M', {port, top(box.rank)}) + path_step('l', {-4, -arrow - 1}) + "h8z");
    }
    return drawn;
  }

  /// "conv 3x3 s2, bn, relu"
  std::string work_text(const Box& box) const {
    std::string text;
    for (const int id : box.nodes) {
      const LayerFacts& layer = analysis_.costs.layers[id];
      join(text, ", ", layer.sort == "batch_norm" && box.nodes.size() > 1 ? "bn" : layer.sort);
      join(text, " ", window_text(layer));
    }
    return text;
  }

  std::string details(const LayerFacts& layer) const {
    std::string text = label(layer) + ": " + std::string(layer.sort);
    for (const std::string& part : {window_text(layer), padding_text(layer), tensor_text(layer),
                                    layer.macs == 0 ? "" : counted(layer.macs, "MAC"), place_text(layer.where)})
      join(text, " \u00b7 ", part);
    return text;
  }

  Markup draw_box(const Box& box) const {
    const LayerFacts& head = analysis_.costs.layers[box.nodes.front()];
    const int x = centre(box.track);
    const int y = top(box.rank);
    Markup tip;
    for (const int id : box.nodes) tip += line(details(analysis_.costs.layers[id]));
    Markup drawn = tag("title", {}, tip);
    drawn += svg_rect(family(analysis_.graph[head.index]), {x - box_width() / 2, y, box_width(), box_height}, 6);

    const std::string index = std::to_string(head.index);
    const bool named = !head.name.empty();
    if (named) drawn += svg_text("bold middle", x, y + 17, shortened(head.name, columns_));
    drawn += svg_text(
        named ? "small faint middle" : "middle", x, y + (named ? 31 : 23),
        named ? shortened(work_text(box), columns_ * 6 / 5) : shortened("#" + index + " " + work_text(box), columns_));
    drawn += svg_text("middle", x, y + (named ? 46 : 40),
                      shortened(tensor_text(analysis_.costs.layers[box.nodes.back()]), columns_));
    return tag("a", {{"id", "box-" + index}, {"href", "#layer-" + index}}, drawn + draw_marks(box, x, y));
  }

  /// That it has findings, and that it is an output.
  Markup draw_marks(const Box& box, int x, int y) const {
    Markup drawn;
    std::string_view gravest;
    for (const Finding& finding : analysis_.findings)
      if (std::find(box.nodes.begin(), box.nodes.end(), finding.index) != box.nodes.end() && gravest != "warning")
        gravest = to_text(finding.severity());
    if (const int right = x + box_width() / 2; !gravest.empty())
      drawn += svg_rect(gravest, {right - 11, y - 5, 16, 16}, 8) +
               svg_text("badge bold middle", right - 3, y + 7, gravest == "warning" ? "!" : "i");
    std::string outputs;
    for (int i = 0; i < analysis_.graph.totals.outputs.count; ++i)
      if (analysis_.graph.output(i) == box.nodes.back()) join(outputs, ",", std::to_string(i));
    if (outputs.empty()) return drawn;
    return drawn +
           svg_text("small bold", x - box_width() / 2 + 2, y + box_height + 11, shortened("output " + outputs, 14));
  }

  const Analysis& analysis_;
  int columns_;  ///< Of text in a box.
  GraphLayout layout_;
};

}  // namespace constshape::detail
