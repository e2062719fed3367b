#pragma once

// All that a review knows of a graph, gathered once, and the words that every rendering uses for it.

#include <constshape/graph/node.hpp>
#include <constshape/report/text.hpp>
#include <constshape/review/findings.hpp>
#include <constshape/review/layer_facts.hpp>
#include <constshape/review/receptive_field.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

struct FieldAlong {
  int input;
  Axis axis;
  ReceptiveField field;
};

class Analysis {
 public:
  GraphView graph;
  Costs costs;
  List<Finding> findings;

  explicit Analysis(const GraphView& view)
      : graph(view),
        costs(costs_of(view)),
        findings(all_findings(view)),
        fields_(static_cast<std::size_t>(view.size())) {
    for (int input = 0; input < graph.totals.inputs; ++input) {
      const ShapeValue& shape = graph[input].shape;
      for (int i = 0; i < shape.rank(); ++i)
        if (const Axis axis = shape.axis_at(i); axis != Axis::N && axis != Axis::C && !is_numbered(axis))
          add_fields(input, axis);
    }
  }

  /// Along each axis of each input that the layer depends on, but for batch, channels and numbered axes.
  const std::vector<FieldAlong>& fields(int id) const { return fields_[static_cast<std::size_t>(id)]; }

  std::int64_t count(Severity severity) const {
    return std::count_if(findings.begin(), findings.end(), [&](const Finding& f) { return f.severity() == severity; });
  }

  /// "1 warning, 2 notes"
  std::string verdict() const {
    return counted(count(Severity::warning), "warning") + ", " + counted(count(Severity::note), "note");
  }

 private:
  void add_fields(int input, Axis axis) {
    for (auto layer = fields_.begin(); const ReceptiveField& field : receptive_fields(graph, axis, input)) {
      if (field.size > 0) layer->push_back({input, axis, field});
      ++layer;
    }
  }

  std::vector<std::vector<FieldAlong>> fields_;
};

/// Its name, or else "relu #3".
inline std::string label(const LayerFacts& layer) {
  return layer.name.empty() ? std::string(layer.sort) + " #" + std::to_string(layer.index) : std::string(layer.name);
}

/// The layers that have a finding of this kind, each once.
inline std::vector<int> layers_with(const Analysis& analysis, FindingKind kind) {
  std::vector<int> layers;
  for (const Finding& finding : analysis.findings)
    if (finding.kind == kind && (layers.empty() || layers.back() != finding.index)) layers.push_back(finding.index);
  return layers;
}

/// Makes a name fit for one format.
using Quote = std::string (*)(std::string_view);

/// "a, b, c and 7 more"
inline std::string labels(const Analysis& analysis, const std::vector<int>& layers, Quote quote) {
  constexpr std::size_t most_listed = 6;
  std::string text;
  for (std::size_t i = 0; i < layers.size() && i < most_listed; ++i)
    join(text, ", ", quote(label(analysis.costs.layers[layers[i]])));
  return layers.size() > most_listed ? text + " and " + std::to_string(layers.size() - most_listed) + " more" : text;
}

/// "app.cpp:12", or nothing for a layer that has no source.
inline std::string place_text(const SourceLine& where) {
  const std::string_view path = where.file;
  return where.line == 0 ? ""
                         : std::string(path.substr(path.find_last_of("/\\") + 1)) + ":" + std::to_string(where.line);
}

/// "NHWC 1x28x28x1 int8"
inline std::string tensor_text(const LayerFacts& layer) {
  std::string text(to_text(layer.output).view());
  join(text, " ", layer.element == Element::float32 ? "" : facts(layer.element).name);
  return text;
}

inline std::vector<WindowFacts> windows_of(const LayerFacts& layer) {
  return {layer.windows, layer.windows + (layer.policy.empty() ? 0 : facts(layer.output.layout()).spatial_rank)};
}

/// What `part` gives for each item, joined. With `once`, what is the same for all is said once.
inline std::string each(const auto& items, std::string_view separator, bool once, const auto& part) {
  std::string text;
  for (const auto& item : items) {
    join(text, separator, part(item));
    once = once && part(item) == part(items.front());
  }
  return once && !items.empty() ? part(items.front()) : text;
}

/// "3x3 s2 d4": the kernel, and the stride and the dilation unless they are 1.
inline std::string window_text(const LayerFacts& layer) {
  const auto numbers = [&](std::int64_t WindowFacts::* member, bool once) {
    return each(windows_of(layer), "x", once, [&](const WindowFacts& w) { return std::to_string(w.*member); });
  };
  std::string text = numbers(&WindowFacts::kernel, false);
  if (text.empty()) return text;
  if (const std::string stride = numbers(&WindowFacts::stride, true); stride != "1") text += " s" + stride;
  if (const std::string dilation = numbers(&WindowFacts::dilation, true); dilation != "1") text += " d" + dilation;
  return text;
}

/// "TfSame 0+1, 1+1": the policy, and the pads before and after, unless there are none.
inline std::string padding_text(const LayerFacts& layer) {
  const auto pads = [](const WindowFacts& w) {
    return std::to_string(w.pad_before) + "+" + std::to_string(w.pad_after);
  };
  std::string text(layer.policy);
  if (const std::string all = each(windows_of(layer), ", ", true, pads); all != "0+0") join(text, " ", all);
  return text;
}

inline const char* family(const Node& node) {
  constexpr const char* names[] = {"plain", "source", "weighted", "sampling", "joining"};
  return names[static_cast<int>(node.op->family)];
}

}  // namespace constshape::detail
