#pragma once

// Runs a network function at compile time: once to size the graph, and again for its fault or, unless the compiler
// remembers them, for its nodes.

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/ports.hpp>
#include <constshape/shape/element.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::detail {

template <class>
using AsTensor = Tensor;

/// Given a lambda as a value and not as a type, nvcc 12.2 crashes.
template <class Function, class... Arguments>
concept GivesTensors = requires(const Function& function, Arguments... x) { Tensors{function(x...)}; };

/// A function and its inputs. Templates take this holder: with `template <auto& Graph>`, clang 14 confuses networks.
template <auto Function, class... Inputs>
struct Declared {
  static constexpr bool follows_error = (had_error<ShapeOf<Inputs>> || ...);

  static constexpr void trace(Graph& graph) { trace(graph, std::index_sequence_for<Inputs...>{}); }

 private:
  template <std::size_t... I>
  static constexpr void trace(Graph& graph, std::index_sequence<I...> /*inputs*/) {
    if constexpr (sizeof...(I) > 0 && GivesTensors<decltype(Function), AsTensor<Inputs>...>) {
      const Tensor inputs[] = {graph.input(Inputs::value, element_value<ElementOf<Inputs>>)...};
      const Tensors outputs{Function(inputs[I]...)};
      graph.set_outputs(outputs);
      const Tensor named_inputs[] = {graph.named(name_of_input<Inputs>, inputs[I])...};
      graph.name_ports(named_inputs, outputs);
    } else {
      graph.record(
          make_fault(FaultKind::wrong_signature,
                     {"the function cannot be called with ", say(std::int64_t{sizeof...(I)}, Label::got),
                      " tensors. It must take one for each input shape, and return a Tensor or outputs(...)."}));
    }
  }
};

struct Outline {
  bool traced = false;
  bool valid = false;
  Totals totals;
};

template <Totals Room>
struct Trace : GraphArrays<Room> {
  Outline outline;
};

/// The arrays hold the graph only if it fits them.
template <class Declaration, Totals Room>
constexpr Trace<Room> trace_into() {
  Trace<Room> trace;
  Graph graph(trace);
  Declaration::trace(graph);
  trace.outline = {true, !graph.fault(), graph.view().totals};
  return trace;
}

// Where room costs nothing, the first trace has enough for nearly any graph, and is the only one.
#ifdef CONSTSHAPE_DETAIL_UNWRITTEN_ARRAYS_ARE_FREE
inline constexpr Totals first_room{
    .nodes = max_layers, .edges = 4 * max_layers, .chars = 16 * max_layers, .words = 8 * max_layers};
#else
inline constexpr Totals first_room{};
#endif

constexpr bool fits_first_room(const Totals& totals) {
  return totals.nodes <= first_room.nodes && totals.edges <= first_room.edges && totals.chars <= first_room.chars &&
         totals.words <= first_room.words;
}

template <class Declaration, Outline Result = trace_into<Declaration, first_room>().outline>
constexpr Outline try_outline(int /*preferred*/) {
  return Result;
}

/// Chosen if the evaluation fails, for which the compiler would give several long errors.
template <class Declaration>
constexpr Outline try_outline(...) {
#ifdef CONSTSHAPE_SHOW_TRACE
  return trace_into<Declaration, first_room>().outline;
#else
  return {};
#endif
}

template <class Declaration>
inline constexpr Outline outline = try_outline<Declaration>(0);

/// The check that `Report` takes.
template <class Declaration>
struct Traced {
  static constexpr bool failed = !outline<Declaration>.valid && !Declaration::follows_error;

  static constexpr Fault fault() {
    if constexpr (outline<Declaration>.valid) {
      return {};
    } else if constexpr (outline<Declaration>.traced) {
      Graph graph;
      Declaration::trace(graph);
      return graph.fault();
    } else {
      return make_fault(
          FaultKind::untraceable,
          {"if an error comes before this one, mend that alone. If none does, the compiler cannot evaluate the ",
           "network function: see that it and its blocks are constexpr and stay within their arrays. Past 4000 ",
           "layers, raise -fconstexpr-ops-limit or -fconstexpr-steps; the most is ", say(max_layers, Label::limit),
           ". For the reason, define CONSTSHAPE_SHOW_TRACE."});
    }
  }
};

/// The graph in arrays of the exact size, since they can reach the program.
template <class Declaration, Totals Size = outline<Declaration>.totals>
constexpr GraphArrays<Size> freeze() {
  if constexpr (fits_first_room(Size)) {
    constexpr Trace<first_room> first = trace_into<Declaration, first_room>();
    GraphArrays<Size> exact;
    copy_n(first.nodes, Size.nodes, exact.nodes);
    copy_n(first.edges, Size.edges, exact.edges);
    copy_n(first.chars, Size.chars, exact.chars);
    copy_n(first.words, Size.words, exact.words);
    return exact;
  } else {
    return trace_into<Declaration, Size>();
  }
}

template <class Declaration>
inline constexpr auto frozen = freeze<Declaration>();

template <class Declaration>
inline constexpr GraphView graph_of{outline<Declaration>.totals, frozen<Declaration>.nodes, frozen<Declaration>.edges,
                                    frozen<Declaration>.chars, frozen<Declaration>.words};

/// The shape of one node, in the form that `ShapeType` takes.
template <class Declaration, int Id>
struct NodeShape {
  static constexpr ShapeValue value = graph_of<Declaration>[Id].shape;
};

/// The type of a node's tensor: a bare shape, or an `Of`. An id of -1 follows an error.
template <class Declaration, int Id>
struct NodeType {
  using Type = Spec<ElementType<graph_of<Declaration>[Id].element>, ShapeType<NodeShape<Declaration, Id>>>;
};

template <class Declaration>
struct NodeType<Declaration, -1> {
  using Type = UnknownShape;
};

}  // namespace constshape::detail
