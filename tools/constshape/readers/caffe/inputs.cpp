#include "readers/caffe/inputs.hpp"

#include <algorithm>
#include <cstddef>
#include <set>

#include "core/refusal.hpp"

namespace constshape::tool::caffe {
namespace {

/// Caffe's own layers that compare a result with labels.
bool scores(const DeclaredLayer& layer) {
  static const std::set<std::string> types{
      "Accuracy",     "ContrastiveLoss",         "EuclideanLoss",           "HingeLoss",
      "InfogainLoss", "MultinomialLogisticLoss", "SigmoidCrossEntropyLoss", "SoftmaxWithLoss"};
  return types.contains(layer.fields.type());
}

bool feeds(const DeclaredLayer& layer) {
  static const std::set<std::string> types{"Input",     "Data",       "DummyData", "HDF5Data",
                                           "ImageData", "MemoryData", "WindowData"};
  return types.contains(layer.fields.type());
}

Extents extents_of(const schema::Shape& shape) { return {shape.dim().begin(), shape.dim().end()}; }

std::vector<NetInput> listed_inputs(const Prototxt& file) {
  const schema::Net& net = file.net;
  const int count = net.input_size();
  const std::string place = at_line(count > 0 ? file.input_lines[0] : 0);
  if (net.input_dim_size() > 0 && (net.input_dim_size() != 4 * count || net.input_shape_size() > 0))
    throw Refusal(place + "each `input` needs four `input_dim` lines, or else one `input_shape`; there are " +
                  std::to_string(net.input_dim_size()) + " for " + std::to_string(count));
  if (net.input_shape_size() > 0 && net.input_shape_size() != count)
    throw Refusal(place + "each `input` needs one `input_shape`");
  std::vector<NetInput> inputs;
  for (int i = 0; i < count; ++i) {
    NetInput& input = inputs.emplace_back(NetInput{net.input(i), {}, file.input_lines[static_cast<std::size_t>(i)]});
    if (net.input_shape_size() > 0) input.extents = extents_of(net.input_shape(i));
    if (net.input_dim_size() > 0)
      input.extents = Extents(net.input_dim().begin() + 4 * i, net.input_dim().begin() + 4 * i + 4);
  }
  return inputs;
}

/// Empty if only the data would tell.
std::optional<Extents> top_extents(const DeclaredLayer& layer, int top) {
  const schema::MemoryData& memory = layer.fields.memory_data_param();
  if (layer.fields.type() == "MemoryData" && top == 0)
    return Extents{memory.batch_size(), memory.channels(), memory.height(), memory.width()};
  const auto& shapes =
      (layer.fields.type() == "Input" ? layer.fields.input_param() : layer.fields.dummy_data_param()).shape();
  if (shapes.size() > 1 && shapes.size() != layer.fields.top_size())
    throw Refusal(at_line(layer.line) + "give one shape, or one for each top");
  if (shapes.empty()) return std::nullopt;
  return extents_of(shapes[std::min(top, shapes.size() - 1)]);
}

/// A few layers cut from a file have no input, and nor has a network that is fed only in training.
std::vector<NetInput> implied_input(const Prototxt& file, std::vector<std::string>& warnings) {
  if (file.layers.empty() || file.layers[0].fields.bottom_size() == 0) return {};
  const DeclaredLayer& first = file.layers[0];
  const std::string& name = first.fields.bottom(0);
  warnings.push_back(at_line(first.line) + "the TEST phase has no input, so " + quote(name) + " is taken for it");
  return {{name, std::nullopt, first.line}};
}

}  // namespace

std::vector<NetInput> extract_inputs(Prototxt& file, std::vector<std::string>& warnings) {
  std::vector<NetInput> inputs = listed_inputs(file);
  std::set<std::string> labels;
  std::set<std::string> read;
  for (const DeclaredLayer& layer : file.layers) {
    const schema::Layer& fields = layer.fields;
    (scores(layer) || fields.type() == "Silence" ? labels : read)
        .insert(fields.bottom().begin(), fields.bottom().end());
    if (scores(layer))
      warnings.push_back(quote(fields.name()) + " (" + fields.type() + ") only scores the network, and is left out");
    if (!feeds(layer)) continue;
    for (int i = 0; i < fields.top_size(); ++i) inputs.push_back({fields.top(i), top_extents(layer, i), layer.line});
    if (fields.type() == "Input" && !layer.unknown_fields.empty())
      throw Refusal(at_line(layer.line) + "the input has the unknown field " + quote(layer.unknown_fields[0]));
    if (fields.type() == "Input" || fields.top_size() == 0) continue;
    labels.insert(fields.top().begin() + 1, fields.top().end());
    warnings.push_back(quote(fields.name()) + " (" + fields.type() +
                       ") becomes an input. Give it what the layer would " +
                       "give: any crop, mean and scale must be applied first");
  }
  std::erase_if(file.layers, [](const DeclaredLayer& layer) { return feeds(layer) || scores(layer); });
  std::erase_if(inputs,
                [&](const NetInput& input) { return labels.contains(input.name) && !read.contains(input.name); });
  return inputs.empty() ? implied_input(file, warnings) : inputs;
}

}  // namespace constshape::tool::caffe
