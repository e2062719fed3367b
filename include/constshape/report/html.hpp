#pragma once

// The HTML report: one file, with no script and nothing to fetch.

#include <constshape/graph/trace.hpp>
#include <constshape/report/analysis.hpp>
#include <constshape/report/arena_picture.hpp>
#include <constshape/report/graph_picture.hpp>
#include <constshape/report/html_sections.hpp>
#include <constshape/report/page_style.hpp>

#include <string>
#include <string_view>

namespace constshape {
namespace detail {

/// "5 layers, from NHWC 1x28x28x1 to NC 1x10."
inline Markup outline_sentence(const Analysis& analysis) {
  const GraphView& graph = analysis.graph;
  const auto list = [&](int count, bool outputs) {
    if (count > 4) return Markup(counted(count, outputs ? "output" : "input"));
    Markup shapes;
    for (int i = 0; i < count; ++i)
      shapes +=
          (i == 0 ? "" : " and ") + tag("code", {}, tensor_text(analysis.costs.layers[outputs ? graph.output(i) : i]));
    return shapes;
  };
  return tag("p", {},
             counted(analysis.costs.total.layers, "layer") + ", from " + list(graph.totals.inputs, false) + " to " +
                 list(graph.totals.outputs.count, true) + ".");
}

inline Markup cost_section(const Analysis& analysis) {
  return tag("div", {{"class", "pair"}},
             ranking(analysis, "MACs", &LayerFacts::macs, short_count) +
                 ranking(analysis, "Weights", &LayerFacts::weight_bytes, short_bytes));
}

inline Markup memory_section(const Analysis& analysis) {
  const ArenaPicture picture(analysis);
  const NetworkFacts& total = analysis.costs.total;
  return tag("h3", {}, "Live bytes at each step") +
         aside("A step is one kernel. The peak is " + counted(total.peak_bytes, "byte") + ", at " +
               tag("code", {}, layer_link(total.peak)) + ".") +
         scrolling(picture.live()) + tag("h3", {}, "Where they lie") +
         aside(
             "Each block is a tensor, from the step that writes it to the last that reads it. Where two overlap, a "
             "kernel writes over input that it has finished with.") +
         scrolling(picture.map());
}

inline std::string html_report(const GraphView& graph, std::string_view title) {
  const Analysis analysis(graph);
  Markup links;
  Markup sections;
  const auto section = [&](const std::string& id, const char* heading, const Markup& content) {
    links += tag("a", {{"href", "#" + id}}, heading);
    sections += line(tag("h2", {{"id", id}}, heading)) + line(content);
  };
  section("findings", "Findings", findings_section(analysis));
  section("cost", "Cost", cost_section(analysis));
  section("memory", "Memory", memory_section(analysis));
  section("graph", "Graph",
          aside("An activation or a batch norm shares the box of the layer that it follows. Each box leads to its row "
                "below.") +
              scrolling(GraphPicture(analysis).draw()));
  section("layers", "Layers",
          aside("Pads are before+after on each axis. An output sees a field of the input; the first starts at the "
                "offset, and each next one a step further.") +
              layers_section(analysis));

  std::string rules;
  for (const std::string_view part : {page_rules, lettering_rules, window_rules, graph_rules, arena_rules})
    rules += part;
  const Markup head = Markup::verbatim(R"(
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width,initial-scale=1"/>
<meta name="color-scheme" content="light dark"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
)") + line(tag("title", {}, title)) +
                      style_sheet(rules);
  const Markup header = tag("h1", {}, title) + outline_sentence(analysis) + tag("nav", {}, links) + tiles(analysis);
  const Markup body = line(tag("header", {}, header)) + tag("main", {}, sections);
  return "<!DOCTYPE html>\n" + tag("html", {{"lang", "en"}}, tag("head", {}, head) + tag("body", {}, body)).source() +
         "\n";
}

}  // namespace detail

/// A page for a design review: the findings, the cost of each layer, the arena over time, and the graph with its
/// shapes.
template <class Net>
std::string html_report(std::string_view title = "Network review") {
  return detail::html_report(detail::graph_of<typename Net::Declaration>, title);
}

}  // namespace constshape
