#pragma once

// Int8 layers as named tensors. A layer has "<layer>.<role>" for each of its roles, and if it has its own, the
// scalars ".scale" and ".zero_point". Those of an input are "input<i>_scale" and "input<i>_zero_point": with no dot,
// they cannot be a layer's.

#include <constshape/weights/failure.hpp>
#include <constshape/weights/int8_prepare.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/saved_values.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/stored.hpp>
#include <constshape/weights/tensor_reader.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace constshape::detail {

/// Calls `visit(name, shape, values)` for each tensor of an int8 node, where `values` is a span that it may change.
template <class Stored, class Visit>
void visit_int8_tensors(Stored& weights, int id, Quantization& quantization, const Visit& visit) {
  const GraphView& graph = weights.graph();
  const Node& node = graph[id];
  const std::string stem = id < graph.totals.inputs ? compose({"input", id, "_"}) : compose({graph.name(node), "."});
  const auto visit_role = [&](Role role, auto values) {
    if (!values.empty()) visit(native_name(graph, node, role), native_shape(graph, node, role), values);
  };
  for (const RoleFacts& facts : roles_of(node)) {
    if (has_float_weights(node)) break;
    visit_role(facts.role, weights.template tensor<std::int8_t>(id, facts.role));
    visit_role(facts.role, weights.template tensor<std::int32_t>(id, facts.role));
    visit_role(facts.role, weights.template tensor<float>(id, facts.role));
  }
  if (node.element != Element::int8) return;
  visit(stem + "scale", std::vector<std::int64_t>(), std::span(&quantization.scale, 1));
  visit(stem + "zero_point", std::vector<std::int64_t>(), std::span(&quantization.zero_point, 1));
}

inline bool has_int8_tensors(const GraphView& graph, const Node& node) {
  return (has_own_quantization(graph, node) || !has_float_weights(node)) && !node.shares;
}

inline SavedTensors saved_int8(const StoredWeights& weights) {
  SavedTensors tensors;
  for (int id = 0; id < weights.graph().size(); ++id) {
    if (!has_int8_tensors(weights.graph(), weights.graph()[id]) || is_left_unset(weights, id)) continue;
    Quantization quantization = weights.quantization(id);
    visit_int8_tensors(weights, id, quantization, [&](const std::string& name, const auto& shape, auto values) {
      using T = typename decltype(values)::value_type;
      using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint32_t>;
      const auto bits = [](T value) { return std::bit_cast<Bits>(value); };
      tensors[name] = {saved_type<T>, shape, encode_each(std::vector<T>(values.begin(), values.end()), bits)};
    });
  }
  return tensors;
}

/// The message reads on from the tensor's name.
template <class T>
Status read_int8_tensor(TensorReader& file, const TensorReader::Entry& entry, const std::vector<std::int64_t>& shape,
                        std::span<T> into) {
  const SavedTensor& saved = entry.second;
  if (sizeof(T) == 1 && saved.type != saved_type<T>)
    return failure({"holds ", printable_name(saved.type), " values, and the layer is int8. Only I8 is supported"});
  // One scale may stand for those of all filters.
  const bool one_value = without_ones(saved.shape).empty() && (std::is_same_v<T, float> || shape.empty());
  if (saved.shape != shape && !one_value)
    return failure({"is ", shape_text(saved.shape), " in the file, and the network needs ", shape_text(shape)});
  if (Status status = file.read(entry, one_value ? into.first(1) : into); !status) return status;
  if (one_value) std::fill(into.begin() + 1, into.end(), into[0]);
  return {};
}

template <class T>
Status load_int8_tensor(const GraphView& graph, const Node& node, TensorReader& file, const std::string& name,
                        const std::vector<std::int64_t>& shape, std::span<T> values) {
  const TensorReader::Entry* entry = file.find(name);
  if (entry == nullptr)
    return failure({"the file has no tensor ", printable_name(file.saved_name(name)), " (", shape_text(shape), ")"});
  const auto reordered = values.size() > 1 ? arrange_native(graph, node, file.metadata()) : std::nullopt;
  std::vector<std::int64_t> expected = reordered ? reordered->shape : shape;
  // An arrangement leaves out the axes of 1, which the file has where its own layout put them.
  if (reordered && without_ones(entry->second.shape) == expected) expected = entry->second.shape;
  if (const Status read = read_int8_tensor(file, *entry, expected, values); !read)
    return failure({"tensor ", printable_name(entry->first), " ", read.message()});
  if (reordered) reordered->rearrange(values);
  return {};
}

/// Reads and checks the int8 layers.
inline Status load_int8(StoredWeights& weights, TensorReader& file) {
  const GraphView& graph = weights.graph();
  for (int id = 0; id < graph.size(); ++id) {
    if (!has_int8_tensors(graph, graph[id])) continue;
    if (id >= graph.totals.inputs && graph[id].name.count == 0) continue;  // The check says so, if it matters.
    Quantization quantization = weights.quantization(id);
    Status status;
    int found = 0;
    visit_int8_tensors(weights, id, quantization, [&](const std::string& ours, const auto& shape, auto values) {
      found += file.find(ours) == nullptr ? 0 : 1;
      if (status) status = load_int8_tensor(graph, graph[id], file, ours, shape, values);
    });
    if (found == 0 && int8_form(graph, graph[id]).scale == Scale::optional) continue;  // As `is_left_unset` allows.
    if (!status) return refuse_layer(graph, id, status.message());
    if (graph[id].element != Element::int8) continue;
    if (status = check_quantization(graph, id, quantization); !status) return status;
    weights.set_quantization(id, quantization);
  }
  return prepare_int8(weights).status;
}

}  // namespace constshape::detail
