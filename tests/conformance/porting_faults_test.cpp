// Small forms of the mistakes that are reported again and again when a trained network is ported.

#include <constshape/io.hpp>

#include "conformance/both_engines.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

using namespace constshape;
using conformance::check_both_engines;
using conformance::ramp;

namespace {

std::vector<float> ones(std::size_t count) { return ramp(count, 1, 0); }

template <class Net>
Weights<Net> weights_of_one() {
  Weights<Net> weights;
  for (float& value : weights.values()) value = 1;
  return weights;
}

/// The values of `value(row, column)`, row by row.
std::vector<float> grid(int rows, int columns, auto value) {
  std::vector<float> values(static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns));
  for (int i = 0; float& cell : values) {
    cell = static_cast<float>(value(i / columns, i % columns));
    ++i;
  }
  return values;
}

SavedTensor saved(std::vector<std::int64_t> shape, const std::vector<float>& values) {
  SavedTensor tensor{"F32", std::move(shape), {}};
  for (const float value : values)
    for (const unsigned shift : {0U, 8U, 16U, 24U})
      tensor.bytes.push_back(static_cast<std::byte>(std::bit_cast<std::uint32_t>(value) >> shift & 0xFFU));
  return tensor;
}

template <class Net>
Weights<Net> loaded(const SavedTensors& tensors, Source source) {
  Weights<Net> weights;
  const LoadStatus status = load_weights(weights, tensors, source);
  REQUIRE_MESSAGE(status.ok(), status.message());
  return weights;
}

bool mentions(const Fault& fault, const char* words) { return fault.message.view().find(words) != std::string::npos; }

template <class Policy, int Kernel, int Stride, int Pad = 0, int Dilation = 1>
constexpr Tensor max_of(Tensor x) {
  return max_pool(x, Policy{}, {.kernel = Kernel, .stride = Stride, .dilation = Dilation, .pad = Pad});
}

template <class Policy, int Kernel, int Stride, int Pad = 0>
constexpr Tensor average_of(Tensor x) {
  return avg_pool(x, Policy{},
                  {.kernel = Kernel, .stride = Stride, .pad = Pad, .count_include_pad = Policy::takes_pads});
}

template <int Times>
constexpr Tensor halved(Tensor x) {
  for (int i = 1; i <= Times; ++i) x = max_pool(Name{"pool"} + i, x, TfValid{}, {.kernel = 2, .stride = 2});
  return x;
}

constexpr Tensor pools_of_two_frameworks(Tensor x) {
  return add(max_of<TorchDown, 3, 2, 1>(x), max_of<CaffeUp, 3, 2, 1>(x));
}

constexpr Tensor dilated_same(Tensor x) {
  return conv("conv", x, TfSame{}, {.filters = 1, .kernel = 3, .dilation = 2, .bias = false});
}

constexpr Tensor transposed_same(Tensor x) {
  return conv_transpose("up", x, TfSame{}, {.filters = 1, .kernel = 4, .bias = false});
}

constexpr Tensor unet(Tensor x) {
  Tensor skips[4];
  for (Tensor& skip : skips) x = max_of<TfValid, 2, 2>(skip = x);
  for (int level = 3; level >= 0; --level) {
    x = resize_nearest(x, {.factor = 2, .coordinates = Coordinates::asymmetric, .rounding = Rounding::floor});
    x = concat(Name{"skip"} + level, {x, skips[level]}, Axis::C);
  }
  return x;
}

constexpr Tensor flatten_dense(Tensor x) { return dense("fc", flatten(x), {.units = 75, .bias = false}); }

template <int Filters, int Kernel, int Groups = 1>
constexpr Tensor convolved(Tensor x) {
  return conv("conv", x, TorchDown{}, {.filters = Filters, .kernel = Kernel, .groups = Groups, .bias = false});
}

constexpr Tensor flatten_conv(Tensor x) { return convolved<2, 1>(reshape(flatten(x), Nhwc<1, 1, 1, 75>{})); }

constexpr Tensor fixed_pool_head(Tensor x) {
  return reshape("view", average_of<TorchDown, 8, 8>(x), {Layout::nc, {-1, 256}});
}

template <Coordinates Mode>
constexpr Tensor to_four(Tensor x) {
  return resize_bilinear(x, {.size = 4, .coordinates = Mode});
}

template <int InverseEpsilon>
constexpr Tensor normalised(Tensor x) {
  return batch_norm("norm", x, {.epsilon = 1.0F / InverseEpsilon, .scale = false, .bias = false});
}
constexpr Tensor normalised_with_no_epsilon(Tensor x) { return batch_norm("norm", x, {}); }

