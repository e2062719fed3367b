#pragma once

// Dense layers and convolutions in paired tiles, on cores where those are quicker.

#include <constshape/backends/cpu/float32/conv.hpp>
#include <constshape/backends/cpu/float32/paired_tile.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// How far each pixel lies from the one before it, or -1 if that varies.
constexpr int pixel_step(const Conv& g, const Point& strides) {
  int step = 0;
  for (int i = loop::width, pixels = 1; i >= loop::batch; pixels *= g.space[i--]) {
    if (pixels == 1) step = strides[i];
    if (g.space[i] > 1 && strides[i] != std::int64_t{pixels} * step) return -1;
  }
  return step;
}

constexpr bool is_padded(const Conv& g) { return !g.stays_on_input(0) || !g.stays_on_input(1) || !g.stays_on_input(2); }

/// Whether each pixel's terms lie side by side in the input already.
constexpr bool has_terms_in_rows(const Conv& g) { return g.taps() == 1 && g.a[inner] == 1 && !is_padded(g); }

/// In cycles for each pixel, pairs must save more than it takes to pack its terms. The figures were measured: a pair
/// saves 3/4 of a cycle in each block, a small tile takes 18 longer to finish, and packing takes 30 and then one for
/// every five terms with 16 lanes. Fewer than 8 pixels do not repay the packing of the weights.
constexpr bool suits_pairs([[maybe_unused]] const Conv& g) {
#ifdef CONSTSHAPE_DETAIL_SPARE_ADDERS
  const int saved_in_block = pairs_among(g.products()) * 3 / 4 - (has_many_registers ? 0 : 18);
  const std::int64_t gathering = has_terms_in_rows(g) ? 0 : 8 * g.taps() + g.products() / (g.a[inner] == 1 ? 8 : 1);
  const std::int64_t packing = 30 + (g.products() / 5 + gathering) * 16 / lanes;
  return lanes >= least_large_inputs && g.space[loop::group] == 1 && volume(g.space) / g.filters() >= 8 &&
         !is_long_product(g.products()) && pixel_step(g, g.out) >= 0 && pixel_step(g, g.b) >= 0 &&
         std::int64_t{saved_in_block} * (g.filters() / paired_block) > packing;
#else
  return false;
#endif
}

/// Its tasks are [band of rows][block of filters]. A band is packed once, and stays in the second-level cache.
template <class K>
class PairedKernel : public Kernel {
  static constexpr Conv g = K::value();
  static constexpr int terms = g.products();
  static constexpr int pairs = pairs_among(terms);
  static constexpr PairedLayout layout{terms, g.filters()};
  static constexpr int blocks = divide_up(g.filters(), paired_block);

  static constexpr int rows = volume(g.space) / g.filters();
  using Inputs = PairedInputs<terms>;
  static constexpr RowTiles tiles{rows, paired_rows};
  static constexpr int band_bytes = (has_many_registers ? 512 : 256) * 1024;
  static constexpr RowTiles bands{tiles.count, static_cast<int>(larger(4, band_bytes / int{sizeof(Inputs)}))};

  /// For the epilogue, all pixels are in one row.
  static constexpr Conv flat = [] {
    Conv made = g;
    made.out[loop::width] = pixel_step(g, g.out);
    made.b[loop::width] = pixel_step(g, g.b);
    return made;
  }();

  /// Between them, a band's tiles fetch the next block's weights.
  static constexpr std::size_t prefetch_step = static_cast<std::size_t>(
      smaller(64, divide_up(layout.block_size() * 4, std::int64_t{pairs} * larger(1, bands.size - 1))));

  struct Scratch {
    Inputs inputs[bands.size];
    alignas(Vector) float row[in_whole_vectors(terms)];
    bool paired[bands.size];  ///< For each tile.
  };

 public:
  static constexpr const char* name = "paired";
  static constexpr int tasks = bands.count * blocks;
  static constexpr std::int64_t scratch_bytes = sizeof(Scratch);
  static constexpr std::int64_t packed_bytes = layout.size() * 4;

  // In a chain, scratch memory holds the rings.
  static constexpr RowFlow flow = ConvKernel<K, true>::flow;
  template <bool From, bool To>
  using Chained = ConvKernel<K, true, From, To>;

  static void pack(const Operands& io, std::byte* to) {
    PairedPacker(layout, reinterpret_cast<float*>(to)).pack(io.weights);
  }

  static void run(const Operands& io, const Share& share) {
    const auto* packed = reinterpret_cast<const float*>(share.packed);
    auto& s = *reinterpret_cast<Scratch*>(share.scratch);
    for_each_outer<bands.count, blocks>(share.tasks, [&](int number, Range wanted) {
      const Range band{bands.start(number), bands.start(number + 1)};
      pack_band(io, packed, band, s);
      in_pieces<g.filters(), paired_block>(wanted, [&]<int Filters>(int first, Count<Filters>) {
        const auto visit = [&]<int Rows>(int row, Count<Rows>) {
          const int turn = tiles.tile_at(row) - band.first;
          run_tile<Rows, Filters>(io, s.inputs + turn, packed + layout.block(first / paired_block), s.paired[turn],
                                  turn, {{0, 0, 0, row, 0, first}});
        };
        for_each_tile<rows, paired_rows>(visit, band);
      });
    });
  }

 private:
  CONSTSHAPE_DETAIL_NOINLINE static void pack_band(const Operands& io, const float* packed, Range band, Scratch& s) {
    for (int tile = band.first; tile < band.end; ++tile) {
      bool paired = true;
      for (int row = 0; row < tiles.pixels(tile); ++row)
        paired &= s.inputs[tile - band.first].pack(row, terms_of(io, tiles.start(tile) + row, s.row),
                                                   packed + PairedLayout::input_scales, s.row);
      s.paired[tile - band.first] = paired;
    }
  }

  /// Gathers them in `room` if it must.
  CONSTSHAPE_DETAIL_INLINE static const float* terms_of(const Operands& io, int row, float* room) {
    if constexpr (is_padded(g)) std::fill_n(room, terms, 0.0F);
    const float* found = room;
    const auto take = [&]([[maybe_unused]] int tap, int offset) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      if constexpr (has_terms_in_rows(g))
        found = io.in() + offset;
      else
        in_pieces<g.channels, lanes>([&]<int Used>(int c, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          store<1, Vector, Used>(room + (tap * g.channels + c),
                                 load<Vector, g.a[inner], Used>(io.in() + (offset + c * g.a[inner])));
        });
    };
    Conv::for_each_tap<ForTarget<K>>(point_at(g.space, row * g.filters()), take);
    return found;
  }

  template <int Rows, int Filters>
  CONSTSHAPE_DETAIL_NOINLINE static void run_tile(const Operands& io, const Inputs* inputs, const float* block,
                                                  bool paired, int turn, const Point& first) {
    PairedTile<Rows, Filters, terms> tile{};
    tile.sum(inputs, block, paired,
             Prefetcher<prefetch_step>(block, layout.block_size() * 4 + turn * pairs * int{prefetch_step}));
    tile.for_each([&](Vector& sum, int /*p*/, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      sum += FilterBlock<Filters>::read(io.biases + first[inner], v);
    });
    Epilogue<flat, Filters>(io, first).finish(tile);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
