#pragma once

// Arithmetic on tensors of one shape. Nothing is broadcast unless it is asked for.

#include <constshape/graph/draft.hpp>
#include <constshape/layers/agreement.hpp>
#include <constshape/primitives/functions.hpp>

namespace constshape {
namespace detail {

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
  Draft layer(name, kind, Op::binary, a.is_scalar ? b.tensor : a.tensor);
  layer.node.arithmetic = arithmetic;
  layer.node.scalar_first = a.is_scalar;
  layer.node.value = a.is_scalar ? a.scalar : b.scalar;
  if (!a.is_scalar && !b.is_scalar) return join(layer, b.tensor) ? layer.commit() : a.tensor;
  if (arithmetic == Arithmetic::div && b.is_scalar && b.scalar == 0)
    return layer.refuse(FaultKind::bad_option,
                        {"the ", say("divisor", Label::option), " is 0. Divide by another number."});
  return layer.finite("scalar", layer.node.value) ? layer.commit() : layer.input();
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

/// Converts to another element type. To an integer it rounds towards zero and saturates, and NaN gives 0.
constexpr Tensor cast(const LayerName& name, Tensor x, Element element) {
  detail::Draft layer(name, "cast", detail::Op::cast, x);
  layer.node.element = element;
  return layer.commit();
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
constexpr Tensor cast(Tensor x, Element element, SourceLine at = SourceLine::here()) { return cast(at, x, element); }

}  // namespace constshape
