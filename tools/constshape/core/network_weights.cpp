// Checks each layer's stored tensors against what it needs, and puts them in the library's order.

#include <constshape/io/embed.hpp>
#include <constshape/io/native_weights.hpp>
#include <constshape/weights/gate_order.hpp>
#include <constshape/weights/soundness.hpp>

#include <algorithm>
#include <map>

#include "core/network.hpp"

namespace constshape::tool {

using detail::Arrangement;

namespace {

/// A kernel of the library's, saved with its filters first or last.
Arrangement with_filters(const ShapeValue& ours, bool first) {
  Positions positions = in_order(ours.extents().size());
  const bool ours_first = ours.axis_at(0) == out_axis;
  if (ours_first != first) std::ranges::rotate(positions, ours_first ? positions.begin() + 1 : positions.end() - 1);
  Arrangement saved;
  for (const int position : positions) saved.add(ours, position);
  return saved;
}

}  // namespace

void TracedNetwork::give(Role role, const Stored& values, const Arrangement& saved) {
  const detail::GraphView graph = view();
  const detail::Node& node = graph[layer_];
  if (values.read && without_ones(values.extents) != without_ones(saved.shape)) {
    // As a bad reshape, a wrong count of features starts the search for an input size that fits.
    const Fault cause = detail::make_fault(
        is_dense(node) ? FaultKind::bad_reshape : FaultKind::mismatched_extent,
        {"its ", to_text(role).view(), " is ", detail::say(std::span(values.extents), detail::Label::got),
         " in the file, and an input of ", detail::say(graph.input_shape(node)), " needs ",
         detail::say(std::span(saved.shape), detail::Label::expected),
         ". The input's shape and the layer's options must be those that it was trained with."});
    graph_.record(detail::locate(cause, node.kind, graph.name(node), node.where));
    throw ShapeFault{};
  }
  if (!values.quantization.empty() && count_of(node, Role::weight_scale) == 0) give(values.quantization[0]);
  parameters_.push_back({layer_, role, values, saved});
}

void TracedNetwork::give_kernel(const Stored& kernel, KernelOrder order) {
  const detail::GraphView graph = view();
  const detail::Node& node = graph[layer_];
  give(Role::weight, kernel,
       order == KernelOrder::oihw
           ? Arrangement::of(node.op->saved_order({graph, node}, Role::weight, Source::pytorch))
           : with_filters(detail::parameter_shape(graph, node, Role::weight), order == KernelOrder::ohwi));
}

void TracedNetwork::give_cells(const std::vector<Stored>& tensors, KernelOrder order) {
  using Op = detail::RecurrentOp;
  const detail::GraphView graph = view();
  auto next = tensors.begin();
  for (int id = layer_; id < graph.size(); ++id) {
    for (const Role role : {Role::weight, Op::recurrent, Op::hidden_bias, Role::bias, Op::cell_scale}) {
      if (count_of(graph[id], role) == 0) continue;
      if (next == tensors.end()) throw Refusal("it lacks one of the biases of its convention");
      layer_ = id;
      const bool transposed = (order != KernelOrder::hwio) != (graph[id].element == Element::int8);
      give(role, *next++, with_filters(detail::parameter_shape(graph, graph[id], role), transposed));
    }
  }
  if (next != tensors.end()) throw Refusal("it has more biases than its convention");
}

void TracedNetwork::give_bias(const Stored& bias) {
  const std::int64_t count = count_of(view()[layer_], Role::bias);
  give(Role::bias, bias, Arrangement{{count}, {{count, 1}}});
}

void TracedNetwork::give(Role role, const Stored& values, const Positions& places) {
  const detail::Node& node = view()[layer_];
  Arrangement saved;
  for (const int place : places) saved.add(detail::keep_only(node.shape, node.axes), place);
  give(role, values, saved);
}

std::vector<float> TracedNetwork::checked(const Parameter& parameter) const {
  const detail::GraphView graph = view();
  const detail::Node& node = graph[parameter.layer];
  if (!parameter.values.read)
    throw Refusal("the layer " + quote(graph.name(node)) +
                  " has weights, which this file does not hold. Name their file with --weights FILE.caffemodel");
  std::vector<float> values = parameter.values.read();
  for (const Status& status : {detail::check_finite(values, may_be_infinite(node, parameter.role)),
                               check_variance(graph, node, parameter.role, values)})
    if (!status)
      throw Refusal("the " + std::string(to_text(parameter.role).view()) + " of the layer " + quote(graph.name(node)) +
                    " " + status.message());
  return values;
}

std::vector<float> TracedNetwork::arranged(const Parameter& parameter) const {
  std::vector<float> values = checked(parameter);
  parameter.saved.rearrange(std::span(values));
  const detail::GraphView graph = view();
  if (detail::is<detail::RecurrentOp>(graph[parameter.layer]))
    detail::order_gates({graph, graph[parameter.layer]}, values);
  return values;
}

void TracedNetwork::check_weights() const {
  for (const Parameter& parameter : parameters_)
    if (parameter.values.read && is_float(parameter)) checked(parameter);
}

detail::StoredWeights TracedNetwork::integer_weights() const {
  detail::StoredWeights weights(view());
  for (const auto& [layer, own] : quantizations_) weights.set_quantization(layer, own);
  for (const Parameter& parameter : parameters_) {
    const int id = parameter.layer;
    const std::vector<Quantization>& steps = parameter.values.quantization;
    if (is_float(parameter)) continue;
    if (parameter.role == detail::RecurrentOp::cell_scale) {
      std::ranges::copy(parameter.values.read(), weights.tensor<float>(id, parameter.role).begin());
      continue;
    }
    if (steps.empty()) {  // An int32 constant or bias, whose order is the library's already.
      std::ranges::copy(parameter.values.read_integers(), weights.tensor<std::int32_t>(id, parameter.role).begin());
      continue;
    }
    const std::span<float> scales = weights.tensor<float>(
        id, parameter.role == Role::weight ? Role::weight_scale : detail::RecurrentOp::recurrent_scale);
    for (std::size_t filter = 0; filter < scales.size(); ++filter) scales[filter] = steps[filter % steps.size()].scale;
    const std::vector<float> values = arranged(parameter);
    const std::span<std::int8_t> elements = weights.tensor<std::int8_t>(id, parameter.role);
    const std::size_t run =
        int8_form(weights.graph(), weights.graph()[id]).depthwise ? 1 : elements.size() / steps.size();
    for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = steps[i / run % steps.size()].quantize(values[i]);
  }
  return weights;
}

void TracedNetwork::write_weights(const std::filesystem::path& path) const {
  std::map<std::pair<int, Role>, const Parameter*> by_layer;
  for (const Parameter& parameter : parameters_) by_layer[{parameter.layer, parameter.role}] = &parameter;
  require(write_native_weights(
      view(), path.string(), [&](int id, Role role) { return arranged(*by_layer.at({id, role})); },
      detail::has_int8(view()) ? detail::saved_int8(integer_weights()) : SavedTensors()));
}

void TracedNetwork::write_weights_header(const std::filesystem::path& path, const std::string& name) const {
  detail::StoredWeights weights = integer_weights();
  for (const Parameter& parameter : parameters_)
    if (is_float(parameter))
      std::ranges::copy(arranged(parameter), weights.tensor<float>(parameter.layer, parameter.role).begin());
  require(detail::write_embedded(weights, path.string(), name));
}

}  // namespace constshape::tool
