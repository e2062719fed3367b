#pragma once

// The table of layers that the text, the Markdown and the HTML all show.

#include <constshape/report/analysis.hpp>
#include <constshape/report/table.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace constshape::detail {

/// The layers that it reads, unless that is just the one before it.
inline std::string sources_text(const GraphView& graph, int id) {
  constexpr int most_listed = 6;
  const Node& node = graph[id];
  if (node.inputs.count == 1 && graph.input_of(node) == id - 1) return {};
  std::string text;
  for (int i = 0; i < node.inputs.count && i < most_listed; ++i)
    join(text, ",", std::to_string(graph.input_of(node, i)));
  return node.inputs.count > most_listed ? text + " and " + grouped(node.inputs.count - most_listed) + " more" : text;
}

struct FieldTexts {
  std::string size;
  std::string step;
  std::string offset;
};

/// On the first input that the layer depends on.
inline FieldTexts field_texts(std::vector<FieldAlong> fields) {
  if (fields.empty()) return {};
  std::erase_if(fields, [input = fields.front().input](const FieldAlong& f) { return f.input != input; });
  std::string bound;
  for (const FieldAlong& f : fields)
    if (!f.field.exact) bound = "<=";
  return {bound + each(fields, "x", false, [](const FieldAlong& f) { return std::to_string(f.field.size); }),
          each(fields, "x", true, [](const FieldAlong& f) { return decimal(f.field.stride, 3); }),
          each(fields, ",", true, [](const FieldAlong& f) { return std::to_string(f.field.offset); })};
}

/// A row for each node, and one for the totals.
inline Table layer_table(const Analysis& analysis) {
  Table table{{"#", Content::number},         {"layer", Content::name},        {"sort", Content::text},
              {"from", Content::text},        {"output", Content::text},       {"window", Content::text},
              {"padding", Content::text},     {"field", Content::number},      {"step", Content::number},
              {"offset", Content::number},    {"parameters", Content::number}, {"MACs", Content::number},
              {"live bytes", Content::number}};
  const auto add_row = [&](const std::vector<std::string>& cells) {
    for (auto column = table.begin(); const std::string& cell : cells) (column++)->cells.push_back(cell);
  };
  const auto count = [](std::int64_t n) { return n == 0 ? std::string() : grouped(n); };
  for (const LayerFacts& layer : analysis.costs.layers) {
    const FieldTexts field = field_texts(analysis.fields(layer.index));
    add_row({std::to_string(layer.index), std::string(layer.name), std::string(layer.sort),
             sources_text(analysis.graph, layer.index), tensor_text(layer), window_text(layer), padding_text(layer),
             field.size, field.step, field.offset,
             analysis.graph[layer.index].shares ? "shared" : count(layer.parameters), count(layer.macs),
             count(layer.live_bytes)});
  }
  const NetworkFacts& total = analysis.costs.total;
  add_row({"", "", "total", "", "", "", "", "", "", "", count(total.parameters), count(total.macs), ""});
  return without_empty_columns(table);
}

}  // namespace constshape::detail
