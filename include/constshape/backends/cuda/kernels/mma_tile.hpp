#pragma once

// A warp's tile on the tensor cores of sm_80 and later: its weights, its operands for one step, and its sums.
// The filters are the instruction's A and the pixels its B, so that pixels come in eights.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/half.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/mma.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

/// A step of a panel is this many A's, each of which is a WordQuad for each lane.
inline constexpr int fragments_in_step = 4;

/// A panel as its lanes load it. In each step lane 4g + t has words 4t to 4t + 3 of filters 4g to 4g + 3, two filters
/// and two words to an A. It therefore ends with the sums of four neighbouring filters, which it stores at once.
template <class Value>
struct InFragments {
  static constexpr std::size_t index(std::size_t k, std::size_t column, std::size_t /*width*/) {
    constexpr std::size_t in_word = std::is_same_v<Value, __half> ? 2 : 1;
    const std::size_t word = k / in_word;
    const std::size_t fragment = word / mma_step_words * fragments_in_step + column % 4 / 2 * 2 + word % 4 / 2;
    const std::size_t lane = column / 4 * 4 + word % mma_step_words / 4;
    return ((fragment * warp_size + lane) * 4 + word % 2 * 2 + column % 2) * in_word + k % in_word;
  }
};

/// They end with a step of zeros, for the warps whose slice is a step short.
template <class K, class Value = std::conditional_t<in_int8<K>, std::uint32_t, __half>, int Step = mma_step(in_int8<K>)>
using MmaPanels =
    Panels<K, Value, WordQuad, (divide_up(Matrices<K>::depth, Step) + 1) * Step, mma_panel, InFragments<Value>>;

template <class K>
inline constexpr Workload mma_workload = [] {
  using Elements = typename Matrices<K>::Elements;
  Workload work = Matrices<K>::workload;
  if (!in_int8<K>) work.loads_for_quad = Elements::reads_words ? 1 : 2 * Elements::loads_for_quad;
  return work;
}();

/// A lane's four words of one pixel in one step. They are narrowed only when they are used, so that no load is waited
/// for early.
template <class K, bool AreWords = in_int8<K> || Matrices<K>::Elements::reads_words>
struct PixelWords {
  template <int End>
  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& io, const Point& pixel, int k) {
    held = Matrices<K>::template left<WordQuad, End>(io, pixel, k);
  }

  CONSTSHAPE_DETAIL_DEVICE WordQuad words(const Operands& /*io*/) const { return held; }

  WordQuad held;
};

template <class K>
struct PixelWords<K, false> {
  template <int End>
  CONSTSHAPE_DETAIL_DEVICE void fetch(const Operands& io, const Point& pixel, int k) {
    held[0] = Matrices<K>::template left<Quad, End>(io, pixel, k);
    held[1] = Matrices<K>::template left<Quad, End>(io, pixel, k + 4);
  }

  CONSTSHAPE_DETAIL_DEVICE WordQuad words(const Operands& io) const {
    struct {
      HalfQuad low, high;
    } const halves{narrowed(held[0], overflow_flag(io)), narrowed(held[1], overflow_flag(io))};
    return __builtin_bit_cast(WordQuad, halves);
  }

  Quad held[2];
};

/// Which tile a warp has, and which share of the depth.
struct WarpPlace {
  int part;
  int slice;
  int group;
  int first_row;
  int first_panel;
};

template <class K, int Rows, int Columns>
class MmaTile {
  using Numbers = typename Matrices<K>::Numbers;

 public:
  static constexpr int octets = Rows / mma_pixels;
  static constexpr int panels = Columns / mma_panel;

  /// A lane's outputs are quads of filters: one for each panel, for two pixels of each eight.
  static constexpr int quads = octets * panels * 2;

  struct Step {
    WordQuad weights[panels][fragments_in_step];
    PixelWords<K> inputs[octets];
  };

  CONSTSHAPE_DETAIL_DEVICE static int lane() { return thread_modulo(warp_size); }

  CONSTSHAPE_DETAIL_DEVICE static int row(const WarpPlace& place, int quad) {
    return place.first_row + quad / 2 / panels * mma_pixels + 2 * thread_modulo(4) + quad % 2;
  }

  CONSTSHAPE_DETAIL_DEVICE static int column(const WarpPlace& place, int quad) {
    return (place.first_panel + quad / 2 % panels) * mma_panel + lane() / 4 * 4;
  }

  /// One warp of those that share a tile starts from its addends, and the others from 0.
  CONSTSHAPE_DETAIL_DEVICE void start(const Operands& io, const WarpPlace& place) {
    if (place.part != 0 || place.slice != 0) return;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int quad = 0; quad < quads; ++quad) {
      const Point pixel = Matrices<K>::pixel(place.group, row(place, quad));
      const Numbers addends = Matrices<K>::addends(io, pixel, column(place, quad));
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int filter = 0; filter < 4; ++filter) sum(quad, filter) = addends[filter];
    }
  }

  /// The second half of the step comes once every sum has had the first, so that no instruction waits for the last.
  CONSTSHAPE_DETAIL_DEVICE void multiply(const Operands& io, const Step& step) {
    WordQuad inputs[octets];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < octets; ++i) inputs[i] = step.inputs[i].words(io);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int half = 0; half < 2; ++half) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < quads; ++i) {
        const WordQuad& pixels = inputs[i / 2 / panels];
        mma(sums_[i / 2][i % 2], step.weights[i / 2 % panels][i % 2 * 2 + half], pixels[2 * half],
            pixels[2 * half + 1]);
      }
    }
  }

  CONSTSHAPE_DETAIL_DEVICE Numbers sums_of(int quad) {
    return {sum(quad, 0), sum(quad, 1), sum(quad, 2), sum(quad, 3)};
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE auto& sum(int quad, int filter) {
    return sums_[quad / 2][filter / 2][filter % 2 * 2 + quad % 2];
  }

  Numbers sums_[octets * panels][2]{};
};

}  // namespace constshape::cuda::detail
