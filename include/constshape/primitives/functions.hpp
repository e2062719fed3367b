#pragma once

// The functions and modes that kernels are made of. All are 32 bits wide, so that a kernel's geometry can be spelled as
// a list of ints.

#include <cstdint>

// NOLINTBEGIN(performance-enum-size)
namespace constshape {

enum class PadMode : std::int32_t {
  constant,
  reflect,    ///< Mirrors about the edge element: c b | a b c
  symmetric,  ///< Mirrors about the edge itself: b a | a b c
  edge,       ///< a a | a b c
};

/// Where output `o` of a resize lies on the input, when `step` is input / output.
enum class Coordinates : std::int32_t {
  asymmetric,            ///< o * step
  half_pixel,            ///< (o + 0.5) * step - 0.5
  align_corners,         ///< o * (input - 1) / (output - 1)
  pytorch_half_pixel,    ///< As half_pixel, but 0 for an output of 1.
  half_pixel_symmetric,  ///< As half_pixel, but centred when a factor does not give a whole size.
  tf_half_pixel_for_nn,  ///< (o + 0.5) * step
};

/// Which neighbour is the nearest.
enum class Rounding : std::int32_t { floor, ceil, half_down, half_up };

namespace detail {

enum class ActivationKind : std::int32_t {
  identity,
  relu,
  leaky_relu,
  clip,
  elu,
  sigmoid,
  tanh,
  hard_sigmoid,
  hard_swish,
  silu,
  gelu,
  gelu_tanh,
  exp,
  abs,
  erf,
  mish,
  pow,
  // From here on the C library works on each lane.
  sqrt,
  log,
  softplus,
  sin,
  cos,
  floor,
  ceil,
  round,
};

struct Activation {
  ActivationKind kind = ActivationKind::identity;
  float alpha = 0;
  float beta = 0;

  constexpr bool clips() const { return kind == ActivationKind::relu || kind == ActivationKind::clip; }
};

enum class Arithmetic : std::int32_t { none, add, sub, mul, div, max, min, prelu };

}  // namespace detail
}  // namespace constshape
// NOLINTEND(performance-enum-size)
