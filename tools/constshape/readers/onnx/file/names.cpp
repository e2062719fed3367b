// Exporters bury a layer's name in paths of their own. This digs it out, so that "/layer1/layer1.0/conv1/Conv" is
// "layer1.0.conv1" again, and "model/Conv1_relu/Relu6" is "Conv1_relu".

#include <algorithm>
#include <cctype>
#include <set>

#include "readers/onnx/file/document.hpp"

namespace constshape::tool::onnx {
namespace {

using Segments = std::vector<std::string_view>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

Segments segments_of(std::string_view text, char separator) {
  constexpr std::size_t longest = 2000;  // No exporter writes more, so it is left whole.
  if (text.size() > longest) return {text};
  Segments segments;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    segments.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return segments;
}

/// "/features/features.1/block/block.0/Conv": a numbered module repeats the name of its parent.
std::string torchscript_module(std::string_view name) {
  const Segments segments = segments_of(name, '/');
  std::string path;
  for (std::size_t i = 1; i + 1 < segments.size(); ++i) {
    const bool repeats = i > 1 && segments[i].starts_with(std::string(segments[i - 1]) + '.');
    path += repeats ? segments[i].substr(segments[i - 1].size()) : (i > 1 ? "." : "") + std::string(segments[i]);
  }
  return path;
}

/// "If_0_then_branch__Inline_0__/encoder/Conv": what TorchScript wrote, before it became a branch of another model.
std::string_view inlined_path(std::string_view name) {
  const std::size_t end = name.find("__/", name.find("__Inline_"));
  return end == std::string_view::npos ? "" : name.substr(end + 2);
}

/// "['', 'layer1', 'layer1.0', 'add']": the last entry is the operation.
std::string dynamo_module(std::string_view modules) {
  const Segments segments = segments_of(modules, '\'');
  return segments.size() < 5 ? "" : std::string(segments[segments.size() - 4]);
}

/// "model/layer/batchnorm/mul_1"
std::string keras_layer(std::string_view name) {
  Segments segments = segments_of(name, '/');
  segments.pop_back();
  while (!segments.empty() && segments.front().ends_with("PartitionedCall")) segments.erase(segments.begin());
  while (segments.size() > 2 &&
         is_among(segments.back(), {"AvgPool1d", "batchnorm", "BiasAdd", "Cast", "Conv1D", "conv1d_transpose", "Conv2D",
                                    "conv_transpose", "convolution", "depthwise", "MatMul", "MaxPool1d", "moments",
                                    "Repeat", "Repeat_1", "Reshape", "resize", "separable_conv2d", "Tensordot"}))
    segments.pop_back();
  std::string path;
  for (std::size_t i = 1; i < segments.size(); ++i) path += (path.empty() ? "" : ".") + std::string(segments[i]);
  return path;
}

/// Whether it is an embedding.
bool looks_up_weights(const Document& document, const FileNode& node) {
  if (node.op != "Gather" || node.inputs.empty()) return false;
  const Slot& table = document.source.slots[node.inputs[0]];
  return table.constant && is_real(table.type);
}

bool has_weights(const Document& document, const FileNode& node) {
  if (looks_up_weights(document, node)) return true;
  return node.inputs.size() > 1 &&
         (is_among(node.op, {"Conv", "ConvTranspose", "Gemm", "GRU", "Loop", "LSTM", "MatMul", "PRelu", "RNN"}) ||
          node.op.ends_with("Normalization"));
}

const std::string& output_name(const Document& document, const FileNode& node) {
  return document.source.slots[node.outputs.empty() ? absent : node.outputs.front()].name;
}

/// The layer or module that a node belongs to. Empty if that is the model itself, or is not known.
std::string owner_of(const Document& document, const FileNode& node) {
  std::string_view weight;
  if (has_weights(document, node))
    weight = document.source.slots[node.inputs[looks_up_weights(document, node) ? 0 : 1]].name;
  if (document.exporter == Exporter::tensorflow) {
    const std::string_view output = output_name(document, node);
    for (const std::string_view name : {std::string_view(node.name), weight, output})
      if (std::string layer = keras_layer(name); !layer.empty()) return layer;
    return {};
  }
  if (node.name.starts_with('/')) return torchscript_module(node.name);
  if (const std::string_view path = inlined_path(node.name); !path.empty()) return torchscript_module(path);
  // A convolution into which a batch norm was folded is noted as that batch norm.
  if (weight.ends_with(".weight")) return std::string(weight.substr(0, weight.rfind('.')));
  return dynamo_module(node.modules);
}

/// Such as "Conv_12", "/Relu" and "node_relu_3".
bool is_invented(const FileNode& node) {
  return node.name.starts_with(node.op + '_') || node.name.starts_with("node_") || !node.modules.empty() ||
         node.name.starts_with('/');
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// For a node that lies in no module.
std::string without_path(const Origin& origin, const FileNode& node) {
  const std::string_view path =
      origin.invented && node.name.starts_with('/') ? std::string_view(node.name) : inlined_path(node.name);
  return path.empty() ? origin.title : std::string(path.substr(1));
}

bool has_children(const std::set<std::string>& owners, const std::string& parent) {
  const auto next = owners.lower_bound(parent + '.');
  return next != owners.end() && next->starts_with(parent + '.');
}

}  // namespace

std::vector<Origin> origins_of(const Document& document, const std::vector<FileNode>& nodes) {
  std::vector<std::string> owners;
  std::set<std::string> taken;  // By a layer with weights.
  for (const FileNode& node : nodes) {
    owners.push_back(owner_of(document, node));
    if (has_weights(document, node)) taken.insert(owners.back());
  }
  const std::set<std::string> all(owners.begin(), owners.end());

  std::vector<Origin> origins;
  for (const FileNode& node : nodes) {
    const std::string& owner = owners[origins.size()];
    Origin& origin = origins.emplace_back(Origin{node.name.empty() ? output_name(document, node) : node.name, node.op});
    if (owner.empty() ||
        (document.exporter == Exporter::other && !node.name.empty() && inlined_path(node.name).empty())) {
      origin.invented = document.exporter != Exporter::other && is_invented(node);
      origin.name = without_path(origin, node);
    } else {
      const bool has_others = taken.contains(owner) || has_children(all, owner);
      // tf2onnx follows a global pool with a Squeeze of its own.
      const bool helps = document.exporter == Exporter::tensorflow && node.op == "Squeeze";
      origin.invented = (has_others || helps) && !has_weights(document, node);
      origin.name = origin.invented ? owner + '.' + lower_case(node.op) : owner;
    }
    origin.fallback = origin.name.empty() ? origin.title : origin.name;
  }
  return origins;
}

}  // namespace constshape::tool::onnx
