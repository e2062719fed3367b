// Layer and RMS normalisation, in each of the ways that PyTorch, Keras and their converters spell it out.

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// A tensor, and the axes over which a statistic of it is taken. It is false if there was no match.
struct Sample {
  Tensor x;
  Positions axes{};

  explicit operator bool() const { return static_cast<bool>(x); }
  friend bool operator==(const Sample&, const Sample&) = default;
};

Sample mean_of(Tensor y) {
  const Reduce* op = y ? y->as<Reduce>() : nullptr;
  return op && op->reduction == Reduction::mean && op->keep_axes ? Sample{y->inputs[0], op->axes} : Sample{};
}

/// x - mean(x), or with `either_sign` also mean(x) - x.
Sample centred(Tensor y, bool either_sign = false) {
  if (!operand_of(y, F::sub)) return {};
  if (const Sample mean = mean_of(y->inputs[1]); mean.x == y->inputs[0]) return mean;
  const Sample mean = mean_of(y->inputs[0]);
  return either_sign && mean.x == y->inputs[1] ? mean : Sample{};
}

Tensor squared(Tensor y) {
  if (const WithNumber raised = with_number(y, F::pow); raised.number == 2) return raised.x;
  return operand_of(y, F::mul) && y->inputs[0] == y->inputs[1] ? y->inputs[0] : Tensor();
}

/// The mean of the centred values, or of their squares.
Sample central_moment(Tensor y, bool second) {
  const Sample mean = mean_of(y);
  const Sample sample = centred(second ? squared(mean.x) : mean.x, true);
  return sample.axes == mean.axes ? sample : Sample{};
}

/// Keras takes off the square of the first central moment, which is 0 but for rounding, and keeps the rest above 0.
Sample variance_of(Tensor y) {
  if (y->is(F::relu)) y = y->inputs[0];
  if (!y->is(F::sub)) return central_moment(y, true);
  const Sample sample = central_moment(y->inputs[0], true);
  return sample == central_moment(squared(y->inputs[1]), false) ? sample : Sample{};
}

/// variance(x) + epsilon, or the mean of the squares + epsilon
struct Spread {
  Sample sample;
  float epsilon = 0;
  bool is_variance = true;

  /// Whether `y` is what the norm divides by the root of this.
  bool is_of(Tensor y) const { return sample && (is_variance ? centred(y) == sample : y == sample.x); }
  Tensor normalised() const { return make(LayerNorm{sample.axes, {epsilon, false, false}, is_variance}, {sample.x}); }
};

Spread spread_of(Tensor y) {
  const WithNumber sum = with_number(y ? unshaped(y) : y, F::add);
  if (!sum || !(sum.number >= 0)) return {};
  const auto epsilon = static_cast<float>(sum.number);
  const Tensor moment = reshape(sum.x, y->extents);  // LiteRT Torch adds epsilon before it gives the axes back.
  if (const Sample sample = variance_of(moment)) return {sample, epsilon};
  const Sample mean = mean_of(moment);
  return {{squared(mean.x), mean.axes}, epsilon, false};
}

/// Takes 1 / sqrt(spread) out of a product.
Spread take_inverse_root(Product& product) {
  for (const Tensor y : product.factors) {
    const WithNumber raised = with_number(y, F::pow);
    const bool inverts = y->is(F::div) && y->inputs[0]->number() == 1;
    Spread spread =
        spread_of(raised.number == -0.5 ? raised.x : (inverts ? operand_of(y->inputs[1], F::sqrt) : Tensor()));
    if (spread.sample && product.remove(y)) return spread;
  }
  return {};
}

/// The layer norm times the rest of the product, if that is gamma or nothing.
Tensor scaled(const Spread& spread, const Product& rest) {
  if (rest.coefficient != 1 || rest.factors.size() > 1 || (!rest.factors.empty() && !rest.factors[0]->is_constant()))
    return {};
  return rest.factors.empty() ? spread.normalised() : spread.normalised() * rest.factors[0];
}

/// (x - mean) * gain, or x * gain
Tensor as_product(Tensor y) {
  Product product = product_of(y);
  const Spread spread = take_inverse_root(product);
  if (spread.sample && !spread.is_variance) {
    product = product_of(y, spread.sample.x);  // That may be a product itself.
    if (take_inverse_root(product).sample != spread.sample) return {};
  }
  for (const Tensor factor : product.factors)
    if (spread.is_of(factor) && product.remove(factor)) return scaled(spread, product);
  return {};
}

/// x * gain + (beta - mean * gain)
Tensor as_sum(Tensor x, Tensor gain, Tensor offset) {
  Product product = product_of(gain);
  const Spread spread = take_inverse_root(product);
  if (spread.sample.x != x || !spread.is_variance) return {};
  const auto is_shift = [&](Tensor y, double sign) {
    Product shift = product_of(y, gain);
    return shift.remove(gain) && shift.coefficient == sign && shift.factors.size() == 1 &&
           mean_of(shift.factors[0]) == spread.sample;
  };
  Tensor beta =
      either_way(offset, F::add, [&](Tensor shift, Tensor rest) { return is_shift(shift, -1) ? rest : Tensor(); });
  if (offset->is(F::sub) && is_shift(offset->inputs[1], 1)) beta = offset->inputs[0];
  const Tensor y = beta || is_shift(offset, -1) ? scaled(spread, product) : Tensor();
  return y && beta ? y + beta : y;
}

}  // namespace

Tensor fuse_layer_norm(const Node& node) {
  if (!is_real(node.type)) return {};
  const Tensor y(node);
  if (y->is(F::mul)) return as_product(y);
  if (y->is(F::div)) {
    const Spread spread = spread_of(operand_of(y->inputs[1], F::sqrt));
    return spread.is_of(y->inputs[0]) ? spread.normalised() : Tensor();
  }
  return either_way(y, F::add, [](Tensor product, Tensor offset) {
    return either_way(product, F::mul, [&](Tensor x, Tensor gain) { return as_sum(x, gain, offset); });
  });
}

}  // namespace constshape::tool::ir
