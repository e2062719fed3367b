#pragma once

// Convolutions and dense layers in fp16 or int8, on the tensor cores of sm_80 and later. At a batch of 1 the time goes
// in waiting for memory. So operands go straight to registers, several steps ahead, and no warp waits for another
// until the block adds up its slices of the depth. Warps share operands through the L1 cache.
//
// The filters are the instruction's A and the pixels its B, so that pixels come in eights.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/kernels/mma.hpp>
#include <constshape/backends/cuda/kernels/panels.hpp>
#include <constshape/backends/cuda/kernels/split_sums.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

inline constexpr int mma_panel = 32;
inline constexpr int mma_pixels = 8;

/// A panel as its lanes load it. In each step lane 4g + t has depths 4t to 4t + 3 of filters 4g to 4g + 3, two filters
/// to an A. It therefore ends with the sums of four neighbouring filters, which it stores at once.
template <class Value>
struct InFragments {
  static constexpr std::size_t index(std::size_t k, std::size_t column, std::size_t /*width*/) {
    constexpr std::size_t in_word = std::is_same_v<Value, __half> ? 2 : 1;
    const std::size_t word = k % 4 / in_word;
    const std::size_t fragment = (k / mma_step * 2 + column % 4 / 2) * (2 / in_word) + word / 2;
    const std::size_t lane = column / 4 * 4 + k % mma_step / 4;
    return ((fragment * warp_size + lane) * 4 + word % 2 * 2 + column % 2) * in_word + k % in_word;
  }
};

/// They end with a step of zeros, for the warps whose slice is a step short.
template <class K, class Value = std::conditional_t<in_int8<K>, std::uint32_t, __half>>
using MmaPanels =
    Panels<K, Value, WordQuad, (divide_up(Matrices<K>::depth, mma_step) + 1) * mma_step, mma_panel, InFragments<Value>>;

/// The numbers are those of an MmaTiling.
template <class K, int Rows, int Columns, int Down, int Across, int Slices, int Splits>
class MmaGemm : public MmaPanels<K>, public AwaitsInputs {
  using M = Matrices<K>;
  using Numbers = typename M::Numbers;
  static constexpr int octets = Rows / mma_pixels;
  static constexpr int panels = Columns / mma_panel;
  static constexpr int blocks_down = divide_up(divide_up(M::rows, Rows), Down);
  static constexpr int blocks_across = divide_up(divide_up(M::columns, Columns), Across);

  static constexpr int all_steps = divide_up(M::depth, mma_step);
  static constexpr int block_steps = divide_up(all_steps, Splits);
  static constexpr int steps = divide_up(block_steps, Slices);
  static constexpr bool has_spare_steps = steps * Slices * Splits > all_steps;
  static constexpr int stages = smaller(MmaTiling{Rows, Columns, Down, Across, Slices}.stages(in_int8<K>), steps);

