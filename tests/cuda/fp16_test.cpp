// Which tensors Fp16 keeps in fp16, each kernel on such tensors, and overflows.

#include "cuda/layers.hpp"
#include "cuda/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace {
namespace fp16 {

using cs::Axis;
using cs::Nhwc;
using cs::cuda::Fp16;
using cs::cuda::LayerByLayer;
using cs::cuda::detail::WithoutMma;
constexpr cs::TfSame same;

template <class Net, cs::detail::Literal Name>
constexpr bool in_fp16 =
    test::Kernels<Net, Fp16>::plan.placements[cs::detail::ByName<typename Net::Declaration, Name>::id].fp16;

constexpr cs::Tensor mixed(const cs::Name& name, cs::Tensor x, std::int64_t filters = 8) {
  return cs::conv(name, x, same, {.filters = filters, .kernel = 1});
}

constexpr cs::Tensor every_use(cs::Tensor x) {
  x = mixed("stem", cs::mul("scaled", cs::sub("centred", x, 0.5F), 2.0F));
  x = cs::max_pool("pool", x, same, {.kernel = 2, .stride = 1});
  x = mixed("normed_input", x);
  const cs::Tensor variance = cs::reduce_mean("variance", cs::mul("square", x, x), {Axis::C});
  x = cs::div("normed", x, cs::broadcast_like(cs::sqrt(cs::add(variance, 1.0F)), x));
  return cs::add("decoded", cs::max_pool("last_pool", mixed("logits", x), same, {.kernel = 2, .stride = 1}), 1000.0F);
}

/// None of these is about as large as a convolution's result.
constexpr cs::Tensor other_ranges(cs::Tensor x) {
  const cs::Tensor mask = cs::mul("mask", cs::relu(x), -1e9F);
  x = mixed("base", x);
  x = cs::mul(x, cs::tanh(cs::add(x, cs::mul("cube", cs::mul("square", x, x), x))));
  x = cs::mul(cs::mul("tiny", mixed("small", x), 1e-9F), 1e9F);
  x = cs::max_pool(cs::add("masked", mixed("open", x), mask), same, {.kernel = 3, .stride = 1});
  x = mixed("running", cs::max(x, -1.0F));
  x = cs::add(x, mixed("branch", cs::layer_norm("norm", x, {Axis::C}, {.epsilon = 0.1F})));
  const cs::Tensor gate = cs::sigmoid("gate", mixed("gating", x));
  return mixed("last", cs::max_pool(cs::mul("gated", mixed("value", x), gate), same, {.kernel = 2, .stride = 1}));
}

/// Each of these reads fp16 and writes it. With 6 channels no load is wide.
template <int Channels>
constexpr cs::Tensor every_kernel(cs::Tensor x) {
  x = cs::depthwise_conv("strips", mixed("first", x, Channels), same, {.kernel = 3});
  x = cs::avg_pool(cs::pad(x, {.before = 1, .after = 0}), same, {.kernel = 2, .stride = 1});
  x = cs::conv_transpose("transposed", x, same, {.filters = Channels, .kernel = 3, .stride = 2});
  x = cs::resize_bilinear(x, {.size = 5, .coordinates = cs::Coordinates::half_pixel});
  const cs::Tensor gate = cs::sigmoid(mixed("gate", cs::global_avg_pool(x), Channels));
  x = cs::conv("narrow", cs::mul(x, cs::broadcast_like(gate, x)), same,
               {.filters = Channels, .kernel = 3, .groups = 2});
  x = cs::add(x, mixed("residual", cs::layer_norm("norm", mixed("wide", x), {Axis::C}, {.epsilon = 0.1F}), Channels));
  return mixed("last", cs::slice(x, {{Axis::W, cs::unset, cs::unset, -1}}), 3);
}

constexpr cs::Tensor two_layers(cs::Tensor x) { return mixed("second", mixed("first", x, 32)); }

constexpr auto pair_of_layers(cs::Tensor x) {
  x = mixed("last", cs::depthwise_conv("second", mixed("first", x, 32), same, {.kernel = 3}));
  return cs::outputs(x, x);
}

constexpr cs::Tensor squared(cs::Tensor x) { return cs::einsum("ik,jk->ij", x, x); }

using Image = Nhwc<1, 3, 3, 8>;

/// With every weight 1, on an input of zeros but for one element.
template <class Net, class... Options>
std::string failure_at(float element) {
  cs::Weights<Net> weights;
  std::ranges::fill(weights.values(), 1.0F);
  test::Heap<typename Net::Input> input;
  input.values.back() = element;
  test::Heap<typename Net::Output> outputs[2];
  cs::cuda::Engine<Net, Fp16, Options...> engine(weights);
  const auto run = [&] {
    if constexpr (Net::output_count == 1)
      return engine.run(input, outputs[0]);
    else
      return engine.run(input, outputs[0], outputs[1]);
  };
  const std::string message = run().message();
  input.values.back() = 0;
  test::require_ok(run());
  return message.substr(0, message.find(':'));
}

TEST_CASE("tensors are fp16 between convolutions, and float around them") {
  using Net = cs::Network<every_use, Image>;
  static_assert(in_fp16<Net, "scaled"> && in_fp16<Net, "stem"> && in_fp16<Net, "pool"> && in_fp16<Net, "normed">);
  static_assert(!in_fp16<Net, "centred"> && !in_fp16<Net, "square"> && !in_fp16<Net, "variance"> &&
                !in_fp16<Net, "logits"> && !in_fp16<Net, "last_pool">);
  test::check_in_fp16<test::OnDevice, Net>(1e-5);  // In fp16 a value near 1,000 would be off by up to 0.25.
}

TEST_CASE("powers, masks, extreme scales and what a layer norm reads stay float") {
  using Net = cs::Network<other_ranges, Image>;
  static_assert(!in_fp16<Net, "square"> && !in_fp16<Net, "cube"> && !in_fp16<Net, "tiny"> && !in_fp16<Net, "mask"> &&
                !in_fp16<Net, "masked"> && !in_fp16<Net, "running">);
  static_assert(in_fp16<Net, "norm"> && in_fp16<Net, "gate"> && in_fp16<Net, "gated">);
  test::check_in_fp16<test::OnDevice, Net>();
}

TEST_CASE("each kernel reads and writes fp16") {
  using Wide = cs::Network<every_kernel<8>, Nhwc<2, 3, 4, 3>>;
  static_assert(2 * cs::cuda::Engine<Wide, Fp16>::arena_bytes <= cs::cuda::Engine<Wide>::arena_bytes + 128);
  test::check_in_fp16<test::OnDevice, Wide>();
  test::check_in_fp16<test::OnDevice, cs::Network<every_kernel<6>, cs::Nchw<1, 3, 3, 4>>, WithoutMma>();
}

TEST_CASE("an overflow fails that run, and names the first layer") {
  using Net = cs::Network<two_layers, Image>;
  CHECK(failure_at<Net, LayerByLayer>(65472).empty());
  CHECK(failure_at<Net, LayerByLayer>(-65519).empty());
  CHECK(failure_at<Net, LayerByLayer>(-65520) == R"(conv "first")");  // Its input.
  CHECK(failure_at<Net, LayerByLayer, WithoutMma>(1e9F) == R"(conv "first")");
  CHECK(failure_at<Net>(1e9F) == R"(conv "first")");
  CHECK(failure_at<cs::Network<pair_of_layers, Image>>(1e9F) == R"(conv "first")");
  CHECK(failure_at<cs::Network<squared, cs::Shape<5, 8>>>(1e9F).starts_with("einsum at line "));
}

TEST_CASE("an infinity or a NaN in the input is no overflow") {
  using Net = cs::Network<two_layers, Image>;
  CHECK(failure_at<Net, LayerByLayer>(std::numeric_limits<float>::infinity()).empty());
  CHECK(failure_at<Net, LayerByLayer>(std::numeric_limits<float>::quiet_NaN()).empty());
}

TEST_CASE("a result that overflows is reported by run, and after enqueue by wait") {
  using Net = cs::Network<pair_of_layers, Image>;
  static_assert(test::launches<Net, Fp16> == 2);
  cs::Weights<Net> weights;
  std::ranges::fill(weights.values(), 1.0F);
  cs::cuda::Engine<Net, Fp16> engine(weights);
  cs::cuda::MappedBuffer<float, Image> input;
  cs::cuda::MappedBuffer<float, Image> outputs[2];
  std::ranges::fill(input, 1000.0F);  // The first layer gives 8,001, and nine of those are too many.
  test::require_ok(engine.enqueue(input, outputs[0], outputs[1]));
  CHECK(engine.wait().message() ==
        R"(depthwise_conv "second": an input or a result is beyond fp16's 65504. Leave out Fp16.)");
  test::require_ok(engine.wait());
  std::ranges::fill(input, 9000.0F);
  CHECK(engine.run(input, outputs[0], outputs[1]).message().starts_with(R"(conv "first")"));
}

}  // namespace fp16
}  // namespace
