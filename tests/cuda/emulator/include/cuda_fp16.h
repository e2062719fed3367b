#pragma once

// Stands in for the toolkit's header: IEEE binary16, rounded to the nearest and then to even.

#include <cuda_runtime_api.h>

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CUDA's names

class __half {
 public:
  __half() = default;
  explicit __half(float value);
  explicit operator float() const;

 private:
  std::uint16_t bits_;
};

struct alignas(4) __half2_raw {
  __half x;
  __half y;
};

inline __half2_raw __floats2half2_rn(float low, float high) { return {__half(low), __half(high)}; }
inline float2 __half22float2(__half2_raw pair) { return {static_cast<float>(pair.x), static_cast<float>(pair.y)}; }

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
