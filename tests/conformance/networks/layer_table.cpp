#include "conformance/networks/layer_table.hpp"

#include <constshape/weights/saved_tensor.hpp>

#include "conformance/records.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace conformance {
namespace {

using constshape::detail::GraphView;
using constshape::detail::Node;

using constshape::detail::PlacedWindow;

/// The value of the first of these parameters that the row has.
std::string parameter(const Record& row, std::initializer_list<std::string> keys, std::string otherwise = "") {
  for (const std::string& field : fields_of(row.at("parameters"), ' '))
    for (const std::string& key : keys)
      if (field.starts_with(key + '=')) return field.substr(key.size() + 1);
  return otherwise;
}

/// The function of ours that a row calls for.
std::string sort_of(const Record& row) {
  static const std::map<std::string, std::set<std::string>> ops_by_sort = {
      {"adaptive_avg_pool", {"AdaptiveAvgPool2d"}},
      {"add", {"Add"}},
      {"avg_pool", {"AveragePooling2D", "PoolingAVE"}},
      {"batch_norm", {"BatchNorm2d", "BatchNormalization"}},
      {"concat", {"cat", "Concat", "Concatenate"}},
      {"conv", {"Conv2d", "Conv2D", "Convolution"}},
      {"dense", {"Dense", "InnerProduct", "Linear"}},
      {"depthwise_conv", {"DepthwiseConv2D"}},
      {"flatten", {"flatten", "Reshape"}},
      {"global_avg_pool", {"GlobalAveragePooling2D"}},
      {"input", {"Input", "InputLayer"}},
      {"leaky_relu", {"LeakyReLU"}},
      {"lrn", {"LRN"}},
      {"max_pool", {"MaxPool2d", "MaxPooling2D", "PoolingMAX"}},
      {"pad", {"ZeroPadding2D"}},
      {"reduce_mean", {"tf.math.reduce_mean"}},
      {"relu", {"relu", "ReLU"}},
      {"relu6", {"ReLU6.0"}},
      {"softmax", {"Softmax"}},
      {"sub", {"tf.math.subtract"}}};
  if (row.at("op") == "Activation") return parameter(row, {"activation"});
  std::string op = row.at("op") + parameter(row, {"pool", "max_value"});
  for (const auto& [sort, ops] : ops_by_sort)
    if (ops.contains(op)) return sort;
  return op;
}

std::string per_axis(const std::string& value) {
  return value.find('x') == std::string::npos ? value + 'x' + value : value;
}

std::string per_axis(const Node& node, int PlacedWindow::* number) {
  return std::to_string(node.windows[0].*number) + 'x' + std::to_string(node.windows[1].*number);
}

/// torch.fx writes the dots of a module's path as underscores.
std::string without_dots(std::string name) {
  std::replace(name.begin(), name.end(), '.', '_');
  return name;
}

class Comparison {
 public:
  Comparison(const GraphView& graph, const std::string& table)
      : graph_(graph), counts_statistics_(!table.starts_with("torchvision")) {
    for (const Record& row : read_csv("data/networks/" + table + ".csv")) {
      last_ = row.at("layer");
      rows_[last_] = row;
    }
  }

  std::string first_difference() {
    std::vector<std::pair<std::string, int>> pairs{{last_, graph_.output(0)}};
    while (!pairs.empty()) {
      const Record& row = without_dropout(pairs.back().first);
      const int id = without_implied(row, pairs.back().second);
      pairs.pop_back();
      const std::string& layer = row.at("layer");
      if (const auto [partner, fresh] = partners_.try_emplace(layer, id); !fresh) {
        if (partner->second != id) return layer + " is declared twice, or another layer is read in its place";
        continue;
      }
      if (!reached_.insert(id).second) return layer + " is missing";
      const std::string ours = describe(graph_[id]);
      const std::string theirs = describe(row, graph_[id].name.count > 0);
      if (ours != theirs) return std::string(ours).append(" stands for ").append(theirs);
      for (int i = 0; const std::string& input : fields_of(row.at("inputs"), ' '))
        pairs.emplace_back(input, implied_input(row, graph_.input_of(graph_[id], i++)));
    }
    if (std::cmp_less(reached_.size(), graph_.size())) return "a declared layer leads to no output";
    return partners_.size() == rows_.size() ? "" : "a layer of the table leads to no output";
  }

 private:
  const Record& without_dropout(const std::string& layer) {
    const Record& row = rows_.at(layer);
    if (row.at("op") != "Dropout") return row;
    partners_[layer] = -1;
    return rows_.at(row.at("inputs"));
  }

  /// Steps over a layer of ours that the framework has within one of its own.
  int past(std::string_view sort, int id) {
    if (graph_[id].kind != sort) return id;
    reached_.insert(id);
    return graph_.input_of(graph_[id]);
  }

  int without_implied(const Record& row, int id) {
    if (row.at("op") != "Dense" || parameter(row, {"activation"}) != "softmax") return id;
    return constshape::detail::is<constshape::detail::SoftmaxOp>(graph_[id])
               ? past("softmax", id)
               : 0;  // With none, it meets the input and differs.
  }

  int implied_input(const Record& row, int id) {
    if (row.at("op") == "InnerProduct") return past("flatten", id);
    return row.at("op") == "tf.math.subtract" ? past("broadcast_like", id) : id;
  }

  static std::string describe(const std::string& sort, const std::string& name, const std::string& shape,
                              const std::string& parameters, const std::string& kernel, const std::string& stride,
                              std::size_t inputs) {
    return sort + " `" + without_dots(name) + "` (" + shape + ", " + parameters + " parameters, kernel " + kernel +
           ", stride " + stride + ", " + std::to_string(inputs) + " inputs)";
  }

  std::string describe(const Node& node) const {
    const std::int64_t parameters = node.parameters + (counts_statistics_ ? node.statistics : 0);
    return describe(node.kind, std::string(graph_.name(node)), constshape::detail::shape_text(node.shape.extents()),
                    std::to_string(parameters), per_axis(node, &PlacedWindow::kernel),
                    per_axis(node, &PlacedWindow::stride), static_cast<std::size_t>(node.inputs.count));
  }

  static std::string describe(const Record& row, bool named) {
    return describe(sort_of(row), named ? row.at("layer") : "", row.at("output_shape"), row.at("parameter_count"),
                    per_axis(parameter(row, {"kernel_size", "pool_size"}, "1")),
                    per_axis(parameter(row, {"stride", "strides"}, "1")), fields_of(row.at("inputs"), ' ').size());
  }

  GraphView graph_;
  bool counts_statistics_;
  std::map<std::string, Record> rows_;
  std::string last_;
  std::map<std::string, int> partners_;
  std::set<int> reached_;
};

}  // namespace

std::string first_difference(const GraphView& graph, const std::string& table) {
  return Comparison(graph, table).first_difference();
}

}  // namespace conformance
