#pragma once

// The scales and zero points that an int8 network cannot have. Sums that could overflow are found by `prepare_int8`.

#include <constshape/diagnostics/printable.hpp>
#include <constshape/graph/int8_form.hpp>
#include <constshape/plan/int8_data.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>
#include <constshape/weights/stored.hpp>

#include <cstddef>
#include <cstdio>
#include <span>
#include <string>

namespace constshape::detail {

inline Status refuse_layer(const GraphView& graph, int id, const std::string& why) {
  const Node& node = graph[id];
  if (id < graph.totals.inputs) return failure({node.kind, " ", id, ": ", why});
  if (node.name.count > 0) return failure({node.kind, " ", printable_name(graph.name(node)), ": ", why});
  if (node.where.line == 0) return failure({node.kind, ": ", why});
  return failure({node.kind, " (", file_name(node.where.file), ":", node.where.line, "): ", why});
}

/// With enough digits to tell any two floats apart.
inline std::string real_text(double value) {
  char text[32];
  return {text, static_cast<std::size_t>(std::snprintf(text, sizeof text, "%.9g", value))};
}

inline std::string quantization_text(Quantization quantization) {
  return compose({"scale ", real_text(double{quantization.scale}), " and zero point ", quantization.zero_point});
}

inline bool is_scale(const float& scale) { return is_finite(scale) && scale > 0; }

inline std::string bad_scale(const std::string& which, float scale, const std::string& how_to_set) {
  const bool unset_yet = is_finite(scale) && scale == 0;
  return compose({which, " is ", real_text(double{scale}), ", and must be finite and above 0",
                  unset_yet ? compose({". Load the weights, or set it with ", how_to_set}) : ""});
}

/// For a node that has its own.
inline Status check_quantization(const GraphView& graph, int id, Quantization quantization) {
  if (id >= graph.totals.inputs && !names_its_quantization(graph, graph[id]))
    return refuse_layer(graph, id, "its scale and zero point are needed, and are found by name. Give it one");
  if (!is_scale(quantization.scale))
    return refuse_layer(graph, id,
                        bad_scale("its scale", quantization.scale,
                                  id < graph.totals.inputs ? "set_input_quantization" : "set_quantization"));
  if (quantization.zero_point >= INT8_MIN && quantization.zero_point <= INT8_MAX) return {};
  return refuse_layer(graph, id,
                      compose({"its zero point is ", quantization.zero_point, ", and must be from -128 to 127"}));
}

/// An input, or a layer of the user's own, needs no scale unless some layer works with it.
inline bool is_left_unset(const StoredWeights& weights, int id) {
  return int8_form(weights.graph(), weights.graph()[id]).scale == Scale::optional &&
         weights.quantization(id) == Quantization{};
}

/// What is wrong with one of the scales of a layer's weights.
inline std::string bad_weight_scale(const Node& node, Role role, std::size_t index, float scale) {
  if (node.op->filters) return bad_scale(compose({"the scale of filter ", index}), scale, "Role::weight_scale");
  const Text<15> name = to_text(role);
  return bad_scale(compose({"its ", name.view(), "[", index, "]"}), scale, compose({"role(\"", name.view(), "\")"}));
}

inline Status check_kernel_scales(const StoredWeights& weights, int id) {
  const GraphView& graph = weights.graph();
  for (const RoleFacts& facts : roles_of(graph[id])) {
    const std::span<const float> scales = weights.tensor<float>(id, facts.role);
    for (std::size_t i = 0; i < scales.size(); ++i)
      if (!is_scale(scales[i])) return refuse_layer(graph, id, bad_weight_scale(graph[id], facts.role, i, scales[i]));
  }
  const float ours = weights.quantization(graph.input_of(graph[id])).scale;
  const float owners = weights.quantization(graph.input_of(graph[weights_owner(graph, id)])).scale;
  if (count_of(graph[id], Role::bias) == 0 || ours == owners) return {};
  return refuse_layer(graph, id,
                      compose({"its bias counts in steps of the input's scale, which is ", real_text(double{owners}),
                               " where it is first used and ", real_text(double{ours}),
                               " where it is shared. Give both inputs one scale"}));
}

inline Status check_joined(const StoredWeights& weights, int id) {
  const GraphView& graph = weights.graph();
  const Quantization first = weights.quantization(graph.input_of(graph[id]));
  for (int i = 1; i < graph[id].inputs.count; ++i)
    if (const Quantization other = weights.quantization(graph.input_of(graph[id], i)); other != first)
      return refuse_layer(graph, id,
                          compose({"input 0 has ", quantization_text(first), ", and input ", i, " has ",
                                   quantization_text(other), ". Make them equal, or convert one with quantize"}));
  return {};
}

inline Status check_update(const StoredWeights& weights, int id) {
  const GraphView& graph = weights.graph();
  const Quantization kept = weights.quantization(graph[id].owner);
  if (weights.quantization(id) == kept) return {};
  return refuse_layer(
      graph, graph[id].owner,
      compose({"it has ", quantization_text(kept), ", and its update has ", quantization_text(weights.quantization(id)),
               ". Make them equal, or convert the update with quantize"}));
}

inline Status check_scales(const StoredWeights& weights, int id) {
  const GraphView& graph = weights.graph();
  const Node& node = graph[id];
  const Int8Kind kind = int8_kind(graph, node);
  if (kind == Int8Kind::missing) return refuse_layer(graph, id, "there is no kernel for int8");
  for (int i = 0; int8_extent(graph, node).bytes() > 0 && i < node.inputs.count; ++i)
    if (const int source = quantization_source(graph, graph.input_of(node, i));
        graph[source].element == Element::int8 && is_left_unset(weights, source))
      return check_quantization(graph, source, {});
  if (has_own_quantization(graph, node) && !is_left_unset(weights, id))
    if (Status status = check_quantization(graph, id, weights.quantization(id)); !status) return status;
  if (kind == Int8Kind::convolution || kind == Int8Kind::recurrent) return check_kernel_scales(weights, id);
  if (node.op->updates && kind != Int8Kind::none) return check_update(weights, id);
  return kind == Int8Kind::join ? check_joined(weights, id) : Status();
}

}  // namespace constshape::detail
