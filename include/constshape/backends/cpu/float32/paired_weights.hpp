#pragma once

// A paired product adds inputs to weights, so both are scaled to about 1, by powers of two.
// Each result is then rounded as coarsely as the lengths of its inputs and of its weights allow, and not as its
// own terms do. The two differ much only if the large inputs meet small weights. So a block of filters is paired only
// if each has few small weights, and a row only if it has more large inputs than that.

#include <constshape/backends/cpu/float32/register_tile.hpp>
#include <constshape/primitives/math.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// How many of a row's inputs must be large.
inline constexpr int least_large_inputs = 8;

/// Half of those then meet weights that are not small.
inline constexpr int most_small_weights = least_large_inputs / 2;

/// The filters of one tile.
inline constexpr int paired_block = 2 * lanes;

/// A turn of the inner loop takes a pair of terms, and plain ones meanwhile. A small tile is short of loads, which
/// pairs need more of, so it takes two plain terms.
inline constexpr int turn_terms = has_many_registers ? 3 : 4;

/// A sum is cut into `turn_terms` runs of so many terms, and a rest. The first two runs are paired.
constexpr int pairs_among(int terms) { return terms / (turn_terms * lanes) * lanes; }

/// Where the packed weights have their parts, in floats.
struct PairedLayout {
  int terms;
  int filters;

  /// A factor for each input. Half the pairs get a negative one, so that their products cancel as they are summed.
  static constexpr std::ptrdiff_t input_scales = 0;

  // Within a block. Its weights are in the order of their use: turn by turn, and then the rest.
  static constexpr std::ptrdiff_t filter_scales = 0;
  static constexpr std::ptrdiff_t excesses = paired_block;              ///< The sums of the products of paired weights.
  static constexpr std::ptrdiff_t is_uneven = excesses + paired_block;  ///< Not 0 if it may not be paired.
  static constexpr std::ptrdiff_t weights = is_uneven + lanes;

  constexpr std::ptrdiff_t block_size() const { return weights + std::ptrdiff_t{terms} * paired_block; }
  constexpr std::ptrdiff_t block(int number) const {
    return input_scales + in_whole_vectors(terms) + number * block_size();
  }
  constexpr std::ptrdiff_t size() const { return block(divide_up(filters, paired_block)); }
};

/// Within a factor of the square root of 2 of the root of a normal number.
CONSTSHAPE_DETAIL_INLINE float power_of_two_near_root(float x) {
  const std::uint32_t exponent = CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, x) >> 23U;
  return CONSTSHAPE_DETAIL_BIT_CAST(float, (exponent + 128) / 2 << 23U);
}

/// Within a factor of the square root of 2 of a normal number.
CONSTSHAPE_DETAIL_INLINE float power_of_two_near(float x) {
  return CONSTSHAPE_DETAIL_BIT_CAST(float, CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, x * 1.41421356F) & 0x7F800000U);
}

/// By its bits, so that -ffast-math cannot overlook NaN.
CONSTSHAPE_DETAIL_INLINE bool is_moderate(float energy) {
  constexpr auto least = CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, 0x1p-100F);
  constexpr auto most = CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, 0x1p100F);
  return CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, energy) - least < most - least;
}

/// How many weights of each filter in a vector are near 0, once the filter is scaled.
class SmallWeights {
 public:
  CONSTSHAPE_DETAIL_INLINE void count(Vector weights) {
    CONSTSHAPE_DETAIL_UNROLL
    for (std::size_t b = 0; b < std::size(bounds); ++b)
      below_[b] += magnitude(weights) < bounds[b] ? splat<Vector>(1) : Vector{};
  }

  /// A bell curve puts a share of 0.8 times a bound below it. Five times that may pass. Unused inputs do not count.
  bool are_few(int lane, int terms, int unused) const {
    for (std::size_t b = 0; b < std::size(bounds); ++b)
      if (lane_at(below_[b], lane) >
          static_cast<float>(most_small_weights + unused) + 4 * bounds[b] * static_cast<float>(terms))
        return false;
    return true;
  }

