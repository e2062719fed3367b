#pragma once

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>

namespace constshape::detail {

/// activation(a (arithmetic) b + bias). It serves activations, arithmetic, PReLU, batch norm and scale.
struct Map : Loops {
  enum class Second : std::int32_t { tensor, weights, scalar, scalar_first };  // NOLINT(performance-enum-size)

  Arithmetic arithmetic = Arithmetic::none;
  Second second = Second::scalar;
  float scalar = 0;
  int biased = 0;  ///< The biases have the strides of b.
  Activation activation;

  constexpr bool lanewise() const { return true; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Map g = K::value();
    const V x = load<V, g.a[inner]>(K::in(io) + dot(at, g.a));
    V y = splat<V>(g.scalar);
    if constexpr (g.second == Second::tensor) y = load<V, g.b[inner]>(K::second(io) + dot(at, g.b));
    if constexpr (g.second == Second::weights) y = load<V, g.b[inner]>(io.weights + dot(at, g.b));
    y = g.second == Second::scalar_first ? combined<g.arithmetic>(y, x) : combined<g.arithmetic>(x, y);
    if constexpr (g.biased != 0) y += load<V, g.b[inner]>(io.biases + dot(at, g.b));
    store<g.out[inner]>(K::out(io) + dot(at, g.out),
                        activated<g.activation.kind>(y, g.activation.alpha, g.activation.beta));
  }
};

}  // namespace constshape::detail
