// Imports models without compiling them: writes each one's weights, loads that file, runs the reference interpreter on
// recorded inputs, and compares with recorded outputs.
//
//   interpret [--tolerance 1e-4] [--inputs NAME] [--outputs NAME] [--set NAME=VALUE] CASE...
//
// A case is a model. Beside it, and named like it, lie a .safetensors file with input0, input1... and output0...,
// and for a prototxt perhaps a .caffemodel. The inputs' shapes are given to the model as --input-shape would.
// The tolerance is for floats: integers must be equal. The message for a model that is not imported starts with
// "refused".

#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/io.hpp>

#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "cli/formats.hpp"
#include "core/refusal.hpp"
#include "lower/translation.hpp"

namespace {

namespace cs = constshape;
namespace fs = std::filesystem;
using cs::tool::Refusal;
using cs::tool::require;

std::vector<double> values_of(const cs::SavedTensor& tensor) {
  std::vector<float> floats;
  if (cs::to_values(tensor, floats)) return {floats.begin(), floats.end()};
  std::vector<std::int32_t> integers;
  require(cs::to_values(tensor, integers));
  return {integers.begin(), integers.end()};
}

/// The recorded tensor, once it is known to have the type and the shape that the import gives.
const cs::SavedTensor& recorded(const cs::SavedTensors& record, const std::string& key,
                                const cs::tool::Terminal& terminal, const cs::ShapeValue& shape) {
  const auto found = record.find(key);
  if (found == record.end()) throw Refusal("the record has no " + key);
  const cs::SavedTensor& tensor = found->second;
  if (tensor.type != terminal.saved_as || !std::ranges::equal(tensor.shape, shape.extents()))
    throw Refusal(key + " is " + terminal.saved_as + " " + cs::detail::shape_text(shape.extents()) +
                  ", and was recorded as " + tensor.type + " " + cs::detail::shape_text(tensor.shape));
  return tensor;
}

cs::detail::StoredWeights weights_through_a_file(const cs::tool::Translation& translation) {
  const cs::detail::GraphView graph = translation.graph->view();
  const fs::path path = fs::temp_directory_path() / ("constshape-" + std::to_string(getpid()) + ".safetensors");
  translation.graph->write_weights(path);
  cs::detail::StoredWeights weights(graph);
  const cs::LoadStatus status = cs::detail::load_file(graph, weights, path.string(), cs::detail::FromNative{});
  fs::remove(path);
  require(status);
  return weights;
}

void compare(const std::string& key, const std::vector<double>& got, const std::vector<double>& expected,
             double tolerance) {
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool same = got[i] == expected[i] || (std::isnan(got[i]) && std::isnan(expected[i]));
    const bool close =
        std::isfinite(expected[i]) && std::abs(got[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i]));
    if (!same && !close)
      throw Refusal(key + "[" + std::to_string(i) + "] is " + std::to_string(got[i]) + ", and was recorded as " +
                    std::to_string(expected[i]));
  }
}

void run_case(const fs::path& path, const cs::tool::Cut& cut, double tolerance) {
  cs::SavedTensors record;
  require(cs::read_safetensors(fs::path(path).replace_extension(".safetensors").string(), record));
  std::vector<std::string> shapes;
  for (int i = 0; record.contains("input" + std::to_string(i)); ++i)
    shapes.push_back(cs::detail::shape_text(record["input" + std::to_string(i)].shape));
  if (std::ranges::count(shapes, "a scalar") > 0) shapes.clear();

  const fs::path caffemodel = fs::path(path).replace_extension(".caffemodel");
  cs::tool::ir::Source model;
  cs::tool::Translation translation;
  try {
    model = cs::tool::read_model(path, exists(caffemodel) ? caffemodel : fs::path(), cut);
    translation = cs::tool::translate(model, cs::tool::InputShapes(shapes));
    if (translation.fault) throw Refusal(std::string(translation.fault.message.view()));
    translation.graph->check_weights();
  } catch (const Refusal& refusal) {
    throw Refusal(std::string("refused: ") + refusal.what());
  }
  if (translation.inputs.size() + translation.outputs.size() != record.size())
    throw Refusal("the record has another number of inputs and outputs");

  const cs::detail::GraphView graph = translation.graph->view();
  cs::reference::detail::Interpreter interpreter(weights_through_a_file(translation));
  require(interpreter.int8().status);
  for (int i = 0; const cs::tool::Terminal& input : translation.inputs) {
    interpreter[i].values = values_of(recorded(record, "input" + std::to_string(i), input, graph[i].shape));
    ++i;
  }
  interpreter.run();
  for (int i = 0; const cs::tool::Terminal& output : translation.outputs) {
    const std::string key = "output" + std::to_string(i);
    const int id = graph.output(i++);
    compare(key, interpreter[id].values, values_of(recorded(record, key, output, graph[id].shape)),
            graph[id].element == cs::Element::float32 ? tolerance : 0);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::vector<std::string> cases(argv + 1, argv + argc);
  double tolerance = 1e-4;
  cs::tool::Cut cut;
  for (; cases.size() > 1 && cases[0].starts_with("--"); cases.erase(cases.begin(), cases.begin() + 2)) {
    if (cases[0] == "--tolerance")
      tolerance = std::stod(cases[1]);
    else
      (cases[0] == "--set" ? cut.settings : (cases[0] == "--inputs" ? cut.inputs : cut.outputs)).push_back(cases[1]);
  }
  std::size_t failures = 0;
  for (const std::string& path : cases) {
    try {
      run_case(path, cut, tolerance);
    } catch (const std::exception& error) {
      std::cout << "FAILED " << path << ": " << error.what() << '\n';
      ++failures;
    }
  }
  std::cout << cases.size() - failures << " of " << cases.size() << " models give the recorded values\n";
  return failures == 0 && !cases.empty() ? 0 : 1;
}
