#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/primitives/functions.hpp>

namespace constshape::detail {

/// Its options are an `Activation`.
struct ActivationOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("activation");
  static constexpr Traits traits{.elementwise = true, .in_place = true, .takes_activation = true};

  static constexpr Fusion fusion(const LayerView& layer) {
    return {Fusion::Kind::activation, layer.options<Activation>()};
  }

  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    const auto f = a.options<Activation>();
    const auto g = b.options<Activation>();
    return f.kind == g.kind && f.alpha == g.alpha && f.beta == g.beta;
  }

  /// The fixed scales are those that TensorFlow Lite prescribes.
  static constexpr Int8Form int8_form(const LayerView& layer) {
    const auto f = layer.options<Activation>();
    if (f.clips()) return {Int8Kind::clip, Scale::input, {}, f};
    if (f.kind == ActivationKind::sigmoid) return {Int8Kind::table, Scale::fixed, {1.0F / 256, INT8_MIN}, f};
    if (f.kind == ActivationKind::tanh) return {Int8Kind::table, Scale::fixed, {1.0F / 128, 0}, f};
    return {Int8Kind::table, Scale::own, {}, f};
  }
};

constexpr Tensor activate(const LayerName& name, const char* kind, Tensor x, Activation activation) {
  Draft layer(name, kind, operator_of<ActivationOp>, x);
  layer.add_options(activation);
  if (activation.kind != ActivationKind::clip)
    return is_finite(activation.alpha) && is_finite(activation.beta) ? layer.commit()
                                                                     : layer.refuse_not_finite("a coefficient");
  // A clip may be open at one end.
  if (is_nan(activation.alpha) || is_nan(activation.beta) || activation.alpha > activation.beta)
    return layer.refuse(FaultKind::bad_option, {say("low", Label::option), " must not be above high. Swap them."});
  return layer.commit();
}

}  // namespace constshape::detail
