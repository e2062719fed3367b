// Layers chosen to reach each path of the float kernels other than the direct convolution.

#include <algorithm>
#include <limits>

#include "kernel_check.hpp"

namespace {

template <int Kernel, int Stride, int Dilation>
constexpr cs::Tensor depthwise(cs::Tensor x) {
  return cs::depthwise_conv("dw", x, cs::TfSame{}, {.kernel = Kernel, .stride = Stride, .dilation = Dilation});
}

constexpr cs::Tensor depthwise_with_shortcut(cs::Tensor x, cs::Tensor y) {
  return cs::relu6(cs::add(depthwise<3, 1, 1>(x), y));
}

template <int Units>
constexpr cs::Tensor dense_after_relu(cs::Tensor x) {
  return cs::dense("dense", cs::relu(x), {.units = Units});
}

/// Its first tap along each axis is on padding.
template <int Filters>
constexpr cs::Tensor to_one_pixel(cs::Tensor x) {
  return cs::tanh(cs::conv("conv", x, cs::TorchDown{}, {.filters = Filters, .kernel = 3, .stride = 2, .pad = 1}));
}

constexpr cs::Tensor probabilities(cs::Tensor x) { return cs::softmax(x, cs::Axis::C); }

template <class Input, class... Options>
void check_transposed() {
  test::check_kernel<test::layer<cs::detail::ConvTransposeRule<cs::TorchDown>, Options...>, Input>("transposed");
}

}  // namespace

TEST_CASE("depthwise convolutions, with channels that fill no whole vector") {
  test::check_kernel<depthwise<3, 2, 1>, cs::Nhwc<2, 5, 59, 19>>("depthwise");
  test::check_kernel<depthwise<5, 1, 9>, cs::Nwc<1, 70, 6>>("depthwise");
}

TEST_CASE("a depthwise convolution adds a residual in place only once") {
  test::check_kernel<depthwise_with_shortcut, cs::Nhwc<1, 3, 9, 16>, cs::Nhwc<1, 3, 9, 16>>("depthwise");
  test::check_kernel<depthwise_with_shortcut, cs::Nhwc<1, 3, 9, 19>, cs::Nhwc<1, 3, 9, 19>>("formula");
}

TEST_CASE("a max pool whose last windows are empty") {
  constexpr auto pool = [](cs::Tensor x) { return cs::max_pool("pool", x, cs::CaffeUp{}, {.kernel = 1, .stride = 2}); };
  test::check_kernel<pool, cs::Nhwc<1, 4, 40, 17>>("max pool");
}

TEST_CASE("dense layers on one row, about half of which is 0") {
  test::check_kernel<dense_after_relu<3>, cs::Nc<1, 70>>("matrix-vector");
  test::check_kernel<dense_after_relu<275>, cs::Nc<1, 21>>("matrix-vector");
}

TEST_CASE("layers with one output pixel, whose taps on the input lie in one run or do not") {
  test::check_kernel<dense_after_relu<3>, cs::Nc<1, 38>>("small matrix");
  test::check_kernel<to_one_pixel<19>, cs::Nwc<1, 2, 3>>("small matrix");
  test::check_kernel<to_one_pixel<40>, cs::Nwc<1, 2, 35>>("matrix-vector");
  test::check_kernel<to_one_pixel<5>, cs::Nhwc<1, 2, 2, 3>>("direct");
}

TEST_CASE("a dense layer on one row skips no 0 whose weight is infinite") {
  using Net = cs::Network<test::layer<cs::detail::DenseRule, cs::Units<1>>, cs::Nc<1, 70>>;
  static_assert(test::last_kernel<Net> == "matrix-vector");
  cs::Weights<Net> weights;
  weights.values()[1] = std::numeric_limits<float>::infinity();
  cs::cpu::Engine<Net> engine(weights);
  for (const float zero : {0.0F, -0.0F}) {
    std::ranges::fill(engine.input(), zero);
    engine.run();
    CHECK(std::isnan(engine.output()[0]));
  }
}

TEST_CASE("softmax along rows that are shorter and longer than a vector") {
  test::check_kernel<probabilities, cs::Nc<3, 3>>("softmax");
  test::check_kernel<probabilities, cs::Nc<2, 9001>>("softmax");
}

TEST_CASE("softmax keeps NaN, and gives 0 for minus infinity") {
  cs::Buffer<float, cs::Nc<2, 3>> x;
  x(0, 1) = -std::numeric_limits<float>::infinity();
  x(1, 2) = std::numeric_limits<float>::quiet_NaN();
  cs::cpu::apply<probabilities>(x, x);
  const float expected[] = {0.5F, 0, 0.5F, NAN, NAN, NAN};
  test::check_close({x.begin(), x.end()}, expected, 1e-6);
}

TEST_CASE("layer and RMS norms along rows that are shorter and longer than a vector") {
  constexpr auto norm = [](cs::Tensor x) { return cs::layer_norm("norm", x + 100, cs::Axis::C, {.epsilon = 1e-5F}); };
  constexpr auto rms = [](cs::Tensor x) { return cs::rms_norm("norm", x, cs::Axis::C, {.epsilon = 1e-5F}); };
  test::check_kernel<norm, cs::Nwc<2, 3, 37>>("layer norm");
  test::check_kernel<rms, cs::Nc<5, 3>>("layer norm");
  test::check_kernel<rms, cs::Nc<2, 9001>>("layer norm");
}

TEST_CASE("GELU keeps huge values, and gives 0 for their negatives") {
  cs::Buffer<float, cs::Shape<32>> x;
  std::vector<float> expected;
  for (int i = 0; i < 32; ++i) {
    x[i] = std::ldexp(i % 2 == 0 ? 1.0F : -1.0F, 3 + 4 * i);
    expected.push_back(std::max(x[i], 0.0F));
  }
  cs::cpu::apply<[](cs::Tensor t) { return cs::gelu(t); }>(x, x);
  test::check_close({x.begin(), x.end()}, expected, 1e-7);
}

TEST_CASE("GELU and SiLU keep infinity and NaN") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float values[] = {infinity, std::nanf(""), -std::nanf(""), -infinity};
  cs::Buffer<float, cs::Shape<32>> x;
  for (int i = 0; i < 32; ++i) x[i] = values[i % 4];
  cs::Buffer<float, cs::Shape<32>> gelu;
  cs::Buffer<float, cs::Shape<32>> silu;
  cs::cpu::apply<[](cs::Tensor t) { return cs::gelu(t); }>(x, gelu);
  cs::cpu::apply<[](cs::Tensor t) { return cs::silu(t); }>(x, silu);
  for (int i = 0; i < 32; i += 4) {
    CHECK((gelu[i] == infinity && std::isnan(gelu[i + 1]) && std::isnan(gelu[i + 2]) && std::isnan(gelu[i + 3])));
    CHECK((silu[i] == infinity && std::isnan(silu[i + 1]) && std::isnan(silu[i + 2])));
  }
}

TEST_CASE("transposed convolutions") {
  using cs::Filters, cs::Kernel, cs::Stride, cs::Dilation, cs::Pad, cs::Groups;
  check_transposed<cs::Nhwc<2, 3, 23, 5>, Filters<21>, Kernel<4>, Stride<2>, Pad<1>>();
  check_transposed<cs::Ncw<1, 6, 31>, Filters<6>, Kernel<3>, Stride<4>, Dilation<3>, Groups<2>>();
}

TEST_CASE("a formula is cut into tasks along its only loop") {
  test::check_kernel<[](cs::Tensor x) { return cs::sigmoid(x); }, cs::Nc<1, 9001>>("formula");
}
