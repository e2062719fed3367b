#pragma once

// The summary for programs. docs/reports.md lists the keys: add to them, but never rename or remove one.

#include <constshape/graph/trace.hpp>
#include <constshape/report/analysis.hpp>
#include <constshape/report/json.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace constshape {
namespace detail {

inline Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

inline Json windows_json(const LayerFacts& layer) {
  JsonItems items;
  for (int position = facts(layer.output.layout()).first_spatial; const WindowFacts& w : windows_of(layer))
    items.add(json_object({{"axis", to_text(layer.output.axis_at(position++)).view()},
                           {"kernel", w.kernel},
                           {"stride", w.stride},
                           {"dilation", w.dilation},
                           {"pad_before", w.pad_before},
                           {"pad_after", w.pad_after}}));
  return items.array();
}

inline Json fields_json(const std::vector<FieldAlong>& fields) {
  JsonItems items;
  for (const FieldAlong& f : fields)
    items.add(json_object({{"input", f.input},
                           {"axis", to_text(f.axis).view()},
                           {"size", f.field.size},
                           {"stride", f.field.stride},
                           {"offset", f.field.offset},
                           {"exact", f.field.exact}}));
  return items.array();
}

inline Json layer_json(const Analysis& analysis, const LayerFacts& layer) {
  const Node& node = analysis.graph[layer.index];
  JsonItems inputs;
  JsonItems axes;
  JsonItems extents;
  for (int i = 0; i < node.inputs.count; ++i) inputs.add(analysis.graph.input_of(node, i));
  for (int i = 0; i < layer.output.rank(); ++i) axes.add(to_text(layer.output.axis_at(i)).view());
  for (const std::int64_t extent : layer.output.extents()) extents.add(extent);
  return json_object({{"index", layer.index},
                      {"name", or_null(layer.name)},
                      {"sort", layer.sort},
                      {"source", or_null(place_text(layer.where))},
                      {"inputs", inputs.array()},
                      {"axes", axes.array()},
                      {"shape", extents.array()},
                      {"element", facts(layer.element).name},
                      {"policy", or_null(layer.policy)},
                      {"windows", windows_json(layer)},
                      {"receptive_fields", fields_json(analysis.fields(layer.index))},
                      {"parameters", layer.parameters},
                      {"statistics", layer.statistics},
                      {"shares_weights", node.shares},
                      {"weight_bytes", layer.weight_bytes},
                      {"macs", layer.macs},
                      {"output_bytes", layer.output_bytes},
                      {"live_bytes", layer.live_bytes}});
}

inline Json finding_json(const Finding& finding) {
  return json_object({{"kind", to_text(finding.kind)},
                      {"severity", to_text(finding.severity())},
                      {"layer", finding.index},
                      {"axis", finding.axis == invalid_axis ? Json() : Json(to_text(finding.axis).view())},
                      {"reason", finding.reason().view()}});
}

inline Json totals_json(const NetworkFacts& total) {
  return json_object({{"layers", total.layers},
                      {"parameters", total.parameters},
                      {"statistics", total.statistics},
                      {"weight_bytes", total.weight_bytes},
                      {"macs", total.macs},
                      {"arena_bytes", total.arena_bytes},
                      {"state_bytes", total.state_bytes},
                      {"peak_bytes", total.peak_bytes},
                      {"peak_layer", total.peak.index}});
}

inline std::string summary_json(const GraphView& graph) {
  const Analysis analysis(graph);
  JsonItems inputs;
  JsonItems outputs;
  JsonItems layers("    ");
  JsonItems findings("    ");
  for (int i = 0; i < graph.totals.inputs; ++i) inputs.add(i);
  for (int i = 0; i < graph.totals.outputs.count; ++i) outputs.add(graph.output(i));
  for (const LayerFacts& layer : analysis.costs.layers) layers.add(layer_json(analysis, layer));
  for (const Finding& finding : analysis.findings) findings.add(finding_json(finding));
  const Json whole = json_object({{"format", "constshape summary"},
                                  {"version", 1},
                                  {"totals", totals_json(analysis.costs.total)},
                                  {"inputs", inputs.array()},
                                  {"outputs", outputs.array()},
                                  {"layers", layers.array()},
                                  {"findings", findings.array()}},
                                 /*indent=*/"  ");
  return whole.source + "\n";
}

}  // namespace detail

/// All of the summary's facts, as JSON. Later releases may add keys, but keep these.
template <class Net>
std::string summary_json() {
  return detail::summary_json(detail::graph_of<typename Net::Declaration>);
}

}  // namespace constshape
