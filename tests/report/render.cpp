// Renders what the Python tests ask for. Each line of its input is a request, and each answer ends with a NUL.
//
//   FORMAT NETWORK            FORMAT is text, markdown, json or html
//   FORMAT random SEED
//   FORMAT named HEX...       a layer for each name, and the first name as the title
//   svg OP INPUT KERNEL STRIDE DILATION BEFORE AFTER [POLICY...]

#include <constshape/report.hpp>

#include "conformance/networks/caffe.hpp"
#include "conformance/networks/keras.hpp"
#include "report/samples.hpp"
#include "support/random_graph.hpp"
#include "support/transformers.hpp"

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::string picture(std::istream& request) {
  std::string op;
  cs::Window w;
  request >> op >> w.input >> w.kernel >> w.stride >> w.dilation >> w.pad_before >> w.pad_after;
  const auto kind =
      op == "pool" ? cs::WindowOp::pool : (op == "conv" ? cs::WindowOp::conv : cs::WindowOp::conv_transpose);
  std::vector<cs::AnyPolicy> policies;
  for (std::string name; request >> name;) {
    if (name == "users") return cs::window_svg(kind, w, {samples::Full{}, samples::Endless{}});
    for (const cs::AnyPolicy& policy : cs::detail::built_in_policies)
      if (policy.name == name) policies.push_back(policy);
  }
  return policies.empty() ? cs::window_svg(kind, w) : cs::window_svg(kind, w, policies);
}

/// Each layer has a cost and a finding, and is an output, so that its name is shown everywhere.
cs::Tensors named(cs::Tensor x, std::istream& request, std::string& title) {
  cs::Tensors outputs;
  for (std::string hex; request >> hex;) {
    std::string name;
    for (std::size_t i = 0; i < hex.size(); i += 2) name += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    if (outputs.size() == 0) title = name;
    outputs.push_back(cs::conv(std::string_view(name), x, samples::Full{}, {.filters = 2, .kernel = 1, .stride = 2}));
  }
  return outputs;
}

cs::Tensors declare(cs::detail::Graph& graph, const std::string& network, std::istream& request, std::string& title) {
  if (std::uint64_t seed = 0; network == "random" && request >> seed)
    return test::RandomGraph(seed, graph.input(test::random_input(seed))).build(12);
  if (network == "googlenet") return {conformance::caffe::googlenet(graph.input(cs::Nchw<1, 3, 224, 224>{}))};
  if (network == "resnet50") return {conformance::keras::resnet50(graph.input(cs::Nhwc<1, 224, 224, 3>{}))};
  if (network == "inception_v3") return {conformance::keras::inception_v3(graph.input(cs::Nhwc<1, 299, 299, 3>{}))};
  if (network == "transformer") return {test::transformers::small(graph.input(test::transformers::SmallInput{}))};
  if (network == "identity") return {graph.input(cs::Shape<3>{}, cs::Element::int8)};
  const cs::Tensor x = graph.input(cs::Nchw<1, 3, 56, 72>{});
  if (network == "oddities") return samples::oddities(x, graph.input(cs::Nchw<1, 3, 56, 72>{}));
  if (network == "unet") return {samples::unet(x)};
  return network == "named" ? named(x, request, title) : cs::Tensors{};
}

std::string answer(std::istream& request) {
  std::string format;
  request >> format;
  if (format == "svg") return picture(request);
  std::string network;
  request >> network;
  if (network == "digits") {
    if (format == "html") return cs::html_report<samples::Digits>("Digits");
    if (format == "json") return cs::summary_json<samples::Digits>();
    return format == "text" ? cs::summary<samples::Digits>() : cs::summary_markdown<samples::Digits>();
  }

  cs::detail::Graph graph;
  std::string title = network;
  graph.set_outputs(declare(graph, network, request, title));
  if (graph.fault()) {
    std::cerr << graph.fault().message.view() << "\n";
    std::exit(1);
  }
  if (format == "html") return cs::detail::html_report(graph.view(), title);
  if (format == "json") return cs::detail::summary_json(graph.view());
  return format == "text" ? cs::detail::summary_text(graph.view()) : cs::detail::summary_markdown(graph.view());
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream request(line);
    std::cout << answer(request) << '\0';
  }
}
