#pragma once

// The functions and modes that kernels are made of. All are 32 bits wide, so that a kernel's geometry can be spelled as
// a list of ints.

#include <constshape/shape/host_device.hpp>

#include <cstdint>
#include <type_traits>

// NOLINTBEGIN(performance-enum-size)
namespace constshape {

/// What `pad` puts beyond the edge.
enum class PadMode : std::int32_t {
  constant,   ///< The `value` of the options.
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

/// Which neighbour is the nearest: always the `floor` or the `ceil`, or the closer with ties `half_down` or `half_up`.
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

  sqrt,
  log,
  softplus,
  sin,
  cos,
  floor,
  ceil,
  round,
  log1p,
  expm1,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  asinh,
  acosh,
  atanh,
  count,
};

struct Activation {
  ActivationKind kind = ActivationKind::identity;
  float alpha = 0;
  float beta = 0;

  constexpr bool clips() const { return kind == ActivationKind::relu || kind == ActivationKind::clip; }
};

enum class Arithmetic : std::int32_t { none, add, sub, mul, div, max, min, prelu, pow, mod, fmod, floor_div, count };

/// The last two ignore their second operand.
enum class Predicate : std::int32_t {
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  both,
  either,
  is_nan,
  is_inf
};

/// A plain `gru` applies its reset gate after the recurrent product.
enum class Cell : std::int32_t { lstm, gru, gru_reset_before, rnn };

/// Where a recurrent layer starts from: zeros, its further inputs, or the engine's state.
enum class FirstState : std::int32_t { zeros, given, kept };

CONSTSHAPE_DETAIL_FORMULA constexpr int gates_of(Cell cell) {
  return cell == Cell::lstm ? 4 : (cell == Cell::rnn ? 1 : 3);
}
CONSTSHAPE_DETAIL_FORMULA constexpr int states_of(Cell cell) { return cell == Cell::lstm ? 2 : 1; }
CONSTSHAPE_DETAIL_FORMULA constexpr bool has_third_tensor(Cell cell) {
  return cell == Cell::lstm || cell == Cell::gru_reset_before;
}

/// How many complex values a real Fourier transform works on. It needs room for two copies of them.
CONSTSHAPE_DETAIL_FORMULA constexpr int fft_points(int length) { return length % 2 == 0 ? length / 2 : length; }
CONSTSHAPE_DETAIL_FORMULA constexpr int fft_work_floats(int length) { return 4 * fft_points(length); }

/// An operand that is one of a kernel's inputs, or a number.
struct Term {
  int input = -1;
  int bits = 0;  ///< Of a float, or of a whole number as an int32.

  template <class T>
  CONSTSHAPE_DETAIL_FORMULA constexpr T number() const {
    if constexpr (std::is_same_v<T, float>)
      return CONSTSHAPE_DETAIL_BIT_CAST(float, bits);
    else
      return static_cast<T>(bits);
  }
};

}  // namespace detail
}  // namespace constshape
// NOLINTEND(performance-enum-size)
