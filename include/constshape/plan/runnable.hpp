#pragma once

// What an engine checks at compile time: that it has a kernel for every layer, and what `run` is given.

#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/int8_form.hpp>
#include <constshape/ops/custom/lowering.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/shape/argument.hpp>
#include <constshape/shape/view.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace constshape::detail {

enum class Obstacle : std::uint8_t { none, size, element, int8, int8_affine, unnamed, unlisted };

/// What no engine can get past, however the layer is named and whatever layers the engine knows. Reviews ask this too.
constexpr Obstacle design_obstacle(const GraphView& graph, const Node& node) {
  if (node.shape.size() > max_engine_elements || node.counts[0] > max_engine_elements ||
      node.state > max_engine_elements)
    return Obstacle::size;
  if (const Int8Kind kind = int8_kind(graph, node); kind != Int8Kind::none)
    return kind != Int8Kind::missing ? Obstacle::none
                                     : (is_affine(graph, node) ? Obstacle::int8_affine : Obstacle::int8);
  return node.op->has_kernel({graph, node}) ? Obstacle::none : Obstacle::element;
}

constexpr Obstacle obstacle(const GraphView& graph, const Node& node, std::initializer_list<OperatorId> user_layers) {
  if (const Obstacle why = design_obstacle(graph, node); why != Obstacle::none) return why;
  bool known = !node.op->listed;
  for (const OperatorId id : user_layers) known = known || id == node.op->id;
  if (!known) return Obstacle::unlisted;
  const bool needs_name = has_own_quantization(graph, node) && int8_form(graph, node).scale == Scale::own;
  return needs_name && !names_its_quantization(graph, node) ? Obstacle::unnamed : Obstacle::none;
}

constexpr Element element_read(const GraphView& graph, const Node& node) {
  return node.inputs.count > 0 ? graph[graph.input_of(node)].element : node.element;
}

constexpr Fault no_kernel(const Node& node, Element read, Obstacle why) {
  if (why == Obstacle::size)
    return make_fault(FaultKind::overflow, {"an engine takes at most ", say(max_engine_elements, Label::limit),
                                            " elements or weights in a layer, and this gives ", say(node.shape),
                                            ". Run a smaller input or batch."});
  if (why == Obstacle::element)
    return make_fault(FaultKind::no_kernel, {"there is no kernel for ", say(read),
                                             " in this layer. Convert its input with cast(x, Element::float32)."});
  if (why == Obstacle::int8 || why == Obstacle::int8_affine)
    return make_fault(FaultKind::no_kernel,
                      {"there is no kernel for ", say(Element::int8), ". ",
                       why == Obstacle::int8_affine ? "Fold it into the layer before it, or put" : "Put",
                       " it between dequantize and quantize."});
  if (why == Obstacle::unnamed)
    return make_fault(FaultKind::bad_name, {"in ", say(Element::int8), " it has a scale and a zero point of its own, ",
                                            "which are found by name. Give it one."});
  return make_fault(FaultKind::no_kernel, {"the engine does not know the type of this ", say(node.kind, Label::value),
                                           " layer. List it after the network: Engine<Net, YourLayer>."});
}

/// The same, opened with the layer.
constexpr Fault no_kernel_at(const GraphView& graph, const Node& node, Obstacle why) {
  return locate(no_kernel(node, element_read(graph, node), why), node.kind, graph.name(node), node.where);
}

/// The nodes that compute a user's layers.
constexpr List<int> user_nodes(const GraphView& graph) {
  List<int> ids;
  for (int id = 0; id < graph.size(); ++id)
    if (graph[id].op->listed && graph[id].output == 0) ids.push_back(id);
  return ids;
}

template <class D>
inline constexpr int user_node_count = user_nodes(graph_of<D>).size();
template <class D>
inline constexpr FrozenList<int, user_node_count<D>> user_nodes_of{user_nodes(graph_of<D>)};

/// The first of those whose kernel does not take its arguments, or -1.
template <class D, class... UserLayers, int... I>
constexpr int first_uncallable(std::integer_sequence<int, I...> /*nodes*/) {
  constexpr bool callable[] = {UserLowering<D, user_nodes_of<D>.items[I], UserLayers...>::can_be_called()..., false};
  int i = 0;
  while (callable[i]) ++i;
  return i < int{sizeof...(I)} ? user_nodes_of<D>.items[i] : -1;
}

template <class Net, class... UserLayers>
struct Runnable {
  using D = typename Net::Declaration;
  static constexpr GraphView graph = graph_of<D>;

  static constexpr int first_obstacle = [] {
    for (int id = 0; id < graph.size(); ++id)
      if (obstacle(graph, graph[id], {layer_id<UserLayers>...}) != Obstacle::none) return id;
    return -1;
  }();
  static constexpr int uncallable = first_uncallable<D, UserLayers...>(
      std::make_integer_sequence<int, (first_obstacle < 0 ? user_node_count<D> : 0)>{});
  static constexpr bool failed = first_obstacle >= 0 || uncallable >= 0;

  /// What the engine is built from: after an error, a network with no layers.
  using Network = std::conditional_t<failed, InvalidNetwork, Net>;

  static constexpr Fault fault() {
    if constexpr (uncallable >= 0)
      return UserLowering<D, uncallable, UserLayers...>::fault();
    else
      return no_kernel_at(graph, graph[first_obstacle],
                          obstacle(graph, graph[first_obstacle], {layer_id<UserLayers>...}));
  }
};

/// The elements of an input are const.
template <class D, int Port>
struct PortType {
  using Expected = typename NodeType<D, graph_of<D>.port_node(Port)>::Type;
  using Value = std::conditional_t<(Port < graph_of<D>.totals.inputs), const ElementOf<Expected>, ElementOf<Expected>>;
  using Shape = ShapeOf<Expected>;
};

template <class D, int Port, class Argument, bool DeviceAllowed>
struct PortCheck : PortType<D, Port> {
  using Type = ViewCheck<Argument, typename PortCheck::Value, typename PortCheck::Shape, Port + 1, DeviceAllowed>;
};

template <class D, int Port>
constexpr decltype(auto) view_at_port(auto& argument) {
  return view_of_argument<typename PortType<D, Port>::Value, typename PortType<D, Port>::Shape, Port + 1>(argument);
}

template <int Got, int Expected>
struct WrongCount {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_signature,
                      {"the call has ", say(Got, Label::got), " arguments, and needs ", say(Expected, Label::expected),
                       ". Pass each input, then each output."});
  }
};

struct Passed {
  static constexpr bool failed = false;
};

/// The first of the checks that fails, so that several wrong arguments give one error.
template <class... Checks>
struct FirstFailure {
  using Type = Passed;
};

template <class First, class... Rest>
struct FirstFailure<First, Rest...> {
  using Type = std::conditional_t<First::failed, First, typename FirstFailure<Rest...>::Type>;
};

template <class Net, bool DeviceAllowed, class... Arguments, std::size_t... I>
auto check_arguments(std::index_sequence<I...> /*ports*/) {
  using D = typename Net::Declaration;
  if constexpr (is_invalid<Net>)
    return Passed{};
  else if constexpr (sizeof...(I) != graph_of<D>.ports())
    return WrongCount<sizeof...(I), graph_of<D>.ports()>{};
  else
    return typename FirstFailure<typename PortCheck<D, I, Arguments, DeviceAllowed>::Type...>::Type{};
}

template <class Net, bool DeviceAllowed, class... Arguments>
using ArgumentCheck =
    decltype(check_arguments<Net, DeviceAllowed, Arguments...>(std::index_sequence_for<Arguments...>{}));

}  // namespace constshape::detail
