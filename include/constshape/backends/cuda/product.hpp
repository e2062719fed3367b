#pragma once

// What the choice of a convolution's tiles starts from, and how one is picked among the candidates.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/phases.hpp>
#include <constshape/backends/cuda/target.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/serialized.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

inline constexpr int warp_size = 32;

/// A layer as a product of matrices for each group: [rows][depth] x [depth][columns].
struct MatrixSizes {
  int groups;
  int rows;     ///< Output pixels.
  int columns;  ///< Filters of a group.
  int depth;    ///< Taps times the channels of a group.

  constexpr std::int64_t outputs() const { return std::int64_t{groups} * rows * columns; }
};

constexpr MatrixSizes product_of(const Conv& g) {
  return {g.space[loop::group], volume(g.space) / g.filters(), g.space[loop::channel], g.taps() * g.channels};
}

template <class G>
inline constexpr bool is_transposed = std::is_same_v<G, ConvTranspose> || std::is_same_v<G, Int8ConvTranspose>;

template <class G>
constexpr bool is_matrix_product([[maybe_unused]] const G& g) {
  if constexpr (is_transposed<G>)
    return has_phases(as_transposed(g));
  else if constexpr (std::is_base_of_v<Conv, G>)
    return !loops_over_channels(g);
  else
    return false;
}

/// A product, and what else its time depends on.
struct Workload : MatrixSizes {
  bool int8;
  bool windowed;       ///< It has several taps, which read the same inputs.
  int loads_for_quad;  ///< Of the input: a quad is 16 bytes of an operand.
  bool residual;
};

/// A product with more outputs for each multiprocessor has blocks enough without a split. That bounds the scratch.
constexpr bool may_split(const MatrixSizes& product, int multiprocessors) {
  return product.outputs() / multiprocessors <= 1 << 15;
}

/// For the last block of a split tile to add up its parts, in nanoseconds of an H100.
constexpr double time_to_add(const MatrixSizes& product, int tile_sums, int splits, int multiprocessors) {
  const auto sums = static_cast<double>(larger(tile_sums, product.outputs() / multiprocessors));
  return splits > 1 ? 1150 + 0.04 * splits * sums : 0;
}

/// FNV-1a of all that decides which tiles suit a layer. Users keep these in their headers.
constexpr std::uint32_t key_of(const Workload& work, bool fp16, bool mma) {
  const int facts[] = {work.groups,        work.rows,           work.columns,       work.depth, int{work.int8},
                       int{work.windowed}, work.loads_for_quad, int{work.residual}, int{fp16},  int{mma}};
  std::uint32_t hash = 2166136261U;
  for (const int fact : facts)
    for (unsigned shift = 0; shift < 32; shift += 8)
      hash = (hash ^ (static_cast<std::uint32_t>(fact) >> shift & 0xFFU)) * 16777619U;
  return hash;
}

template <class Tiling>
constexpr TileChoice as_choice(std::uint32_t key, const Tiling& tiling) {
  const Serialized<Tiling> numbers = serialize(tiling);
  TileChoice choice{key, static_cast<int>(Serialized<Tiling>::count)};
  for (int i = 0; i < choice.count; ++i) choice.numbers[i] = numbers.words[i];
  return choice;
}

/// Is offered every tiling that suits a layer, and picks the one that an option lists, or else by its rank.
///
/// A `Tiling` is for one of two kernels, and an estimate is least sure of which is faster. So the ranks go by turns
/// through the best of each.
template <class Tiling>
class TilePicker {
 public:
  constexpr TilePicker(const TileChoice& listed, int rank) : listed_(listed), rank_(rank) {}

  constexpr void offer(const Tiling& tiling, bool second_kernel, double time) {
    List<Candidate>& best = second_kernel ? of_second_ : of_first_;
    if (listed_.count > 0 && is_listed(tiling)) time = -1;
    if (best.size() <= rank_)
      best.push_back({tiling, time});
    else if (time >= best[rank_].time)
      return;
    int place = best.size() - 1;
    for (; place > 0 && time < best[place - 1].time; --place) best[place] = best[place - 1];
    best[place] = {tiling, time};
  }

  constexpr Tiling picked() const {
    const bool both = !of_first_.empty() && !of_second_.empty();
    const bool takes_second = both ? (of_second_[0].time < of_first_[0].time) == (rank_ % 2 == 0) : of_first_.empty();
    const List<Candidate>& best = takes_second ? of_second_ : of_first_;
    return best[static_cast<int>(smaller(both ? rank_ / 2 : rank_, best.size() - 1))].tiling;
  }

 private:
  struct Candidate {
    Tiling tiling{};
    double time = 0;
  };

  constexpr bool is_listed(const Tiling& tiling) const {
    const TileChoice own = as_choice(listed_.key, tiling);
    bool same = own.count == listed_.count;
    for (int i = 0; same && i < own.count; ++i) same = own.numbers[i] == listed_.numbers[i];
    return same;
  }

  TileChoice listed_;
  int rank_;
  List<Candidate> of_first_;  ///< The best so far, in order.
  List<Candidate> of_second_;
};

}  // namespace constshape::cuda::detail
