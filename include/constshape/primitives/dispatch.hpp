#pragma once

// The formulas take their variant as a template argument; these choose it at run time, on the host.

#include <constshape/primitives/pointwise.hpp>

#include <utility>

namespace constshape::detail {

template <int... C>
float activate(const Activation& activation, float x, std::integer_sequence<int, C...> /*activations*/) {
  ((x = activation.kind == ActivationKind{C} ? activated<ActivationKind{C}>(x, activation.alpha, activation.beta) : x),
   ...);
  return x;
}

inline float activate(const Activation& activation, float x) {
  return activate(activation, x, std::make_integer_sequence<int, static_cast<int>(ActivationKind::count)>{});
}

template <int... A>
float combine(Arithmetic arithmetic, float a, float b, std::integer_sequence<int, A...> /*arithmetics*/) {
  ((a = arithmetic == Arithmetic{A} ? combined<Arithmetic{A}>(a, b) : a), ...);
  return a;
}

inline float combine(Arithmetic arithmetic, double a, double b) {
  return combine(arithmetic, static_cast<float>(a), static_cast<float>(b),
                 std::make_integer_sequence<int, static_cast<int>(Arithmetic::count)>{});
}

}  // namespace constshape::detail
