#include "lower/translation.hpp"

#include <constshape/hints/hints.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include "lower/lowering.hpp"
#include "passes/expand.hpp"

namespace constshape::tool::ir {
namespace {

/// The fault as it reads once the tensors have their layouts, with its hints. Those try the model at other sizes.
Fault explain(const Source& source, const InputShapes& shapes, const Wishes& wishes) {
  return detail::fault_with_hints([&](detail::Graph& network) {
    Lowering lowering(network, wishes);
    InputShapes left = shapes;
    try {
      const std::unique_ptr<Graph> graph = expand(source, left, lowering);
      lowering.trace_all(*graph);
    } catch (const ShapeFault&) {  // NOLINT(bugprone-empty-catch): the network holds it.
    } catch (const Refusal& refusal) {
      network.record(detail::make_fault(FaultKind::requirement, {refusal.what()}));
    }
  });
}

/// A granted wish can lead to another, as when two inputs meet.
void trace(const Graph& graph, Wishes wishes, Translation& translation) {
  constexpr int most_passes = 8;
  for (int passes = 0; passes < most_passes; ++passes) {
    translation.graph = std::make_unique<detail::Graph>();
    Lowering lowering(*translation.graph, wishes);
    try {
      lowering.trace_all(graph);
    } catch (const ShapeFault&) {
      translation.fault = translation.graph->fault();
      return;
    }
    translation.listing = std::move(lowering.tracer().listing());
    if (lowering.tracer().wishes() == wishes) return;
    wishes = lowering.tracer().wishes();
  }
}

[[noreturn]] void refuse_with(const Fault& fault) { throw Refusal(detail::printable(fault.message.view(), 4096)); }

/// The review visits every tap along each axis, and a few bytes of a file can give a pool any number of them.
void check_window_sizes(const Graph& graph) {
  constexpr std::int64_t most = 1 << 21;
  std::int64_t taps = 0;
  for (const Node* node : graph.live_nodes()) {
    for (const std::int64_t extent : node->window() ? node->window()->kernel : Extents()) taps += extent;
    if (taps > most)
      throw Refusal("the kernels up to " + quote(node->origin->title) + " are absurdly long: their extents add up to more than " + std::to_string(most));
  }
}

std::vector<Terminal> terminals(const std::vector<Port>& ports) {
  std::vector<Terminal> ends;
  ends.reserve(ports.size());
  for (const Port& port : ports) ends.push_back({storable(port.name), std::string(facts_of(port.tensor->type).saved_as)});
  return ends;
}

}  // namespace

Translation translate(const Source& source, const InputShapes& shapes) {
  Translation translation;
  InputShapes left = shapes;
  Lowering draft;
  std::unique_ptr<Graph> graph;
  try {
    graph = expand(source, left, draft);
    left.finish();
    translation.warnings.assign(graph->warnings.begin(), graph->warnings.end());
    trace(*graph, draft.tracer().wishes(), translation);
  } catch (const ShapeFault&) {
    if (draft.own_fault().kind != FaultKind::overflow) left.finish();
    translation.fault = explain(source, shapes, draft.tracer().wishes());
    if (!translation.fault || translation.fault.kind == FaultKind::too_many_layers) translation.fault = draft.own_fault();
  }
  translation.warnings.insert(translation.warnings.begin(), source.warnings.begin(), source.warnings.end());

  const FaultKind kind = translation.fault.kind;
  // These are the library's limits, not faults of the model's.
  if (kind == FaultKind::overflow || kind == FaultKind::too_many_layers || kind == FaultKind::malformed_shape)
    refuse_with(translation.fault);
  if (translation.fault) {
    translation.fault.message << left.reminder();
    return translation;
  }

  const detail::GraphView network = translation.graph->view();
  for (int id = 0; id < network.size(); ++id)
    if (const detail::Obstacle why = detail::obstacle(network, network[id], {}); why != detail::Obstacle::none)
      refuse_with(detail::no_kernel_at(network, network[id], why));
  if (detail::has_int8(network))
    if (const Status status = detail::prepare_int8(int8_weights(translation)).status; !status)
      throw Refusal(status.message());
  check_window_sizes(*graph);
  translation.inputs = terminals(graph->inputs);
  translation.outputs = terminals(graph->outputs);
  return translation;
}

}  // namespace constshape::tool::ir
