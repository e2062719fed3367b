#pragma once

// Comparisons, logic, selection, int32 arithmetic and the rarer functions, as record_pytorch.py recorded them.

#include "conformance/ops/declarer.hpp"

#include <limits>

namespace conformance {

constexpr Tensor in_float(const Tensors& tensors) {
  Tensors floats;
  for (const Tensor x : tensors) floats.push_back(cast(x, Element::float32));
  return concat(floats, Axis::C);
}

/// A float holds 24 bits, so an int32 comes in two halves, and goes out a byte at a time.
constexpr Tensor from_halves(Tensor high, Tensor low) {
  return add(mul(cast(high, Element::int32), 65536), cast(low, Element::int32));
}
constexpr Tensor as_bytes(const Tensors& integers) {
  const Tensor x = concat(integers, Axis::C);
  return in_float(
      {mod(x, 256), mod(floor_div(x, 1 << 8), 256), mod(floor_div(x, 1 << 16), 256), floor_div(x, 1 << 24)});
}

void exact_ops(auto& visit) {
  const Declarer op{visit, "more_ops/fixtures/pytorch_", Source::pytorch};
  using Pairs = Nc<1, 81>;
  constexpr float infinity = std::numeric_limits<float>::infinity();

  op("comparisons", Inputs<Pairs, Pairs>{}, [](Tensor a, Tensor b) {
    const Tensor p = less(a, b);
    const Tensor q = greater(a, 0);
    return in_float({equal(a, b), not_equal(a, b), p, less_equal(a, b), greater(a, b), greater_equal(a, b),
                     less(2.5, a), equal(a, -infinity), is_nan(a), is_inf(a), logical_and(p, q), logical_or(p, q),
                     logical_xor(p, q), logical_not(p), cast(a, Element::boolean)});
  });
  op("selections", Inputs<Pairs, Pairs>{}, [](Tensor a, Tensor b) {
    return concat({select(less(a, b), a, b), select(is_nan(a), 0, a), select(greater(b, 0), a, -infinity),
                   select(equal(a, b), 1, std::numeric_limits<float>::quiet_NaN()), add(a, -infinity)},
                  Axis::C);
  });
  op("selection_by_a_mask", Inputs<Nchw<2, 5, 3, 7>, Nchw<1, 1, 3, 7>, Nchw<1, 5, 1, 1>>{},
     [](Tensor x, Tensor mask, Tensor fill) {
       return select(broadcast_like(greater(mask, 0), x), relu(x), broadcast_like(fill, x));
     });
  op("remainders", Inputs<Nc<1, 45>, Nc<1, 45>>{}, [](Tensor a, Tensor b) {
    return concat({mod(a, b), fmod(a, b), mod(a, -0.75F), pow(abs(a), b), pow(2, b)}, Axis::C);
  });
  op("integers", Inputs<Nc<1, 121>, Nc<1, 121>, Nc<1, 121>, Nc<1, 121>>{}, [](Tensor p, Tensor q, Tensor r, Tensor s) {
    const Tensor a = from_halves(p, q);
    const Tensor b = from_halves(r, s);
    return as_bytes({add(a, b), sub(a, b), mul(a, b), constshape::div(a, b), floor_div(a, b), mod(a, b), fmod(a, b),
                     max(a, b), min(a, b), sub(16'777'217, a), select(less(a, b), a, 16'777'217),
                     cast(equal(a, 16'777'217), Element::int32)});
  });
  op("rare_functions", Nc<1, 37>{}, [](Tensor x) {
    return concat({log1p(x), expm1(x), tan(x), asin(x), acos(x), atan(x), sinh(x), cosh(x), asinh(x), acosh(x),
                   atanh(x), mul(log1p(mul(x, 1e-9F)), 1e9F), mul(expm1(mul(x, 1e-9F)), 1e9F)},
                  Axis::C);
  });
  op("far_values", Nc<1, 32>{},
     [](Tensor x) { return concat({sinh(x), cosh(x), atan(x), fmod(x, 0.75F), fmod(3, x)}, Axis::C); });
}

}  // namespace conformance
