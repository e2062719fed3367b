#pragma once

#include <cstdint>

namespace constshape {

/// Marks an option that was left out, where that differs from every number.
inline constexpr std::int64_t unset = INT64_MIN;

/// What a window is for: `conv`, `pool` or `conv_transpose`. Frameworks size these three differently.
enum class WindowOp : std::uint8_t { conv, pool, conv_transpose };

/// A window and its input, along one axis.
struct Window {
  std::int64_t input = 0;               ///< The size of the input.
  std::int64_t kernel = 0;              ///< The taps of the window.
  std::int64_t stride = 1;              ///< From one window to the next.
  std::int64_t dilation = 1;            ///< From one tap to the next.
  std::int64_t pad_before = 0;          ///< At the start of the axis.
  std::int64_t pad_after = 0;           ///< At its end.
  bool other_axis_padded = false;       ///< A pad on either axis changes how Caffe pools both.
  std::int64_t output_padding = unset;  ///< Transposed only. To Keras, none is not the same as 0.

  /// From the first tap to the last.
  constexpr std::int64_t extent() const { return (kernel - 1) * dilation + 1; }

  /// How far the window can move over the padded input. Negative if it does not fit.
  constexpr std::int64_t span() const { return input + pad_before + pad_after - ((kernel - 1) * dilation + 1); }

  /// The size of a transposed convolution before anything is cropped.
  constexpr std::int64_t full() const {
    return (input - 1) * stride + extent() + (output_padding == unset ? 0 : output_padding);
  }
};

/// What a policy decides. In a transposed convolution the pads are outputs that are cropped.
struct Placement {
  std::int64_t output = 0;      ///< The size of the output.
  std::int64_t pad_before = 0;  ///< At the start of the axis.
  std::int64_t pad_after = 0;   ///< At its end.
};

/// What an average pool divides by.
enum class Divisor : std::uint8_t {
  input,          ///< The taps that fall on the input.
  input_and_pad,  ///< Those on a pad too, but not those that hang over its end.
  as_told,        ///< Either, as `count_include_pad` says.
};

}  // namespace constshape
