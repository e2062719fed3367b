// Every tile of Gemm and of WarpGemm, on both cores, whether or not the engine would choose it.

#include "cuda/layers.hpp"
#include "cuda/one_kernel.hpp"

namespace {

namespace kernels = cs::cuda::detail;

template <class Net, int Rows, int Columns, int Splits, bool ByWarps = false>
void check_tile() {
  INFO(Rows, "x", Columns, " in ", Splits);
  const cs::detail::KernelAt<typename Net::Declaration, 0> geometry;
  test::check_kernels<Net>({test::tiled_entry<false, Rows, Columns, Splits, ByWarps>(geometry)});
  if constexpr (kernels::Tiling{Rows, Columns, Splits, ByWarps}.suits_wmma())
    test::check_kernels<Net>({test::tiled_entry<true, Rows, Columns, Splits, ByWarps>(geometry)});
}

template <class Net, int... Tile>
void check_block_tiles(std::integer_sequence<int, Tile...> /*tiles*/) {
  (check_tile<Net, kernels::block_tiles[Tile].rows, kernels::block_tiles[Tile].columns, 1>(), ...);
}

/// With as many slices as the engine may choose, which must fit in shared memory.
template <class Net, int... Tile>
void check_warp_tiles(std::integer_sequence<int, Tile...> /*tiles*/) {
  using kernels::warp_tiles;
  (check_tile<Net, warp_tiles[Tile].rows, warp_tiles[Tile].columns, kernels::most_splits({}, 1, warp_tiles[Tile]),
              true>(),
   ...);
}

constexpr bool by_warps = true;

}  // namespace

TEST_CASE("each tile of a block, with rows, columns and depth left over") {
  using Net = cs::Network<test::convolution<68, 3>, cs::Nhwc<1, 13, 11, 8>>;
  check_block_tiles<Net>(std::make_integer_sequence<int, std::size(kernels::block_tiles)>{});
}

TEST_CASE("a split depth, whose last part may be empty") {
  check_tile<cs::Network<test::convolution<20, 3, 2>, cs::Nhwc<2, 9, 7, 12>>, 32, 64, 3>();
}

TEST_CASE("groups, channels first, and counts that allow no wide load or store") {
  check_tile<cs::Network<test::convolution<14, 3, 1, 2, 2>, cs::Nchw<2, 10, 6, 5>>, 64, 32, 2>();
}

TEST_CASE("each tile of a warp, with rows, columns and depth left over") {
  using Net = cs::Network<test::convolution<36, 1>, cs::Nhwc<1, 5, 7, 268>>;
  check_warp_tiles<Net>(std::make_integer_sequence<int, std::size(kernels::warp_tiles)>{});
}

TEST_CASE("a block of several warp tiles, some of them spare") {
  check_tile<cs::Network<test::convolution<40, 1, 2>, cs::Nhwc<1, 5, 7, 72>>, 16, 16, 1, by_warps>();
  check_tile<cs::Network<test::convolution<15, 1, 1, 3>, cs::Nchw<1, 111, 3, 7>>, 32, 16, 2, by_warps>();
}

TEST_CASE("the phases of a transposed convolution") {
  // The phases have unequal numbers of taps, and the first and last cells are cropped.
  check_tile<cs::Network<test::transposed<8, 3, 2, 1>, cs::Nhwc<2, 4, 5, 12>>, 64, 32, 2>();
  // A pad of more than a cell, groups, and quads that span two phases.
  check_tile<cs::Network<test::transposed<6, 5, 3, 4, 2>, cs::Ncdhw<1, 4, 3, 3, 4>>, 32, 64, 1>();
}
