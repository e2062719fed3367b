#include <constshape/cpu.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <thread>
#include <vector>

#include "support/against_reference.hpp"
#include "user_layers.hpp"

namespace {

constexpr cs::Tensor classifier(cs::Tensor x) {
  x = cs::relu(cs::conv("conv", x, cs::TfSame{}, {.filters = 8, .kernel = 3, .stride = 2}));
  return cs::dense("logits", cs::flatten(x), {.units = 10});
}
using Net = cs::Network<classifier, cs::Nhwc<1, 9, 10, 3>>;

template <auto Function, class... Inputs>
void check() {
  test::check_against_reference<cs::cpu::Engine, cs::Network<Function, Inputs...>>();
}

template <auto Function, class Input, class... UserLayers>
auto run(const cs::Buffer<cs::ElementOf<Input>, Input>& input) {
  using Network = cs::Network<Function, Input>;
  test::Heap<typename Network::Output> output;
  auto from_reference = output;
  cs::cpu::Engine<Network, UserLayers...>().run(input, output);
  cs::reference::Engine<Network, UserLayers...>().run(input, from_reference);
  test::check_close(test::floats(output), test::floats(from_reference));
  return output.values;
}

template <class Type>
auto buffer(std::initializer_list<cs::ElementOf<Type>> values) {
  cs::Buffer<cs::ElementOf<Type>, Type> filled;
  std::copy(values.begin(), values.end(), filled.begin());
  return filled;
}

}  // namespace

template class cs::cpu::Engine<Net>;

TEST_CASE("an engine can be run on its own arena") {
  cs::cpu::Engine<Net> engine(test::random_weights<Net>());
  const auto input = test::random_tensor<Net::Input>(1);
  cs::Buffer<float, Net::Output> expected;
  engine.run(input, expected);

  std::copy(input.begin(), input.end(), engine.input().begin());
  engine.run();
  test::check_close(engine.output(), expected, 0);
}

TEST_CASE("copies of an engine outlive it and its weights, and run on several threads") {
  const auto input = test::random_tensor<Net::Input>(1);
  cs::Buffer<float, Net::Output> expected;
  cs::reference::Engine<Net>(test::random_weights<Net>()).run(input, expected);

  std::vector<cs::cpu::Engine<Net>> engines(4, cs::cpu::Engine<Net>(test::random_weights<Net>()));
  std::vector<cs::Buffer<float, Net::Output>> outputs(engines.size());
  std::vector<std::thread> threads;
  threads.reserve(engines.size());
  for (std::size_t i = 0; i < engines.size(); ++i)
    threads.emplace_back([&, i] {
      for (int turn = 0; turn < 200; ++turn) engines[i].run(input, outputs[i]);
    });
  for (std::thread& thread : threads) thread.join();
  for (const auto& output : outputs) test::check_close(output, expected);
}

TEST_CASE("several inputs and outputs, with one input unused and one returned as it is") {
  constexpr auto network = [](cs::Tensor a, cs::Tensor /*unused*/, cs::Tensor b) {
    const cs::Tensor sum = cs::add(a, b);
    return cs::outputs(cs::relu(sum), b, sum, cs::flatten(sum), sum);
  };
  check<network, cs::Nchw<2, 3, 4, 5>, cs::Nc<1, 7>, cs::Nchw<2, 3, 4, 5>>();
}

TEST_CASE("shared weights give both towers the same function") {
  constexpr auto network = [](cs::Tensor x) {
    const auto tower = [&](const cs::Name& name) {
      return cs::batch_norm(name / "bn", cs::dense(name / "fc", x, {.units = 5}), {.epsilon = 1e-3F});
    };
    const cs::Tensor first = tower("tower");
    return cs::outputs(first, tower(cs::shared("tower")));
  };
  using Twins = cs::Network<network, cs::Nc<1, 4>>;
  cs::Buffer<float, Twins::Output> first;
  cs::Buffer<float, Twins::Output> second;
  cs::cpu::Engine<Twins>(test::random_weights<Twins>()).run(test::random_tensor<Twins::Input>(1), first, second);
  test::check_close(first, second, 0);
  CHECK(first[0] != 0);
}

