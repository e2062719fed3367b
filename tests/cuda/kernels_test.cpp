// Each dedicated kernel against the reference. Every check also states which kernel the engine must choose.

#include "cuda/layers.hpp"
#include "cuda/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

namespace kernels = cs::cuda::detail;
using cs::Axis;
using cs::Nc;
using cs::Nchw;
using cs::Nhwc;
using test::convolution;
using SmallGpu = cs::cuda::Multiprocessors<1>;

template <class Net, int Step = 0>
using Geometry = test::GeometryOf<Net, Step>;

template <class K, int Splits>
using MatrixVector = kernels::MatrixVector<K, kernels::vector_warps, Splits>;

template <template <class> class Kernel, auto Function, class Input, int Step = 0>
void check_on() {
  using Net = cs::Network<Function, Input>;
  static_assert(std::is_same_v<test::KernelOf<Net, Step>, Kernel<Geometry<Net, Step>>>);
  test::check_against_reference<test::OnDevice, Net>();
}

/// For a kernel that has a number: its splits, its rows or the length of its strips.
template <template <class, int> class Kernel, int Number, auto Function, class Input, int Step = 0, class... Options>
void check_on() {
  using Net = cs::Network<Function, Input>;
  static_assert(std::is_same_v<test::KernelOf<Net, Step, Options...>, Kernel<Geometry<Net, Step>, Number>>);
  test::check_against_reference<test::OnDevice, Net, Options...>();
}

template <int Size, int Spread, auto Function, class Input>
void check_on_teams() {
  using Net = cs::Network<Function, Input>;
  static_assert(std::is_same_v<typename test::KernelOf<Net, 0>::Members, kernels::Team<Size, Spread>>);
  test::check_against_reference<test::OnDevice, Net>();
}

/// Puts a NaN, then an infinity, among ordinary inputs. The outputs that they reach must be the reference's.
template <auto Function, class Input, class... Options>
void check_outliers() {
  using Net = cs::Network<Function, Input>;
  const auto weights = test::random_weights<Net>();
  test::OnDevice<Net, Options...> engine(weights);
  for (const float outlier : {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity()}) {
    auto input = test::random_tensor<Input>(1);
    input.values[input.size() / 2] = outlier;
    test::Heap<typename Net::Output> expected;
    test::Heap<typename Net::Output> got;
    cs::reference::Engine<Net>(weights).run(input, expected);
    const auto finite = std::ranges::count_if(expected, [](float value) { return std::isfinite(value); });
    REQUIRE((finite > 0 && finite < std::ssize(expected)));
    engine.run(input, got);
    test::check_close(got.values, expected.values, (std::is_same_v<Options, cs::cuda::Fp16> || ...) ? 1e-2 : 1e-4);
  }
}

template <class Kernel>
constexpr bool is_warp_gemm = false;

template <class K, class Core, int Slices>
constexpr bool is_warp_gemm<kernels::WarpGemm<K, Core, Slices>> = true;

/// A decoder's step, whose skip connection is the residual of its transposed convolution.
constexpr cs::Tensor upsampled(cs::Tensor skip, cs::Tensor x) {
  return cs::relu(cs::add(test::transposed<8, 2, 2>(x), skip));
}

constexpr cs::Tensor softmax(cs::Tensor x) { return cs::softmax(x, Axis::C); }
constexpr cs::Tensor argmax(cs::Tensor x) { return cs::argmax(x, Axis::C); }
constexpr cs::Tensor global_mean(cs::Tensor x) { return cs::global_avg_pool(x); }
constexpr cs::Tensor global_max(cs::Tensor x) { return cs::global_max_pool(x); }
constexpr cs::Tensor adaptive_mean(cs::Tensor x) { return cs::adaptive_avg_pool(x, {.size = 1}); }
constexpr cs::Tensor mean_of_7x7(cs::Tensor x) { return cs::avg_pool(x, cs::TfValid{}, {.kernel = 7, .stride = 7}); }
constexpr cs::Tensor layer_norm(cs::Tensor x) { return cs::layer_norm("norm", x, {Axis::C}, {.epsilon = 1e-5F}); }

template <int Kernel>
constexpr cs::Tensor pooled(cs::Tensor x) {
  return cs::max_pool(x, cs::TfSame{}, {.kernel = Kernel, .stride = 2});
}

