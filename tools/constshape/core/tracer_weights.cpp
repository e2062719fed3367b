// Checks a layer's stored tensors against its node, and says how to put them in the library's order.

#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/source.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

#include "core/refusal.hpp"
#include "core/tracer.hpp"

namespace constshape::tool {
namespace {

using detail::Arrangement;

Arrangement arrangement_of(const detail::GraphView& graph, const detail::Node& node, KernelOrder order) {
  if (order == KernelOrder::oihw)
    return Arrangement::of(node.op->saved_order({graph, node}, Role::weight, Source::pytorch));
  const ShapeValue ours = detail::parameter_shape(graph, node, Role::weight);
  Positions positions = in_order(ours.extents().size());
  const bool filters_first = ours.axis_at(0) == out_axis;
  if (filters_first != (order == KernelOrder::ohwi))
    std::ranges::rotate(positions, filters_first ? positions.begin() + 1 : positions.end() - 1);
  Arrangement saved;
  for (const int position : positions) saved.add(ours, position);
  return saved;
}

std::function<std::vector<float>()> rearranging(const Stored& stored, const Arrangement& saved) {
  if (!stored.read) return {};
  return [stored, saved] {
    std::vector<float> values = stored.read();
    if (values.size() != detail::checked_size(saved.shape, 1))
      throw Refusal("the file has " + std::to_string(values.size()) + " values for a tensor of " +
                    detail::shape_text(stored.extents));
    saved.rearrange(std::span(values));
    return values;
  };
}

}  // namespace

void Tracer::attach(Role role, const Stored& stored, const Extents& needed, std::function<std::vector<float>()> read) {
  const detail::GraphView graph = graph_.view();
  const detail::Node& node = graph[last_node_];
  // As a bad reshape, a wrong count of features starts the search for an input size that fits.
  if (stored.read && detail::without_ones(stored.extents) != detail::without_ones(needed))
    refuse(graph.name(node), node.kind,
           detail::make_fault(
               is_dense(node) ? FaultKind::bad_reshape : FaultKind::mismatched_extent,
               {"its ", to_text(role).view(), " is ", detail::say(std::span(stored.extents), detail::Label::got),
                " in the file, and an input of ", detail::say(graph.input_shape(node)), " needs ",
                detail::say(std::span(needed), detail::Label::expected),
                ". The input's shape and the layer's options must be those that it was trained with."}));
  if (node.element == Element::int8)
    attach_int8(role, stored, read);
  else
    listing_.parameters.push_back({last_node_, role, std::move(read)});
}

Operand Tracer::call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
                     const Kernel& kernel, const std::string& use) {
  const std::tuple key(kernel.weight.identity, kernel.bias.identity, kernel.weight.extents, kernel.order, use);
  if (const auto owner = kernel_owners_.find(key); owner != kernel_owners_.end()) {
    const LayerName again(shared(Name(owner->second)), where_);
    Operand y = call("", like, std::move(arguments), [&](const LayerName& /*none*/) { return layer(again); });
    listing_.statements.back().name = owner->second;
    listing_.statements.back().shares = true;
    return y;
  }
  Operand y = call(name, like, std::move(arguments), layer);
  attach(kernel);
  // Int8 layers that shared their weights would share their scales too.
  if (kernel.weight.identity != nullptr && kernel.weight.element() == Element::float32)
    kernel_owners_[key] = listing_.statements.back().name;
  return y;
}

void Tracer::attach(const Kernel& kernel) {
  const detail::Node& node = graph_.view()[last_node_];
  const Arrangement saved = arrangement_of(graph_.view(), node, kernel.order);
  attach(Role::weight, kernel.weight, saved.shape, rearranging(kernel.weight, saved));
  const std::int64_t biases = count_of(node, Role::bias);
  const Arrangement list{{biases}, {{biases, 1}}};
  if (biases > 0) attach(Role::bias, kernel.bias, list.shape, rearranging(kernel.bias, list));
}

void Tracer::attach(Role role, const Stored& stored, const Operand& x, const Positions& axes) {
  const detail::Node& node = graph_.view()[last_node_];
  if (detail::count_of(node, role) == 0) return;
  Arrangement saved;
  for (const int model_axis : axes) saved.add(detail::keep_only(node.shape, node.axes), x.place(model_axis));
  attach(role, stored, saved.shape, rearranging(stored, saved));
}

void Tracer::attach(const Affine& tensors, const Operand& x, const Positions& axes) {
  attach(Role::weight, tensors.weight, x, axes);
  attach(Role::bias, tensors.bias, x, axes);
  attach(Role::mean, tensors.mean, x, axes);
  attach(Role::variance, tensors.variance, x, axes);
}

}  // namespace constshape::tool