 public:
  using Sums = SplitSums<K, Splits>;
  static constexpr int threads = Down * Across * Slices * warp_size;
  static constexpr int resident_blocks = 1;
  static constexpr std::int64_t blocks = std::int64_t{Splits} * M::groups * blocks_down * blocks_across;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    const Point block = point_at({{1, 1, Splits, M::groups, blocks_down, blocks_across}}, block_index());
    const Point warp = point_at({{1, 1, 1, Down, Across, Slices}}, thread_over(warp_size));
    MmaGemm self;
    self.place_ = {block[2], warp[5], block[3], (block[4] * Down + warp[3]) * Rows,
                   (block[5] * Across + warp[4]) * panels};
    self.multiply(arguments);
    self.finish(arguments);
  }

 private:
  struct Place {
    int part;
    int slice;
    int group;
    int first_row;
    int first_panel;
  };

  /// One step's operands.
  struct Stage {
    WordQuad weights[panels][2][in_int8<K> ? 2 : 1];
    Numbers inputs[octets];
  };

  /// A lane's outputs are quads of filters: one for each panel, for two pixels of each eight.
  static constexpr int quads = octets * panels * 2;
  static constexpr int own_quads = divide_up(quads, Slices);

  CONSTSHAPE_DETAIL_DEVICE static int lane() { return thread_modulo(warp_size); }

  CONSTSHAPE_DETAIL_DEVICE int row(int quad) const {
    return place_.first_row + quad / 2 / panels * mma_pixels + 2 * thread_modulo(4) + quad % 2;
  }

  CONSTSHAPE_DETAIL_DEVICE int column(int quad) const {
    return (place_.first_panel + quad / 2 % panels) * mma_panel + lane() / 4 * 4;
  }

  CONSTSHAPE_DETAIL_DEVICE typename M::Number& sum(int quad, int filter) {
    return sums_[quad / 2][filter / 2][filter % 2 * 2 + quad % 2];
  }

  CONSTSHAPE_DETAIL_DEVICE Numbers sums_of(int quad) {
    return {sum(quad, 0), sum(quad, 1), sum(quad, 2), sum(quad, 3)};
  }

  /// Where it can, a block takes a part of the channels and not of the taps, since the taps read the same inputs.
  CONSTSHAPE_DETAIL_DEVICE int step_at(int turn) const {
    constexpr int channels = M::Ordinary::value().channels;
    constexpr bool by_channels = channels % (Splits * mma_step) == 0;
    constexpr unsigned run = by_channels ? channels / (Splits * mma_step) : block_steps;
    const auto own = static_cast<unsigned>(turn * Slices + place_.slice);
    const int step = static_cast<int>((own / run * Splits + static_cast<unsigned>(place_.part)) * run + own % run);
    return has_spare_steps && step > all_steps ? all_steps : step;
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_weights(const Operands& io, Stage& stage, int turn) const {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int j = 0; j < panels; ++j) {
      constexpr int last = MmaGemm::panel_count - 1;
      const bool spare = MmaGemm::panel_count % (Across * panels) != 0 && place_.first_panel + j > last;
      const WordQuad* from =
          MmaGemm::panel_at(io, place_.group, spare ? last : place_.first_panel + j, step_at(turn) * mma_step) + lane();
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (auto& of_pair : stage.weights[j]) {
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (WordQuad& fragment : of_pair) {
          fragment = *from;
          from += warp_size;
        }
      }
    }
  }

  CONSTSHAPE_DETAIL_DEVICE void fetch_inputs(const Operands& io, Stage& stage, int turn) const {
    constexpr int end = (all_steps + (has_spare_steps ? 1 : 0)) * mma_step;
    const int k = step_at(turn) * mma_step + 4 * thread_modulo(4);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < octets; ++i) stage.inputs[i] = M::template left<Numbers, end>(io, pixels_[i], k);
  }

  /// Multiplies what a stage holds, and refills it for a later turn if there is one.
  CONSTSHAPE_DETAIL_DEVICE void advance(const Operands& io, Stage& stage, int next_turn, bool refills) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < octets * panels * 2; ++i)
      multiply_add(sums_[i / 2][i % 2], stage.weights[i / 2 % panels][i % 2], stage.inputs[i / 2 / panels]);
    if (!refills) return;
    fetch_inputs(io, stage, next_turn);
    fetch_weights(io, stage, next_turn);
  }

  CONSTSHAPE_DETAIL_DEVICE void multiply(const Arguments& arguments) {
    Stage ring[stages];
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages; ++s) fetch_weights(arguments.io, ring[s], s);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < octets; ++i)
      pixels_[i] = M::pixel(place_.group, place_.first_row + i * mma_pixels + lane() / 4);
    await_inputs(arguments);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int s = 0; s < stages; ++s) fetch_inputs(arguments.io, ring[s], s);
    if (place_.slice == 0) start_sums(arguments);

    constexpr int looped = (steps / stages - 1) * stages;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
    for (int turn = 0; turn < looped; turn += stages) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int s = 0; s < stages; ++s) advance(arguments.io, ring[s], turn + s + stages, true);
    }
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int turn = looped; turn < steps; ++turn)
      advance(arguments.io, ring[turn % stages], turn + stages, turn + stages < steps);
  }

  CONSTSHAPE_DETAIL_DEVICE void start_sums(const Arguments& arguments) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int quad = 0; quad < quads; ++quad) {
      const Numbers addends = Sums::start(arguments, place_.group, row(quad), column(quad));
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int filter = 0; filter < 4; ++filter) sum(quad, filter) = addends[filter];
    }
  }

  /// The warps of a tile share out its quads.
  CONSTSHAPE_DETAIL_DEVICE void finish(const Arguments& arguments) {
    const auto own = [&](int i) { return i * Slices + place_.slice; };
    Numbers totals[own_quads];
    if constexpr (Slices == 1) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int quad = 0; quad < quads; ++quad) totals[quad] = sums_of(quad);
    } else {
      auto& of_tile =
          shared_memory<Numbers[Down * Across][Slices][quads][warp_size]>()[thread_over(Slices * warp_size)];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int quad = 0; quad < quads; ++quad) of_tile[place_.slice][quad][lane()] = sums_of(quad);
      __syncthreads();
      if (quads < Slices && place_.slice >= quads) return;
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < own_quads; ++i) {
        const int quad = quads % Slices == 0 || own(i) < quads ? own(i) : 0;
        totals[i] = of_tile[0][quad][lane()];
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int slice = 1; slice < Slices; ++slice) totals[i] += of_tile[slice][quad][lane()];
      }
    }
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_quads; ++i)
      totals[i] = Sums::results(arguments, place_.group, row(own(i)), column(own(i)), totals[i]);
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_quads; ++i)
      if (quads % Slices == 0 || own(i) < quads)
        Sums::deliver(arguments, place_.part, place_.group, row(own(i)), column(own(i)), totals[i]);
  }

  Place place_{};
  Point pixels_[octets];
  Numbers sums_[octets * panels][2]{};
};

}  // namespace constshape::cuda::detail
