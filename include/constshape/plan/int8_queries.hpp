#pragma once

// What is checked at compile time when a scale and a zero point are read or set.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/network.hpp>

namespace constshape::detail {

/// Or an int32 constant, which is stored with the integers of int8 layers.
constexpr bool has_int8(const GraphView& graph) {
  for (int id = 0; id < graph.totals.nodes; ++id)
    if (graph.nodes[id].element == Element::int8 || !has_float_weights(graph.nodes[id])) return true;
  return false;
}

/// Whether some layer has int8 values or a record.
constexpr bool has_int8_data(const GraphView& graph) {
  for (int id = 0; id < graph.totals.nodes; ++id)
    if (int8_extent(graph, graph[id]).bytes() > 0) return true;
  return false;
}

/// Whether some layer works with a scale that only the weights can give.
constexpr bool needs_scales(const GraphView& graph) {
  for (int id = 0; id < graph.totals.nodes; ++id)
    if (has_own_quantization(graph, graph.nodes[id])) return has_int8_data(graph);
  return false;
}

/// Adds to a lookup, `ByName` or `Port`, that its tensor has a scale, and if `Own`, that this is a weight.
template <class Net, class Lookup, bool Own = false>
struct Quantized {
  static constexpr GraphView graph = graph_of<typename Net::Declaration>;
  static constexpr bool found =
      !Lookup::failed && (Own ? has_own_quantization(graph, graph[Lookup::id]) : as_quantized(graph, Lookup::id) >= 0);
  static constexpr bool failed = !found && !is_invalid<Net>;
  static constexpr int id = found ? as_quantized(graph, Lookup::id) : Lookup::id;

  /// The scale and zero point of the tensor that was looked up, from those of `id`.
  static constexpr auto seen(Quantization quantization) {
    if constexpr (id == Lookup::id)
      return quantization;
    else
      return Uint8Quantization{quantization.scale, quantization.zero_point - INT8_MIN};
  }

  static constexpr Fault fault() {
    if (Lookup::failed) return Lookup::fault();
    const Node& node = graph[id];
    const auto located = [&](Phrases phrases) {
      return locate(make_fault(FaultKind::wrong_element, phrases), node.kind, graph.name(node), node.where);
    };
    if (node.element != Element::int8)
      return located({"it is ", say(node.element), ", and only int8 has a scale and a zero point."});
    return located({"its scale and zero point are ",
                    say(inherits_quantization(graph, node) ? "those of its input" : "fixed", Label::got),
                    ". To change them, follow it with quantize."});
  }
};

template <class Net, int Index, bool Own = false>
using QuantizedInput = Quantized<Net, PortAt<typename Net::Declaration, false, Index>, Own>;

template <class Net, int Index>
using QuantizedOutput = Quantized<Net, PortAt<typename Net::Declaration, true, Index>>;

}  // namespace constshape::detail
