// Activations that exporters spell out.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// The function that `y` is a sum or a multiple of: erf(z) in (1 + erf(z)) / 2.
Tensor core_of(Tensor y) {
  for (int depth = 0; depth < 3; ++depth) {
    if (!y->is(F::add) && !y->is(F::sub) && !y->is(F::mul) && !y->is(F::div)) break;
    y = y->inputs[y->inputs[0]->number() ? 1 : 0];
  }
  return y;
}

/// z, in 1 + exp(z).
Tensor one_plus_exp(Tensor y) {
  const WithNumber sum = with_number(y, F::add);
  return sum.number == 1 ? operand_of(sum.x, F::exp) : Tensor();
}

/// x, in -x.
Tensor negated(Tensor y) {
  const WithNumber product = with_number(y, F::mul);
  return product.number == -1 ? product.x : operand_of(y, F::neg);
}

/// The activation of `x` that is `times * x * gate`.
std::optional<Function> gated_by(Tensor gate, Tensor x, double times) {
  const auto* each = gate->as<Elementwise>();
  if (!each) return std::nullopt;
  if (is_about(times, 1)) {
    if (operand_of(gate, F::sigmoid) == x) return F::silu;
    if (operand_of(gate, F::hard_sigmoid) == x && is_about(each->a, 1.0 / 6) && each->b == 0.5F) return F::hard_swish;
    const Tensor ramp = operand_of(gate, F::tanh);
    if (operand_of(ramp, F::softplus) == x || one_plus_exp(operand_of(ramp, F::log)) == x) return F::mish;
  }
  if (is_about(times, 1.0 / 6) && is_polynomial(operand_of(gate, F::relu6), x, {3, 1})) return F::hard_swish;

  const Tensor core = core_of(gate);
  const double slope = std::sqrt(2 / std::numbers::pi);
  for (const double sign : {1, -1}) {  // Both functions are odd.
    if (!is_polynomial(gate, core, {0.5, sign / 2}, times)) continue;
    if (is_polynomial(operand_of(core, F::erf), x, {0, 1 / std::numbers::sqrt2}, sign)) return F::gelu;
    if (is_polynomial(operand_of(core, F::tanh), x, {0, slope, 0, slope * 0.044715}, sign)) return F::gelu_tanh;
  }
  return std::nullopt;
}

Tensor gated(Tensor y) {
  const Product all = product_of(y);
  if (all.factors.size() == 1 && is_about(all.coefficient, 1.0 / 6))
    if (const WithNumber sum = with_number(operand_of(all.factors[0], F::relu6), F::add);
        sum && std::abs(sum.number) <= 6)  // Dividing a larger one by 6 would lose the digits that cancel.
      return unary({F::hard_sigmoid, 1.0F / 6, static_cast<float>(sum.number / 6)}, sum.x, y->label);
  for (const Tensor x : all.parts) {
    Product rest = product_of(y, x);
    if (!rest.remove(x) || rest.factors.size() != 1) continue;
    if (const std::optional<Function> whole = gated_by(rest.factors[0], x, rest.coefficient))
      return unary(*whole, x, y->label);
  }
  return {};
}

/// 1 / (1 + exp(-x)), and x times that.
Tensor logistic_quotient(Tensor y) {
  const Tensor x = y->is(F::div) ? negated(one_plus_exp(y->inputs[1])) : Tensor();
  if (!x || (y->inputs[0] != x && y->inputs[0]->number() != 1)) return {};
  return unary(y->inputs[0] == x ? F::silu : F::sigmoid, x, y->label);
}

/// x and the bound, in max(x, bound).
WithNumber lower_bound_of(Tensor y) {
  return operand_of(y, F::relu) ? WithNumber{y->inputs[0], 0} : with_number(y, F::max);
}

Tensor clipped(Tensor y) {
  if (y->is(F::clip)) {
    const Elementwise& op = *y->as<Elementwise>();
    if (op.a == 0 && op.b == 6) return unary(F::relu6, y->inputs[0], y->label);
    const Tensor x = core_of(y->inputs[0]);
    const std::optional<Polynomial> line = op.a == 0 && op.b == 1 ? polynomial_of(y->inputs[0], x) : std::nullopt;
    if (!line || *line != Polynomial{0.5, (*line)[1]}) return {};
    return unary({F::hard_sigmoid, static_cast<float>((*line)[1]), 0.5F}, x, y->label);
  }
  const bool high_last = y->is(F::min);
  const WithNumber outer = high_last ? with_number(y, F::min) : lower_bound_of(y);
  const WithNumber inner = high_last ? lower_bound_of(outer.x) : with_number(outer.x, F::min);
  const auto last = static_cast<float>(outer.number);  // Where the bounds cross, it wins.
  const auto first = static_cast<float>(inner.number);
  if (inner && !std::isnan(first) && !std::isnan(last))
    return unary({F::clip, high_last ? std::min(first, last) : last, high_last ? last : std::max(first, last)}, inner.x,
                 y->label);
  return y->is(F::max) && outer && outer.number == 0 ? unary(F::relu, outer.x, y->label) : Tensor();
}

