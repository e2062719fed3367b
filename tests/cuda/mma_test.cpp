// Every tile and block of the kernel for sm_80's tensor cores, in fp16 and in int8.

#include "cuda/layers.hpp"
#include "cuda/one_kernel.hpp"

#include <cstdint>

namespace {
namespace on_mma {

namespace kernels = cs::cuda::detail;

template <bool InFp16, int... Tiling, class G, int... Values>
kernels::KernelEntry entry(kernels::Fixed<G, Values...> geometry) {
  return kernels::entry_of<
      kernels::MmaGemm<decltype(kernels::with_halves<InFp16, InFp16, false>(geometry)), Tiling...>>();
}

/// The numbers are those of an MmaTiling.
template <class Net, bool InputsInFp16, int... Tiling>
void check() {
  if constexpr (test::has_mma) {
    constexpr kernels::MmaTiling t{Tiling...};
    INFO(t.rows, "x", t.columns, ", ", t.down, "x", t.across, " in ", t.slices, " and ", t.splits, ", ", t.pipelined);
    test::check_kernels<Net, InputsInFp16>({entry<InputsInFp16, Tiling...>(test::GeometryOf<Net>{})});
  }
}

template <auto Function, class... Shapes>
struct Layer {
  /// With its inputs in fp16 and in int8.
  template <int... Tiling>
  static void check() {
    on_mma::check<cs::Network<Function, Shapes...>, true, Tiling...>();
    on_mma::check<cs::Network<Function, cs::Of<std::int8_t, Shapes>...>, false, Tiling...>();
  }

  template <int... Tiling>
  static void check_with_floats_too() {
    check<Tiling...>();
    on_mma::check<cs::Network<Function, Shapes...>, false, Tiling...>();
  }
};

/// Each block with a tile, and each tile with a block. The smallest tiles go with the most slices.
template <class Subject, std::size_t... I>
void check_tiles_and_blocks(std::index_sequence<I...> /*blocks*/) {
  constexpr auto tiling = [](std::size_t index) {
    constexpr std::size_t tiles[] = {3, 11, 7, 10, 2, 6, 1, 1, 0, 4, 8, 5, 9, 3, 0, 1, 2, 4, 0, 2};
    static_assert(std::size(tiles) == sizeof...(I) && std::size(kernels::mma_tiles) == 12);
    const int(&tile)[2] = kernels::mma_tiles[tiles[index]];
    const int(&block)[4] = kernels::mma_blocks[index];
    return kernels::MmaTiling{tile[0], tile[1], block[0], block[1], block[2], 1, block[3] != 0 ? 3 : 1, block[3]};
  };
  (Subject::template check<tiling(I).rows, tiling(I).columns, tiling(I).down, tiling(I).across, tiling(I).slices, 1,
                           tiling(I).stages, tiling(I).pipelined>(),
   ...);
}

/// Inputs in float are never pipelined. Each tile has a block that is not, and each such block a tile.
template <class Net, std::size_t... I>
void check_tiles_with_floats(std::index_sequence<I...> /*tiles*/) {
  using kernels::mma_tiles;
  constexpr auto block = [](std::size_t tile, int member) {
    constexpr std::size_t blocks[] = {8, 7, 6, 0, 5, 1, 4, 3, 2, 1, 0, 0};
    static_assert(std::size(blocks) == sizeof...(I));
    return kernels::mma_blocks[blocks[tile]][member];
  };
  (check<Net, false, mma_tiles[I][0], mma_tiles[I][1], block(I, 0), block(I, 1), block(I, 2), 1, 1, 0>(), ...);
}

constexpr cs::Tensor with_residual(cs::Tensor x, cs::Tensor other) {
  return cs::relu(cs::add("sum", test::convolution<36, 3>(x), other));
}

TEST_CASE("mma: each tile and each block, with rows, columns and depth left over") {
  using Subject = Layer<test::convolution<36, 1>, cs::Nhwc<1, 7, 9, 112>>;
  check_tiles_and_blocks<Subject>(std::make_index_sequence<std::size(kernels::mma_blocks)>{});
  check_tiles_with_floats<cs::Network<test::convolution<36, 1>, cs::Nhwc<1, 7, 9, 112>>>(
      std::make_index_sequence<std::size(kernels::mma_tiles)>{});
}

TEST_CASE("mma: a residual, and more steps than stages") {
  using Subject = Layer<with_residual, cs::Nhwc<1, 3, 5, 128>, cs::Nhwc<1, 3, 5, 36>>;
  Subject::check_with_floats_too<8, 64, 2, 1, 1, 1, 4, 0>();
  Subject::check<16, 32, 1, 1, 4, 2, 2, 0>();  // Split by channels.
  Subject::check<8, 32, 2, 2, 1, 1, 4, 1>();
  Subject::check<16, 32, 1, 2, 2, 2, 3, 1>();
}

TEST_CASE("mma: a depth that is split by taps, whose last part may be empty") {
  Layer<test::convolution<20, 3, 2>, cs::Nhwc<2, 5, 7, 12>>::check_with_floats_too<16, 32, 2, 1, 2, 5, 1, 0>();
  Layer<test::convolution<20, 3, 2>, cs::Nhwc<2, 5, 7, 48>>::check<8, 32, 2, 1, 2, 5, 3, 1>();
}

TEST_CASE("mma: groups, channels first, and counts that allow no wide load or store") {
  Layer<test::convolution<14, 3, 1, 2, 2>, cs::Nchw<2, 10, 4, 5>>::check_with_floats_too<16, 64, 1, 2, 2, 1, 2, 0>();
}

TEST_CASE("mma: the phases of a transposed convolution") {
  using Subject = Layer<test::transposed<8, 3, 2, 1>, cs::Nhwc<2, 4, 3, 16>>;
  Subject::check<32, 32, 1, 1, 4, 1, 1, 0>();
  Subject::check<16, 32, 4, 1, 1, 1, 3, 1>();
}

}  // namespace on_mma
}  // namespace
