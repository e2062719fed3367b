#pragma once

// Which inputs an output reads, along one axis. Those of sliding windows are in padding/taps.hpp.

#include <constshape/padding/taps.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/shape/host_device.hpp>

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA declares the device forms in the global namespace

#include <cstdint>

namespace constshape::detail {

/// The input that a pad puts at `position`, counted from the first input. -1 stands for the constant.
CONSTSHAPE_DETAIL_FORMULA constexpr int padded_source(PadMode mode, int position, int input) {
  if (position >= 0 && position < input) return position;
  if (mode == PadMode::constant) return -1;
  if (mode == PadMode::edge) return position < 0 ? 0 : input - 1;
  const int repeats_edge = mode == PadMode::symmetric ? 1 : 0;
  return position < 0 ? -position - repeats_edge : 2 * (input - 1) - position + repeats_edge;
}

/// The inputs of one output of an adaptive pool.
CONSTSHAPE_DETAIL_FORMULA constexpr Taps<int> adaptive_window(int output, int outputs, int input) {
  return {static_cast<int>(std::int64_t{output} * input / outputs),
          static_cast<int>((std::int64_t{output + 1} * input + outputs - 1) / outputs)};
}

/// Two neighbours, and how much of the second to take.
struct Blend {
  int low;
  int high;
  float fraction;
};

/// Output `o` of a resize lies at `(o + lead) * step + offset - half_pixels / 2`. That is worked out in float, as
/// TensorFlow and PyTorch do: exact arithmetic would pick another neighbour for some sizes.
struct Resampling {
  int input = 1;
  float lead = 0;
  float step = 1;
  float offset = 0;
  int half_pixels = 0;

  /// `given_step` is 1 / factor, or 0 if the size was given.
  static constexpr Resampling make(Coordinates mode, int input, int output, float given_step) {
    const auto ratio = [](int a, int b) { return static_cast<float>(a) / static_cast<float>(b); };
    const float step = given_step > 0 ? given_step : ratio(input, output);
    if (mode == Coordinates::asymmetric) return {input, 0, step};
    if (mode == Coordinates::tf_half_pixel_for_nn) return {input, 0.5F, step};
    if (output == 1 && (mode == Coordinates::align_corners || mode == Coordinates::pytorch_half_pixel))
      return {input, 0, 0};
    if (mode == Coordinates::align_corners) return {input, 0, ratio(input - 1, output - 1)};
    const bool centred = mode == Coordinates::half_pixel_symmetric && given_step > 0;
    return {input, 0.5F, step, centred ? (static_cast<float>(input) - static_cast<float>(output) * given_step) / 2 : 0,
            1};
  }

  CONSTSHAPE_DETAIL_FORMULA int nearest(Rounding rounding, int output) const {
    // Rounded in whole half pixels, where a fused multiply-add cannot move a tie.
    const float twice = 2 * scaled(output);
    const bool down = rounding == Rounding::floor || rounding == Rounding::half_up;
    // Without floorf or ceilf, so that int8 firmware needs no maths library.
    const auto whole = static_cast<int>(twice);
    const auto cut = static_cast<float>(whole);
    const int halves = whole + (!down && cut < twice ? 1 : 0) - (down && cut > twice ? 1 : 0) - half_pixels;
    return within((halves + (rounding == Rounding::half_up || rounding == Rounding::ceil ? 1 : 0)) >> 1);
  }

  CONSTSHAPE_DETAIL_FORMULA Blend blend(int output) const {
    const float position = ::fmaxf(scaled(output) - 0.5F * static_cast<float>(half_pixels), 0);
    const int low = within(static_cast<int>(position));
    return {low, within(low + 1), low + 1 < input ? position - static_cast<float>(low) : 0};
  }

  CONSTSHAPE_DETAIL_FORMULA float scaled(int output) const {
    return (static_cast<float>(output) + lead) * step + offset;
  }

  CONSTSHAPE_DETAIL_FORMULA int within(int position) const {
    if (position < 0) return 0;
    return position < input ? position : input - 1;
  }
};

}  // namespace constshape::detail
