// Writes cases for harness.hpp: embedded weights, inputs, the reference engine's outputs, and a program that runs them.
//
//   generate FOLDER PROGRAM CASE...
//
// A case is float_SEED, int8_SEED, filters_SEED, large_windows, odd_channels, transformer, log_mel, stream_in_float,
// stream_in_bytes, keywords, resnet8, wake_words or anomaly.

#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/io/embed.hpp>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <set>
#include <span>
#include <string>

#include "micro/filter_weights.hpp"
#include "micro/networks.hpp"
#include "support/values.hpp"

namespace {

using namespace cs::detail;
using cs::Element;
using cs::reference::detail::Array;

/// Traces the case's network, and returns the name of its type.
std::string trace(const std::string& name, Graph& graph) {
  const auto declare = [&](auto function, const cs::ShapeValue& input, const char* type,
                           Element element = Element::int8) {
    graph.set_outputs(cs::Tensors{function(graph.input(input, element))});
    return type;
  };
  if (name == "large_windows") return declare(test::large_windows, cs::Nhwc<1, 6, 6, 36>::value, "LargeWindows");
  if (name == "odd_channels") return declare(test::odd_channels, cs::Nhwc<1, 9, 9, 3>::value, "OddChannels");
  if (name == "transformer")
    return declare(test::transformers::small, test::transformers::SmallInput::value, "Transformer", Element::float32);
  if (name.starts_with("stream")) {
    const bool in_float = name == "stream_in_float";
    (in_float ? test::FloatStream::Declaration::trace : test::Int8Stream::Declaration::trace)(graph);
    return in_float ? "FloatStream" : "Int8Stream";
  }
  if (name == "log_mel")
    return declare(audio::tensorflow_log_mel, test::LogMel::Input::value, "LogMel", Element::float32);
  if (name == "keywords") return declare(published::keywords, cs::Nhwc<1, 49, 10, 1>::value, "Keywords");
  if (name == "resnet8") return declare(published::resnet8, cs::Nhwc<1, 32, 32, 3>::value, "ResNet8");
  if (name == "wake_words") return declare(published::mobilenet_v1<8, 2>, cs::Nhwc<1, 96, 96, 3>::value, "WakeWords");
  if (name == "anomaly") return declare(published::anomaly, cs::Nc<1, 640>::value, "Anomaly");

  const std::uint64_t seed = std::stoull(name.substr(name.find('_') + 1));
  const std::string number = "<" + std::to_string(seed) + ">";
  const cs::ShapeValue shape = test::random_input(seed);
  if (name.starts_with("float")) {
    graph.set_outputs(test::RandomGraph(seed, graph.input(shape)).build(7));
    return "RandomNetwork" + number;
  }
  if (name.starts_with("int8")) {
    graph.set_outputs(test::RandomInt8Graph(seed, graph.input(shape, Element::int8)).build(7));
    return "RandomInt8Network" + number;
  }
  const Element element = test::takes_int8(seed) ? Element::int8 : Element::float32;
  graph.set_outputs(test::FilterGraph(seed).build(graph.input(shape, element)));
  return "FilterNetwork" + number;
}

void write(std::ofstream& file, const Array& tensor, Element element) {
  for (const double value : tensor.values) {
    const auto put = [&](auto typed) { file.write(reinterpret_cast<const char*>(&typed), sizeof typed); };
    if (element == Element::int8) put(static_cast<std::int8_t>(value));
    if (element == Element::int32) put(static_cast<std::int32_t>(value));
    if (element == Element::float32) put(static_cast<float>(value));
  }
}

cs::Status write_case(const GraphView& graph, const std::string& folder, const std::string& name) {
  const bool random = name.back() <= '9' && name != "resnet8";
  const auto seed = static_cast<std::uint32_t>(graph.totals.macs);
  StoredWeights weights(graph);
  test::randomise_weights(graph, weights.floats(), seed);
  test::randomise_int8(weights, seed);
  if (!name.starts_with("int8") && graph.totals.state == 0) test::FilterWeights(weights, seed, !random).make();
  const std::string path = folder + "/" + name;
  if (cs::Status status = write_embedded(weights, path + ".hpp", "embedded::" + name); !status) return status;

  cs::reference::detail::Interpreter reference(weights);
  std::ofstream in(path + ".in", std::ios::binary);
  std::ofstream expected(path + ".expected", std::ios::binary);
  test::Dice dice(1);
  // The second sample starts from an arena that the first has dirtied.
  for (int sample = 0; sample < (graph.totals.state > 0 ? 9 : (random ? 2 : 1)); ++sample) {
    for (double& value : reference[0].values)
      value = static_cast<double>(dice.between(INT8_MIN, INT8_MAX)) / (graph[0].element == Element::int8 ? 1 : 128);
    write(in, reference[0], graph[0].element);
    reference.run();
    for (int i = 0; i < graph.totals.outputs.count; ++i)
      write(expected, reference[graph.output(i)], graph[graph.output(i)].element);
  }
  const std::vector<double>& first = reference[graph.output(0)].values;
  if (!random && std::set(first.begin(), first.end()).size() < 2)
    return cs::Status::error("its outputs are all equal, so they would show little");
  return in.flush() && expected.flush() ? cs::Status() : cs::Status::error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return std::cerr << "usage: generate FOLDER PROGRAM CASE...\n", 2;
  const std::string folder = argv[1];
  std::string includes = "#include \"micro/harness.hpp\"\n#include \"micro/networks.hpp\"\n";
  std::string calls;
  for (const std::string name : std::span(argv + 3, argv + argc)) {
    Graph graph;
    const std::string type = trace(name, graph);
    const cs::Status status =
        graph.fault() ? cs::Status::error(graph.fault().message.c_str()) : write_case(graph.view(), folder, name);
    if (!status) return std::cerr << name << ": " << status.message() << "\n", 1;
    includes.append("#include \"").append(name).append(".hpp\"\n");
    calls.append("  right &= test::run_case<test::").append(type).append(">(\"").append(name);
    calls.append("\", embedded::").append(name).append(");\n");
  }
  std::ofstream program(folder + "/" + argv[2] + ".cpp");
  program << includes << "\nbool firmware() {\n  bool right = true;\n" << calls << "  return right;\n}\n";
  return program.flush() ? 0 : 1;
}
