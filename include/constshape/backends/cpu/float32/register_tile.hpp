#pragma once

// The inner loop of every float convolution. A tile is the sums of some pixels for a block of filters, in registers.
// Each turn of the loop loads a row of the block's weights, and broadcasts one input for each pixel.

#include <constshape/backends/cpu/register_hints.hpp>
#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The floats that some filters take once their last vector is filled.
constexpr int in_whole_vectors(int filters) { return divide_up(filters, lanes) * lanes; }

/// The vectors of a block of filters, of which the last can be short.
template <int Filters>
struct FilterBlock {
  static constexpr int vectors = divide_up(Filters, lanes);
  static constexpr int last_lanes = Filters - (vectors - 1) * lanes;

  template <int Stride = 1>
  CONSTSHAPE_DETAIL_INLINE static Vector read(const float* from, int v) {
    from += std::ptrdiff_t{v} * lanes * Stride;
    if constexpr (last_lanes < lanes)
      if (v == vectors - 1) return load<Vector, Stride, last_lanes>(from);
    return load<Vector, Stride>(from);
  }

  template <int Stride = 1>
  CONSTSHAPE_DETAIL_INLINE static void write(float* to, int v, Vector value) {
    to += std::ptrdiff_t{v} * lanes * Stride;
    if constexpr (last_lanes < lanes)
      if (v == vectors - 1) return store<Stride, Vector, last_lanes>(to, value);
    store<Stride>(to, value);
  }
};

/// Brings weights that are needed later into the cache, `Step` bytes for each turn of the inner loop. It holds an
/// integer because it may run past their end.
template <std::size_t Step>
struct Prefetcher {
  std::uintptr_t address;

  CONSTSHAPE_DETAIL_INLINE Prefetcher(const float* weights, std::ptrdiff_t bytes_ahead)
      : address(reinterpret_cast<std::uintptr_t>(weights) + static_cast<std::uintptr_t>(bytes_ahead)) {}

  CONSTSHAPE_DETAIL_INLINE void advance() {
    if constexpr (Step > 0) {
      CONSTSHAPE_DETAIL_PREFETCH(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
      address += Step;
    }
  }
};

/// How far apart a tile's operands lie, in floats.
template <std::ptrdiff_t Pixel, std::ptrdiff_t Channel, std::ptrdiff_t WeightRow>
struct Steps {
  static constexpr std::ptrdiff_t pixel = Pixel;
  static constexpr std::ptrdiff_t channel = Channel;
  static constexpr std::ptrdiff_t weight_row = WeightRow;
};

template <int Pixels, int Filters>
struct RegisterTile {
  using Block = FilterBlock<Filters>;
  static constexpr int pixels = Pixels;

  Vector sums[Pixels][Block::vectors];

  /// Calls `visit(sum, pixel, vector)`.
  template <class Visit>
  CONSTSHAPE_DETAIL_INLINE void for_each(const Visit& visit) {
    CONSTSHAPE_DETAIL_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < Block::vectors; ++v) visit(sums[p][v], p, v);
    }
  }

  CONSTSHAPE_DETAIL_INLINE void operator+=(const RegisterTile& more) {
    for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum += more.sums[p][v]; });
  }

  template <int Biases>
  CONSTSHAPE_DETAIL_INLINE void start_from(const float* biases) {
    for_each([&](Vector& sum, int /*p*/, int v)
                 CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum = FilterBlock<Biases>::read(biases, v); });
  }

  /// Adds the products of `Channels` channels to the pixels from `First`, whose input is at `input`, up to `End`.
  template <class Step, int Channels, int First = 0, int End = Pixels>
  CONSTSHAPE_DETAIL_INLINE void add(const float* input, const float* weights, auto& prefetcher) {
    constexpr int turns = unrolled_turns(Channels);
    for (int c = 0; c < Channels; c += turns, input += turns * Step::channel, weights += turns * Step::weight_row) {
      CONSTSHAPE_DETAIL_UNROLL
      for (std::ptrdiff_t turn = 0; turn < turns; ++turn) {
        prefetcher.advance();
        input = afresh(input);
        Vector w[Block::vectors];
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < Block::vectors; ++v) w[v] = Block::read(weights + turn * Step::weight_row, v);
        CONSTSHAPE_DETAIL_UNROLL
        for (int p = First; p < End; ++p) {
          const auto value = splat<Vector>(input[(p - First) * Step::pixel + turn * Step::channel]);
          CONSTSHAPE_DETAIL_UNROLL
          for (int v = 0; v < Block::vectors; ++v) multiply_add(sums[p][v], value, w[v]);
        }
      }
    }
  }

  /// The same for weights that are in the cache.
  template <class Step, int Channels>
  CONSTSHAPE_DETAIL_INLINE void add(const float* input, const float* weights) {
    Prefetcher<0> none(weights, 0);
    add<Step, Channels>(input, weights, none);
  }

  CONSTSHAPE_DETAIL_INLINE RegisterTile& total() { return *this; }
};

