#include "ir/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace constshape::tool::ir {
namespace {

constexpr Bounds unbounded{-HUGE_VAL, HUGE_VAL};

Bounds hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) return unbounded;
  return {std::min(values), std::max(values)};
}

Bounds either(Bounds a, Bounds b) { return hull({a.low, a.high, b.low, b.high}); }
Bounds product(Bounds a, Bounds b) { return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}); }
double magnitude(Bounds x) { return std::max(-x.low, x.high); }

Bounds quotient(Bounds a, Bounds b, bool whole) {
  if (b.low <= 0 && b.high >= 0) return whole ? Bounds{-magnitude(a), magnitude(a)} : unbounded;
  const Bounds exact = hull({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  return {std::floor(exact.low), std::ceil(exact.high)};
}

/// It has the sign of `signed_like`, and is smaller than the divisor.
Bounds remainder(Bounds divisor, Bounds signed_like, bool whole) {
  const double most = std::max(0.0, magnitude(divisor) - (whole ? 1 : 0));
  return {signed_like.low < 0 ? -most : 0, signed_like.high > 0 ? most : 0};
}

Bounds elementwise_bounds(const Elementwise& op, Bounds a, Bounds b, bool whole) {
  switch (op.function) {
    case Function::abs: return {0, magnitude(a)};
    case Function::neg: return {-a.high, -a.low};
    case Function::floor:
    case Function::ceil:
    case Function::round: return {std::floor(a.low), std::ceil(a.high)};
    case Function::sin:
    case Function::cos:
    case Function::tanh: return {-1, 1};
    case Function::sigmoid:
    case Function::hard_sigmoid: return {0, 1};
    case Function::relu: return {0, std::max(a.high, 0.0)};
    case Function::relu6: return {0, 6};
    case Function::clip: return {op.a, op.b};
    case Function::add: return hull({a.low + b.low, a.high + b.high});
    case Function::sub: return hull({a.low - b.high, a.high - b.low});
    case Function::mul: return product(a, b);
    case Function::div:
    case Function::floor_div: return quotient(a, b, whole);
    case Function::mod: return remainder(b, b, whole);
    case Function::fmod: return remainder(b, a, whole);
    case Function::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Function::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Function::select: return either(a, b);
    default: return unbounded;
  }
}

Bounds constant_bounds(const Node& node) {
  if ((!is_whole(node.type) && !node.number()) || node.size() == 0) return unbounded;
  if (node.type == Type::boolean) return {0, 1};  // A mask can be long to read.
  node.graph->budget.read(node.array());
  Bounds all = hull({node.array().at(0).real});
  for (std::int64_t i = 1, size = node.size(); i < size; ++i) all = either(all, hull({node.array().at(i).real}));
  return all;
}

}  // namespace

Bounds bounds_of(Type type) {
  if (!is_whole(type)) return unbounded;
  const double count = type == Type::boolean ? 2 : std::ldexp(1, facts_of(type).bits);
  return is_signed(type) ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

Bounds bounds_of(Tensor x) {
  if (!x->bounds) {
    const Bounds held = bounds_of(x->type == Type::int64 ? Type::int32 : x->type);
    const Bounds exact =
        x->is_constant() ? constant_bounds(*x) : exact_bounds(*x, [](Tensor y) { return bounds_of(y); });
    x->bounds = exact.within(held) || x->is_constant() ? exact : held;
  }
  return *x->bounds;
}

Bounds exact_bounds(const Node& node, const std::function<Bounds(Tensor)>& of_input) {
  if (const auto* each = node.as<Elementwise>()) {
    const Tensor first = node.inputs[each->function == Function::select ? 1 : 0];
    return elementwise_bounds(*each, of_input(first), of_input(node.inputs.back()), is_whole(node.type));
  }
  if (const auto* arg = node.as<ArgMax>()) return {0, static_cast<double>(node.inputs[0]->extent(arg->axis) - 1)};
  if (const auto* pad = node.as<Pad>()) return either(of_input(node.inputs[0]), hull({pad->value.real}));
  if (const auto* sums = node.as<Cumsum>())
    return product(of_input(node.inputs[0]), {0, static_cast<double>(node.extent(sums->axis))});
  if (node.is<OneHot>() || (node.is<Cast>() && node.type == Type::boolean)) return {0, 1};
  if (node.is<Cast>() && is_whole(node.type) && !is_whole(node.inputs[0]->type))
    return either(of_input(node.inputs[0]), {0, 0});  // It rounds towards 0, which is also what NaN gives.
  const auto* resize = node.as<Resize>();
  const auto* reduce = node.as<Reduce>();
  const auto* pool = node.as<Pool>();
  const bool picks =
      node.is<Cast, Reshape, Transpose, Broadcast, Slice, Concat, Frame, ChannelShuffle, PixelShuffle>() ||
      (resize != nullptr && !resize->linear) ||
      (reduce != nullptr && (reduce->reduction == Reduction::max || reduce->reduction == Reduction::min)) ||
      (pool != nullptr && pool->reduction == Reduction::max);
  if (!picks) return node.is<BatchShuffle, Gather>() ? either(of_input(node.inputs[0]), {0, 0}) : unbounded;
  Bounds all = of_input(node.inputs[0]);
  for (const Tensor x : node.inputs) all = either(all, of_input(x));
  return all;
}

}  // namespace constshape::tool::ir
