#include "readers/tflite/names.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

namespace constshape::tool::tflite {
namespace {

using Words = std::initializer_list<std::string_view>;

/// Enough for any converter's names. They bound the work on a file that gives one long name to many tensors.
constexpr std::size_t max_paths = 24;
constexpr std::size_t max_layer_name = 160;

bool among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// Takes what comes before the first separator off `text`.
std::string_view take_first(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

/// "Conv2D_1" and "Conv2D2" are both "Conv2D".
std::string_view unnumbered(std::string_view word) { return word.substr(0, word.find_last_not_of("0123456789_:") + 1); }

/// One TensorFlow operation.
struct Path {
  std::string_view layer;
  std::string_view scope;  ///< One that TensorFlow opens within a layer, such as "batchnorm".
  std::string_view operation;
};

Path parse_path(std::string_view text) {
  while (text.find('/') != std::string_view::npos &&
         unnumbered(text.substr(0, text.find('/'))) == "StatefulPartitionedCall")
    take_first(text, '/');
  const std::size_t slash = text.rfind('/');
  if (slash == std::string_view::npos) return {{}, {}, unnumbered(text)};
  Path path{text.substr(0, slash), {}, unnumbered(text.substr(slash + 1))};
  // From PyTorch the path is one of modules: "torchvision.models.ResNet/torch.nn.Conv2d_conv1".
  if (path.operation.find('.') != std::string_view::npos) return {text, {}, {}};
  for (std::size_t at = 0; (at = path.layer.find('/', at + 1)) != std::string_view::npos;) {
    const std::string_view scope = path.layer.substr(at + 1, path.layer.find('/', at + 1) - at - 1);
    if (among(unnumbered(scope), {"batchnorm", "moments", "Tensordot", "Repeat", "BiasAdd", "MatMul", "Conv2D", "Gelu",
                                  "clip_by_value", "l2_normalize", "MaxPool1d", "AvgPool1D"}) ||
        (at != path.layer.find('/') && path.layer.find("tf.") == std::string_view::npos &&
         among(scope, {"convolution", "conv1d", "Conv1D", "conv_transpose", "conv1d_transpose", "separable_conv2d",
                       "resize"})))
      return {path.layer.substr(0, at), scope, path.operation};
  }
  return path;
}

std::vector<Path> paths_in(std::string_view name) {
  std::vector<Path> paths;
  for (std::size_t i = 0; i < max_paths && !name.empty(); ++i)
    if (const Path path = parse_path(take_first(name, ';')); !path.layer.empty()) paths.push_back(path);
  return paths;
}

bool has_kernel(Code code) {
  return code == Code::CONV_2D || code == Code::DEPTHWISE_CONV_2D || code == Code::CONV_3D ||
         code == Code::TRANSPOSE_CONV || code == Code::CONV_3D_TRANSPOSE || code == Code::FULLY_CONNECTED;
}

bool is_relu(const Path& path) { return path.operation == "Relu"; }

bool is_product(const Path& path) {
  return among(path.operation, {"Conv2D", "Conv3D", "Conv1D", "conv1d", "convolution", "depthwise", "separable_conv2d",
                                "conv_transpose", "conv2d_transpose", "conv3d_transpose", "MatMul"});
}

/// Convolutions that shared a bias of zeros are named in each other's outputs, so the surer signs are tried first.
Path path_with_kernel(const Subgraph& graph, const Operator& op, const std::vector<Path>& output) {
  for (const Path& path : output)
    if (path.operation == "BiasAdd") return path;
  std::vector<Path> kernel;
  if (op.inputs.size() > 1 && op.inputs[1] != none) kernel = paths_in(graph.tensors[op.inputs[1]].name);
  for (const std::vector<Path>* paths : {&std::as_const(kernel), &output})
    if (const auto found = std::find_if(paths->rbegin(), paths->rend(), is_product); found != paths->rend())
      return *found;
  return !output.empty() ? output.back() : (kernel.empty() ? Path{} : kernel.front());
}

/// Keeps the attribute of a PyTorch module, and drops its class.
std::string_view without_class(std::string_view part) {
  const std::size_t dot = part.rfind('.');
  const std::size_t mark = part.find('_', dot);
  return mark != std::string_view::npos && part[dot + 1] >= 'A' && part[dot + 1] <= 'Z' ? part.substr(mark + 1) : part;
}

/// Some versions of Keras 3 add "_1" to every name, and "_2" where that would make "conv" clash with "conv_1".
bool has_suffix(std::string_view part) { return part.ends_with("_1") || part.ends_with("_1_2"); }

/// Takes off what most names share: the model's own name, and a suffix.
class Trimmer {
 public:
  explicit Trimmer(const Subgraph& graph) {
    std::map<std::string_view, std::size_t> heads;
    std::size_t total = 0;
    std::size_t suffixed = 0;
    for (const FileTensor& tensor : graph.tensors)
      for (const Path& path : paths_in(tensor.varies ? tensor.name : ""))
        if (const std::size_t slash = path.layer.find('/'); slash != std::string_view::npos) {
          ++heads[path.layer.substr(0, slash)];
          ++total;
          suffixed += has_suffix(path.layer) ? 1U : 0U;
        }
    for (const auto& [head, count] : heads)
      if (count > total * 3 / 4) model_ = head;
    suffixed_ = suffixed > total * 3 / 4 && has_suffix(model_);
  }

  std::string operator()(std::string_view layer) const {
    std::string name;
    while (!layer.empty()) {
      std::string_view part = take_first(layer, '/');
      if (name.empty() && part == model_) continue;
      if (suffixed_ && has_suffix(part)) part.remove_suffix(2);
      name.append(name.empty() ? "" : "/").append(without_class(part));
    }
    return name.substr(0, max_layer_name);
  }

 private:
  std::string_view model_;
  bool suffixed_ = false;
};

/// A name with no path is the user's own, unless it is one that the converter makes up.
std::string own_name(const FileTensor& tensor) {
  const std::string_view name = tensor.signature_name.empty() ? tensor.name : tensor.signature_name;
  const bool made_up = name.find_first_of(";:") != std::string_view::npos || name.starts_with("tfl.") ||
                       name.starts_with("output_") || unnumbered(name) == "Identity" || name == "Identity_int8";
  return made_up ? "" : std::string(name.substr(0, max_layer_name));
}

std::string lower_case(Code code) {
  std::string text = schema::EnumNameCode(code);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

OperatorNames names_in(const Subgraph& graph, const Operator& op, const Trimmer& trim) {
  if (op.outputs.empty()) return {};
  const FileTensor& output = graph.tensors[op.outputs[0]];
  std::vector<Path> paths = paths_in(output.name);
  OperatorNames names;
  if (op.fused != Fused::NONE && paths.size() > 1 && is_relu(paths.front())) {
    names.activation = trim(paths.front().layer);
    std::erase_if(paths, is_relu);
  }
  if (!is_reshape(op.code) && paths.size() > 1 && among(paths.front().operation, {"Reshape", "Squeeze", "ExpandDims"}))
    paths.erase(paths.begin());
  const Path path = has_kernel(op.code) ? path_with_kernel(graph, op, paths) : (paths.empty() ? Path{} : paths.front());
  names.layer = path.layer.empty() ? own_name(output) : trim(path.layer);
  if (path.scope == "separable_conv2d" && op.code == Code::DEPTHWISE_CONV_2D) names.layer += "/depthwise";

  names.weights = names.layer.empty() ? lower_case(op.code) : names.layer;
  names.scale = names.layer.empty() ? names.weights : names.layer + "/" + lower_case(op.code);
  return names;
}

/// Which operator of a Keras layer bears its name: the lowest here, and then the last.
int claim(const Subgraph& graph, const Operator& op) {
  if (has_kernel(op.code) || op.code == Code::PRELU || op.code == Code::EMBEDDING_LOOKUP) return 0;
  if (op.outputs.empty()) return 3;
  const FileType type = graph.tensors[op.outputs[0]].type();
  const bool works_out_a_shape = (type == FileType::INT32 || type == FileType::INT64) && op.code != Code::ARG_MAX;
  if (works_out_a_shape || op.code == Code::QUANTIZE || op.code == Code::DEQUANTIZE || op.code == Code::DENSIFY)
    return 3;
  return is_reshape(op.code) ? 2 : 1;
}

}  // namespace

std::vector<OperatorNames> name_operators(const Subgraph& graph) {
  const Trimmer trim(graph);
  std::vector<OperatorNames> names;
  names.reserve(graph.operators.size());
  for (const Operator& op : graph.operators) names.push_back(names_in(graph, op, trim));

  std::set<std::string> taken;
  for (int turn = 0; turn <= 3; ++turn)
    for (std::size_t i = names.size(); i-- > 0;)
      if (claim(graph, graph.operators[i]) == turn && !taken.insert(names[i].layer).second) names[i].layer.clear();
  for (OperatorNames& entry : names) {
    if (!entry.layer.empty()) entry.scale = entry.layer;
    if (!taken.insert(entry.activation).second) entry.activation.clear();
  }
  return names;
}

std::string port_name(const FileTensor& tensor) {
  std::string_view name = tensor.signature_name.empty() ? tensor.name : tensor.signature_name;
  if (name.starts_with("serving_default_")) name.remove_prefix(name.find("t_") + 2);
  return std::string(name.ends_with(":0") ? name.substr(0, name.size() - 2) : name);
}

}  // namespace constshape::tool::tflite
