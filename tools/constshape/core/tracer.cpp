#include "core/tracer.hpp"

#include <algorithm>
#include <cstddef>

#include "core/builder.hpp"

namespace constshape::tool {

Axes Operand::axes(const Positions& model_axes) const {
  Positions places;
  for (const int model_axis : model_axes) places.push_back(place(model_axis));
  std::ranges::sort(places);
  Axes named;
  for (const int at : places) named.push_back(shape().axis_at(at));
  return named;
}

Extents Operand::extents() const {
  Extents extents;
  for (const int at : order) extents.push_back(shape()[at]);
  return extents;
}

Operand Tracer::input(std::string_view name, const Extents& extents, Element element, Layout usual) {
  const ShapeValue shape = chosen_shape(extents, usual);
  last_node_ = graph_.view().size();
  const Tensor tensor = graph_.input(shape, element);
  // The search for a way out tries the other layout, but a model's file leaves the user no such choice.
  if (!shape_of(tensor).same_axes(shape)) graph_.record(detail::make_fault(FaultKind::wrong_layout, {}));
  if (graph_.fault()) throw ShapeFault{};
  listing_.statements.push_back({"", storable(name), {}});
  const Operand x = originate({tensor, {graph_.view().size() - 1}, in_order(extents.size())});
  if (x.result.statement == 0) first_input_ = x;
  return x;
}

Operand Tracer::call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer) {
  const std::string unique = name.empty() ? "" : names_.claim(storable(name));
  last_node_ = graph_.view().size();
  const Tensor tensor = layer(LayerName(std::string_view(unique), where_));
  if (graph_.fault()) throw ShapeFault{};
  std::erase(arguments, Argument(""));
  listing_.statements.push_back({graph_.view()[last_node_].kind, unique, std::move(arguments)});

  Operand y{tensor, {static_cast<int>(listing_.statements.size()) - 1}, like.order, like.origin};
  if (y.shape().rank() != std::ssize(y.order)) y.order = in_order(y.shape().extents().size());
  if (!y.shape().same_axes(like.shape())) y.origin = -1;
  return y;
}

void Tracer::refuse(std::string_view name, const char* kind, const Fault& cause) {
  graph_.record(detail::locate(cause, kind, storable(name), where_));
  throw ShapeFault{};
}

ShapeValue Tracer::chosen_shape(const Extents& extents, Layout usual) const {
  const auto wish = granted_.find(step_);
  const bool applies = wish != granted_.end() && detail::facts(wish->second).rank == std::ssize(extents);
  return {applies ? wish->second : usual, extents};
}

Operand Tracer::originate(Operand x) const {
  x.origin = detail::is_image(x.shape().layout()) ? -1 : step_;
  return x;
}

}  // namespace constshape::tool
