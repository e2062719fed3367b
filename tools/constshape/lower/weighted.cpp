// Layers that have weights and take any rank.

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

template <class O>
Designated<O>& affine_fields(Designated<O>& text) {
  return text("scale", &O::scale)("bias", &O::bias);
}

/// Traces the layer, and gives it the node's other inputs for those of these roles that it has.
Operand with_weights(const Site& site, const char* kind, const Operand& x, const Positions& axes,
                     const std::vector<std::string>& options, const Tracer::Layer& layer,
                     const std::vector<std::pair<Role, bool>>& roles) {
  const std::string name = name_or(site.name, kind);
  Operand y = Site{site.lowering, site.tracer, site.node, name}.call(x, options, layer);
  for (std::size_t input = 1; const auto& [role, is_there] : roles)
    if (is_there) site.tracer.give(role, stored(site.node.inputs[input++]->array()), x, axes);
  return y;
}

}  // namespace

Operand lower(const Site& site, const Dense& op) {
  using O = DenseOptions;
  Operand x = site.reals();
  const int last = static_cast<int>(x.order.size()) - 1;
  const O o{op.units, site.node.inputs.size() > 2, x.is_image() && x.axis(last) == Axis::C};
  if (!o.per_position && last >= 0) {
    if (x.place(last) != last) x = site.tracer.moved(x, in_order(x.order.size()));
    if (x.is_image()) x = site.tracer.arrange(x, x.order, ShapeValue(Layout::none, x.extents()));
    x.origin = -1;  // Naming an earlier tensor for a later layer's sake would only be undone here.
  }
  const std::string text = Designated(o)("units", &O::units)("bias", &O::bias)("per_position", &O::per_position).text();
  return site.call_with_kernel(
      "dense", x, {text}, [&](const LayerName& own) { return dense(own, x.tensor, o); }, op.order, "");
}

Operand lower(const Site& site, const BatchNorm& op) {
  using O = BatchNormOptions;
  const Operand x = site.reals();
  O o = op.options;
  o.axis = x.axis(op.axis);
  return with_weights(site, "batch_norm", x, {op.axis},
                      {affine_fields(Designated(o)("epsilon", &O::epsilon))("axis", &O::axis).text()},
                      [&](const LayerName& own) { return batch_norm(own, x.tensor, o); },
                      {{Role::mean, true}, {Role::variance, true}, {Role::weight, o.scale}, {Role::bias, o.bias}});
}

Operand lower(const Site& site, const Scale& op) {
  const Operand x = site.reals();
  const ScaleOptions o{op.options.scale, op.options.bias, x.axis(op.axis)};
  Designated text(o);
  return with_weights(site, "scale", x, {op.axis}, {affine_fields(text)("axis", &ScaleOptions::axis).text()},
                      [&](const LayerName& own) { return scale(own, x.tensor, o); },
                      {{Role::weight, o.scale}, {Role::bias, o.bias}});
}

Operand lower(const Site& site, const LayerNorm& op) {
  const Operand x = site.reals();
  if (!op.centred) {
    using O = RmsNormOptions;
    const O o{op.options.epsilon, op.options.scale};
    return with_weights(site, "rms_norm", x, op.axes,
                        {spell(x.axes(op.axes)), Designated(o)("epsilon", &O::epsilon)("scale", &O::scale).text()},
                        [&](const LayerName& own) { return rms_norm(own, x.tensor, x.axes(op.axes), o); },
                        {{Role::weight, o.scale}});
  }
  const LayerNormOptions& o = op.options;
  return with_weights(
      site, "layer_norm", x, op.axes,
      {spell(x.axes(op.axes)), affine_fields(Designated(o)("epsilon", &LayerNormOptions::epsilon)).text()},
      [&](const LayerName& own) { return layer_norm(own, x.tensor, x.axes(op.axes), o); },
      {{Role::weight, o.scale}, {Role::bias, o.bias}});
}

Operand lower(const Site& site, const Prelu& op) {
  const Operand x = site.reals();
  const PreluOptions o{x.axes(op.axes)};
  return with_weights(site, "prelu", x, op.axes, {Designated(o)("axes", &PreluOptions::axes).text()},
                      [&](const LayerName& own) { return constshape::prelu(own, x.tensor, o); },
                      {{Role::weight, true}});
}

}  // namespace constshape::tool::ir