constexpr Tensor product(Tensor a, Tensor b) { return mul(a, b); }
constexpr Tensor broadcast_product(Tensor a, Tensor b) {
  return mul(broadcast_to(a, Nhwc<1, 512, 81, 512>{}), broadcast_to(b, Nhwc<1, 512, 81, 512>{}));
}

template <int Filters>
constexpr Tensor volume_conv(Tensor x) {
  return conv("conv", x, TfSame{}, {.filters = Filters, .kernel = 3});
}

/// Its output of 32 channels takes 6.5e9 bytes.
template <class Volume>
void check_wide_volume() {
  if constexpr (sizeof(std::size_t) == 4)
    static_assert(fault<volume_conv<32>, Volume>.kind == FaultKind::overflow);
  else
    CHECK(Network<volume_conv<32>, Volume>::arena_bytes >= Volume::size / 4 * 32 * 4);
}

}  // namespace

TEST_CASE("1: VGG-16's five pools need an input of 32x32") {
  constexpr const Fault& refusal = fault<halved<5>, Nhwc<1, 32, 24, 3>>;
  CHECK(refusal.kind == FaultKind::window_too_large);
  CHECK(refusal.layer.view() == "pool5");
  CHECK(refusal.fact("axis") == "W");
  CHECK(refusal.fact("smallest_input") == "32x32");
  CHECK(valid<halved<5>, Nhwc<1, 32, 32, 3>>);
  CHECK_FALSE(valid<halved<5>, Nhwc<1, 31, 32, 3>>);
  CHECK_FALSE(valid<halved<5>, Nhwc<1, 32, 31, 3>>);
}

TEST_CASE("2: a dilated window just larger than its input is refused, not truncated to one output") {
  CHECK(fault<max_of<TorchDown, 3, 2, 0, 2>, Ncw<1, 1, 4>>.kind == FaultKind::window_too_large);
  CHECK(valid<max_of<TorchDown, 3, 2, 0, 2>, Ncw<1, 1, 5>>);
}

TEST_CASE("3: channels-first data declared as channels-last is refused at the second pool") {
  constexpr const Fault& refusal = fault<halved<2>, Nhwc<1, 3, 224, 224>>;
  CHECK(refusal.kind == FaultKind::window_too_large);
  CHECK(refusal.layer.view() == "pool2");
  CHECK(mentions(refusal, "looks channels-first"));
  CHECK(valid<halved<2>, Nchw<1, 3, 224, 224>>);
}

TEST_CASE("4: a pad of 1 and SAME give one size and different maxima") {
  check_both_engines<Network<max_of<TorchDown, 3, 2, 1>, Nchw<1, 1, 4, 4>>>(ramp(16, 0), {5, 7, 13, 15});
  check_both_engines<Network<max_of<TfSame, 3, 2>, Nhwc<1, 4, 4, 1>>>(ramp(16, 0), {10, 11, 14, 15});
}

TEST_CASE("5: the same pool gives 56 in PyTorch and 57 in Caffe") {
  using Map = Nchw<1, 64, 112, 112>;
  CHECK(Network<max_of<TorchDown, 3, 2, 1>, Map>::Output{} == Nchw<1, 64, 56, 56>{});
  CHECK(Network<max_of<CaffeUp, 3, 2, 1>, Map>::Output{} == Nchw<1, 64, 57, 57>{});
  CHECK(fault<pools_of_two_frameworks, Map>.kind == FaultKind::mismatched_extent);
  CHECK(mentions(fault<pools_of_two_frameworks, Map>, "gives 57x57 there"));
}

TEST_CASE("6: ceil mode drops a last window that starts in the pad") {
  using Net = Network<average_of<TorchUp, 4, 4, 2>, Nchw<1, 1, 9, 9>>;
  CHECK(Net::Output{} == Nchw<1, 1, 3, 3>{});
  const double covered[] = {2, 4, 3};
  check_both_engines<Net>(ones(81), grid(3, 3, [&](int h, int w) { return covered[h] * covered[w] / 16; }));
}

TEST_CASE("7: Caffe's average counts the pad, and TensorFlow's does not") {
  check_both_engines<Network<average_of<TfSame, 3, 1>, Nhwc<1, 35, 35, 1>>>(ones(1225), ones(1225));
  const auto covered = [](int i) { return i == 0 || i == 34 ? 2.0 : 3.0; };
  check_both_engines<Network<average_of<CaffeUp, 3, 1, 1>, Nchw<1, 1, 35, 35>>>(
      ones(1225), grid(35, 35, [&](int h, int w) { return covered(h) * covered(w) / 9; }));
}

