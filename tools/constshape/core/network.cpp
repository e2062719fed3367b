#include "core/network.hpp"

#include <constshape/graph/queries.hpp>
#include <constshape/hints/hints.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>

namespace constshape::tool {

Fault TracedNetwork::fault_with_hints(const std::function<void(TracedNetwork&)>& trace) {
  return detail::fault_with_hints([&](detail::Graph& graph) {
    TracedNetwork network(graph);
    try {
      trace(network);
    } catch (const ShapeFault&) {  // NOLINT(bugprone-empty-catch): the graph holds it.
    } catch (const Refusal& refusal) {
      graph.record(detail::make_fault(FaultKind::requirement, {refusal.what()}));
    }
  });
}

Tensor TracedNetwork::input(const ShapeValue& shape, Element element) {
  return add([&] {
    const Tensor x = graph_.input(shape, element);
    // The search for a hint tries the other layout, but a model's file leaves the user no such choice.
    if (!shape_of(x).same_axes(shape)) graph_.record(detail::make_fault(FaultKind::wrong_layout, {}));
    return x;
  });
}

Tensor TracedNetwork::add(const std::function<Tensor()>& layer) {
  layer_ = size();
  const Tensor y = layer();
  if (fault()) throw ShapeFault{};
  return y;
}

void TracedNetwork::refuse(const std::string& name, SourceLine where, const ShapeValue& input,
                           const std::string& rule) {
  Fault cause = detail::make_fault(FaultKind::requirement, {});
  cause.message << rule;
  detail::append(cause, {". Its input is ", detail::say(input), "."});
  graph_.record(detail::locate(cause, "layer", name, where));
  throw ShapeFault{};
}

void TracedNetwork::check_runnable() const {
  const detail::GraphView graph = view();
  for (int id = 0; id < graph.size(); ++id)
    if (const detail::Obstacle why = detail::obstacle(graph, graph[id], {}); why != detail::Obstacle::none)
      throw Refusal(shown(detail::no_kernel_at(graph, graph[id], why).message.view()));
  if (detail::has_int8(graph)) require(detail::prepare_int8(integer_weights()).status);
}

}  // namespace constshape::tool
