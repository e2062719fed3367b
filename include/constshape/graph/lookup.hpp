#pragma once

// Finds a node of a valid network, or gives one error.

#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/trace.hpp>

#include <cstddef>
#include <string_view>

namespace constshape::detail {

/// How many characters two names share at their starts and ends: cheap, and enough to find a slip of the finger.
constexpr std::size_t likeness(std::string_view a, std::string_view b) {
  const char* x = a.data();
  const char* y = b.data();
  const std::size_t m = a.size();
  const std::size_t n = b.size();
  const std::size_t most = m < n ? m : n;
  std::size_t front = 0;
  std::size_t back = 0;
  while (front < most && x[front] == y[front]) ++front;
  while (front + back < most && x[m - 1 - back] == y[n - 1 - back]) ++back;
  return front + back;
}

constexpr Fault unknown_name(const GraphView& graph, std::string_view name) {
  std::string_view closest;
  std::size_t best = 0;
  for (int id = 0; id < graph.size(); ++id) {
    if (const std::size_t score = likeness(name, graph.name(graph[id])); score > best) {
      best = score;
      closest = graph.name(graph[id]);
    }
  }
  Fault fault = make_fault(FaultKind::unknown_name, {"the network has no layer `", say(name, Label::layer), "`. "});
  fault.layer << name;
  if (best == 0)
    append(fault, {"Give the layer that name."});
  else
    append(fault, {"The closest name is `", say(closest, Label::closest), "`."});
  return fault;
}

template <class D, Literal Wanted>
struct ByName {
  static constexpr int id = graph_of<D>.find(Wanted.view());
  static constexpr bool failed = id < 0;
  using Type = typename NodeType<D, id>::Type;
  static constexpr Fault fault() { return unknown_name(graph_of<D>, Wanted.view()); }
};

template <class D, bool IsOutput, int Index>
struct PortAt {
  static constexpr int count = IsOutput ? outline<D>.totals.outputs.count : outline<D>.totals.inputs;
  static constexpr int id = Index < 0 || Index >= count ? -1 : (IsOutput ? graph_of<D>.output(Index) : Index);
  static constexpr bool failed = id < 0;
  using Type = typename NodeType<D, id>::Type;
  static constexpr Fault fault() {
    return make_fault(FaultKind::out_of_range,
                      {"the network has no ", IsOutput ? "output " : "input ", say(Index, Label::value),
                       ". Count from 0, and stay below ", say(count, Label::limit), "."});
  }
};

/// The first port of this name from `first` up to `end`, or -1.
constexpr int find_port(const GraphView& graph, std::string_view name, int first, int end) {
  while (first < end && (name.empty() || graph.port_name(first) != name)) ++first;
  return first < end ? first : -1;
}

constexpr Fault unknown_port(const GraphView& graph, std::string_view name, int first, int end) {
  const char* side = first > 0 ? "output" : (end < graph.ports() ? "input" : "input or output");
  Fault fault =
      make_fault(FaultKind::unknown_name, {"the network has no ", side, " `", say(name, Label::value), "`. "});
  Text<160> names;
  for (int port = first; port < end; ++port)
    if (!graph.port_name(port).empty()) names << (names.size() > 0 ? ", " : "") << graph.port_name(port);
  if (names.size() == 0)
    append(fault, {"Name one with NamedInput or named_output."});
  else
    append(fault, {"It has ", say(names.view(), Label::expected), "."});
  return fault;
}

/// Looks among the inputs, the outputs or both. `index` counts from the first of those.
template <class D, Literal Wanted, bool Inputs, bool Outputs>
struct PortByName {
  static constexpr int first = Inputs ? 0 : outline<D>.totals.inputs;
  static constexpr int end = Outputs ? graph_of<D>.ports() : outline<D>.totals.inputs;
  static constexpr int port = find_port(graph_of<D>, Wanted.view(), first, end);
  static constexpr bool failed = port < 0;
  static constexpr int index = failed ? 0 : port - first;
  using Type = typename NodeType<D, failed ? -1 : graph_of<D>.port_node(port)>::Type;
  static constexpr Fault fault() { return unknown_port(graph_of<D>, Wanted.view(), first, end); }
};

}  // namespace constshape::detail