template <class Policy>
constexpr cs::Tensor averaged(cs::Tensor x) {
  return cs::avg_pool(x, Policy{}, {.kernel = 3, .stride = 2, .pad = std::is_same_v<Policy, cs::CaffeUp> ? 1 : 0});
}

constexpr cs::Tensor dilated_max(cs::Tensor x) {
  return cs::max_pool(x, cs::TorchUp{}, {.kernel = 2, .stride = 1, .dilation = 2, .pad = 1});
}

}  // namespace

TEST_CASE("first layers, whose few channels allow no wide load") {
  test::check_against_reference<test::OnDevice, cs::Network<convolution<36, 7, 2>, Nchw<1, 3, 19, 35>>>();
  test::check_against_reference<test::OnDevice, cs::Network<convolution<10, 3, 1, 1, 2>, Nhwc<2, 9, 18, 3>>>();
}

TEST_CASE("depthwise strips") {
  check_on<kernels::DepthwiseStrips, 2, convolution<8, 5, 2, 8>, Nhwc<2, 7, 9, 8>>();
  check_on<kernels::DepthwiseStrips, 4, test::residual<3, 32>, Nhwc<1, 11, 11, 32>, 1, SmallGpu>();
}

TEST_CASE("narrow groups") { check_on<kernels::ThreadTiles, 1, convolution<12, 3, 1, 3>, Nhwc<1, 7, 7, 6>>(); }

TEST_CASE("products with a few rows") {
  check_on<MatrixVector, 1, test::dense<70>, Nc<3, 45>>();
  check_on<MatrixVector, 2, test::dense<12>, Nc<1, 2100>>();
  check_on<MatrixVector, 1, test::residual<3, 2>, Nhwc<1, 2, 2, 16>, 1>();
}

TEST_CASE("the engine splits a deep product that has few tiles, and fuses its residual after the split") {
  using Net = cs::Network<test::residual<5>, Nhwc<1, 2, 3, 96>>;
  static_assert(test::KernelOf<Net, 1, cs::cuda::Multiprocessors<132>>::Sums::split);
  test::check_against_reference<test::OnDevice, Net, cs::cuda::Multiprocessors<132>>();
}

TEST_CASE("a 1x1 convolution with few pixels takes one launch, and may overwrite its residual") {
  using Net = cs::Network<test::residual<1>, Nhwc<1, 3, 7, 100>>;
  static_assert(is_warp_gemm<test::KernelOf<Net, 1>> && test::KernelOf<Net, 1>::team > kernels::warp_size);
  test::check_against_reference<test::OnDevice, Net>();
}

TEST_CASE("a transposed convolution takes the kernel that suits its phases") {
  using Net = cs::Network<upsampled, Nhwc<1, 6, 10, 8>, Nhwc<1, 3, 5, 12>>;
  static_assert(is_warp_gemm<test::KernelOf<Net, 0>>);
  test::check_against_reference<test::OnDevice, Net>();
  check_on<kernels::ThreadTiles, 1, test::transposed<3, 4, 2, 1, 3>, Nchw<1, 3, 4, 5>>();
  check_on<MatrixVector, 1, test::transposed<5, 2, 1, 1, 1, 2>, cs::Nwc<1, 3, 6>>();
  check_on<kernels::Points, test::transposed<4, 2, 3>, Nhwc<1, 3, 3, 4>>();  // Some phases have no tap.
}

TEST_CASE("a NaN or an infinity stays within its windows in a transposed convolution") {
  using test::transposed;
  check_outliers<transposed<8, 3, 2, 1>, Nhwc<1, 5, 5, 4>>();
  check_outliers<transposed<8, 3, 2, 1>, Nhwc<1, 5, 5, 4>, cs::cuda::Fp16>();
  check_outliers<transposed<8, 3, 2, 1>, Nhwc<1, 5, 5, 4>, cs::cuda::Fp16, kernels::WithoutMma>();
  check_outliers<transposed<6, 5, 3, 4, 2>, cs::Ncdhw<1, 2, 3, 3, 3>>();  // Narrow groups.
  check_outliers<transposed<5, 3, 2>, cs::Nwc<1, 3, 7>>();                // A matrix-vector product.
  check_outliers<transposed<8, 4, 2, 1>, Nhwc<1, 5, 5, 4>>();
}