/// Equal parts of a run of channels cost next to nothing, since one loop serves all. 0 if it has none of a good size.
constexpr int equal_part(int channels) {
  int part = channels < 3 * 128 ? 0 : 160;
  while (part >= 96 && channels % part != 0) --part;
  return part >= 96 ? part : 0;
}

/// A tile for long sums, of which its registers hold only the latest part.
template <int Pixels, int Filters, int Products>
struct LongTile : RegisterTile<Pixels, Filters> {
  using Tile = RegisterTile<Pixels, Filters>;

  LongSum<Tile, Products, is_long_product(Products)> parts;

  template <class Step, int Channels, int First = 0, int End = Pixels, class Prefetcher>
  CONSTSHAPE_DETAIL_INLINE void add(const float* input, const float* weights, Prefetcher& prefetcher) {
    constexpr int part = equal_part(Channels) > 0 ? equal_part(Channels) : part_terms;
    in_pieces<Channels, part>([&]<int Count>(int c, detail::Count<Count>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      Tile::template add<Step, Count, First, End>(input + c * Step::channel, weights + c * Step::weight_row,
                                                  prefetcher);
      carry();
    });
  }

  CONSTSHAPE_DETAIL_INLINE void carry() {
    parts.add(*this);
    this->for_each([](Vector& sum, int /*p*/, int /*v*/) CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum = Vector{}; });
  }

  /// Call it once, when all has been added.
  CONSTSHAPE_DETAIL_INLINE Tile& total() {
    *this += parts.total();
    return *this;
  }
};

/// The tile for sums of so many products. Where they come in runs of many channels, parts halve the rounding.
template <int Pixels, int Filters, int Products, int Run = 0>
using TileFor = std::conditional_t<is_long_product(Products) || (equal_part(Run) > 0),
                                   LongTile<Pixels, Filters, Products>, RegisterTile<Pixels, Filters>>;

/// Puts the weights of each block of filters together, in the order in which they are read:
/// [group][block][tap and channel][filter of the block].
CONSTSHAPE_DETAIL_NOINLINE inline void pack_filters(const Conv& g, int block, const float* weights, float* to) {
  const int filters = g.space[inner];
  for (int group = 0; group < g.space[loop::group]; ++group) {
    for (int first = 0; first < filters; first += block) {
      const auto count = static_cast<int>(smaller(block, filters - first));
      const float* from = weights + (group * filters + first);
      for (std::ptrdiff_t row = 0; row < g.taps() * g.channels; ++row, to += in_whole_vectors(count))
        CONSTSHAPE_DETAIL_MEMCPY(to, from + row * g.filters(), static_cast<std::size_t>(count) * sizeof(float));
    }
  }
}

/// Where the block that starts with a filter of a group then lies, in floats.
CONSTSHAPE_DETAIL_INLINE constexpr std::ptrdiff_t packed_filter_start(const Conv& g, int group, int filter) {
  return std::ptrdiff_t{g.taps()} * g.channels * (group * in_whole_vectors(g.space[inner]) + filter);
}

constexpr std::int64_t packed_filter_bytes(const Conv& g) {
  return std::int64_t{g.taps()} * g.channels * g.space[loop::group] * in_whole_vectors(g.space[inner]) * 4;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
