#pragma once

// The parts of the HTML report that are not pictures.

#include <constshape/report/analysis.hpp>
#include <constshape/report/layer_table.hpp>
#include <constshape/report/markup.hpp>
#include <constshape/report/window_picture.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

inline Markup layer_link(const LayerFacts& layer) {
  return tag("a", {{"href", "#layer-" + std::to_string(layer.index)}}, label(layer));
}

inline Markup aside(const Markup& text) { return line(tag("p", {{"class", "aside"}}, text)); }
inline Markup scrolling(const Markup& wide) { return line(tag("div", {{"class", "scroll"}}, wide)); }

inline Markup bar(std::int64_t part, std::int64_t whole) {
  return tag("div", {{"class", "bar"}, {"style", "width:" + decimal(100 * fraction(part, whole), 1) + "%"}});
}

inline Markup tiles(const Analysis& analysis) {
  const auto tile = [](const char* heading, const std::string& figure, const Markup& detail, const char* style = "") {
    const auto small = [](const Markup& text) { return tag("div", {{"class", "aside"}}, text); };
    return line(tag("div", {{"class", style}}, small(heading) + tag("b", {}, figure) + small(detail)));
  };
  const NetworkFacts& total = analysis.costs.total;
  const std::int64_t warnings = analysis.count(Severity::warning);
  return tag("div", {{"class", "tiles"}},
             tile("MACs", short_count(total.macs), grouped(total.macs)) +
                 tile("Parameters", short_count(total.parameters), grouped(total.parameters)) +
                 tile("Weights (flash)", short_bytes(total.flash_bytes), counted(total.flash_bytes, "byte")) +
                 tile("Arena (RAM)", short_bytes(total.arena_bytes), counted(total.arena_bytes, "byte")) +
                 tile("Findings", counted(warnings, "warning"), counted(analysis.count(Severity::note), "note"),
                      warnings > 0 ? "warned" : ""));
}

/// The windows that a finding is about, if it is about any.
inline Markup finding_picture(const Analysis& analysis, const Finding& finding) {
  const LayerFacts& layer = analysis.costs.layers[finding.index];
  const Node& node = analysis.graph[finding.index];
  const int position = node.shape.position(finding.axis);
  if (node.policy.empty() || position < 0 || !has(spatial_axes(node.shape), position)) return {};
  const WindowRow row = window_row(std::string(node.policy), is_transposed(node),
                                   node.windows[position - facts(node.shape.layout()).first_spatial],
                                   layer.input[position], node.shape[position]);
  return scrolling(WindowPicture({row}).draw(shortened(label(layer), 40) + " along " + to_text(finding.axis).c_str()));
}

/// A fold for each kind. Its first finding is drawn. Notes are folded away unless they are few.
inline Markup findings_section(const Analysis& analysis) {
  if (analysis.findings.empty()) return tag("p", {}, "There are none.");
  Markup folds;
  for (int index = 0; index < finding_kinds; ++index) {
    const auto kind = static_cast<FindingKind>(index);
    Markup items;
    int count = 0;
    for (const Finding& finding : analysis.findings) {
      if (finding.kind != kind) continue;
      items += line(tag("li", {},
                        tag("code", {}, layer_link(analysis.costs.layers[finding.index])) + " " +
                            tag("span", {{"class", "aside"}}, place_text(finding.where)) + " " +
                            finding.reason().view() + (count++ == 0 ? finding_picture(analysis, finding) : Markup())));
    }
    if (count == 0) continue;
    const Severity severity = severity_of(kind);
    const Markup heading =
        tag("span", {{"class", "pill " + std::string(to_text(severity))}}, to_text(severity)) +
        tag("code", {}, to_text(kind)) +
        tag("span", {{"class", "aside"}}, " at " + labels(analysis, layers_with(analysis, kind), shown));
    folds +=
        line(tag("details", {{"open", severity == Severity::warning || analysis.findings.size() <= 4 ? "open" : ""}},
                 tag("summary", {}, heading) + tag("ul", {}, items)));
  }
  return folds;
}

