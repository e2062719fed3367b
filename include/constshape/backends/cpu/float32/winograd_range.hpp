#pragma once

// Winograd's method mixes all the inputs of a tile, so each output is rounded as coarsely as the largest of them, and
// one NaN spoils all. A tile may take it only if each of its windows holds a fair share of the inputs' energy: the
// sum of their squares, in which a channel counts as much as its weights do.

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/shape/checked.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// How many times a window's energy the whole tile may have. Rounding grows with its square root.
inline constexpr float max_energy_ratio = 256;

// Energies start from the first, and channels count at least the second. That keeps slow subnormal numbers away.
inline constexpr float least_energy = 1e-26F;
inline constexpr float least_importance = 1e-10F;

/// How much each channel counts, from weights that are [tap][channel][filter]. One that is not finite gives NaN.
CONSTSHAPE_DETAIL_NOINLINE inline void weigh_channels(const float* weights, std::size_t channels, std::size_t filters,
                                                      float* importances) {
  std::vector<double> energies(channels);
  for (std::size_t row = 0; row < 9 * channels; ++row, weights += filters) {
    Vector sum{};
    for (std::size_t f = 0; f < filters; f += lanes) sum += load<Vector>(weights + f) * load<Vector>(weights + f);
    energies[row % channels] += double{sum_of_lanes(sum)};
  }
  const double most = std::max(*std::max_element(energies.begin(), energies.end()), double{least_energy});
  for (const double energy : energies) *importances++ = static_cast<float>(energy / most) + least_importance;
}

/// By its bits, so that -ffast-math cannot overlook NaN.
CONSTSHAPE_DETAIL_INLINE bool is_finite_and_not_negative(float value) {
  return CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, value) < 0x7F800000U;
}

/// Shows cheaply that most tiles are in range, from the vectors that their transform loads anyway. Inside a rim of
/// one pixel the inputs form cores, four of 2x2 pixels or two of 1x2, and each window holds a whole core.
template <int Size>
class QuickRangeCheck {
  static constexpr int span = Size + 2;
  static constexpr int cores = Size;

 public:
  CONSTSHAPE_DETAIL_INLINE QuickRangeCheck() {
    CONSTSHAPE_DETAIL_UNROLL
    for (Vector& energy : cores_) energy = splat<Vector>(least_energy);
  }

  CONSTSHAPE_DETAIL_INLINE void add_column(int x, const Vector (&column)[span]) {
    CONSTSHAPE_DETAIL_UNROLL
    for (int y = 0; y < span; ++y) {
      const bool on_rim = x == 0 || x == span - 1 || y == 0 || y == span - 1;
      Vector& energy = on_rim ? rim_[y % 2] : cores_[(x - 1) / 2 * 2 + (y - 1) / (Size / 2)];
      energy += column[y] * column[y];
    }
  }

  /// For each of one vector of channels. The tile is in range unless their weighted sum is negative or not finite.
  CONSTSHAPE_DETAIL_INLINE Vector margin() const {
    Vector least = cores_[0];
    Vector all = rim_[0] + rim_[1] + cores_[0];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 1; i < cores; ++i) {
      least = lesser_of(least, cores_[i]);
      all += cores_[i];
    }
    return max_energy_ratio * least - all;
  }

 private:
  Vector cores_[cores];
  Vector rim_[2]{splat<Vector>(least_energy), splat<Vector>(least_energy)};
};

/// The check itself, for the windows of `rows` by `columns` outputs. A window's largest pixel does not count, since its
/// weights may be 0. Each pixel has at least a vector of channels.
template <int Span>
CONSTSHAPE_DETAIL_NOINLINE bool is_in_range(const float* const (&pixels)[Span][Span], int rows, int columns,
                                            int channels, const float* importances) {
  float energies[Span][Span];
  float all = 0;
  for (int y = 0; y < Span; ++y) {
    for (int x = 0; x < Span; ++x) {
      Vector sum{};
      for (int next = 0; next < channels; next += lanes) {
        const int c = std::min(next, channels - lanes);
        const auto value = load<Vector>(pixels[y][x] + c);
        sum += (least_energy + value * value) * load<Vector>(importances + c);
      }
      all += energies[y][x] = sum_of_lanes(sum);
    }
  }
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      float largest = 0;
      float others = 0;
      for (int tap = 0; tap < 9; ++tap) {
        const float energy = energies[y + tap / 3][x + tap % 3];
        others += std::min(largest, energy);
        largest = std::max(largest, energy);
      }
      if (!is_finite_and_not_negative(max_energy_ratio * others - all)) return false;
    }
  }
  return true;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
