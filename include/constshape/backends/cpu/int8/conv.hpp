#pragma once

// Int8 convolutions and dense layers, in register tiles over staged inputs.

#include <constshape/backends/cpu/int8/filters.hpp>
#include <constshape/backends/cpu/int8/patches.hpp>
#include <constshape/backends/cpu/int8/tiling.hpp>
#include <constshape/backends/cpu/register_hints.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

template <class K>
class ConvKernel : public Kernel {
  static constexpr Conv g = join_rows(K::value());
  static constexpr int width = g.space[loop::width];
  static constexpr int filters = g.space[inner];
  static constexpr Tile tile = choose_tile(width, filters);
  static constexpr int block = tile.vectors * lanes;

  // A patch's sums stay in the first-level cache, and its inputs in the second.
  static constexpr Staging staging =
      choose_staging(g, g.windows[2], static_cast<int>(larger(64, 8192 / (tile.vectors * vector_bytes))),
                     128 * 1024 / (std::int64_t{g.channels} * int{sizeof(Operand)}), tile.pixels);
  static constexpr std::ptrdiff_t cell = g.channels;
  static constexpr std::ptrdiff_t line = staging.across.size() * cell;

  // A run is operands that lie side by side: a tap's channels, or those of a whole line of taps. So a first layer
  // fills its words though it has few channels. What a run's last word holds beyond it meets weights of 0.
  static constexpr int run_taps = staging.across.tap_step == 1 ? g.windows[2].kernel : 1;
  static constexpr int run_words = divide_up(run_taps * g.channels, word_size);
  static constexpr std::ptrdiff_t words = std::ptrdiff_t{g.taps() / run_taps} * run_words;

  /// With few filters, loading the inputs takes longer than their products. But neighbouring windows share inputs, so
  /// one load can serve every tap of a line, if the weights of them all fit the registers.
  static constexpr bool slides = !loads_inputs_ahead && tile.vectors <= 2 && run_taps > 1 &&
                                 staging.across.output_step == 1 && g.channels % word_size == 0 &&
                                 Tile{tile.pixels + run_taps - 1, tile.vectors}.fits();
  static constexpr int taps_at_once = slides ? run_taps : 1;
  static constexpr int pass_words = run_words / taps_at_once;

  /// Where each weight is used only a few times, reading it costs more than widening it.
  using Weight = std::conditional_t<(width * g.space[loop::height] < 8), std::int8_t, Operand>;
  static constexpr int vector_weights = lanes * word_size;

  static constexpr std::int64_t sums_bytes = std::int64_t{staging.rows} * staging.columns * tile.vectors * vector_bytes;
  static constexpr int patches = volume(patch_counts(g, staging));
  static constexpr int blocks = divide_up(filters, block);

 public:
  static constexpr const char* name = g.taps() == 1 ? "int8 pointwise" : "int8 direct";
  static constexpr int tasks = patches * blocks;
  static constexpr std::int64_t packed_bytes = Packed<K, g>::template bytes<Weight>(words);
  static constexpr std::int64_t scratch_bytes =
      sums_bytes + staging.cells() * cell * int{sizeof(Operand)} + vector_bytes;

  /// The weights are [group][block][word][vector of the block].
  static void pack(const Operands& io, std::byte* to) {
    Packed<K, g>::template make<Weight>(io, to, [](int group, int filter, int tap, int channel) {
      const int first = filter / block * tile.vectors;
      const auto vectors = static_cast<int>(smaller(tile.vectors, Packed<K, g>::group_vectors - first));
      const int in_run = tap % run_taps * g.channels + channel;
      const std::ptrdiff_t word = std::ptrdiff_t{tap / run_taps} * run_words + in_run / word_size;
      const std::ptrdiff_t vector =
          (group * Packed<K, g>::group_vectors + first) * words + word * vectors + filter % block / lanes;
      return vector * vector_weights + slot(filter % lanes, in_run % word_size);
    });
  }

  static void run(const Operands& io, const Share& share) {
    const Packed<K, g> packed{share.packed};
    auto* sums = reinterpret_cast<Ints*>(share.scratch);
    auto* staged = reinterpret_cast<Operand*>(share.scratch + sums_bytes);
    for_each_outer<patches, blocks>(share.tasks, [&](int index, Range wanted) {
      Patch patch = patch_at<g, staging>(index);
      stage(io, patch, staged);
      in_pieces<filters, block>(wanted, [&]<int Filters>(int first, Count<Filters>) {
        const int vector = patch.at[loop::group] * packed.group_vectors + first / lanes;
        const FilterLanes* constants = packed.filters() + vector;
        patch.at[inner] = first;
        sum_patch<divide_up(Filters, lanes)>(
            patch, staged, packed.template weights<Weight>() + vector * words * vector_weights, constants, sums);
        finish<g, Filters>(io, patch, sums, constants, packed.known());
      });
    });
  }