/// The layers that cost most, by one measure.
inline Markup ranking(const Analysis& analysis, const char* heading, std::int64_t LayerFacts::* cost,
                      std::string (*figure)(std::int64_t)) {
  constexpr int most_ranked = 10;
  std::vector<const LayerFacts*> layers;
  std::int64_t total = 0;
  for (const LayerFacts& layer : analysis.costs.layers) {
    if (layer.*cost > 0) layers.push_back(&layer);
    total += layer.*cost;
  }
  const auto row = [&](const Markup& name, const Markup& drawn, std::int64_t part) {
    return line(tag("tr", {},
                    tag("td", {}, name) + tag("td", {{"class", "track"}}, drawn) +
                        tag("td", {{"class", "number"}}, figure(part)) +
                        tag("td", {{"class", "number"}}, percentage(part, total))));
  };
  Markup rows;
  std::int64_t greatest = 0;
  std::int64_t rest = total;
  for (int rank = 0; rank < most_ranked && !layers.empty(); ++rank) {
    const auto next = std::max_element(layers.begin(), layers.end(),
                                       [&](const auto* a, const auto* b) { return a->*cost < b->*cost; });
    const std::int64_t part = (*next)->*cost;
    greatest = std::max(greatest, part);
    rows += row(layer_link(**next), bar(part, greatest), part);
    rest -= part;
    layers.erase(next);
  }
  if (rest > 0) rows += row(counted(std::ssize(layers), "other layer"), {}, rest);
  return tag("div", {},
             tag("h3", {}, heading) + (total == 0 ? aside("There are none.")
                                                  : tag("table", {{"class", "ranking"}}, tag("tbody", {}, rows))));
}

/// For a column of costs, a bar as long as the layer's cost.
inline Markup cost_bar(const Analysis& analysis, const Column& column, int id, const NetworkFacts& greatest) {
  const LayerFacts& layer = analysis.costs.layers[id];
  if (column.heading == "MACs" && layer.macs > 0) return bar(layer.macs, greatest.macs);
  if (column.heading == "parameters" && layer.parameters > 0) return bar(layer.parameters, greatest.parameters);
  return column.heading == "live bytes" && layer.live_bytes > 0 ? bar(layer.live_bytes, greatest.peak_bytes) : Markup();
}

inline Markup layers_section(const Analysis& analysis) {
  constexpr const char* styles[] = {"", "name", "number"};  // By Content.
  NetworkFacts greatest{.peak_bytes = analysis.costs.total.peak_bytes, .peak = {}};
  for (const LayerFacts& layer : analysis.costs.layers) {
    greatest.macs = std::max(greatest.macs, layer.macs);
    greatest.parameters = std::max(greatest.parameters, layer.parameters);
  }
  const Table table = layer_table(analysis);
  const auto row = [&](const char* cell_tag, const std::string& id, const auto& content) {
    Markup cells;
    for (const Column& column : table)
      cells += tag(cell_tag, {{"class", styles[static_cast<int>(column.content)]}}, content(column));
    return line(tag("tr", {{"id", id}}, cells));
  };
  Markup body;
  for (int id = 0; id < analysis.graph.size(); ++id)
    body += row("td", "layer-" + std::to_string(id), [&](const Column& column) {
      const Markup text = column.cells[static_cast<std::size_t>(id)];
      return column.content == Content::name ? tag("div", {}, text) : text + cost_bar(analysis, column, id, greatest);
    });
  const Markup head = row("th", "", [](const Column& column) { return column.heading; });
  const Markup foot = row("td", "", [](const Column& column) { return column.cells.back(); });
  return scrolling(
      tag("table", {{"class", "layers"}}, tag("thead", {}, head) + tag("tbody", {}, body) + tag("tfoot", {}, foot)));
}

}  // namespace constshape::detail
