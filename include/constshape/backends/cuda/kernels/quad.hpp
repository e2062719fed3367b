#pragma once

// Four neighbouring numbers, which a thread loads and stores in one instruction. Formulas take four floats as their V.

#include <constshape/backends/cuda/alignment.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

template <class Number>
struct alignas(load_bytes) QuadOf {
  Number lanes[4];

  QuadOf() = default;
  CONSTSHAPE_DETAIL_DEVICE QuadOf(Number all) : lanes{all, all, all, all} {}
  CONSTSHAPE_DETAIL_DEVICE QuadOf(Number a, Number b, Number c, Number d) : lanes{a, b, c, d} {}

  CONSTSHAPE_DETAIL_DEVICE Number operator[](int lane) const { return lanes[lane]; }
  CONSTSHAPE_DETAIL_DEVICE Number& operator[](int lane) { return lanes[lane]; }
};

using Quad = QuadOf<float>;
using WordQuad = QuadOf<std::uint32_t>;

template <Arithmetic A>
CONSTSHAPE_DETAIL_DEVICE Quad combined(Quad a, Quad b) {
  using constshape::detail::combined;
  return {combined<A>(a[0], b[0]), combined<A>(a[1], b[1]), combined<A>(a[2], b[2]), combined<A>(a[3], b[3])};
}

template <ActivationKind C>
CONSTSHAPE_DETAIL_DEVICE Quad activated(Quad x, float alpha, float beta) {
  CONSTSHAPE_DETAIL_DEVICE_UNROLL
  for (float& lane : x.lanes) lane = constshape::detail::activated<C>(lane, alpha, beta);
  return x;
}

CONSTSHAPE_DETAIL_DEVICE Quad greater_of(Quad a, Quad b) {
  using constshape::detail::greater_of;
  return {greater_of(a[0], b[0]), greater_of(a[1], b[1]), greater_of(a[2], b[2]), greater_of(a[3], b[3])};
}

CONSTSHAPE_DETAIL_DEVICE Quad operator+(Quad a, Quad b) { return combined<Arithmetic::add>(a, b); }
CONSTSHAPE_DETAIL_DEVICE Quad operator-(Quad a, Quad b) { return combined<Arithmetic::sub>(a, b); }
CONSTSHAPE_DETAIL_DEVICE Quad operator*(Quad a, Quad b) { return combined<Arithmetic::mul>(a, b); }
CONSTSHAPE_DETAIL_DEVICE Quad operator/(Quad a, Quad b) { return combined<Arithmetic::div>(a, b); }
CONSTSHAPE_DETAIL_DEVICE Quad& operator+=(Quad& a, Quad b) { return a = a + b; }
CONSTSHAPE_DETAIL_DEVICE Quad& operator/=(Quad& a, Quad b) { return a = a / b; }

/// sum += factor * other: the inner loop of every matrix product.
CONSTSHAPE_DETAIL_DEVICE void multiply_add(Quad& sum, float factor, const Quad& other) {
  sum.lanes[0] += factor * other.lanes[0];
  sum.lanes[1] += factor * other.lanes[1];
  sum.lanes[2] += factor * other.lanes[2];
  sum.lanes[3] += factor * other.lanes[3];
}

CONSTSHAPE_DETAIL_DEVICE void multiply_add(Quad& sum, const Quad& factors, const Quad& other) {
  sum += factors * other;
}

}  // namespace constshape::cuda::detail
