#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/half.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/conv.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

/// How a convolution in float reads its input and makes its output. `V` is a number or a quad of them.
template <class K>
struct FloatElements {
  using Number = float;
  static constexpr bool reads_quads = K::value().channels % 4 == 0 && keeps_quads_aligned(K::value().a);
  static constexpr int loads_for_quad = reads_quads ? 1 : 4;

  /// Whether eight elements can go to the tensor cores as they lie, in a WordQuad.
  static constexpr bool reads_words =
      Precisions<K>::half_input && has_aligned_channels(K::value(), K::value().channels, 8);

  CONSTSHAPE_DETAIL_DEVICE static auto input(const Operands& io) { return K::in(io); }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V padding(const Operands& /*io*/) {
    return V{};
  }

  template <class V, class Stored>
  CONSTSHAPE_DETAIL_DEVICE static V read(const Stored* from, int /*channel*/) {
    constexpr int stride = K::value().a[inner];
    if constexpr (std::is_same_v<V, WordQuad>)
      return *reinterpret_cast<const V*>(from);
    else
      return load<V, stride>(from);
  }

  /// The bias, and the residual unless that comes last.
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V addend(const Operands& io, const Point& at) {
    constexpr int filters = K::value().space[inner];
    return Conv::start<K>(at, io, load<V>(io.biases + (at[loop::group] * filters + at[inner])));
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V result(const Operands& io, const Point& at, V total) {
    return Conv::result<K>(at, io, total);
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static void write(const Operands& io, const Point& at, V results) {
    constexpr Point strides = K::value().out;
    store<strides[inner]>(K::out(io) + dot(at, strides), results);
  }
};

}  // namespace constshape::cuda::detail
