// Layers that share a launch or need none. Every check also states how many launches there must be.

#include "cuda/layers.hpp"
#include "cuda/support.hpp"
#include "engine/indexing.hpp"

#include <cstdint>

namespace {
namespace fusion {

using cs::Axis;
using cs::Nhwc;
using cs::cuda::Fp16;
using cs::cuda::LayerByLayer;
constexpr cs::TfSame same;

/// In float, fp16 and int8.
template <int Launches, auto Function, class Shape, class... Options>
void check() {
  using Net = cs::Network<Function, Shape>;
  using Int8 = cs::Network<Function, cs::Of<std::int8_t, Shape>>;
  static_assert(test::launches<Net, Options...> == Launches && test::launches<Net, Fp16, Options...> == Launches &&
                test::launches<Int8, Options...> == Launches);
  test::check_against_reference<test::Fused, Net, Options...>();
  test::check_in_fp16<test::Fused, Net, Options...>();
  test::check_against_reference<test::Fused, Int8, Options...>(0);
}

template <int Launches, auto Function, class Shape>
void check_in_float() {
  using Net = cs::Network<Function, Shape>;
  static_assert(test::launches<Net, LayerByLayer> == Launches);
  test::check_against_reference<test::OnDevice, Net>();
}

constexpr cs::Tensor unit(const cs::Name& name, cs::Tensor x, std::int64_t filters, int kernel = 1) {
  return cs::relu(cs::conv(name, x, same, {.filters = filters, .kernel = kernel}));
}

/// Giving one tensor twice keeps a small network from becoming one kernel.
template <auto Function>
constexpr auto in_pairs(cs::Tensor x) {
  const cs::Tensor y = Function(x);
  return cs::outputs(y, y);
}

template <int Filters, int Kernel, int Window, int Stride>
constexpr cs::Tensor expanded(cs::Tensor x) {
  return cs::relu6(
      cs::depthwise_conv("depthwise", unit("expand", x, Filters, Kernel), same, {.kernel = Window, .stride = Stride}));
}

/// The depthwise layer's residual is the convolution's input.
constexpr cs::Tensor expanded_with_residual(cs::Tensor x) {
  return cs::add("sum", cs::depthwise_conv("depthwise", unit("expand", x, 32), same, {.kernel = 3}), x);
}

constexpr cs::Tensor read_twice(cs::Tensor x) {
  x = unit("expand", x, 32);
  return cs::add("sum", cs::depthwise_conv("depthwise", x, same, {.kernel = 3}), x);
}

constexpr cs::Tensor added_last(cs::Tensor x) {
  x = cs::add("first", x, unit("a", x, 8, 3));
  return cs::add("second", cs::silu("gate", cs::depthwise_conv("b", x, same, {.kernel = 3})), x);
}

/// YOLOv8's block: both halves of one tensor, and what is made from the second, are joined.
constexpr cs::Tensor split_and_joined(cs::Tensor x) {
  const auto halves = cs::split<2>("split", unit("in", x, 32), Axis::C);
  const cs::Tensor pooled = cs::max_pool(halves[1], same, {.kernel = 3, .stride = 1});
  return unit("out", cs::concat({halves[0], halves[1], pooled}, Axis::C), 8, 3);
}

/// DenseNet's: each concat is a part of the next.
constexpr cs::Tensor densely_joined(cs::Tensor x) {
  x = unit("in", x, 8);
  for (int i = 0; i < 2; ++i) x = cs::concat({x, unit(cs::Name{"grow"} + i, x, 8, 3)}, Axis::C);
  return unit("out", x, 4);
}

/// The ReLU is the crop's last reader, and must not write over the tensor that the crop lies in.
constexpr cs::Tensor cropped(cs::Tensor x) {
  x = cs::conv("in", x, same, {.filters = 8, .kernel = 1});
  const cs::Tensor top = cs::relu(cs::slice(x, {{Axis::H, 1, 3}, {Axis::C, 4, 8}}));
  return cs::add(cs::reduce_mean(top, {Axis::H, Axis::C}), cs::reduce_mean(x, {Axis::H, Axis::C}));
}

/// A part that is there twice, one that is the input, and two that no wide load could start at.
constexpr cs::Tensor copied_parts(cs::Tensor x) {
  const cs::Tensor twice = unit("twice", x, 4);
  return unit("out", cs::concat({twice, twice, x, unit("odd", x, 3), unit("late", x, 5)}, Axis::C), 4);
}

constexpr cs::Tensor looked_up(cs::Tensor ids) {
  return cs::dense("dense", cs::embedding("words", ids, {.entries = 9, .features = 4}), {.units = 3});
}

TEST_CASE("a convolution and the depthwise one after it share a launch") {
  check<1, in_pairs<expanded<40, 1, 3, 1>>, Nhwc<2, 9, 14, 16>>();
  check<1, in_pairs<expanded<16, 3, 5, 2>>, cs::Nchw<1, 3, 13, 11>, cs::cuda::Multiprocessors<4>>();
  check<1, in_pairs<expanded_with_residual>, Nhwc<1, 5, 6, 32>, cs::cuda::detail::WithoutMma>();
  static_assert(test::launches<cs::Network<in_pairs<read_twice>, Nhwc<1, 5, 6, 8>>> == 2);
}

TEST_CASE("an add after an activation, which in int8 may be a table, is in the same launch") {
  check<2, added_last, Nhwc<1, 4, 5, 8>, LayerByLayer>();
}

TEST_CASE("concats and slices are strides") {
  check<3, split_and_joined, Nhwc<2, 4, 3, 8>, LayerByLayer>();
  check_in_float<4, densely_joined, cs::Nchw<1, 3, 4, 5>>();
  check_in_float<5, cropped, Nhwc<2, 4, 3, 4>>();
  check_in_float<7, copied_parts, Nhwc<1, 3, 3, 4>>();
}

TEST_CASE("a small network is one kernel") {
  check<1, test::keywords, Nhwc<1, 13, 6, 1>>();
  check<1, split_and_joined, Nhwc<1, 4, 3, 8>, cs::cuda::detail::WithoutMma>();
}

TEST_CASE("one kernel has shared memory beyond 48 KiB, and no more than its target") {
  using Larger = cs::Network<test::residual<1>, Nhwc<1, 48, 48, 4>>;
  static_assert(cs::cuda::Engine<Larger>::arena_bytes == 72 << 10);
  static_assert(test::launches<Larger> == (test::has_mma ? 1 : 3) &&
                test::launches<Larger, cs::cuda::detail::WithoutMma> == 3);
  test::check_against_reference<test::Fused, Larger>();
}

TEST_CASE("one kernel reports an index out of range") {
  using Ids = cs::Of<std::int32_t, cs::Shape<5>>;
  using Net = cs::Network<looked_up, Ids>;
  static_assert(test::launches<Net> == 1);
  test::Heap<Ids> ids;
  ids.values[3] = 9;
  test::Heap<Net::Output> output;
  cs::cuda::Engine<Net> engine(test::random_weights<Net>());
  CHECK(test::indexing::says(engine.run(ids, output), "the index 9 at position 3 is outside 0 to 8"));
}

}  // namespace fusion
}  // namespace