TEST_CASE("8: padding never wins a max") {
  check_both_engines<Network<max_of<TorchDown, 3, 2, 1>, Nchw<1, 1, 4, 4>>>(ramp(16, -1, -1), {-1, -2, -5, -6});
}

TEST_CASE("9: tiny YOLO's last pool keeps 13x13 only when it is padded at the end") {
  check_both_engines<Network<max_of<TfSame, 2, 1>, Nhwc<1, 13, 13, 1>>>(
      ramp(169, 0), grid(13, 13, [](int h, int w) { return 13 * std::min(h + 1, 12) + std::min(w + 1, 12); }));
  CHECK(Network<max_of<CaffeUp, 2, 1>, Nchw<1, 1, 13, 13>>::Output{} == Nchw<1, 1, 12, 12>{});
}

TEST_CASE("10: SAME pads for the dilated kernel") {
  using Net = Network<dilated_same, Nchw<1, 1, 22, 27>>;
  CHECK(Net::Output{} == Nchw<1, 1, 22, 27>{});
  const auto taps = [](int i, int size) { return i < 2 || i >= size - 2 ? 2 : 3; };
  check_both_engines<Net>(ones(Net::Input::size), grid(22, 27, [&](int h, int w) { return taps(h, 22) * taps(w, 27); }),
                          weights_of_one<Net>());
}

TEST_CASE("11: a transposed SAME convolution crops as TensorFlow does") {
  using Net = Network<transposed_same, Nhwc<1, 4, 4, 3>>;
  check_both_engines<Net>(ones(48), {12, 18, 24, 18, 18, 27, 36, 27, 24, 36, 48, 36, 18, 27, 36, 27},
                          weights_of_one<Net>());
}

TEST_CASE("12: a U-Net on 358x358 is refused where 88 meets 89") {
  constexpr const Fault& refusal = fault<unet, Nhwc<1, 358, 358, 1>>;
  CHECK(refusal.kind == FaultKind::mismatched_extent);
  CHECK(refusal.layer.view() == "skip2");
  CHECK(mentions(refusal, "88x88"));
  CHECK(mentions(refusal, "89x89"));
  CHECK(mentions(refusal, "352x352 and 368x368"));
  CHECK(valid<unet, Nhwc<1, 352, 352, 1>>);
  CHECK(valid<unet, Nhwc<1, 368, 368, 1>>);
}

TEST_CASE("13: a dense layer after a flatten gives the same outputs in either layout") {
  // The kernel is the identity, so output 15h + 3w + c is the element that met that row. Each element holds that
  // number.
  const SavedTensors file = {{"fc/kernel", saved({75, 75}, grid(75, 75, [](int in, int out) { return in == out; }))}};
  using Last = Network<flatten_dense, Nhwc<1, 5, 5, 3>>;
  using First = Network<flatten_dense, Nchw<1, 3, 5, 5>>;
  check_both_engines<Last>(ramp(75, 0), ramp(75, 0), loaded<Last>(file, Source::keras));
  check_both_engines<First>(grid(3, 25, [](int c, int pixel) { return 3 * pixel + c; }), ramp(75, 0),
                            loaded<First>(file, Source::keras));
}

TEST_CASE("13: where the loader cannot follow the features of such a flatten, it refuses") {
  const SavedTensors file = {{"conv/kernel", saved({1, 1, 75, 2}, ones(150))}};
  Weights<Network<flatten_conv, Nhwc<1, 5, 5, 3>>> as_trained;
  CHECK(load_weights(as_trained, file, Source::keras).ok());
  Weights<Network<flatten_conv, Nchw<1, 3, 5, 5>>> in_the_other_layout;
  CHECK(load_weights(in_the_other_layout, file, Source::keras).message().find("to_layout") != std::string::npos);
}

TEST_CASE("14: filters must divide by groups") {
  constexpr const Fault& refusal = fault<convolved<512, 3, 1536>, Nchw<1, 1536, 8, 8>>;
  CHECK(refusal.kind == FaultKind::indivisible);
  CHECK(mentions(refusal, "filters"));
  CHECK(valid<convolved<1536, 3, 1536>, Nchw<1, 1536, 8, 8>>);
}

