#pragma once

// Int8 convolutions with one filter for each channel. A lane is a channel, and its word holds neighbouring taps along
// the width, so the instruction that serves other convolutions serves these too.

#include <constshape/backends/cpu/int8/filters.hpp>
#include <constshape/backends/cpu/int8/patches.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

constexpr bool has_filter_per_channel(const Int8Depthwise& g) { return g.a[inner] != 0; }

/// Groups of one channel and one filter are the same thing, but for the order of the last two loops.
constexpr bool has_filter_per_channel(const Int8Conv& g) {
  return g.space[loop::group] > 1 && g.space[inner] == 1 && g.channels == 1;
}

constexpr Conv along_channels(Conv g) {
  if (g.space[loop::group] == 1) return g;
  Point* const points[] = {&g.space, &g.a, &g.out, &g.b};
  for (Point* point : points) (*point)[inner] = (*point)[loop::group];
  g.space[loop::group] = 1;
  return g;
}

template <class K>
class DepthwiseKernel : public Kernel {
  static constexpr Conv g = along_channels(K::value());
  static constexpr PlacedWindow taps = g.windows[2];
  static constexpr int word_taps = taps.kernel < word_size ? taps.kernel : word_size;
  static constexpr int line_words = divide_up(taps.kernel, word_size);
  static constexpr int words = g.taps() / taps.kernel * line_words;

  // A cell is one vector of words. A patch's cells and sums stay in the first-level cache.
  static constexpr int cache_vectors = 12 * 1024 / vector_bytes;
  static constexpr Staging staging = choose_staging(
      g, {line_words, taps.stride, word_taps* taps.dilation, taps.pad_before}, cache_vectors, 2 * cache_vectors, 4);
  static constexpr int pixels = staging.rows * staging.columns;
  static constexpr int patches = volume(patch_counts(g, staging));
  static constexpr int vectors = divide_up(g.space[inner], lanes);

 public:
  static constexpr const char* name = "int8 depthwise";
  static constexpr int tasks = patches * vectors;
  static constexpr std::int64_t packed_bytes = Packed<K, g>::template bytes<Operand>(words);
  static constexpr std::int64_t scratch_bytes = (pixels + staging.cells()) * vector_bytes;

  /// The weights are [vector][word].
  static void pack(const Operands& io, std::byte* to) {
    Packed<K, g>::template make<Operand>(io, to, [](int /*group*/, int filter, int tap, int /*channel*/) {
      const int x = tap % taps.kernel;
      const std::ptrdiff_t word =
          std::ptrdiff_t{filter / lanes} * words + tap / taps.kernel * line_words + x / word_size;
      return word * lanes * word_size + slot(filter % lanes, x % word_size);
    });
  }

  static void run(const Operands& io, const Share& share) {
    const Packed<K, g> packed{share.packed};
    auto* sums = reinterpret_cast<Ints*>(share.scratch);
    Ints* staged = sums + pixels;
    std::int8_t zero[lanes];
    __builtin_memset(zero, ConvRecord{io.records.head}.input_zero_point(), sizeof zero);
    for_each_outer<patches, vectors>(share.tasks, [&](int index, Range wanted) {
      Patch patch = patch_at<g, staging>(index);
      in_pieces<g.space[inner], lanes>(wanted, [&]<int Used>(int first, Count<Used>) {
        const FilterLanes* constants = packed.filters() + first / lanes;
        patch.at[inner] = first;
        stage<Used>(io.in<std::int8_t>(), zero, patch, staged);
        sum_patch(patch, staged, packed.template weights<Operand>() + std::ptrdiff_t{first} * words * word_size,
                  constants->bias, sums);
        finish<g, Used>(io, patch, sums, constants, packed.known());
      });
    });
  }

 private:
  template <int Used>
  CONSTSHAPE_DETAIL_INLINE static void stage(const std::int8_t* input, const std::int8_t* zero, const Patch& patch,
                                             Ints* __restrict staged) {
    const Ints padding = word_at<Used, true>(input, zero, g.input[2]);
    for_each_part<g, staging>(input, patch,
                              [&](std::ptrdiff_t index, const std::int8_t* row, StagedAxis::Cells cells)
                                  CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                                    Ints* to = staged + index;
                                    if (row == nullptr) {
                                      for (int x = 0; x < cells.count; ++x) to[x] = padding;
                                      return;
                                    }
                                    const Taps<int> inside = cells.before(g.input[2] - (word_taps - 1) * taps.dilation);
                                    for (int x = 0; x < inside.first; ++x)
                                      to[x] = word_at<Used, true>(row, zero, cells.position(x));
                                    CONSTSHAPE_DETAIL_UNROLL_BY(4, 4)
                                    for (int x = inside.first; x < inside.last; ++x)
                                      to[x] = word_at<Used, false>(row, zero, cells.position(x));
                                    for (int x = inside.last; x < cells.count; ++x)
                                      to[x] = word_at<Used, true>(row, zero, cells.position(x));
                                  });
  }

  /// The words whose first tap is at `x`.
  template <int Used, bool AtBorder>
  CONSTSHAPE_DETAIL_INLINE static Ints word_at(const std::int8_t* row, const std::int8_t* zero, std::ptrdiff_t x) {
    Gathered<g.a[inner], Used> gathered[word_taps];
    const std::int8_t* from[word_taps];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < word_taps; ++i, x += taps.dilation)
      from[i] = AtBorder && (x < 0 || x >= g.input[2]) ? zero : gathered[i](row + x * g.a[loop::width]);
    return interleave(from);
  }

  CONSTSHAPE_DETAIL_INLINE static void sum_patch(const Patch& patch, const Ints* __restrict staged,
                                                 const Operand* __restrict weights, Ints bias, Ints* __restrict sums) {
    constexpr std::ptrdiff_t line = staging.across.size();
    for (int y = 0; y < patch.rows; ++y) {
      const Ints* cells = staged + y * staging.down.output_step * line;
      CONSTSHAPE_DETAIL_UNROLL_TWICE
      for (int x = 0; x < patch.columns; ++x, cells += staging.across.output_step) {
        Ints sum = bias;
        CONSTSHAPE_DETAIL_UNROLL_BY(32, 32)
        for (int word = 0; word < words; ++word) {
          const int tap_line = word / line_words;
          const int down = tap_line / g.windows[1].kernel * staging.down.size() +
                           tap_line % g.windows[1].kernel * staging.down.tap_step;
          add_products(sum, cells[down * line + word % line_words * staging.across.tap_step],
                       read<Ints>(weights + std::ptrdiff_t{word} * lanes * word_size));
        }
        *sums++ = sum;
      }
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
