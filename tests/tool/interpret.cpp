// Imports models without compiling them: writes each one's weights, loads that file, runs the reference interpreter on
// recorded inputs, and compares with recorded outputs.
//
//   interpret [--tolerance 1e-4] [--inputs NAME] [--outputs NAME] [--set NAME=VALUE] [--state INPUT=OUTPUT]
//             [--input-shape NAME=SHAPE] CASE...
//
// A case is a model. Beside it, and named like it, lie a .safetensors file with input0, input1... and output0...,
// and for a prototxt perhaps a .caffemodel. The inputs' shapes are given to the model as --input-shape would.
// The tolerance is for floats: integers must be equal. The message for a model that is not imported starts with
// "refused". If the record's metadata has "steps", each tensor holds so many, stacked along its first axis as for the
// imported program, and they run in turn with the state carried.

#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/io.hpp>

#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <map>
#include <span>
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

struct Record {
  cs::SavedTensors tensors;  ///< Each has the shape of one step, and the bytes of all.
  std::size_t steps = 1;

  explicit Record(const fs::path& path) {
    cs::Metadata metadata;
    require(cs::read_safetensors(path.string(), tensors, &metadata));
    if (!metadata.contains("steps")) return;
    steps = std::stoul(metadata["steps"]);
    for (auto& [key, tensor] : tensors) {
      if (steps == 0 || tensor.shape.empty() || static_cast<std::size_t>(tensor.shape[0]) % steps != 0)
        throw Refusal(key + " does not hold " + metadata["steps"] + " steps");
      tensor.shape[0] /= static_cast<std::int64_t>(steps);
    }
  }

  /// One step of a tensor, once it is known to have the type and the shape that the import gives.
  std::vector<double> at(std::size_t step, const std::string& key, const cs::tool::Terminal& terminal,
                         const cs::ShapeValue& shape) const {
    const auto found = tensors.find(key);
    if (found == tensors.end()) throw Refusal("the record has no " + key);
    const cs::SavedTensor& tensor = found->second;
    if (tensor.type != terminal.saved_as || !std::ranges::equal(tensor.shape, shape.extents()))
      throw Refusal(key + " is " + terminal.saved_as + " " + cs::detail::shape_text(shape.extents()) +
                    ", and was recorded as " + tensor.type + " " + cs::detail::shape_text(tensor.shape));
    const std::size_t size = tensor.bytes.size() / steps;
    const auto bytes = std::span(tensor.bytes).subspan(step * size, size);
    return values_of({tensor.type, tensor.shape, {bytes.begin(), bytes.end()}});
  }
};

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
  const Record record(fs::path(path).replace_extension(".safetensors"));
  std::vector<std::string> shapes;
  for (int i = 0; record.tensors.contains("input" + std::to_string(i)); ++i)
    shapes.push_back(cs::detail::shape_text(record.tensors.at("input" + std::to_string(i)).shape));
  if (std::ranges::count(shapes, "a scalar") > 0) shapes.clear();
  std::ranges::copy(cut.shapes_of_inputs(), std::back_inserter(shapes));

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
  if (translation.inputs.size() + translation.outputs.size() != record.tensors.size())
    throw Refusal("the record has another number of inputs and outputs");

  const cs::detail::GraphView graph = translation.graph->view();
  cs::reference::detail::Interpreter interpreter(weights_through_a_file(translation));
  require(interpreter.int8().status);
  for (std::size_t step = 0; step < record.steps; ++step) {
    for (int i = 0; const cs::tool::Terminal& input : translation.inputs) {
      interpreter[i].values = record.at(step, "input" + std::to_string(i), input, graph[i].shape);
      ++i;
    }
    interpreter.run();
    for (int i = 0; const cs::tool::Terminal& output : translation.outputs) {
      const std::string key = "output" + std::to_string(i);
      const int id = graph.output(i++);
      compare(record.steps > 1 ? "in step " + std::to_string(step) + ", " + key : key, interpreter[id].values,
              record.at(step, key, output, graph[id].shape), graph[id].element == cs::Element::float32 ? tolerance : 0);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::vector<std::string> cases(argv + 1, argv + argc);
  double tolerance = 1e-4;
  cs::tool::Cut cut;
  const std::map<std::string, std::vector<std::string>*> lists{{"--inputs", &cut.inputs},
                                                               {"--outputs", &cut.outputs},
                                                               {"--set", &cut.settings},
                                                               {"--state", &cut.states},
                                                               {"--input-shape", &cut.shapes}};
  for (; cases.size() > 1 && cases[0].starts_with("--"); cases.erase(cases.begin(), cases.begin() + 2)) {
    if (cases[0] == "--tolerance")
      tolerance = std::stod(cases[1]);
    else
      lists.at(cases[0])->push_back(cases[1]);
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
