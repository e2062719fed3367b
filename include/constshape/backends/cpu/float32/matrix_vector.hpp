#pragma once

// A dense layer on one row of features. It uses each weight once, so its time is that of reading them, and it leaves
// unread the weights of the inputs that are 0. After a ReLU that is about half.

#include <constshape/backends/cpu/float32/epilogue.hpp>
#include <constshape/backends/cpu/float32/lone_pixel.hpp>
#include <constshape/backends/cpu/float32/tiling.hpp>
#include <constshape/weights/soundness.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

constexpr bool is_matrix_vector(const Conv& g) { return LonePixel(g).terms > 0; }

template <class K>
class MatrixVectorKernel : public Kernel {
  static constexpr LonePixel pixel{K::value()};
  static constexpr Conv g = pixel.as_dense(K::value());
  static constexpr int filters = g.space[inner];
  // A compiler may load a whole row of weights ahead, beside the sums and the input.
  static constexpr int block = RowTiles(divide_up(filters, lanes), (registers - pixel_registers) / 2).size * lanes;

  /// After the weights comes a flag: 1 if all are finite, and so a product with 0 is 0.
  static constexpr std::int64_t flag_at = packed_filter_bytes(g);

 public:
  static constexpr const char* name = "matrix-vector";
  static constexpr int tasks = divide_up(filters, block);
  static constexpr std::int64_t scratch_bytes = std::int64_t{g.channels} * int{sizeof(int)};
  static constexpr std::int64_t packed_bytes = flag_at + 1;

  static void pack(const Operands& io, std::byte* to) {
    const float* weights = io.weights + std::ptrdiff_t{pixel.first_term} * filters;
    pack_filters(g, block, weights, reinterpret_cast<float*>(to));
    to[flag_at] = all_finite({weights, static_cast<std::size_t>(g.channels) * filters}) ? std::byte{1} : std::byte{0};
  }

  static void run(const Operands& io, const Share& share) {
    auto* live = reinterpret_cast<int*>(share.scratch);
    const float* input = io.in() + pixel.first_input;
    const auto least_live = static_cast<std::uint32_t>(share.packed[flag_at]);
    int count = 0;
    CONSTSHAPE_DETAIL_UNROLL_BY(4, 4)
    for (int c = 0; c < g.channels; ++c) {
      live[count] = c;
      count += CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, input[c * g.a[inner]]) << 1U >= least_live
                   ? 1
                   : 0;  // Of either sign.
    }
    in_pieces<filters, block>(share.tasks, [&]<int Filters>(int first, Count<Filters>) {
      run_block<Filters>(io, reinterpret_cast<const float*>(share.packed) + packed_filter_start(g, 0, first), first,
                         live, count);
    });
  }

 private:
  template <int Filters>
  static void run_block(const Operands& io, const float* weights, int first, const int* live, int count) {
    // A narrow block keeps several sums for each filter, so that a multiply-add need not wait for the last.
    constexpr int row = in_whole_vectors(Filters);
    constexpr auto parts = static_cast<int>(larger(1, 4 * lanes / row));
    TileFor<parts, row, g.channels> tile{};
    const auto add = [&](Vector& sum, std::ptrdiff_t c, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      sum += io.in()[pixel.first_input + c * g.a[inner]] * FilterBlock<row>::read(weights + c * row, v);
    };
    int i = 0;
    for (; i + parts <= count; i += parts) {
      tile.for_each([&](Vector& sum, int part, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { add(sum, live[i + part], v); });
      if constexpr (is_long_product(g.channels))
        if (i % (parts * part_terms) == 0) tile.carry();
    }
    const auto& sums = tile.total().sums;

    const Epilogue<g, Filters> finish(io, {{0, 0, 0, 0, 0, first}});
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < row / lanes; ++v) {
      Vector sum = FilterBlock<Filters>::read(io.biases + first, v);
      CONSTSHAPE_DETAIL_UNROLL
      for (int part = 0; part < parts; ++part) {
        sum += sums[part][v];
        if (part + 1 < parts && i + part < count) add(sum, live[i + part], v);
      }
      finish(sum, 0, v);
    }
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
