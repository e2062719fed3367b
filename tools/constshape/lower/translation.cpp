#include "lower/translation.hpp"

#include "lower/lowering.hpp"
#include "passes/expand.hpp"
#include "passes/int64.hpp"

namespace constshape::tool {
namespace {

/// The fault as it reads once the tensors have their layouts, with its hints.
Fault explain(const ir::Source& source, const InputShapes& shapes, const Wishes& wishes) {
  return TracedNetwork::fault_with_hints([&](TracedNetwork& network) {
    ir::Lowering lowering(network, wishes);
    InputShapes left = shapes;
    lowering.trace_all(*expand(source, left, lowering));
  });
}

/// A granted wish can lead to another, as when two inputs meet.
void trace(const ir::Graph& graph, Wishes wishes, Translation& translation) {
  constexpr int most_passes = 8;
  for (int passes = 0; passes < most_passes; ++passes) {
    translation.graph = std::make_unique<TracedNetwork>();
    ir::Lowering lowering(*translation.graph, wishes);
    lowering.trace_all(graph);
    translation.listing = std::move(lowering.tracer().listing());
    if (lowering.tracer().wishes() == wishes) return;
    wishes = lowering.tracer().wishes();
  }
}

/// The review visits every tap along each axis, and a few bytes of a file can give a pool any number of them.
void check_window_sizes(const ir::Graph& graph) {
  constexpr std::int64_t most = 1 << 21;
  std::int64_t taps = 0;
  for (const ir::Node* node : graph.live_nodes()) {
    for (const std::int64_t extent : node->window() ? node->window()->kernel : Extents()) taps += extent;
    if (taps > most)
      throw Refusal("the kernels up to " + quote(node->origin->title) +
                    " are absurdly long: their extents add up to more than " + std::to_string(most));
  }
}

std::vector<Terminal> terminals(const std::vector<ir::Port>& ports, const std::vector<std::int32_t>& limits) {
  std::vector<Terminal> ends;
  ends.reserve(ports.size());
  for (const ir::Port& port : ports)
    ends.push_back({storable(port.name), std::string(facts_of(port.tensor->type).saved_as), limits[ends.size()]});
  return ends;
}

}  // namespace

Translation translate(const ir::Source& source, const InputShapes& shapes) {
  Translation translation;
  translation.warnings = source.warnings;
  InputShapes left = shapes;
  ir::Lowering draft;
  try {
    const std::unique_ptr<ir::Graph> graph = expand(source, left, draft);
    left.finish();
    trace(*graph, draft.tracer().wishes(), translation);
    translation.graph->check_runnable();
    check_window_sizes(*graph);
    const ir::Int64Limits limits = int64_limits(*graph);
    translation.warnings.insert(translation.warnings.end(), graph->warnings.begin(), graph->warnings.end());
    if (translation.graph->size() > 4000)
      translation.warnings.emplace_back(
          "a network of more than 4000 layers may pass the compilers' default limits. Its CMake project raises them; "
          "elsewhere give g++ -fconstexpr-ops-limit=1000000000, or clang -fconstexpr-steps=100000000");
    translation.inputs = terminals(graph->inputs, limits.inputs);
    translation.outputs = terminals(graph->outputs, limits.outputs);
    return translation;
  } catch (const ShapeFault&) {
    translation.fault = draft.scratch().fault() ? draft.scratch().fault() : translation.graph->fault();
  }
  // These are the library's limits, not faults of the model's.
  const FaultKind kind = translation.fault.kind;
  if (kind == FaultKind::too_many_layers)
    translation.fault.message << " Some nodes take several layers. --inputs and --outputs import a part.";
  if (kind == FaultKind::overflow || kind == FaultKind::too_many_layers || kind == FaultKind::malformed_shape)
    throw Refusal(shown(translation.fault.message.view()));
  left.finish();
  if (const Fault hinted = explain(source, shapes, draft.tracer().wishes());
      hinted && hinted.kind != FaultKind::too_many_layers)
    translation.fault = hinted;
  translation.fault.message << left.reminder();
  return translation;
}

}  // namespace constshape::tool
