// Every tile of the implicit GEMM and of the 1x1 kernel, on both cores, whether or not the engine would choose it.

#include "cuda/layers.hpp"
#include "cuda/support.hpp"

#include <initializer_list>

namespace {

namespace kernels = cs::cuda::detail;

/// The engine's own program, with one kernel for the network's one step.
std::vector<float> run_with(const kernels::KernelEntry& entry, const kernels::PlanView& plan,
                            std::span<const float> weights, std::span<const float> input, std::size_t outputs) {
  kernels::Program program(plan, &entry, weights, nullptr);
  std::vector<float> output(outputs);
  const std::span<const std::byte> tensors[] = {std::as_bytes(input), std::as_bytes(std::span(output))};
  test::run_on_copies(tensors, 1, [&](void* const* at) {
    const kernels::Binding bindings[] = {{at[0], tensors[0].size(), true}, {at[1], tensors[1].size(), true}};
    return program.run(bindings);
  });
  return output;
}

/// Rounds to 8 bits, so that fp16 holds each value exactly and the tensor cores can be held to float's tolerance.
void coarsen(std::span<float> values) {
  for (float& value : values) value = std::round(value * 128) / 128;
}

template <class Net>
void check_entries(std::initializer_list<kernels::KernelEntry> entries) {
  auto weights = test::random_weights<Net>();
  auto input = test::random_tensor<typename Net::Input>(1);
  coarsen(weights.values());
  coarsen(input.values);
  test::Heap<typename Net::Output> expected;
  cs::reference::Engine<Net>(weights).run(input, expected);
  for (const kernels::KernelEntry& entry : entries) {
    INFO("kernel ", &entry - entries.begin());
    test::check_close(run_with(entry, cs::detail::plan_of<typename Net::Declaration>, weights.values(), input.values,
                               expected.size()),
                      expected.values);
  }
}

template <bool Half, int Rows, int Columns, int Splits, bool ByWarps, class G, int... Values>
kernels::KernelEntry tiled_entry(kernels::Fixed<G, Values...> /*geometry*/) {
  using K = kernels::Fixed<G, Values...>;
  return kernels::entry_of<decltype(kernels::tiled_kernel<K, Half, Rows, Columns, Splits, ByWarps>())>();
}

template <class Net, int Rows, int Columns, int Splits, bool ByWarps = false>
void check_tile() {
  INFO(Rows, "x", Columns, " in ", Splits);
  const cs::detail::KernelAt<typename Net::Declaration, 0> geometry;
  check_entries<Net>({tiled_entry<false, Rows, Columns, Splits, ByWarps>(geometry),
                      tiled_entry<true, Rows, Columns, Splits, ByWarps>(geometry)});
}

template <class Net, int... Tile>
void check_block_tiles(std::integer_sequence<int, Tile...> /*tiles*/) {
  (check_tile<Net, kernels::block_tiles[Tile].rows, kernels::block_tiles[Tile].columns, 1>(), ...);
}

/// With as many slices as the engine may choose, which must fit in shared memory.
template <class Net, int... Tile>
void check_warp_tiles(std::integer_sequence<int, Tile...> /*tiles*/) {
  using kernels::warp_tiles;
  (check_tile<Net, warp_tiles[Tile].rows, warp_tiles[Tile].columns, kernels::most_splits({}, {}, warp_tiles[Tile]),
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
