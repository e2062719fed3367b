#pragma once

// Four neighbouring numbers, which a thread loads and stores in one instruction. Formulas take four floats as their V.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/pointwise.hpp>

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

/// A tile's sums in shared memory. The spare quad moves each row to other banks.
template <class Number, int Rows, int Columns>
using SumTile = QuadOf<Number>[Rows][Columns / 4 + 1];

/// Whether each run of `count` elements along the innermost loop is aligned, if it is contiguous.
constexpr bool keeps_aligned(const Point& strides, int count) {
  bool aligned = true;
  for (int i = 0; i < inner; ++i) aligned = aligned && strides[i] % count == 0;
  return aligned || strides[inner] != 1;
}

constexpr bool keeps_quads_aligned(const Point& strides) { return keeps_aligned(strides, 4); }

/// Whether each four turns of the last of some loops are an aligned quad, wherever the `other` loops stand.
constexpr bool runs_in_quads(const Point& space, const Point& strides, const Point& other, int offset) {
  bool aligned = offset % 4 == 0 && keeps_quads_aligned(strides);
  for (const int stride : other.values) aligned = aligned && stride % 4 == 0;
  return aligned && space[inner] % 4 == 0 && strides[inner] == 1;
}

constexpr bool writes_quads(const Loops& g) {
  return g.space[inner] % 4 == 0 && keeps_quads_aligned(g.out) && keeps_quads_aligned(g.b);
}

/// Whether a geometry's formula can be given quads.
template <class G>
constexpr bool takes_quads(const G& g) {
  if constexpr (requires { g.in_offset; })
    if (g.in_offset % 4 != 0 || g.out_offset % 4 != 0) return false;
  if constexpr (requires { g.keeps_aligned(4); })
    if (!g.keeps_aligned(4)) return false;
  if constexpr (std::is_base_of_v<Loops, G>)
    return g.lanewise() && writes_quads(g) && keeps_quads_aligned(g.a);
  else
    return false;
}

}  // namespace constshape::cuda::detail