TEST_CASE("a NaN or an infinity stays within its windows where tiles are padded") {
  check_outliers<convolution<5, 3>, Nhwc<1, 5, 5, 7>>();
  check_outliers<convolution<5, 1>, Nhwc<1, 5, 5, 7>, cs::cuda::Fp16>();
  check_outliers<convolution<5, 1>, Nhwc<1, 5, 5, 7>, cs::cuda::Fp16, kernels::WithoutMma>();
  check_outliers<convolution<5, 3, 2>, Nhwc<1, 9, 9, 3>>();
  check_outliers<convolution<4, 3, 1, 4>, Nhwc<1, 5, 5, 4>>();
  check_outliers<test::dense<5>, Nc<3, 7>>();
}

TEST_CASE("long sums stay accurate") {
  // Every input is 0.7 and every weight 1, so the roundings of a running sum all go one way.
  constexpr int terms = 1 << 16;
  using Net = cs::Network<convolution<2, 1, 1, 2>, cs::Nwc<1, 1, 2 * terms>>;
  auto weights = test::random_weights<Net>();
  std::ranges::fill(weights.values(), 1.0F);
  test::Heap<Net::Input> input;
  std::ranges::fill(input.values, 0.7F);
  test::Heap<Net::Output> got;
  test::require_ok(cs::cuda::Engine<Net>(weights).run(input, got));
  test::check_close(got.values, std::vector<float>(2, 0.7F * terms + 1));

  // These would take the emulator minutes.
  using Vector = test::KernelOf<cs::Network<test::dense<1024>, Nc<1, 1 << 20>>, 0>;
  using Tiled = test::KernelOf<cs::Network<test::dense<64>, Nc<512, 1 << 20>>, 0>;
  CHECK(int{Vector::turns} <= 4608);
  CHECK(int{Tiled::tiling.splits} >= (1 << 20) / 4608);
}

TEST_CASE("rows in part of a warp, in a warp and in a block") {
  check_on_teams<8, 1, softmax, Nc<35, 10>>();
  check_on_teams<32, 1, layer_norm, Nc<9, 70>>();
  check_on_teams<128, 1, softmax, Nc<3, 1000>>();
  check_on_teams<8, 8, global_mean, Nhwc<1, 7, 7, 43>>();
  check_on_teams<256, 1, global_max, Nchw<1, 2, 40, 40>>();
}

TEST_CASE("an average pool of the whole image is shared by a team") {
  check_on_teams<8, 8, adaptive_mean, Nhwc<2, 7, 6, 43>>();
  check_on_teams<32, 1, mean_of_7x7, Nchw<1, 3, 7, 7>>();
  check_on<kernels::Points, mean_of_7x7, Nchw<1, 3, 8, 7>>();  // Its one window leaves a row out.
}

TEST_CASE("argmax gives the first of equal values, whichever threads hold them") {
  using Net = cs::Network<argmax, Nc<3, 300>>;
  static_assert(test::KernelOf<Net, 0>::Members::size > kernels::warp_size);
  cs::Buffer<float, Net::Input> input;
  input(0, 299) = input(0, 130) = input(0, 61) = 1;
  for (int i = 0; i < 300; ++i) input(1, i) = -std::numeric_limits<float>::infinity();
  input(2, 299) = 1;
  test::Heap<Net::Output> output;
  test::OnDevice<Net>(cs::Weights<Net>()).run(input, output);
  CHECK(output.values == std::vector<std::int32_t>{61, 0, 299});
}

TEST_CASE("small pools, with windows that hang over the edges") {
  check_on<kernels::SmallPool, pooled<3>, Nhwc<2, 9, 8, 8>>();
  check_on<kernels::SmallPool, averaged<cs::TfSame>, Nhwc<1, 5, 6, 4>>();
  check_on<kernels::SmallPool, averaged<cs::CaffeUp>, Nhwc<1, 5, 6, 4>>();
  check_on<kernels::SmallPool, dilated_max, cs::Ndhwc<1, 4, 5, 6, 4>>();
  check_outliers<dilated_max, cs::Ndhwc<1, 4, 5, 6, 4>>();
}

TEST_CASE("formulas take four lanes where every access is aligned") {
  using Wide = cs::Network<pooled<6>, Nhwc<1, 9, 9, 8>>;
  static_assert(test::KernelOf<Wide, 0>::lanes == 4);
  static_assert(test::KernelOf<cs::Network<pooled<3>, Nhwc<1, 9, 9, 6>>, 0>::lanes == 1);
  test::check_against_reference<test::OnDevice, Wide>();
}
