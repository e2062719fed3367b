#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/conv.hpp>

namespace constshape::cuda::detail {

/// How a convolution in float reads its input and makes its output. `V` is a number or a quad of them.
template <class K>
struct FloatElements {
  using Stored = float;
  using Number = float;
  static constexpr bool reads_quads = K::value().channels % 4 == 0 && keeps_quads_aligned(K::value().a);
  static constexpr int loads_for_quad = reads_quads ? 1 : 4;

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V padding(const Operands& /*io*/) {
    return V{};
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V read(const float* from, int /*channel*/) {
    constexpr int stride = K::value().a[inner];
    return load<V, stride>(from);
  }

  /// The bias and the residual.
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V addend(const Operands& io, const Point& at) {
    constexpr int filters = K::value().space[inner];
    return Conv::with_residual<K>(at, io, load<V>(io.biases + (at[loop::group] * filters + at[inner])));
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V result(const Operands& /*io*/, const Point& /*at*/, V total) {
    using constshape::detail::activated;
    constexpr Activation activation = K::value().activation;
    return activated<activation.kind>(total, activation.alpha, activation.beta);
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static void write(const Operands& io, const Point& at, V results) {
    constexpr Point strides = K::value().out;
    store<strides[inner]>(io.out() + dot(at, strides), results);
  }
};

}  // namespace constshape::cuda::detail
