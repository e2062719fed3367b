// Layers that read indices or a table of angles.

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

/// The result of a layer that adds a last axis to its indices.
Operand with_features(Operand y, const Operand& indices) {
  y.order = indices.order;
  y.order.push_back(static_cast<int>(indices.order.size()));
  return y;
}

}  // namespace

Operand with_numbered_axes(Tracer& tracer, Operand x) {
  x = tracer.arrange(x, x.order, ShapeValue(Layout::none, x.extents()));
  x.origin = -1;  // Naming an earlier tensor for a later layer's sake would only be undone here.
  return x;
}

Operand lower(const Site& site, const Gather& op) {
  Operand x = site.operand();
  const Operand indices = with_numbered_axes(site.tracer, site.operand(1));
  const int added = static_cast<int>(indices.order.size()) - 1;
  if (added != 0) x = with_numbered_axes(site.tracer, x);
  const Axis axis = x.axis(op.axis);
  const std::string options = Designated(op.options)("from_end", &GatherOptions::from_end).text();
  Operand y = site.tracer.call(
      site.name, x, {x.result, indices.result, spell(axis), options},
      [&](const LayerName& own) { return constshape::gather(own, x.tensor, indices.tensor, axis, op.options); });
  y.order.clear();
  const int along = x.place(op.axis);
  for (const int place : x.order) {
    if (place != along)
      y.order.push_back(place < along ? place : place + added);
    else
      for (const int own : indices.order) y.order.push_back(along + own);
  }
  return y;
}

Operand lower(const Site& site, const Embedding& op) {
  using O = EmbeddingOptions;
  const Operand indices = with_numbered_axes(site.tracer, site.operand());
  const Array& table = site.node.inputs[1]->array();
  const O o{table.extents[0], table.extents[1], op.from_end};
  const std::string options =
      Designated(o)("entries", &O::entries)("features", &O::features)("from_end", &O::from_end).text();
  const Operand y = site.tracer.call(
      name_or(site.name, "embedding"), indices, {indices.result, options},
      [&](const LayerName& own) { return embedding(own, indices.tensor, o); }, "embedding" + identity_of(table),
      [&] { site.tracer.network.give_kernel(stored(table), KernelOrder::hwio); });
  return with_features(y, indices);
}

Operand lower(const Site& site, const OneHot& op) {
  using O = OneHotOptions;
  const Operand indices = with_numbered_axes(site.tracer, site.operand());
  const O o{op.depth, OutOfRange::zeros, op.from_end};
  const std::string options =
      Designated(o)("depth", &O::depth)("out_of_range", &O::out_of_range)("from_end", &O::from_end).text();
  return with_features(
      site.call(indices, {options}, [&](const LayerName& own) { return constshape::one_hot(own, indices.tensor, o); }),
      indices);
}

Operand lower(const Site& site, const Cumsum& op) {
  using O = CumsumOptions;
  const Operand x = site.operand();
  return site.call(
      x, {spell(x.axis(op.axis)), Designated(op.options)("exclusive", &O::exclusive)("reverse", &O::reverse).text()},
      [&](const LayerName& own) { return constshape::cumsum(own, x.tensor, x.axis(op.axis), op.options); });
}

Operand lower(const Site& site, const Rotary& op) {
  using O = RotaryOptions;
  const auto in_model_order = [&](const Operand& x) {
    return with_numbered_axes(site.tracer, site.tracer.moved(x, in_order(x.order.size())));
  };
  const Operand x = in_model_order(site.reals());
  const Operand cos = in_model_order(site.operand(1));
  const Operand sin = in_model_order(site.operand(2));
  const std::string options = Designated(op.options)("heads", &O::heads)("pairs", &O::pairs).text();
  return site.tracer.call(
      site.name, x, {x.result, std::vector{cos.result, sin.result}, options},
      [&](const LayerName& own) { return constshape::rotary(own, x.tensor, {cos.tensor, sin.tensor}, op.options); });
}

}  // namespace constshape::tool::ir
