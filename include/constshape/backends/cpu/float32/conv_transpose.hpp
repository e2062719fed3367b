#pragma once

// Transposed convolution in register tiles. Outputs that lie a stride apart are reached through the same taps, from
// inputs that are neighbours, so those make a tile.

#include <constshape/backends/cpu/float32/epilogue.hpp>
#include <constshape/backends/cpu/float32/tiling.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class K>
class ConvTransposeKernel : public Kernel {
  static constexpr Conv g = K::value();
  static constexpr PlacedWindow across = g.windows[2];
  static constexpr int filters = g.space[inner];
  static constexpr int block = filters_per_block(g.input[2], filters);
  static constexpr int blocks = divide_up(filters, block);
  static constexpr Point rows{{g.space[loop::batch], g.space[loop::depth], g.space[loop::height], 1, 1, 1}};

 public:
  static constexpr const char* name = "transposed";
  static constexpr int tasks = g.space[loop::group] * blocks * volume(rows);
  static constexpr std::int64_t packed_bytes = packed_filter_bytes(g);

  static void pack(const Operands& io, std::byte* to) {
    pack_filters(g, block, io.weights, reinterpret_cast<float*>(to));
  }

  static void run(const Operands& io, const Share& share) {
    for (int task = share.tasks.first; task < share.tasks.end; ++task) {
      Point at = point_at(rows, task % volume(rows));
      const int number = task / volume(rows);
      at[loop::group] = number / blocks;
      in_pieces<filters, block>({number % blocks, number % blocks + 1}, [&]<int Filters>(int first, Count<Filters>) {
        at[inner] = first;
        const float* weights =
            reinterpret_cast<const float*>(share.packed) + packed_filter_start(g, at[loop::group], first);
        for (int phase = 0; phase < smaller(across.stride, g.space[loop::width]); ++phase)
          for (at[loop::width] = phase; at[loop::width] < g.space[loop::width];)
            at[loop::width] +=
                across.stride * run_largest_tile<row_tiles(g.input[2], block / lanes).size, Filters>(io, weights, at);
      });
    }
  }

 private:
  /// Returns its pixels. Only a single pixel may have taps that miss the input.
  template <int Pixels, int Filters>
  CONSTSHAPE_DETAIL_INLINE static int run_largest_tile(const Operands& io, const float* weights, const Point& at) {
    if constexpr (Pixels > 1) {
      const std::int64_t first = at[loop::width];
      const std::int64_t last = first + std::int64_t{Pixels - 1} * across.stride;
      const bool fits =
          first + across.pad_before - std::int64_t{across.kernel - 1} * across.dilation > -across.stride &&
          (last + across.pad_before) / across.stride < g.input[2] && last < g.space[loop::width];
      if (!fits) return run_largest_tile<(Pixels > 3 ? 3 : 1), Filters>(io, weights, at);
    }
    run_tile<Pixels, Filters>(io, weights, at);
    return Pixels;
  }

  template <int Pixels, int Filters>
  CONSTSHAPE_DETAIL_NOINLINE static void run_tile(const Operands& io, const float* weights, const Point& at) {
    constexpr int row = in_whole_vectors(Filters);
    TileFor<Pixels, row, g.products()> tile;
    tile.template start_from<Filters>(io.biases + (at[loop::group] * filters + at[inner]));
    Point from = at;
    from[inner] = 0;
    Prefetcher<0> none(weights, 0);
    ConvTranspose::for_each_tap<ForTarget<K>>(from,
                                              [&](std::ptrdiff_t tap, int offset) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                                                tile.template add<Steps<g.a[loop::width], g.a[inner], row>, g.channels>(
                                                    io.in() + offset, weights + tap * g.channels * row, none);
                                              });
    const Epilogue<g, Filters> finish(io, at);
    tile.total().for_each([&](Vector sum, std::ptrdiff_t p, int v)
                              CONSTSHAPE_DETAIL_INLINE_LAMBDA { finish(sum, p * across.stride, v); });
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
