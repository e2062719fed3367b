// Every tile and block of the kernel for sm_80's tensor cores, in fp16 and in int8.

#include "cuda/layers.hpp"
#include "cuda/one_kernel.hpp"

#include <cstdint>

namespace {
namespace on_mma {

namespace kernels = cs::cuda::detail;

template <int... Tiling, class G, int... Values>
kernels::KernelEntry entry(kernels::Fixed<G, Values...> /*geometry*/) {
  return kernels::entry_of<kernels::MmaGemm<kernels::Fixed<G, Values...>, Tiling...>>();
}

/// The numbers are those of an MmaTiling.
template <class Net, int... Tiling>
void check() {
  if constexpr (kernels::all_have_mma) {
    constexpr kernels::MmaTiling t{Tiling...};
    INFO(t.rows, "x", t.columns, ", ", t.down, "x", t.across, " in ", t.slices, " and ", t.splits);
    test::check_kernels<Net>({entry<Tiling...>(cs::detail::KernelAt<typename Net::Declaration, 0>{})});
  }
}

template <auto Function, class... Shapes>
struct Layer {
  template <int... Tiling>
  static void check() {
    on_mma::check<cs::Network<Function, Shapes...>, Tiling...>();
    on_mma::check<cs::Network<Function, cs::Of<std::int8_t, Shapes>...>, Tiling...>();
  }
};

/// The smallest tiles go with the most slices, as shared memory demands.
template <class Subject, std::size_t... I>
void check_tiles_and_blocks(std::index_sequence<I...> /*tiles*/) {
  using kernels::mma_tiles;
  constexpr auto block = [](std::size_t tile, int member) {
    constexpr std::size_t last = std::size(kernels::mma_blocks) - 1;
    return kernels::mma_blocks[tile < last ? last - tile : 0][member];
  };
  (Subject::template check<mma_tiles[I][0], mma_tiles[I][1], block(I, 0), block(I, 1), block(I, 2), 1>(), ...);
}

constexpr cs::Tensor with_residual(cs::Tensor x, cs::Tensor other) {
  return cs::relu(cs::add("sum", test::convolution<36, 3>(x), other));
}

TEST_CASE("mma: each tile and each block, with rows, columns and depth left over") {
  using Subject = Layer<test::convolution<36, 1>, cs::Nhwc<1, 7, 9, 112>>;
  check_tiles_and_blocks<Subject>(std::make_index_sequence<std::size(kernels::mma_tiles)>{});
}

TEST_CASE("mma: a residual, and more steps than stages") {
  using Subject = Layer<with_residual, cs::Nhwc<1, 3, 5, 128>, cs::Nhwc<1, 3, 5, 36>>;
  Subject::check<8, 64, 2, 1, 1, 1>();
  Subject::check<16, 32, 1, 1, 4, 2>();  // Split by channels.
}

TEST_CASE("mma: a depth that is split by taps, whose last part may be empty") {
  Layer<test::convolution<20, 3, 2>, cs::Nhwc<2, 5, 7, 12>>::check<16, 32, 2, 1, 2, 5>();
}

TEST_CASE("mma: groups, channels first, and counts that allow no wide load or store") {
  Layer<test::convolution<14, 3, 1, 2, 2>, cs::Nchw<2, 10, 4, 5>>::check<16, 64, 1, 2, 2, 1>();
}

TEST_CASE("mma: the phases of a transposed convolution") {
  Layer<test::transposed<8, 3, 2, 1>, cs::Nhwc<2, 4, 3, 16>>::check<32, 32, 1, 1, 4, 1>();
}

}  // namespace on_mma
}  // namespace
