#pragma once

#include <constshape/shape/host_device.hpp>

#include <cstdint>

namespace constshape {

/// What the elements of an int8 tensor stand for: `scale * (element - zero_point)`.
struct Quantization {
  float scale = 0;              ///< The difference between neighbouring elements.
  std::int32_t zero_point = 0;  ///< The element that stands for 0.

  /// The nearest element. Halves round away from 0, it saturates, and NaN gives the zero point.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t quantize(float value) const { return from_steps(value / scale); }

  /// What an element stands for.
  CONSTSHAPE_DETAIL_FORMULA constexpr float dequantize(std::int8_t element) const {
    return scale * static_cast<float>(element - zero_point);
  }

  /// As `quantize`, for a value that is already divided by the scale.
  CONSTSHAPE_DETAIL_FORMULA constexpr std::int8_t from_steps(float steps) const {
    std::int32_t element = zero_point;
    if (steps > -256 && steps < 256) {
      const auto halves = static_cast<std::int32_t>(2 * steps);
      element += halves - halves / 2;
    } else {
      element += (steps > 0 ? 256 : 0) - (steps < 0 ? 256 : 0);
    }
    return static_cast<std::int8_t>(element < INT8_MIN ? INT8_MIN : (element > INT8_MAX ? INT8_MAX : element));
  }

  friend constexpr bool operator==(const Quantization&, const Quantization&) = default;
};

/// The same for the uint8 input or output of an int8 network.
struct Uint8Quantization {
  float scale = 0;              ///< The difference between neighbouring elements.
  std::int32_t zero_point = 0;  ///< The element that stands for 0.

  /// The nearest element, as `Quantization::quantize` finds it.
  constexpr std::uint8_t quantize(float value) const {
    return static_cast<std::uint8_t>(Quantization{scale, zero_point + INT8_MIN}.quantize(value) - INT8_MIN);
  }

  /// What an element stands for.
  constexpr float dequantize(std::uint8_t element) const { return scale * static_cast<float>(element - zero_point); }

  friend constexpr bool operator==(const Uint8Quantization&, const Uint8Quantization&) = default;
};

}  // namespace constshape
