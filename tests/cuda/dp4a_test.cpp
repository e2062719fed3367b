// The kernels in int8, on shapes that reach their corners. Every element must equal the reference's.

#include "cuda/layers.hpp"
#include "cuda/one_kernel.hpp"

#include <algorithm>
#include <cstdint>
#include <random>

namespace {
namespace dp4a {

namespace kernels = cs::cuda::detail;
constexpr cs::TfSame same;

template <class Shape>
using Int8 = cs::Of<std::int8_t, Shape>;

template <class Net, int Step>
using Geometry = test::GeometryOf<Net, Step>;

template <class K, int Splits>
using MatrixVector = kernels::MatrixVector<K, kernels::vector_warps, Splits>;

template <class Net, int Step>
using Elements = kernels::Int8Elements<Geometry<Net, Step>>;

template <class Net, int Step, template <class> class Kernel>
constexpr bool runs_on = std::is_same_v<test::KernelOf<Net, Step>, Kernel<Geometry<Net, Step>>>;

/// For a kernel that has a number: its splits, its rows or the length of its strips.
template <class Net, int Step, template <class, int> class Kernel, int Number, class... Options>
constexpr bool runs_with = std::is_same_v<test::KernelOf<Net, Step, Options...>, Kernel<Geometry<Net, Step>, Number>>;

template <class Kernel>
constexpr bool is_tiled = requires { Kernel::row_tiles; };

/// On `__dp4a`, as a GPU before sm_80 has them.
template <class Net, int Rows, int Columns, int Splits, bool ByWarps = false>
void check_tile() {
  test::check_kernels<Net>({test::tiled_entry<false, Rows, Columns, Splits, ByWarps>(Geometry<Net, 0>{})});
}

constexpr cs::Tensor with_residual(cs::Tensor x) { return cs::relu(cs::add("sum", test::convolution<32, 3>(x), x)); }

constexpr cs::Tensors tiled(cs::Tensor wide, cs::Tensor planar, cs::Tensor deep) {
  return {
      cs::relu(cs::add("a", cs::conv("quads", wide, same, {.filters = 32, .kernel = 3}), wide)),
      cs::conv("bytes", planar, same, {.filters = 14, .kernel = 3, .stride = 2, .groups = 2}),
      cs::add("b", deep, cs::conv("split", deep, same, {.filters = 132, .kernel = 3})),
      cs::conv("slices", deep, same, {.filters = 35, .kernel = 1}),
      cs::conv_transpose("phases", deep, same, {.filters = 6, .kernel = 3, .stride = 2}),
  };
}

constexpr cs::Tensors direct(cs::Tensor image, cs::Tensor vector) {
  return {
      cs::relu6(cs::conv("first", image, same, {.filters = 36, .kernel = 3, .stride = 2})),
      cs::depthwise_conv("doubled", image, same, {.multiplier = 2, .kernel = 3}),
      cs::dense("dense", vector, {.units = 37}),
  };
}

constexpr cs::Tensors depthwise(cs::Tensor x, cs::Tensor planar) {
  return {
      cs::relu(cs::add("a", cs::depthwise_conv("strips", x, same, {.kernel = 3}), x)),
      cs::depthwise_conv("dilated", x, same, {.kernel = {2, 3}, .dilation = 2}),
      cs::add("b", planar, cs::conv("groups", planar, same, {.filters = 8, .kernel = 5, .groups = 8})),
  };
}

constexpr cs::Tensors pools(cs::Tensor x) {
  return {cs::max_pool(x, same, {.kernel = 3, .stride = 2}), cs::avg_pool(x, same, {.kernel = 3, .stride = 1}),
          cs::avg_pool(x, cs::CaffeUp{}, {.kernel = 3, .stride = 2, .pad = 1})};
}

/// The two layers have one kernel, and inputs with different zero points.
constexpr cs::Tensor twice(cs::Tensor x) {
  constexpr cs::ConvOptions options{.filters = 7, .kernel = 3};
  return cs::conv(cs::shared("conv"), cs::conv("conv", x, same, options), same, options);
}

TEST_CASE("a GPU's rescaling rounds as the formula does, for every shift") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int wrong = 0;
  for (int shift = -31; shift <= 30; ++shift) {
    const std::int64_t limit = cs::detail::largest_sum >> std::max(shift, 0);
    for (int turn = 0; turn < 9000; ++turn) {
      const std::int32_t fractions[] = {1 << 30, INT32_MAX, static_cast<std::int32_t>(random() >> 1U)};
      const cs::detail::Multiplier multiplier{fractions[turn % 3], shift};
      // Of any size, and often on or next to a tie.
      const std::int64_t odd = (static_cast<std::int32_t>(random()) >> random() % 32) | 1;
      const std::int64_t sum = odd * (std::int64_t{1} << random() % 32) + turn / 3 % 3 - 1;
      const auto x = static_cast<std::int32_t>(std::clamp(sum, -limit, limit));
      wrong += multiplier.times_in_64_bits(x) == multiplier.times(x) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("int8 tiles, read by 16 bytes, by 4 and by 1") {
  using Net =
      cs::Network<tiled, Int8<cs::Nhwc<1, 7, 5, 32>>, Int8<cs::Nchw<2, 10, 6, 5>>, Int8<cs::Nhwc<1, 3, 2, 132>>>;
  static_assert(Elements<Net, 0>::reads_quads && !Elements<Net, 2>::reads_quads);
  static_assert(kernels::Matrices<Geometry<Net, 4>>::transposed);
  test::check_against_reference<test::OnDevice, Net, cs::cuda::Fp16>(0);  // The option leaves int8 alone.

  static_assert(is_tiled<test::KernelOf<Net, 0, kernels::WithoutMma>>);
  test::check_against_reference<test::OnDevice, Net, kernels::WithoutMma>(0);
}

TEST_CASE("int8 tiles without tensor cores") {
  using Residual = cs::Network<with_residual, Int8<cs::Nhwc<1, 7, 5, 32>>>;
  check_tile<Residual, 64, 32, 1>();
  check_tile<Residual, 32, 64, 2>();
  check_tile<cs::Network<test::convolution<14, 3, 2, 2>, Int8<cs::Nchw<2, 10, 6, 5>>>, 128, 16, 1>();
  check_tile<cs::Network<test::convolution<35, 1>, Int8<cs::Nhwc<1, 3, 2, 132>>>, 16, 16, 3, true>();
  check_tile<cs::Network<test::transposed<6, 3, 2>, Int8<cs::Nhwc<1, 3, 2, 20>>>, 16, 32, 2, true>();
}

TEST_CASE("int8 pools, four channels at a time") {
  using Net = cs::Network<pools, Int8<cs::Nhwc<2, 5, 6, 8>>>;
  static_assert(runs_on<Net, 0, kernels::SmallPool> && runs_on<Net, 2, kernels::SmallPool>);
  test::check_against_reference<test::OnDevice, Net>(0);
}

TEST_CASE("an int8 first layer, narrow groups and a split matrix-vector product") {
  using Net = cs::Network<direct, Int8<cs::Nhwc<2, 9, 35, 3>>, Int8<cs::Nc<1, 8195>>>;
  static_assert(runs_with<Net, 1, kernels::ThreadTiles, 1>);
  static_assert(runs_with<Net, 2, MatrixVector, 2>);
  test::check_against_reference<test::OnDevice, Net>(0);
}

TEST_CASE("int8 depthwise strips") {
  using Net = cs::Network<depthwise, Int8<cs::Nhwc<1, 10, 11, 36>>, Int8<cs::Nchw<2, 8, 3, 5>>>;
  using SmallGpu = cs::cuda::Multiprocessors<1>;
  static_assert(runs_with<Net, 0, kernels::DepthwiseStrips, 4, SmallGpu>);
  static_assert(runs_with<Net, 1, kernels::DepthwiseStrips, 1> && runs_with<Net, 2, kernels::DepthwiseStrips, 2>);
  test::check_against_reference<test::OnDevice, Net, SmallGpu>(0);
}

TEST_CASE("int8 depthwise strips count the padding before and after a volume") {
  using Net = cs::Network<test::convolution<4, 3, 1, 4>, Int8<cs::Ndhwc<1, 3, 2, 3, 4>>>;
  static_assert(runs_with<Net, 0, kernels::DepthwiseStrips, 2>);
  test::check_against_reference<test::OnDevice, Net>(0);
}

TEST_CASE("a shared int8 kernel, the extreme zero points, and device memory at an odd address") {
  using Shape = cs::Nhwc<1, 5, 6, 7>;
  using Net = cs::Network<twice, Int8<Shape>>;
  auto weights = test::random_weights<Net>();
  for (float& scale : weights.find<float>("conv", cs::Role::weight_scale)) scale /= 4;  // So that few saturate.
  const auto input = test::random_tensor<Net::Input>(1);
  test::Heap<Int8<cs::Shape<Shape::size + 1>>> shifted;
  cs::cuda::DeviceBuffer<std::int8_t, cs::Shape<Shape::size + 1>> memory;
  for (const std::int32_t zero_point : {INT8_MIN, INT8_MAX}) {
    weights.set_input_quantization<0>({weights.quantization<"conv">().scale, zero_point});
    test::Heap<Net::Output> expected;
    cs::reference::Engine<Net>(weights).run(input, expected);

    std::memcpy(shifted.data() + 1, input.data(), Shape::size);
    test::require_ok(memory.upload(shifted));
    test::Heap<Net::Output> got;
    test::require_ok(
        cs::cuda::Engine<Net>(weights).run(cs::cuda::DeviceView<std::int8_t, Shape>(memory.data() + 1), got));
    CHECK(got.values == expected.values);
  }
}

}  // namespace dp4a
}  // namespace