TEST_CASE("a shared layer is folded with the batch norm of each of its uses") {
  constexpr auto network = [](cs::Tensor x) {
    const cs::Tensor first = cs::batch_norm("a", cs::dense("fc", x, {.units = 5}), {.epsilon = 1e-3F});
    const cs::Tensor second = cs::batch_norm("b", cs::dense(cs::shared("fc"), x, {.units = 5}), {.epsilon = 1e-3F});
    using std::max;  // It must not be chosen.
    return cs::outputs(max(first, second), cs::dense(cs::shared("fc"), x, {.units = 5}));
  };
  check<network, cs::Nc<1, 4>>();
}

TEST_CASE("named and numbered axes") {
  constexpr auto named = [](cs::Tensor x) {
    x = cs::layer_norm("norm", cs::dense("fc", x, {.units = 11}), cs::axis("mel"), {.epsilon = 1e-5F});
    return cs::reduce_mean(cs::transpose(x, {cs::axis("mel"), cs::axis("time")}), cs::axis("time"),
                           {.keep_axes = false});
  };
  check<named, cs::Named<cs::Along<cs::axis("time"), 9>, cs::Along<cs::axis("mel"), 6>>>();
  constexpr auto numbered = [](cs::Tensor x) {
    const auto [a, b] = cs::split<2>(
        cs::transpose(x, {cs::axis(5), cs::axis(0), cs::axis(3), cs::axis(1), cs::axis(4), cs::axis(2)}), cs::axis(0));
    const cs::Tensor total = cs::reduce_sum(cs::mul(a, b), {cs::axis(1), cs::axis(3)}, {.keep_axes = false});
    return cs::outputs(
        total, cs::reduce_max(total, {cs::axis(0), cs::axis(1), cs::axis(2), cs::axis(3)}, {.keep_axes = false}));
  };
  check<numbered, cs::Shape<2, 3, 5, 2, 3, 4>>();
}

TEST_CASE("a constant of its own shape can be convolved, joined and returned") {
  constexpr auto network = [](cs::Tensor x) {
    const cs::Tensor image = cs::constant_of_shape("image", x, cs::Nchw<1, 3, 2, 5>{});
    const cs::Tensor both =
        cs::concat({cs::conv("conv", image, cs::TfSame{}, {.filters = 2, .kernel = 1}), x}, cs::Axis::C);
    return cs::outputs(cs::concat({image, both}, cs::Axis::C), cs::constant_of_shape("list", x, cs::Shape<7>{}));
  };
  check<network, cs::Nchw<1, 2, 2, 5>>();
}

TEST_CASE("bytes can be moved, cast and normalised") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::cast(cs::pad(cs::to_layout(x, cs::Layout::ncw), {.after = 1, .value = 7}), cs::Element::float32);
    return cs::sub(x, cs::constant(x, cs::Axis::C, {100, 0.5F}));
  };
  using Bytes = cs::Of<std::uint8_t, cs::Nwc<1, 2, 2>>;
  CHECK(run<network, Bytes>(buffer<Bytes>({255, 1, 3, 4})) == std::vector<float>{155, -97, -93, 0.5F, 3.5F, 6.5F});
}

TEST_CASE("a cast to integers truncates and saturates") {
  constexpr auto network = [](cs::Tensor x) { return cs::cast(x, cs::Element::int8); };
  const auto input = buffer<cs::Shape<6>>({1.9F, -1.9F, 1e30F, -1e30F, -128.5F, std::nanf("")});
  CHECK(run<network, cs::Shape<6>>(input) == std::vector<std::int8_t>{1, -1, 127, -128, -128, 0});
}

