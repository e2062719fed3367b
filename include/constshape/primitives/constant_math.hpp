#pragma once

// Functions for tables that the compiler fills. They are good to a few parts in 10^16, and take few statements, which
// is what clang limits in constant evaluation.

#include <cstdint>

namespace constshape::detail {

/// The cosine of `turns` / `parts` of a circle. It is exact at each quarter.
constexpr double cos_of_turns(std::int64_t turns, std::int64_t parts) {
  const std::int64_t within = (turns < 0 ? -turns : turns) % parts;
  const std::int64_t folded = 2 * within > parts ? parts - within : within;
  if (folded == 0 || 2 * folded == parts) return folded == 0 ? 1 : -1;
  // The Taylor series of the sine, at the distance from a quarter turn.
  const double x = 1.5707963267948966 * static_cast<double>(parts - 4 * folded) / static_cast<double>(parts);
  const double s = x * x;
  const double tail = 1 - s / 156 * (1 - s / 210 * (1 - s / 272 * (1 - s / 342 * (1 - s / 420))));
  return x * (1 - s / 6 * (1 - s / 20 * (1 - s / 42 * (1 - s / 72 * (1 - s / 110 * tail)))));
}

constexpr double sin_of_turns(std::int64_t turns, std::int64_t parts) {
  return cos_of_turns(4 * turns - parts, 4 * parts);
}

inline constexpr double ln_2 = 0.6931471805599453;

/// Of a finite number above 0.
constexpr double constant_log(double x) {
  int doublings = 0;
  while (x > 1.4 || x < 0.7) {
    doublings += x > 1 ? 1 : -1;
    x *= x > 1 ? 0.5 : 2;
  }
  const double t = (x - 1) / (x + 1);
  double sum = 0;
  for (int n = 21; n > 0; n -= 2) sum = sum * t * t + 1.0 / n;
  return doublings * ln_2 + 2 * t * sum;
}

constexpr double constant_exp(double x) {
  double scale = 1;
  while (x > 0.35 || x < -0.35) {
    scale *= x > 0 ? 2 : 0.5;
    x -= x > 0 ? ln_2 : -ln_2;
  }
  double sum = 1;
  for (int n = 13; n > 0; --n) sum = 1 + sum * x / n;
  return scale * sum;
}

/// It is 0 below 0 too.
constexpr double constant_sqrt(double x) {
  if (x <= 0) return 0;
  double root = x > 1 ? x : 1;
  while ((root + x / root) / 2 < root) root = (root + x / root) / 2;
  return root;
}

}  // namespace constshape::detail
