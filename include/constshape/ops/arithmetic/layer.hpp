#pragma once

// Arithmetic on tensors of one shape. Nothing is broadcast unless it is asked for.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/primitives/functions.hpp>

namespace constshape {
namespace detail {

struct ArithmeticOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("arithmetic");
  static constexpr Traits traits{.family = Family::joining,
                                 .elementwise = true,
                                 .in_place = true,
                                 .reads_repeats = true,
                                 .takes_activation = true};

  struct Options {
    Arithmetic arithmetic = Arithmetic::add;
    float scalar = 0;  ///< The other operand of a layer with one input.
    int scalar_first = 0;
  };

  static constexpr Fusion fusion(const LayerView& layer) {
    const bool adds = layer.node.inputs.count == 2 && layer.options<Options>().arithmetic == Arithmetic::add;
    return {adds ? Fusion::Kind::residual : Fusion::Kind::none};
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const auto [arithmetic, scalar, scalar_first] = layer.options<Options>();
    if (layer.node.inputs.count == 1)
      return {.kind = Int8Kind::table, .arithmetic = arithmetic, .number = scalar, .number_first = scalar_first != 0};
    if (arithmetic == Arithmetic::add || arithmetic == Arithmetic::sub) return {Int8Kind::add};
    if (arithmetic == Arithmetic::max || arithmetic == Arithmetic::min) return {Int8Kind::join, Scale::input};
    return {arithmetic == Arithmetic::mul ? Int8Kind::mul : Int8Kind::missing};
  }

  static constexpr bool commutes(const LayerView& layer) {
    const Arithmetic arithmetic = layer.options<Options>().arithmetic;
    return arithmetic == Arithmetic::add || arithmetic == Arithmetic::mul;
  }
};

/// A tensor or a number. At least one of a layer's two must be a tensor.
struct Operand {
  Tensor tensor;
  float scalar = 0;
  bool is_scalar = false;

  constexpr Operand(Tensor x) : tensor(x) {}
  constexpr Operand(float number) : scalar(number), is_scalar(true) {}
};

constexpr Tensor combine(const LayerName& name, const char* kind, Arithmetic arithmetic, Operand a, Operand b) {
  if (a.is_scalar && b.is_scalar) return Graph::lost(kind, name.where);
  Draft layer(name, kind, operator_of<ArithmeticOp>, a.is_scalar ? b.tensor : a.tensor);
  const float scalar = a.is_scalar ? a.scalar : b.scalar;
  layer.add_options(ArithmeticOp::Options{arithmetic, scalar, a.is_scalar ? 1 : 0});
  if (!a.is_scalar && !b.is_scalar) return join(layer, b.tensor) ? layer.commit() : a.tensor;
  if (arithmetic == Arithmetic::div && b.is_scalar && b.scalar == 0)
    return layer.refuse(FaultKind::bad_option,
                        {"the ", say("divisor", Label::option), " is 0. Divide by another number."});
  return layer.finite("scalar", scalar) ? layer.commit() : layer.input();
}

}  // namespace detail

constexpr Tensor add(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "add", detail::Arithmetic::add, a, b);
}
constexpr Tensor sub(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "sub", detail::Arithmetic::sub, a, b);
}
constexpr Tensor mul(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "mul", detail::Arithmetic::mul, a, b);
}
constexpr Tensor div(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "div", detail::Arithmetic::div, a, b);
}
constexpr Tensor max(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "max", detail::Arithmetic::max, a, b);
}
constexpr Tensor min(const LayerName& name, detail::Operand a, detail::Operand b) {
  return detail::combine(name, "min", detail::Arithmetic::min, a, b);
}

// The same, with no name.
constexpr Tensor add(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return add(at, a, b); }
constexpr Tensor sub(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return sub(at, a, b); }
constexpr Tensor mul(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return mul(at, a, b); }
constexpr Tensor div(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return div(at, a, b); }
constexpr Tensor max(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return max(at, a, b); }
constexpr Tensor min(detail::Operand a, detail::Operand b, SourceLine at = SourceLine::here()) { return min(at, a, b); }
// Exact matches, or after `using std::max` that one would be chosen.
constexpr Tensor max(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return max(LayerName(at), a, b); }
constexpr Tensor min(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return min(LayerName(at), a, b); }

}  // namespace constshape
