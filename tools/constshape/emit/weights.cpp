#include <constshape/io/embed.hpp>
#include <constshape/io/native_weights.hpp>
#include <constshape/weights/soundness.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "core/refusal.hpp"
#include "emit/emit.hpp"

namespace constshape::tool {
namespace {

void check_values_are_held(const Translation& translation) {
  const detail::GraphView graph = translation.graph->view();
  for (const Parameter& parameter : translation.listing.parameters)
    if (!parameter.read)
      throw Refusal("the layer " + quote(graph.name(graph[parameter.node])) +
                    " has weights, which this file does not hold. Name their file with --weights FILE.caffemodel");
}

std::vector<float> sound_values(const detail::GraphView& graph, const Parameter& parameter) {
  const detail::Node& node = graph[parameter.node];
  std::vector<float> values = parameter.read();
  for (const Status& status : {detail::check_finite(values, may_be_infinite(node, parameter.role)),
                               check_variance(graph, node, parameter.role, values)})
    if (!status)
      throw Refusal("the " + std::string(to_text(parameter.role).view()) + " of the layer " + quote(graph.name(node)) +
                    " " + status.message());
  return values;
}

}  // namespace

void write_weights(const Translation& translation, const std::filesystem::path& path) {
  check_values_are_held(translation);
  const detail::GraphView graph = translation.graph->view();
  std::map<std::pair<int, Role>, const Parameter*> parameters;
  for (const Parameter& parameter : translation.listing.parameters)
    parameters[{parameter.node, parameter.role}] = &parameter;

  const Status written = write_native_weights(
      graph, path.string(), [&](int id, Role role) { return sound_values(graph, *parameters.at({id, role})); },
      detail::has_int8(graph) ? detail::saved_int8(int8_weights(translation)) : SavedTensors());
  if (!written) throw Refusal(written.message());
}

void write_weights_header(const Translation& translation, const Project& project, const std::filesystem::path& path) {
  check_values_are_held(translation);
  detail::StoredWeights weights = int8_weights(translation);
  for (const Parameter& parameter : translation.listing.parameters)
    std::ranges::copy(sound_values(weights.graph(), parameter),
                      weights.tensor<float>(parameter.node, parameter.role).begin());
  const Status written = detail::write_embedded(weights, path.string(), project.name + "::weights");
  if (!written) throw Refusal(written.message());
}

}  // namespace constshape::tool
