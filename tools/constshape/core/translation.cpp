#include "core/translation.hpp"

#include <constshape/hints/hints.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>

#include <cstddef>
#include <cstdint>

#include "core/builder.hpp"
#include "core/recording.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

/// Returns after a shape fault too, which the recording's graph then holds.
void record(const Model& model, Recording& recording) {
  try {
    Builder builder(recording, model.channels());
    model.build(builder);
    if (recording.inputs.empty()) throw Refusal("the model has no input");
    if (recording.outputs.empty()) throw Refusal("the model has no output");
    recording.finish();
  } catch (const ShapeFault&) {  // NOLINT(bugprone-empty-catch)
  } catch (const Refusal&) {
    if (recording.unsupported.empty()) throw;
  }
  if (recording.unsupported.empty()) return;
  const std::size_t count = recording.unsupported.size();
  throw Refusal((count == 1 ? "1 node is" : std::to_string(count) + " nodes are") + " not supported:\n  " +
                joined(recording.unsupported, "\n  "));
}

/// The fault as it reads once the tensors have their layouts, with its ways out.
Fault explain(const Model& model, const InputShapes& shapes, const Wishes& wishes) {
  const auto trace = [&](detail::Graph& graph) {
    Recording recording(graph, shapes, wishes);
    try {
      record(model, recording);
    } catch (const Refusal& refusal) {
      graph.record(detail::make_fault(FaultKind::requirement, {refusal.what()}));
    }
  };
  return detail::fault_with_hints(trace);
}

/// A granted wish can lead to another, as when two inputs meet.
void replay(const Recording& recording, Wishes wishes, Translation& translation) {
  constexpr int most_passes = 8;
  for (int passes = 0; passes < most_passes; ++passes) {
    translation.graph = std::make_unique<detail::Graph>();
    Pass pass(*translation.graph, wishes);
    try {
      recording.replay(pass);
    } catch (const ShapeFault&) {
      translation.fault = translation.graph->fault();
      return;
    }
    translation.listing = std::move(pass.tracer.listing());
    if (pass.tracer.wishes() == wishes) return;
    wishes = pass.tracer.wishes();
  }
}

[[noreturn]] void refuse_with(const Fault& fault) { throw Refusal(detail::printable(fault.message.view(), 4096)); }

/// The review visits every tap along each axis, and a few bytes of a file can give a pool any number of them.
void check_window_sizes(const detail::GraphView& graph) {
  constexpr std::int64_t most = 1 << 21;
  std::int64_t taps = 0;
  for (int id = 0; id < graph.size(); ++id) {
    for (const detail::PlacedWindow& window : graph[id].windows) taps += window.kernel;
    if (taps > most)
      throw Refusal("the kernels up to " + quote(graph.name(graph[id])) +
                    " are absurdly long: their extents add up to more than " + std::to_string(most));
  }
}

std::vector<Terminal> terminals(const std::vector<Port>& ports) {
  std::vector<Terminal> ends;
  ends.reserve(ports.size());
  for (const Port& port : ports) ends.push_back({storable(port.name), port.saved_as});
  return ends;
}

}  // namespace

detail::StoredWeights int8_weights(const Translation& translation) {
  detail::StoredWeights weights(translation.graph->view());
  for (const auto& fill : translation.listing.int8) fill(weights);
  return weights;
}

Translation translate(const Model& model, const InputShapes& shapes) {
  const auto first = std::make_unique<detail::Graph>();
  Recording recording(*first, shapes, {});
  record(model, recording);
  if (first->fault().kind != FaultKind::overflow) recording.input_shapes.finish();

  Translation translation;
  translation.warnings = recording.warnings;
  if (first->fault())
    translation.fault = explain(model, shapes, recording.tracer().wishes());
  else
    replay(recording, recording.tracer().wishes(), translation);
  if (!translation.fault) translation.fault = first->fault();  // Only the first pass may have had too many layers.

  const FaultKind kind = translation.fault.kind;
  // These are the library's limits, not faults of the model's.
  if (kind == FaultKind::overflow || kind == FaultKind::too_many_layers || kind == FaultKind::malformed_shape)
    refuse_with(translation.fault);
  if (translation.fault) {
    translation.fault.message << recording.input_shapes.reminder();
    return translation;
  }

  const detail::GraphView graph = translation.graph->view();
  for (int id = 0; id < graph.size(); ++id)
    if (const detail::Obstacle why = detail::obstacle(graph, graph[id], {}); why != detail::Obstacle::none)
      refuse_with(detail::no_kernel_at(graph, graph[id], why));
  if (detail::has_int8(graph))
    if (const Status status = detail::prepare_int8(int8_weights(translation)).status; !status)
      throw Refusal(status.message());
  check_window_sizes(graph);
  translation.inputs = terminals(recording.inputs);
  translation.outputs = terminals(recording.outputs);
  return translation;
}

}  // namespace constshape::tool