 private:
  static constexpr float bounds[] = {0x1p-5F, 0x1p-8F, 0x1p-11F, 0x1p-14F};
  Vector below_[std::size(bounds)]{};
};

/// Packs weights that are [term][filter].
class PairedPacker {
 public:
  PairedPacker(PairedLayout layout, float* to) : layout_(layout), to_(to) {}

  CONSTSHAPE_DETAIL_NOINLINE void pack(const float* weights) {
    for (int term = 0; term < layout_.terms; ++term) copy_term(term, weights + std::ptrdiff_t{term} * layout_.filters);
    for (int first = 0; first < layout_.filters; first += lanes) {
      float* block = to_ + layout_.block(first / paired_block);
      if (!scale_filters(block + first % paired_block)) block[PairedLayout::is_uneven] = 1;
    }
  }

 private:
  /// An input counts as much as its weights do, and not at all if they are 0. None is enlarged, lest it overflow.
  void copy_term(int term, const float* weights) {
    const int whole = layout_.filters / lanes * lanes;
    Vector sizes{};
    for (int f = 0; f < whole; f += lanes) sizes += magnitude(load<Vector>(weights + f));
    float size = sum_of_lanes(sizes);
    for (int f = whole; f < layout_.filters; ++f) size += std::abs(weights[f]);
    const float mean = size / static_cast<float>(layout_.filters);
    const float sign = term < pairs_ && term % 2 == 1 ? -1 : 1;
    const float scale = sign * (is_moderate(mean) ? std::min(1.0F, power_of_two_near(mean)) : 1);
    to_[PairedLayout::input_scales + term] = is_zero(size) ? 0 : scale;
    unused_ += is_zero(size) ? 1 : 0;

    const std::ptrdiff_t place = term < turn_terms * pairs_ ? term % pairs_ * turn_terms + term / pairs_ : term;
    const auto packed = [&](int f) {
      return to_ + (layout_.block(f / paired_block) + PairedLayout::weights + place * paired_block + f % paired_block);
    };
    for (int f = 0; f < whole; f += lanes) store<1>(packed(f), load<Vector>(weights + f) * (1 / scale));
    for (int f = whole; f < layout_.filters; ++f) *packed(f) = weights[f] / scale;
  }

  /// Of a vector of filters.
  static float* weights_at(float* block, std::ptrdiff_t place) {
    return block + PairedLayout::weights + place * paired_block;
  }

  /// Brings a vector of filters to about 1. Returns whether they may be paired.
  bool scale_filters(float* block) const {
    const auto at = [&](std::ptrdiff_t place) { return load<Vector>(weights_at(block, place)); };
    Vector energy{};
    Vector size{};
    for (int place = 0; place < layout_.terms; ++place) {
      energy += at(place) * at(place);
      size += magnitude(at(place));
    }
    const Vector mean_square = energy / static_cast<float>(layout_.terms);
    float scales[lanes];
    for (int i = 0; i < lanes; ++i)
      scales[i] = is_moderate(lane_at(energy, i)) ? power_of_two_near_root(lane_at(mean_square, i)) : 1;

    SmallWeights small;
    for (int place = 0; place < layout_.terms; ++place) {
      const Vector weights = at(place) * (1 / load<Vector>(scales));
      store<1>(weights_at(block, place), weights);
      small.count(weights);
    }
    LongSum<Vector, longest_sum> excess;
    for (int pair = 0; pair < pairs_; ++pair) excess.add(at(turn_terms * pair) * at(turn_terms * pair + 1));
    store<1>(block + PairedLayout::excesses, excess.total());

    bool even = true;
    for (int i = 0; i < lanes; ++i) {
      const bool dead = is_zero(lane_at(size, i));
      block[PairedLayout::filter_scales + i] = dead ? 0 : scales[i];
      even = even && (dead || (is_moderate(lane_at(energy, i)) && small.are_few(i, layout_.terms, unused_)));
    }
    return even;
  }

  static bool is_zero(float size) { return CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, size) == 0; }

  PairedLayout layout_;
  float* to_;
  int pairs_ = pairs_among(layout_.terms);
  int unused_ = 0;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
