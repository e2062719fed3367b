#pragma once

// The summary for people: as aligned text, and as Markdown.

#include <constshape/graph/trace.hpp>
#include <constshape/report/analysis.hpp>
#include <constshape/report/layer_table.hpp>
#include <constshape/report/markdown.hpp>
#include <constshape/report/table.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace constshape {
namespace detail {

/// "1,920 bytes (1.88 KiB)"
inline std::string bytes_text(std::int64_t bytes) {
  return counted(bytes, "byte") + (bytes < 1024 ? "" : " (" + short_bytes(bytes) + ")");
}

/// What follows the table.
inline std::vector<std::string> total_lines(const Analysis& analysis, Quote name) {
  const NetworkFacts& total = analysis.costs.total;
  const int* outputs = analysis.graph.edges + analysis.graph.totals.outputs.first;
  return {"outputs: " + labels(analysis, {outputs, outputs + analysis.graph.totals.outputs.count}, name),
          "weights: " + bytes_text(total.weight_bytes) +
              (total.statistics == 0 ? "" : ", with " + counted(total.statistics, "batch norm statistic")),
          "arena: " + bytes_text(total.arena_bytes) + ", fullest at " + name(label(total.peak)) +
              (total.state_bytes == 0 ? "" : "; and " + bytes_text(total.state_bytes) + " of state"),
          "findings: " + analysis.verdict()};
}

/// Every warning, and then the first note of each kind: a network can have a hundred notes that are alike.
inline std::vector<std::string> finding_lines(const Analysis& analysis, Quote name, Quote plain) {
  std::vector<std::string> lines;
  for (int kind = 0; kind < finding_kinds; ++kind) {
    for (const Finding& finding : analysis.findings) {
      if (static_cast<int>(finding.kind) != kind) continue;
      lines.push_back(plain(to_text(finding.severity())) + " " + plain(to_text(finding.kind)) + " at " +
                      name(label(analysis.costs.layers[finding.index])) + ": " + plain(finding.reason()));
      if (finding.severity() == Severity::warning) continue;
      if (const std::vector<int> layers = layers_with(analysis, finding.kind); layers.size() > 1)
        lines.back() += " Also at " + labels(analysis, {layers.begin() + 1, layers.end()}, name) + ".";
      break;
    }
  }
  return lines;
}

inline std::string summary_text(const GraphView& graph) {
  const Analysis analysis(graph);
  std::string text = as_text(layer_table(analysis)) + "\n";
  for (const std::string& total : total_lines(analysis, shown)) text += total + "\n";
  for (const std::string& finding : finding_lines(analysis, shown, shown)) text += "  " + finding + "\n";
  return text;
}

inline std::string summary_markdown(const GraphView& graph) {
  const Analysis analysis(graph);
  std::string text = as_markdown(layer_table(analysis)) + "\n";
  for (const std::string& total : total_lines(analysis, markdown_code)) text += "- " + total + "\n";
  for (const std::string& finding : finding_lines(analysis, markdown_code, markdown_text))
    text += "  - " + finding + "\n";
  return text;
}

}  // namespace detail

/// A table of the layers, with their shapes, pads, receptive fields and costs; then the totals and the findings.
template <class Net>
std::string summary() {
  return detail::summary_text(detail::graph_of<typename Net::Declaration>);
}

/// The same in GitHub's Markdown.
template <class Net>
std::string summary_markdown() {
  return detail::summary_markdown(detail::graph_of<typename Net::Declaration>);
}

}  // namespace constshape