TEST_CASE("15: weights for another number of classes are an error with the name and both shapes") {
  Weights<Network<convolved<255, 1>, Nchw<1, 192, 13, 13>>> weights;
  const SavedTensors file = {{"conv.weight", saved({18, 192, 1, 1}, ones(3456))}};
  const LoadStatus status = load_weights(weights, file, Source::pytorch);
  CHECK_FALSE(status.ok());
  for (const char* words : {"conv.weight", "18x192x1x1", "255x192x1x1"})
    CHECK_MESSAGE(status.message().find(words) != std::string::npos, status.message());
}

TEST_CASE("16: -1 in a reshape may not change the batch") {
  constexpr const Fault& refusal = fault<fixed_pool_head, Nchw<1, 256, 64, 64>>;
  CHECK(refusal.kind == FaultKind::bad_reshape);
  CHECK(mentions(refusal, "from 1 to 64"));
  CHECK(Network<fixed_pool_head, Nchw<2, 256, 8, 8>>::Output{} == Nc<2, 256>{});
}

TEST_CASE("17: each coordinate mode of a bilinear resize gives its own values") {
  using Row = Ncw<1, 1, 2>;
  check_both_engines<Network<to_four<Coordinates::align_corners>, Row>>({64, 32}, {64, 53.3333F, 42.6667F, 32});
  check_both_engines<Network<to_four<Coordinates::half_pixel>, Row>>({64, 32}, {64, 56, 40, 32});
  check_both_engines<Network<to_four<Coordinates::asymmetric>, Row>>({64, 32}, {64, 48, 32, 32});
}

TEST_CASE("18: the loader permutes a kernel whose shape would fit several ways") {
  using Net = Network<convolved<128, 3>, Nhwc<1, 3, 3, 128>>;
  const auto weight = [](int tap, int in, int out) { return std::sin(1 + 0.37 * tap + 1.9 * in + 0.71 * out); };
  const SavedTensor hwio =
      saved({3, 3, 128, 128}, grid(9 * 128, 128, [&](int row, int out) { return weight(row / 128, row % 128, out); }));
  const SavedTensor oihw =
      saved({128, 128, 3, 3}, grid(128 * 128, 9, [&](int row, int tap) { return weight(tap, row % 128, row / 128); }));
  const std::vector<float> impulse = grid(9, 128, [](int tap, int in) { return tap == 1 && in == 5; });
  const std::vector<float> response = grid(1, 128, [&](int /*row*/, int out) { return weight(1, 5, out); });

  check_both_engines<Net>(impulse, response, loaded<Net>({{"conv/kernel", hwio}}, Source::keras));
  check_both_engines<Net>(impulse, response, loaded<Net>({{"conv.weight", oihw}}, Source::pytorch));
  Weights<Net> weights;
  CHECK_FALSE(load_weights(weights, SavedTensors{{"conv.weight", hwio}}, Source::pytorch).ok());
}

TEST_CASE("19: epsilon matters, and has no default") {
  const SavedTensors file = {{"norm.running_mean", saved({1}, {0})}, {"norm.running_var", saved({1}, {1e-4F})}};
  using AsKeras = Network<normalised<1'000>, Nc<1, 1>>;
  using AsTorch = Network<normalised<100'000>, Nc<1, 1>>;
  check_both_engines<AsKeras>({1}, {30.15F}, loaded<AsKeras>(file, Source::pytorch));
  check_both_engines<AsTorch>({1}, {95.35F}, loaded<AsTorch>(file, Source::pytorch));
  CHECK(fault<normalised_with_no_epsilon, Nc<1, 1>>.kind == FaultKind::missing_option);
}

TEST_CASE("20: nothing is broadcast unless it is asked for") {
  CHECK(fault<product, Shape<1, 1, 81, 512>, Shape<1, 512, 81, 1>>.kind == FaultKind::mismatched_extent);
  CHECK(fault<product, Nhwc<1, 1, 81, 512>, Nchw<1, 512, 81, 1>>.kind == FaultKind::mixed_layouts);
  CHECK(valid<broadcast_product, Nhwc<1, 1, 81, 512>, Nhwc<1, 512, 81, 1>>);
}

TEST_CASE("21: counts are checked 64-bit numbers, and what the target cannot address is refused") {
  using Volume = Ncdhw<1, 4, 240, 416, 512>;
  CHECK(Network<volume_conv<1>, Volume>::macs == 5'520'752'640);
  check_wide_volume<Volume>();
  CHECK(fault<volume_conv<1 << 30>, Ncdhw<1, 4, 240, 416, 512>>.kind == FaultKind::overflow);
}