 private:
  /// It writes whole vectors in the order of memory, so each overwrites the excess of the one before.
  static void stage(const Operands& io, const Patch& patch, Operand* staged) {
    constexpr int step = lanes * word_size;
    constexpr bool channels_last = g.a[inner] == 1 || g.channels == 1;
    using Cells = std::conditional_t<word_size == 4, Bytes, Shorts>;
    const auto zero = filled<Cells>(ConvRecord{io.records.head}.input_zero_point() + input_offset);
    const auto convert = [](const std::int8_t* from, std::ptrdiff_t count, Operand* to) {
      for (std::ptrdiff_t i = 0; i < count; i += step) write(to + i, load_inputs(from + i));
    };
    for_each_part<g, staging>(
        io.in<std::int8_t>(), patch, [&](std::ptrdiff_t index, const std::int8_t* row, StagedAxis::Cells cells) {
          Operand* to = staged + index * cell;
          const auto pad = [&](int first, int end) {
            for (std::ptrdiff_t i = first * cell; i < end * cell; i += step) write(to + i, zero);
          };
          const Taps<int> inside = cells.before(g.input[2]);
          if (row == nullptr || inside.count() == 0) return pad(0, cells.count);
          pad(0, inside.first);
          if constexpr (channels_last && std::int64_t{staging.across.cell_step} * g.a[loop::width] == cell) {
            convert(row + cells.position(inside.first) * g.a[loop::width], inside.count() * cell,
                    to + inside.first * cell);
          } else {
            for (int x = inside.first; x < inside.last; ++x) {
              const std::int8_t* from = row + cells.position(x) * g.a[loop::width];
              if constexpr (channels_last)
                convert(from, cell, to + x * cell);
              else
                for (int c = 0; c < g.channels; ++c)
                  to[x * cell + c] = static_cast<Operand>(from[c * g.a[inner]] + input_offset);
            }
          }
          pad(inside.last, cells.count);
        });
  }

  template <int Vectors>
  CONSTSHAPE_DETAIL_INLINE static void sum_patch(const Patch& patch, const Operand* staged, const Weight* weights,
                                                 const FilterLanes* constants, Ints* sums) {
    constexpr int rest = width % tile.pixels;
    const int pixels = patch.rows * patch.columns;
    for (int y = 0; y < patch.rows; ++y, sums += patch.columns) {
      const Operand* inputs = staged + y * staging.down.output_step * line;
      int x = 0;
      for (; x + tile.pixels <= patch.columns; x += tile.pixels)
        sum_tile<tile.pixels, Vectors>(inputs + x * pixel_step, weights, constants, sums + x, pixels);
      if constexpr (rest > 0)
        if (x < patch.columns) sum_tile<rest, Vectors>(inputs + x * pixel_step, weights, constants, sums + x, pixels);
    }
  }

  static constexpr std::ptrdiff_t pixel_step = staging.across.output_step * cell;

  /// Not inlined, so that the register allocator sees one tile at a time.
  template <int Pixels, int Vectors>
  [[gnu::noinline]] static void sum_tile(const Operand* inputs, const Weight* weights, const FilterLanes* constants,
                                         Ints* to, std::ptrdiff_t pixels) {
    Ints sums[Pixels][Vectors];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) sums[i % Pixels][i / Pixels] = constants[i / Pixels].bias;
    for (int z = 0; z < staging.planes; ++z) {
      for (int y = 0; y < g.windows[1].kernel; ++y) {
        for (int x = 0; x < g.windows[2].kernel; x += run_taps) {
          const Operand* run = inputs + ((z * staging.down.size() + y * staging.down.tap_step) * line +
                                         x * staging.across.tap_step * cell);
          constexpr int turns = slides ? 1 : unrolled_turns(pass_words);
          for (int word = 0; word < pass_words; word += turns, run += turns * word_size) {
            CONSTSHAPE_DETAIL_UNROLL
            for (int turn = 0; turn < turns; ++turn, weights += Vectors * vector_weights) {
              run = afresh(run);
              if constexpr (slides)
                add_word_of_each_tap(sums, run, weights);
              else
                add_word(sums, run + turn * word_size, weights);
            }
          }
          weights += (run_words - pass_words) * Vectors * vector_weights;
        }
      }
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) to[i / Pixels * pixels + i % Pixels] = sums[i % Pixels][i / Pixels];
  }

  /// The shorter side of the tile is loaded first, and stays in registers.
  template <int Pixels, int Vectors>
  CONSTSHAPE_DETAIL_INLINE static void add_word(Ints (&sums)[Pixels][Vectors], const Operand* inputs,
                                                const Weight* weights) {
    Spread x[Pixels];
    Ints w[Vectors];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) {
      const int p = Pixels < Vectors ? i % Pixels : i / Vectors;
      const int v = Pixels < Vectors ? i / Pixels : i % Vectors;
      if (v == 0) x[p] = spread(inputs + p * pixel_step);
      if (p == 0) w[v] = load(weights + v * vector_weights);
      add_products(sums[p][v], x[p], w[v]);
    }
  }

  template <int Pixels, int Vectors>
  CONSTSHAPE_DETAIL_INLINE static void add_word_of_each_tap(Ints (&sums)[Pixels][Vectors], const Operand* inputs,
                                                            const Weight* weights) {
    Ints w[run_taps][Vectors];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < run_taps * Vectors; ++i)
      w[i / Vectors][i % Vectors] = load(weights + (i / Vectors * pass_words * Vectors + i % Vectors) * vector_weights);
    CONSTSHAPE_DETAIL_UNROLL
    for (int position = 0; position < Pixels + run_taps - 1; ++position) {
      const Spread x = spread(inputs + position * cell);
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < run_taps * Vectors; ++i)
        if (const int p = position - i / Vectors; p >= 0 && p < Pixels)
          add_products(sums[p][i % Vectors], x, w[i / Vectors][i % Vectors]);
    }
  }

  CONSTSHAPE_DETAIL_INLINE static Ints load(const Weight* weights) {
    if constexpr (std::is_same_v<Weight, Operand>)
      return read<Ints>(weights);
    else
      return load_weights(weights);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
