// The builder's activations and arithmetic.

#include <constshape/ops/layers.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/builder.hpp"
#include "core/recording.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

Value pointwise(Recording& recording, std::string_view name, Value x, const std::vector<Argument>& options,
                const std::function<Tensor(const LayerName&, Tensor)>& layer) {
  return recording.add(x, [=, name = std::string(name)](Tracer& tracer, const Operand& in) {
    std::vector<Argument> arguments{in.result};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return tracer.call(name, in, arguments, [&](const LayerName& own) { return layer(own, in.tensor); });
  });
}

Tensor combined(const LayerName& name, Arithmetic op, detail::Operand a, detail::Operand b) {
  switch (op) {
    case Arithmetic::add: return add(name, a, b);
    case Arithmetic::sub: return sub(name, a, b);
    case Arithmetic::mul: return mul(name, a, b);
    case Arithmetic::div: return constshape::div(name, a, b);
    case Arithmetic::max: return max(name, a, b);
    default: return min(name, a, b);
  }
}

/// `x`, which lies as `like` does, repeated to the model's `extents`.
Operand repeated(Tracer& tracer, std::string_view name, const Operand& x, const Operand& like, const Extents& extents) {
  if (x.extents() == extents) return x;
  if (like.extents() == extents)
    return tracer.call(name, x, {x.result, like.result},
                       [&](const LayerName& own) { return broadcast_like(own, x.tensor, like.tensor); });
  ShapeValue target = x.shape();
  for (std::size_t i = 0; i < extents.size(); ++i) target[x.order[i]] = extents[i];
  return tracer.call(name, x, {x.result, spell_type(target) + "{}"},
                     [&](const LayerName& own) { return broadcast_to(own, x.tensor, target); });
}

Operand combine(Tracer& tracer, std::string_view name, Arithmetic op, const Operand& a, const Operand& b) {
  return tracer.call(name, a, {a.result, b.result},
                     [&](const LayerName& own) { return combined(own, op, a.tensor, b.tensor); });
}

}  // namespace

Value Builder::activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor)) {
  return pointwise(recording_, name, x, {}, layer);
}

Value Builder::activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, float), float a) {
  return pointwise(recording_, name, x, {spell(a)}, [=](const LayerName& own, Tensor in) { return layer(own, in, a); });
}

Value Builder::activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, float, float), float a,
                          float b) {
  return pointwise(recording_, name, x, {spell(a), spell(b)},
                   [=](const LayerName& own, Tensor in) { return layer(own, in, a, b); });
}

Value Builder::along(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, Axis), int axis) {
  return recording_.add(x, [=, name = std::string(name), at = position(x, axis)](Tracer& tracer, const Operand& in) {
    return tracer.call(name, in, {in.result, spell(in.axis(at))},
                       [&](const LayerName& own) { return layer(own, in.tensor, in.axis(at)); });
  });
}

Value Builder::is_positive(Name name, Value x) {
  return activation(name, activation({}, x, constshape::clip, 0, 1), constshape::ceil);
}

Value Builder::cast(Name name, Value x, Element element) {
  if (this->element(x) == element) return x;
  return pointwise(recording_, name, x, {spell(element)},
                   [=](const LayerName& own, Tensor in) { return constshape::cast(own, in, element); });
}

Value Builder::arithmetic(Name name, Arithmetic op, Value a, float b) {
  return pointwise(recording_, name, a, {spell(b)},
                   [=](const LayerName& own, Tensor in) { return combined(own, op, in, b); });
}

Value Builder::arithmetic(Name name, Arithmetic op, float a, Value b) {
  return recording_.add(b, [=, name = std::string(name)](Tracer& tracer, const Operand& in) {
    return tracer.call(name, in, {spell(a), in.result},
                       [&](const LayerName& own) { return combined(own, op, a, in.tensor); });
  });
}

Value Builder::elementwise(Name name, Arithmetic op, Value a, Value b) {
  return recording_.add({{a, b}, [=, name = std::string(name)](Tracer& tracer, const Operands& given) {
                           const Operands in = tracer.alike(given);
                           return combine(tracer, name, op, in[0], in[1]);
                         }});
}

Value Builder::arithmetic(Name name, Arithmetic op, Value a, Value b) {
  if (const auto y = with_constant(name, op, a, b, false)) return *y;
  if (const auto y = with_constant(name, op, b, a, true)) return *y;
  a = with_rank(a, rank(b));
  b = with_rank(b, rank(a));
  Extents both = extents(a);
  const Extents other = extents(b);
  for (std::size_t i = 0; i < both.size(); ++i) {
    if (both[i] != 1 && other[i] != 1 && both[i] != other[i]) return elementwise(name, op, a, b);  // For its fault.
    both[i] = std::max(both[i], other[i]);
  }
  return recording_.add({{a, b}, [=, name = std::string(name)](Tracer& tracer, const Operands& given) {
                           const Operands in = tracer.alike(given);
                           const Operand first = repeated(tracer, "", in[0], in[1], both);
                           return combine(tracer, name, op, first, repeated(tracer, "", in[1], first, both));
                         }});
}

/// Empty unless `constant` is one, and leaves the shape of `x` as it is.
std::optional<Value> Builder::with_constant(Name name, Arithmetic op, Value x, Value constant, bool constant_first) {
  const Step step = recording_[constant];
  const Extents shape = extents(x);
  if (!step.constant || step.constant->extents.size() > shape.size()) return std::nullopt;
  const Stored values = *step.constant;
  if ((values.element() == Element::int8) != (element(x) == Element::int8)) return std::nullopt;
  Positions axes;
  for (std::size_t i = 0, at = shape.size() - values.extents.size(); at < shape.size(); ++i, ++at) {
    if (values.extents[i] != 1 && values.extents[i] != shape[at]) return std::nullopt;
    if (values.extents[i] != 1) axes.push_back(static_cast<int>(at));
  }

  const bool is_float = values.element() == Element::float32;
  if (is_float && axes.empty() && values.read) {
    const float number = values.read().at(0);
    if (std::isfinite(number) && (number != 0 || op != Arithmetic::div))
      return constant_first ? arithmetic(name, op, number, x) : arithmetic(name, op, x, number);
  }
  // An engine folds a scale into the convolution before it.
  if (is_float && axes.size() == 1 && (op == Arithmetic::add || op == Arithmetic::mul))
    return scale(name_or(name, step.name), x, axes[0], {.scale = op == Arithmetic::mul, .bias = op == Arithmetic::add},
                 {.weight = values, .bias = values});
  return recording_.add(x, [=, name = std::string(name), own_name = step.name](Tracer& tracer, const Operand& in) {
    const Operand spread = tracer.call(own_name, in, {in.result, spell(in.axes(axes))}, [&](const LayerName& own) {
      return constshape::constant(own, in.tensor, in.axes(axes));
    });
    tracer.attach(Role::weight, values, in, axes);
    return constant_first ? combine(tracer, name, op, spread, in) : combine(tracer, name, op, in, spread);
  });
}

Value Builder::broadcast(Name name, Value x, const Extents& target) {
  if (std::ssize(target) < rank(x)) throw Refusal("a tensor cannot be broadcast to fewer axes");
  return recording_.add(with_rank(x, static_cast<int>(target.size())),
                        [=, name = std::string(name)](Tracer& tracer, const Operand& in) {
                          return repeated(tracer, name, in, in, target);
                        });
}

}  // namespace constshape::tool
