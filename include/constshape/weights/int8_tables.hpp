#pragma once

// The entries of the tables for activations and softmax. Where TensorFlow Lite has a rule of its own for an activation
// in int8, that rule is followed, and any other one is worked out in float and rounded.

#include <constshape/graph/operator.hpp>
#include <constshape/primitives/dispatch.hpp>
#include <constshape/quant/fixed_point.hpp>
#include <constshape/quant/multiplier.hpp>
#include <constshape/quant/quantization.hpp>

#include <cmath>
#include <cstdint>

namespace constshape::detail {

/// x * ratio in fixed point, for a difference of two elements. A ratio past 2^22 saturates just as 2^22 does.
inline std::int32_t rescaled(std::int32_t x, double ratio) {
  Multiplier multiplier = multiplier_for(ratio);
  multiplier.shift = lesser_of<std::int32_t>(multiplier.shift, 22);
  return multiplier.times(x);
}

/// x * clip(x / 6 + 0.5, 0, 1) in 16-bit fixed point. `to_output` is from 1/128 of the input's step, and below 1.
inline std::int32_t fixed_hard_swish(std::int32_t x, float fine_scale, Multiplier to_output) {
  const auto times = [](std::int32_t a, Multiplier b) {
    const auto fraction = lesser_of<std::int32_t>(rounding_shift(b.fraction, 16), INT16_MAX);
    return (a * fraction + (1 << 14)) >> 15;
  };
  const auto doubled = [](std::int32_t a, std::int32_t count) {
    const std::int64_t wide = std::int64_t{a} << lesser_of<std::int32_t>(count, 16);
    return static_cast<std::int32_t>(larger(INT16_MIN, smaller(wide, INT16_MAX)));
  };
  // The gate is x / 3, which saturates at -1 and 1, moved to between 0 and 1.
  const std::int32_t fine = x * 128;
  const Multiplier to_gate = multiplier_for(double{fine_scale / (3.0F / 32768)});
  const std::int32_t third = to_gate.shift > 0 ? doubled(times(doubled(fine, to_gate.shift - 1), to_gate), 1)
                                               : rounding_shift(times(fine, to_gate), -to_gate.shift);
  return rounding_shift(((third + 32768) >> 1) * times(fine, to_output) / 32768, -to_output.shift);
}

/// The activations that TensorFlow Lite tabulates call the C library in double here, so that all hosts round them
/// alike.
inline float tabulated(const Int8Form& form, float x) {
  if (form.arithmetic != Arithmetic::none)
    return form.number_first ? combine(form.arithmetic, double{form.number}, double{x})
                             : combine(form.arithmetic, double{x}, double{form.number});
  switch (form.activation.kind) {
    case ActivationKind::sigmoid: return 1 / (1 + static_cast<float>(std::exp(std::fmin(-double{x}, 80))));
    case ActivationKind::tanh: return static_cast<float>(std::tanh(double{x}));
    default: return activate(form.activation, x);
  }
}

inline std::int8_t table_entry(const Int8Form& form, Quantization in, Quantization out, std::int8_t element) {
  const std::int32_t x = element - in.zero_point;
  const ActivationKind kind = form.activation.kind;
  if (kind == ActivationKind::identity && form.arithmetic == Arithmetic::none)
    return saturated(rescaled(x, double{in.scale} / double{out.scale}) + out.zero_point);
  if (kind == ActivationKind::leaky_relu || kind == ActivationKind::abs) {
    const float slope = x < 0 && kind == ActivationKind::leaky_relu ? form.activation.alpha : 1;
    const float ratio = in.scale * slope / out.scale;
    return saturated(rescaled(x < 0 && kind == ActivationKind::abs ? -x : x, double{ratio}) + out.zero_point);
  }
  if (kind == ActivationKind::hard_swish) {
    const float fine_scale = in.scale / 128;
    if (const Multiplier to_output = multiplier_for(double{fine_scale / out.scale}); to_output.shift <= 0)
      return saturated(fixed_hard_swish(x, fine_scale, to_output) + out.zero_point);
  }
  return out.from_steps(tabulated(form, in.dequantize(element)) * (1 / out.scale));
}

/// e^x as a fraction of 2^31, for x from -32 up to 0 as a fraction of 2^26.
inline std::int32_t fixed_exponential(std::int32_t x) {
  if (x == 0) return INT32_MAX;
  const auto power = [](double exponent) {
    return static_cast<std::int32_t>(std::llround(std::exp(exponent) * 0x1p31));
  };
  // x is a part in [-1/4, 0), for which a Taylor series about -1/8 serves, less a whole number of quarters.
  constexpr std::int32_t quarter = 1 << 24;
  const std::int32_t part = (x & (quarter - 1)) - quarter;
  const std::int32_t t = part * 32 + (1 << 28);
  const std::int32_t square = fraction_product(t, t);
  const std::int32_t high_terms = fraction_product(square, t) + rounding_shift(fraction_product(square, square), 2);
  constexpr std::int32_t one_third = 715827883;
  const std::int32_t series = t + rounding_shift(fraction_product(high_terms, one_third) + square, 1);
  std::int32_t result = power(-0.125) + fraction_product(power(-0.125), series);
  for (int bit = 0; bit < 7; ++bit)
    if (((part - x) & (quarter << bit)) != 0) result = fraction_product(result, power(-0.25 * (1 << bit)));
  return result;
}

inline std::int32_t softmax_entry(float input_scale, std::int32_t distance) {
  const Multiplier multiplier = multiplier_for(std::fmin(double{input_scale} * 0x1p26, INT32_MAX));
  return std::ldexp(distance, multiplier.shift) > 31 * 0x1p26 ? 0 : fixed_exponential(multiplier.times(-distance));
}

}  // namespace constshape::detail
