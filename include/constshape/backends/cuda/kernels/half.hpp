#pragma once

// Float tensors that are kept in fp16. Formulas reach them through `load` and `store`, and compute in float.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/lanes.hpp>

#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

using constshape::detail::load;
using constshape::detail::store;

/// A type of this namespace, so that a formula's calls find the overloads below.
struct Half {
  __half value;
};

struct alignas(8) HalfQuad {
  __half2_raw pairs[2];
};

/// Whether a finite number would be rounded to infinity.
CONSTSHAPE_DETAIL_DEVICE bool overflows(float value) {
  return all_of(::fabsf(value) >= 65520, ::fabsf(value) < INFINITY);
}

/// Any number of threads may set `overflowed`, and none reads it.
CONSTSHAPE_DETAIL_DEVICE HalfQuad narrowed(const Quad& values, int* overflowed) {
  if (any_of(overflows(values[0]), overflows(values[1]), overflows(values[2]), overflows(values[3]))) *overflowed = 1;
  return {{__floats2half2_rn(values[0], values[1]), __floats2half2_rn(values[2], values[3])}};
}

CONSTSHAPE_DETAIL_DEVICE Quad widened(const HalfQuad& halves) {
  const float2 low = __half22float2(halves.pairs[0]);
  const float2 high = __half22float2(halves.pairs[1]);
  return {low.x, low.y, high.x, high.y};
}

CONSTSHAPE_DETAIL_DEVICE int* overflow_flag(const Operands& io) { return io.out<int>(overflow_output); }

template <class V, int Stride = 1>
CONSTSHAPE_DETAIL_DEVICE V load(const Half* from) {
  if constexpr (lanes_of<V> == 1 || Stride == 0)
    return static_cast<float>(from->value);
  else if constexpr (Stride == 1)
    return widened(HalfQuad(*reinterpret_cast<const HalfQuad*>(from)));
  else
    return {load<float>(from), load<float>(from + Stride), load<float>(from + std::ptrdiff_t{2} * Stride),
            load<float>(from + std::ptrdiff_t{3} * Stride)};
}

struct HalfOutput {
  Half* at;
  int* overflowed;

  CONSTSHAPE_DETAIL_DEVICE HalfOutput operator+(std::ptrdiff_t offset) const { return {at + offset, overflowed}; }
};

template <int Stride, class V>
CONSTSHAPE_DETAIL_DEVICE void store(HalfOutput to, V lanes) {
  if constexpr (lanes_of<V> == 1) {
    if (overflows(lanes)) *to.overflowed = 1;
    to.at->value = __half(lanes);
  } else if constexpr (Stride == 1) {
    *reinterpret_cast<HalfQuad*>(to.at) = narrowed(lanes, to.overflowed);
  } else {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < 4; ++i) store<1>(to + std::ptrdiff_t{i} * Stride, lanes[i]);
  }
}

/// The geometry `K`, with some of its tensors in fp16.
template <class K, bool In, bool Second, bool Out>
struct WithHalves : K {
  CONSTSHAPE_DETAIL_DEVICE static auto in(const Operands& io) { return io.in<std::conditional_t<In, Half, float>>(); }

  CONSTSHAPE_DETAIL_DEVICE static auto second(const Operands& io) {
    return io.in<std::conditional_t<Second, Half, float>>(1);
  }

  CONSTSHAPE_DETAIL_DEVICE static auto out(const Operands& io) {
    if constexpr (Out)
      return HalfOutput{io.out<Half>(), overflow_flag(io)};
    else
      return io.out();
  }
};

template <class K>
struct Precisions {
  static constexpr bool half_input = false;

  /// The same, for another geometry over the same tensors.
  template <class Source>
  using For = typename Fix<Source>::Type;
};

template <class K, bool In, bool Second, bool Out>
struct Precisions<WithHalves<K, In, Second, Out>> {
  static constexpr bool half_input = In;

  template <class Source>
  using For = WithHalves<typename Fix<Source>::Type, In, Second, Out>;
};

}  // namespace constshape::cuda::detail
