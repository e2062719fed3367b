// The builder's layers that have weights and take any rank.

#include <constshape/ops/layers.hpp>

#include "core/builder.hpp"
#include "core/recording.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

template <class O>
Designated<O>& affine_options(Designated<O>& options) {
  return options("scale", &O::scale)("bias", &O::bias);
}

}  // namespace

Value Builder::dense(Name name, Value x, const DenseOptions& options, const Kernel& kernel) {
  return recording_.add(x, [=, name = name_or(name, "dense")](Tracer& tracer, Operand in) {
    using O = DenseOptions;
    const int last = static_cast<int>(in.order.size()) - 1;
    O o = options;
    o.per_position = detail::is_image(in.shape().layout()) && in.axis(last) == Axis::C;
    if (!o.per_position && last >= 0) {
      if (in.place(last) != last) in = tracer.moved(in, in_order(in.order.size()));
      if (detail::is_image(in.shape().layout()))
        in = tracer.arrange(in, in.order, ShapeValue(Layout::none, in.extents()));
      in.origin = -1;  // Naming an earlier tensor for a later layer's sake would only be undone here.
    }
    const std::string text =
        Designated(o)("units", &O::units)("bias", &O::bias)("per_position", &O::per_position).text();
    const Tracer::Layer layer = [&](const LayerName& own) { return constshape::dense(own, in.tensor, o); };
    return tracer.call(name, in, {in.result, text}, layer, kernel, "dense");
  });
}

Value Builder::batch_norm(Name name, Value x, int axis, const BatchNormOptions& options, const Affine& tensors) {
  return recording_.add(
      x, [=, name = name_or(name, "batch_norm"), at = position(x, axis)](Tracer& tracer, const Operand& in) {
        using O = BatchNormOptions;
        O o = options;
        o.axis = in.axis(at);
        Operand y = tracer.call(
            name, in, {in.result, affine_options(Designated(o)("epsilon", &O::epsilon))("axis", &O::axis).text()},
            [&](const LayerName& own) { return constshape::batch_norm(own, in.tensor, o); });
        tracer.attach(tensors, in, {at});
        return y;
      });
}

Value Builder::scale(Name name, Value x, int axis, const ScaleOptions& options, const Affine& tensors) {
  return recording_.add(
      x, [=, name = name_or(name, "scale"), at = position(x, axis)](Tracer& tracer, const Operand& in) {
        const ScaleOptions o{options.scale, options.bias, in.axis(at)};
        Designated text(o);
        Operand y = tracer.call(name, in, {in.result, affine_options(text)("axis", &ScaleOptions::axis).text()},
                                [&](const LayerName& own) { return constshape::scale(own, in.tensor, o); });
        tracer.attach(tensors, in, {at});
        return y;
      });
}

Value Builder::layer_norm(Name name, Value x, const Positions& axes, const LayerNormOptions& options,
                          const Affine& tensors) {
  const std::string text = affine_options(Designated(options)("epsilon", &LayerNormOptions::epsilon)).text();
  return recording_.add(
      x, [=, name = name_or(name, "layer_norm"), at = positions(x, axes)](Tracer& tracer, const Operand& in) {
        Operand y = tracer.call(name, in, {in.result, spell(in.axes(at)), text}, [&](const LayerName& own) {
          return constshape::layer_norm(own, in.tensor, in.axes(at), options);
        });
        tracer.attach(tensors, in, at);
        return y;
      });
}

Value Builder::prelu(Name name, Value x, const Positions& axes, const Stored& slopes) {
  return recording_.add(
      x, [=, name = name_or(name, "prelu"), at = positions(x, axes)](Tracer& tracer, const Operand& in) {
        const PreluOptions o{in.axes(at)};
        Operand y = tracer.call(name, in, {in.result, Designated(o)("axes", &PreluOptions::axes).text()},
                                [&](const LayerName& own) { return constshape::prelu(own, in.tensor, o); });
        tracer.attach(Role::weight, slopes, in, at);
        return y;
      });
}

Value Builder::constant(Name name, const Stored& values) {
  const std::string own_name = name_or(name, "constant");
  const auto trace = [own_name, values](Tracer& tracer, const Operands& /*none*/) {
    if (std::ssize(values.extents) > max_rank) throw too_many_axes(values.extents);
    const Operand& beside = tracer.first_input();
    const ShapeValue shape = tracer.chosen_shape(values.extents, Layout::none);
    const Element element = values.element();
    Operand y = tracer.call(
        own_name, beside, {beside.result, spell_type(shape) + "{}", element == Element::float32 ? "" : spell(element)},
        [&](const LayerName& own) { return constant_of_shape(own, beside.tensor, shape, element); });
    y.order = in_order(values.extents.size());
    tracer.attach(Role::weight, values, y, y.order);
    return tracer.originate(y);
  };
  if (recording_.inputs.empty()) throw Refusal("the model has no input");
  return recording_.add({.inputs = {}, .trace = trace, .name = own_name, .constant = values});
}

}  // namespace constshape::tool
