// How a tensor gets the axes that a layer needs. Any order of events gives the right values: wishes only save layers.

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "lower/tracer.hpp"

namespace constshape::tool {
namespace {

/// Whether the elements of `x` would lie in another sequence.
bool moves_elements(const Operand& x, const Positions& order) {
  Positions places;
  for (const int model_axis : inverse(order))
    if (x.shape()[x.place(model_axis)] > 1) places.push_back(x.place(model_axis));
  return !std::ranges::is_sorted(places);
}

Layout image_layout(std::size_t rank, Channels channels) {
  constexpr Layout first[] = {Layout::ncw, Layout::nchw, Layout::ncdhw};
  constexpr Layout last[] = {Layout::nwc, Layout::nhwc, Layout::ndhwc};
  return (channels == Channels::first ? first : last)[rank - 3];
}

/// The shape of `x` as it lies, if the model's axis i had the name at `order[i]` in `names`.
ShapeValue renamed_in_place(const Operand& x, const Positions& order, const ShapeValue& names) {
  ShapeValue shape;
  for (const int model_axis : inverse(x.order))
    shape.append(names.axis_at(order[static_cast<std::size_t>(model_axis)]), x.shape()[x.place(model_axis)]);
  return shape;
}

}  // namespace

Operand Tracer::convert(const Operand& x, const char* function, const std::string& argument, const Layer& layer) {
  const std::pair key(x.result, function + argument);
  if (!conversions_.contains(key)) conversions_[key] = call("", x, {x.result, argument}, layer);
  Operand y = conversions_[key];
  y.origin = -1;
  return y;
}

Operand Tracer::moved(const Operand& x, const Positions& order) {
  if (x.order == order) return x;
  Axes axes;
  ShapeValue shape;
  for (const int model_axis : inverse(order)) {
    axes.push_back(x.axis(model_axis));
    shape.append(x.axis(model_axis), 1);
  }
  Operand y = is_image(shape.layout())
                  ? convert(x, "to_layout", spell(shape.layout()),
                            [&](const LayerName& name) { return to_layout(name, x.tensor, shape.layout()); })
                  : convert(x, "transpose", spell(axes),
                            [&](const LayerName& name) { return transpose(name, x.tensor, axes); });
  y.order = order;
  return y;
}

Operand Tracer::unscrambled(const Operand& x) {
  const Positions order = in_order(x.order.size());
  return moves_elements(x, order) ? moved(x, order) : x;
}

Operand Tracer::reshaped(std::string_view name, const Operand& x, const ShapeValue& target) {
  const ShapeValue from = x.shape();
  Operand y = x;
  if (from != target) {
    // The library takes this for a mistake unless a flatten comes first.
    if (looks_transposed(from, target))
      y = convert(x, "flatten", "", [&](const LayerName& none) { return flatten(none, x.tensor); });
    const bool flattens = target.layout() == Layout::nc && from.position(Axis::N) == 0 && from[0] == target[0] &&
                          from.size() == target.size();
    const std::string shape = flattens ? "" : spell_type(target) + "{}";
    const Layer layer = [&, in = y.tensor](const LayerName& own) {
      return flattens ? flatten(own, in) : reshape(own, in, target);
    };
    y = name.empty() ? convert(y, "reshape", shape, layer) : call(name, y, {y.result, shape}, layer);
  }
  y.order = in_order(target.extents().size());
  return y;
}

Operand Tracer::arrange(const Operand& x, const Positions& order, const ShapeValue& names) {
  const ShapeValue in_place = renamed_in_place(x, order, names);
  if (x.origin >= 0 && in_place.layout() >= Layout::nc) wishes_.try_emplace(x.origin, in_place.layout());

  const bool named_rightly = in_place.same_axes(x.shape());
  Operand y = named_rightly || moves_elements(x, order) ? moved(x, order) : x;
  ShapeValue target = names;
  for (std::size_t i = 0; i < order.size(); ++i) target[order[i]] = x.extents()[i];
  y = reshaped("", y, target);
  y.order = order;
  return y;
}

std::vector<Operand> Tracer::alike(std::vector<Operand> parts) {
  const auto weight = [](const Operand& x) {
    return std::tuple(is_image(x.shape().layout()), x.shape().layout() != Layout::none, x.shape().size());
  };
  const Operand leader = *std::ranges::max_element(parts, {}, weight);
  for (Operand& part : parts)  // With another rank, the layer has a fault to report.
    if (part.order.size() == leader.order.size()) part = arrange(part, leader.order, leader.shape());
  return parts;
}

void Tracer::wish_for_image(const Operand& x, Channels channels) {
  const std::size_t rank = x.order.size();
  if (x.origin >= 0 && rank >= 3 && rank <= 5) wishes_.try_emplace(x.origin, image_layout(rank, channels));
}

void Tracer::wish_for_tokens(const Operand& x) {
  if (x.turned_at >= 0 && x.shape().layout() == Layout::ncw && x.order == Positions{0, 2, 1})
    wishes_.try_emplace(x.turned_at, Layout::nwc);
}

Operand Tracer::turned(Operand x) {
  x.turned_at = step_;
  return granted_.contains(step_) ? moved(x, in_order(x.order.size())) : x;
}

Operand Tracer::as_image(const Operand& x, Channels channels) {
  const std::size_t rank = x.order.size();
  if (rank < 3 || rank > 5) return x;  // The layer says that it is no image.
  const ShapeValue names(image_layout(rank, channels), x.extents());
  const ShapeValue in_place = renamed_in_place(x, in_order(rank), names);
  // Every layer takes either layout, so the elements move only if they lie in neither.
  return is_image(in_place.layout()) ? arrange(x, x.order, in_place) : arrange(x, in_order(rank), names);
}

}  // namespace constshape::tool