/// max(x, slope * x)
Tensor larger_of_two(Tensor y) {
  return either_way(y, F::max, [&](Tensor x, Tensor other) {
    if (negated(other) == x) return unary(F::abs, x, y->label);
    const WithNumber product = with_number(other, F::mul);
    const bool leaks = product.x == x && product.number > 0 && product.number < 1;
    if (!leaks) return Tensor();
    return unary({F::leaky_relu, static_cast<float>(product.number)}, x, y->label);
  });
}

/// relu(x) + slopes * min(x, 0), where Keras writes the minimum as -relu(-x).
Tensor two_ramps(Tensor y) {
  const auto match = [&](Tensor above, Tensor below) {
    const Tensor x = operand_of(above, F::relu);
    return either_way(x ? below : x, F::mul, [&](Tensor slopes, Tensor ramp) {
      const WithNumber lowered = with_number(ramp, F::min);
      const bool mirrored = negated(operand_of(ramp, F::relu)) == x;
      if ((!mirrored && (lowered.x != x || lowered.number != 0)) || !weights_over(slopes, x, varying_axes(slopes, x)))
        return Tensor();
      const Tensor own = mirrored != y->is(F::sub) ? unary(F::neg, slopes) : slopes;
      const std::optional<double> slope = own->number();
      return slope ? unary({F::leaky_relu, static_cast<float>(*slope)}, x, y->label) : prelu(x, own, y->label);
    });
  };
  return y->is(F::sub) ? match(y->inputs[0], y->inputs[1]) : either_way(y, F::add, match);
}

/// The factor, if `y` is a number times what `is_wanted` accepts, or is that itself. Otherwise 0.
double multiple_of(Tensor y, const auto& is_wanted) {
  if (is_wanted(y)) return 1;
  const WithNumber product = with_number(y, F::mul);
  return product && std::isfinite(product.number) && is_wanted(product.x) ? product.number : 0;
}

/// PyTorch's beta * x > threshold ? x : softplus(beta * x) / beta. From 17 on, a float's softplus is that float.
Tensor guarded_softplus(Tensor y) {
  const WithNumber test = y->is(F::select) ? with_number(y->inputs[0], F::greater) : WithNumber{};
  if (test.number < 17 || std::isnan(test.number)) return {};
  const double beta = multiple_of(test.x, [&](Tensor x) { return x == y->inputs[1]; });
  if (beta == 0) return {};
  const WithNumber quotient = beta == 1 ? WithNumber{y->inputs[2], 1} : with_number(y->inputs[2], F::div);
  return quotient.number == beta && operand_of(quotient.x, F::softplus) == test.x ? y->inputs[2] : Tensor();
}

/// x > 0 ? a * x : b * f(x), which is a SELU, an ELU or a leaky ReLU.
Tensor two_branches(Tensor y) {
  if (!y->is(F::select)) return {};
  WithNumber test;
  for (const Function comparison : {F::greater, F::greater_equal, F::less, F::less_equal})
    if (!test) test = with_number(y->inputs[0], comparison);
  if (!test || test.number != 0) return {};
  const Tensor x = test.x;
  const bool above_first = y->inputs[0]->is(F::greater) || y->inputs[0]->is(F::greater_equal);
  const Tensor below = y->inputs[above_first ? 2 : 1];
  const auto is_x = [&](Tensor z) { return z == x; };
  const auto is_elu = [&](Tensor z) { return operand_of(z, F::elu) == x && z->as<Elementwise>()->a == 1; };
  const double scale = multiple_of(y->inputs[above_first ? 1 : 2], [&](Tensor z) { return is_x(z) || is_elu(z); });
  const double slope = multiple_of(below, is_x);
  const double alpha = multiple_of(below, [&](Tensor z) {
    const WithNumber less = with_number(z, F::sub);
    return is_elu(z) || (less.number == 1 && operand_of(less.x, F::exp) == x);
  });
  if (scale == 0 || (slope == 0 && alpha == 0) || (slope != 0 && scale != 1)) return {};
  const Elementwise curve{slope != 0 ? F::leaky_relu : F::elu, static_cast<float>((slope + alpha) / scale)};
  if (!std::isnormal(curve.a)) return {};
  return scale == 1 ? unary(curve, x, y->label) : binary(F::mul, unary(curve, x), scale, y->label);
}

}  // namespace

Tensor fuse_activation(const Node& node) {
  if (!node.is<Elementwise>() || !is_real(node.type)) return {};
  for (const auto match : {gated, logistic_quotient, clipped, larger_of_two, two_ramps, guarded_softplus, two_branches})
    if (const Tensor whole = match(Tensor(node))) return whole;
  return {};
}

}  // namespace constshape::tool::ir