TEST_CASE("argmax gives the first of equal maxima") {
  constexpr auto network = [](cs::Tensor x) { return cs::argmax(x, cs::Axis::C, {.keep_axes = false}); };
  using Input = cs::Ncw<1, 3, 2>;
  CHECK(run<network, Input>(buffer<Input>({-3, 5, -1, 2, -1, 5})) == std::vector<std::int32_t>{1, 0});
}

TEST_CASE("vector activations equal the C library's, from zero to overflow") {
  constexpr auto network = [](cs::Tensor x) {
    return cs::concat({cs::exp(x), cs::sigmoid(x), cs::tanh(x), cs::elu(x, 1), cs::silu(x), cs::gelu(x),
                       cs::gelu_tanh(x), cs::relu(x), cs::softplus(x), cs::mish(x), cs::erf(x), cs::abs(x)},
                      cs::axis(0));
  };
  using Input = cs::Shape<512>;
  using Curves = cs::Network<network, Input>;
  cs::Buffer<float, Input> input;
  for (int i = 0; i < 512; ++i)
    input[i] = std::pow(1.1F, static_cast<float>(i >> 1) - 180) * (i % 2 == 0 ? 1.0F : -1.0F);
  input[0] = std::nanf("");
  input[1] = std::numeric_limits<float>::infinity();
  test::Heap<Curves::Output> got;
  test::Heap<Curves::Output> expected;
  cs::cpu::Engine<Curves>().run(input, got);
  cs::reference::Engine<Curves>().run(input, expected);
  test::check_close(got.values, expected.values, 1e-6);
}

TEST_CASE("a sigmoid goes down to 0, so that it can gate a masked value") {
  constexpr auto network = [](cs::Tensor x) { return cs::sigmoid(x); };
  using Input = cs::Shape<4>;
  const auto y = run<network, Input>(buffer<Input>({-85, -200, -3e38F, -std::numeric_limits<float>::infinity()}));
  CHECK(y[0] == doctest::Approx(std::exp(-85.0)).epsilon(1e-5).scale(0));
  CHECK(std::ranges::count(y, 0.0F) == 3);
}

TEST_CASE("the mean of a million elements does not drift") {
  constexpr auto network = [](cs::Tensor x) { return cs::global_avg_pool(x); };
  using Mean = cs::Network<network, cs::Nhwc<1, 1000, 1000, 1>>;
  cs::cpu::Engine<Mean> engine;
  std::fill(engine.input().begin(), engine.input().end(), 0.1F);
  engine.run();
  CHECK(engine.output()[0] == doctest::Approx(0.1).epsilon(1e-4).scale(0));
}

TEST_CASE("a user's layers get their options, and tensors in the declared layout") {
  constexpr auto stretched = [](cs::Tensor x) {
    return cs::relu(
        cs::custom("wide", test::Stretch{.repeat = 2, .gain = 10}, cs::mul(x, 1.0F), cs::global_max_pool(x)));
  };
  using Input = cs::Ncw<1, 2, 2>;
  const auto input = buffer<Input>({1, 2, -3, 4});
  CHECK(run<stretched, Input, test::CountPositive, test::Stretch>(input) ==
        std::vector<float>{12, 12, 22, 22, 0, 0, 44, 44});
  constexpr auto counted = [](cs::Tensor x) { return cs::custom("count", test::CountPositive{}, x); };
  CHECK(run<counted, Input, test::CountPositive>(input) == std::vector<std::int32_t>{3});
}

TEST_CASE("argmax passes over NaN, unless that is to win") {
  constexpr auto network = [](cs::Tensor x) {
    return cs::concat({cs::argmax(x, cs::Axis::C), cs::argmax(x, cs::Axis::C, {.nan_wins = true})}, cs::Axis::C);
  };
  using Input = cs::Nc<2, 4>;
  const float nan = std::nanf("");
  CHECK(run<network, Input>(buffer<Input>({nan, 1, 5, 2, -0.0F, 0, nan, nan})) ==
        std::vector<std::int32_t>{2, 0, 0, 2});
}
