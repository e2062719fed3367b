// Products of two tensors and attention, on the kernels that the engine chooses and on every other tile.

#include "engine/products.hpp"

#include "cuda/one_kernel.hpp"

namespace {

namespace kernels = cs::cuda::detail;
using cs::Shape;

template <class Net>
using LastKernel =
    cs::detail::KernelAt<typename Net::Declaration, cs::detail::plan_of<typename Net::Declaration>.step_count - 1>;

template <class Net>
using ChosenKernel = decltype(kernels::choose_kernel<LastKernel<Net>, kernels::Settings<>>());

template <class Net, int Rows, int Columns, int Splits, bool ByWarps = false>
void check_product_tile() {
  INFO(Rows, "x", Columns, " in ", Splits);
  test::check_kernels<Net>({test::tiled_entry<false, Rows, Columns, Splits, ByWarps>(LastKernel<Net>{}),
                            test::tiled_entry<true, Rows, Columns, Splits, ByWarps>(LastKernel<Net>{})});
}

constexpr cs::Tensor by_rows(cs::Tensor a, cs::Tensor b) { return cs::einsum("bik,bjk->bij", a, b); }

/// The slices start between quads.
constexpr cs::Tensor off_quads(cs::Tensor a, cs::Tensor b) {
  return cs::matmul(cs::slice(a, {{cs::axis(1), 2, 10}}), cs::slice(b, {{cs::axis(1), 1, 9}}));
}

template <int Heads>
constexpr cs::Tensor causal_heads(cs::Tensor q, cs::Tensor k) {
  return cs::attention(q, k, k, {.heads = Heads, .causal = true, .past = 30});
}

template <int Queries, int Keys, class G, int... Values>
kernels::KernelEntry attention_entry(kernels::Fixed<G, Values...> /*geometry*/) {
  return kernels::entry_of<kernels::TiledAttention<kernels::Fixed<G, Values...>, Queries, Keys>>();
}

template <class Net, int... Tile>
void check_attention_tiles(std::integer_sequence<int, Tile...> /*tiles*/) {
  using kernels::attention_tiles;
  test::check_kernels<Net>(
      {attention_entry<attention_tiles[Tile].queries, attention_tiles[Tile].keys>(LastKernel<Net>{})...});
}

template <std::int64_t Width>
using OneHead = cs::Network<causal_heads<1>, Shape<3, Width>, Shape<33, Width>>;

}  // namespace

TEST_CASE("products of two tensors equal the reference") { test::products::check_products<test::OnDevice>(); }
TEST_CASE("attention equals the reference") { test::products::check_attention<test::OnDevice>(); }

TEST_CASE("only a thin product is left to the row teams") {
  using Thin = cs::Network<test::products::plain, Shape<4, 40>, Shape<40, 19>>;
  using Thick = cs::Network<test::products::plain, Shape<5, 40>, Shape<40, 19>>;
  CHECK(std::is_same_v<ChosenKernel<Thin>, kernels::RowTeams<LastKernel<Thin>, 8>>);
  CHECK(ChosenKernel<Thin>::spread == 8);  // Its second tensor is the larger, and is summed down its columns.
  CHECK(std::is_base_of_v<kernels::AwaitsInputs, ChosenKernel<Thick>>);
}

TEST_CASE("a product on the tiles of blocks and warps, in float and fp16") {
  using InQuads = cs::Network<test::products::plain, Shape<2, 37, 68>, Shape<2, 68, 72>>;
  static_assert(kernels::Matrices<LastKernel<InQuads>>::right_in_quads);
  check_product_tile<InQuads, 32, 64, 3>();
  check_product_tile<InQuads, 128, 16, 1>();
  using ByRows = cs::Network<by_rows, Shape<2, 21, 37>, Shape<2, 35, 37>>;
  static_assert(kernels::Matrices<LastKernel<ByRows>>::right_runs_along_depth);
  check_product_tile<ByRows, 64, 32, 1>();
  check_product_tile<ByRows, 16, 32, 2, true>();
  check_product_tile<cs::Network<off_quads, Shape<9, 12>, Shape<8, 12>>, 16, 16, 1, true>();
}

TEST_CASE("each tile of attention, with queries, keys and features left over") {
  using Net = cs::Network<causal_heads<2>, Shape<70, 2 * 36>, Shape<100, 2 * 36>>;
  check_attention_tiles<Net>(std::make_integer_sequence<int, std::size(kernels::attention_tiles)>{});
}

TEST_CASE("the widest head that fits in shared memory, and one that takes the plain formula") {
  static_assert(std::is_same_v<ChosenKernel<OneHead<372>>, kernels::TiledAttention<LastKernel<OneHead<372>>, 16, 16>>);
  static_assert(std::is_same_v<ChosenKernel<OneHead<373>>, kernels::Points<LastKernel<OneHead<373>>>>);
  test::check_against_reference<test::OnDevice, OneHead<372>>();
  test::check_against_reference<test::OnDevice, OneHead<373>>();
}
