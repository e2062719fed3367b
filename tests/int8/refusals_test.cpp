// What is refused in int8, and the values where TensorFlow Lite has no rule. tests/errors has the compiler's errors.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <string>
#include <vector>

#include "int8/traced.hpp"
#include "shapes/refusal.hpp"

namespace {

using Values = std::vector<double>;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

constexpr cs::Tensor mix(const cs::LayerName& name, cs::Tensor x) {
  return cs::conv(name, x, cs::TfValid{}, {.filters = 2, .kernel = 1});
}

/// What an engine's error would say after the layer and its line.
std::string obstacle_in(const test::int8::Traced& traced) {
  const cs::detail::GraphView& graph = traced.view();
  for (int id = 0; id < graph.size(); ++id)
    if (const auto why = obstacle(graph, graph[id], {}); why != cs::detail::Obstacle::none)
      return graph[id].kind +
             (": " + std::string(no_kernel(graph[id], element_read(graph, graph[id]), why).message.view()));
  return "";
}

}  // namespace

TEST_CASE("element types are checked like shapes") {
  using cs::Element;
  CHECK_REFUSED(add(quantize(x), y), mixed_elements, "add",
                "int8 meets float32. Convert one with quantize or dequantize.");
  CHECK_REFUSED(concat({x, quantize(y)}, cs::Axis::C), mixed_elements, "concat", "float32 meets int8.");
  CHECK_REFUSED(mul(quantize(x), constant(quantize(x), cs::Axis::N, {1, 2})), mixed_elements, "mul",
                "int8 meets float32.");
  CHECK_REFUSED(quantize("q", cast(x, Element::uint8)), wrong_element, "q",
                "its input is uint8, and it takes float32 or int8.");
  CHECK_REFUSED(dequantize(cast(x, Element::int16)), wrong_element, "dequantize", "its input is int16, and only int8");
  CHECK_REFUSED(dequantize(x), wrong_element, "dequantize", "its input is float32, and only int8 is quantized. Remove");
  CHECK_REFUSED(constant_of_shape("k", x, test::image, Element::int16), wrong_element, "k",
                "a constant cannot be int16.");
  CHECK_REFUSED(mix(cs::shared("c"), quantize(mix("c", x))), bad_sharing, "c", "it is int8, and the layer on line");
}

TEST_CASE("an engine refuses a layer that has no int8 form, no name or another integer type") {
  const std::string between = "there is no kernel for int8. Put it between dequantize and quantize.";
  CHECK(obstacle_in(TRACED(div("d", x, y))) == "div: " + between);
  CHECK(obstacle_in(TRACED(prelu("p", x))) == "prelu: " + between);
  CHECK(obstacle_in(TRACED(reduce_prod("p", x, cs::Axis::C))) == "reduce_prod: " + between);
  CHECK(
      obstacle_in(TRACED(batch_norm("n", x, {1e-3F}))).starts_with("batch_norm: there is no kernel for int8. Fold it"));
  CHECK(obstacle_in(TRACED(add(x, y))).starts_with("add: in int8 it has a scale and a zero point of its own"));
  CHECK(obstacle_in(TRACED(mix("c", cast(x, cs::Element::uint8)))).starts_with("conv: there is no kernel for uint8"));
  CHECK(obstacle_in(TRACED(relu(cast(x, cs::Element::int16)))).starts_with("relu: there is no kernel for int16"));
  CHECK(obstacle_in(TRACED(softmax(tanh(relu(max(x, y))), cs::Axis::C))).empty());
  // A graph from a file meets no compiler.
  CHECK(TRACED(div("d", x, y)).refusal() == R"(div "d": there is no kernel for int8)");
  CHECK(TRACED(add(x, y)).refusal().ends_with("are found by name. Give it one"));
}

TEST_CASE("a bad scale or zero point is refused with the layer's name") {
  const auto conv = [] { return TRACED(mix("c", x)); };
  CHECK(conv().refusal().empty());
  CHECK(
      conv().layer("c", {0, 0}).refusal() ==
      R"(conv "c": its scale is 0, and must be finite and above 0. Load the weights, or set it with set_quantization)");
  CHECK(conv().layer("c", {-0.5F, 0}).refusal() == R"(conv "c": its scale is -0.5, and must be finite and above 0)");
  CHECK(conv().layer("c", {infinity, 0}).refusal().starts_with(R"(conv "c": its scale is inf,)"));
  CHECK(conv().layer("c", {not_a_number, 0}).refusal().starts_with(R"(conv "c": its scale is nan,)"));
  CHECK(conv().layer("c", {1, 128}).refusal() == R"(conv "c": its zero point is 128, and must be from -128 to 127)");
  CHECK(conv().input(0, {1, -129}).refusal().starts_with("input 0: its zero point is -129"));
  CHECK(conv().layer("c", {1, 127}).input(0, {1, -128}).refusal().empty());
  for (const float scale : {0.0F, -1.0F, infinity, not_a_number})
    CHECK(conv()
              .set("c", cs::Role::weight_scale, 1, scale)
              .refusal()
              .starts_with(R"(conv "c": the scale of filter 1 is)"));
}

TEST_CASE("an input needs a scale only if a layer works with it") {
  CHECK(TRACED(relu(flatten(y))).input(1, {}).refusal() ==
        "input 1: its scale is 0, and must be finite and above 0. Load the weights, or set it with "
        "set_input_quantization");
  CHECK(TRACED(cast(flatten(y), cs::Element::float32)).input(1, {}).refusal().empty());
  CHECK(TRACED(flatten(y)).input(1, {-1, 0}).refusal().starts_with("input 1: its scale is -1"));
}

TEST_CASE("tensors that are joined, or that meet one bias, need one scale") {
  CHECK(TRACED(concat("j", {x, x, y}, cs::Axis::C)).input(1, {1, 3}).refusal() ==
        R"(concat "j": input 0 has scale 1 and zero point 0, and input 2 has scale 1 and zero point 3. )"
        "Make them equal, or convert one with quantize");
  CHECK(TRACED(max(x, y)).input(1, {2, 0}).refusal().starts_with("max (refusals_test.cpp:"));
  const auto twice = [] { return TRACED(mix(cs::shared("c"), mix("c", x))); };
  CHECK(twice().layer("c", {2, 0}).refusal().starts_with(R"(conv "c": its bias counts in steps of the input's scale)"));
  // Each use adds the two channels, and takes off its own input's zero point.
  CHECK(twice().layer("c", {1, 7}).run({1, 2, 3, 4, 5, 6, 7, 8}) == Values{13, 13, 21, 21, 29, 29, 37, 37});
}

TEST_CASE("a name is shared only with a scale of the layer's own") {
  CHECK(TRACED(tanh(cs::shared("a"), sigmoid("a", x))).run(Values(8, 127)) == Values(8, 97));  // 128 * tanh(255 / 256)
  CHECK(obstacle_in(TRACED(silu(cs::shared("a"), relu("a", x)))).starts_with("silu: in int8 it has a scale"));
  CHECK(TRACED(silu(cs::shared("a"), sigmoid("a", x))).refusal().ends_with("are found by name. Give it one"));
}

TEST_CASE("a sum that could overflow is refused, and the largest that cannot is right") {
  constexpr std::int32_t largest = INT32_MAX - 256 - 2 * 127;
  const auto biased = [](std::int32_t bias) {
    return TRACED(mix("c", x)).set("c", cs::Role::bias, 1, bias).layer("c", {2, 0}).refusal();
  };
  CHECK(biased(largest).empty());
  CHECK(biased(largest + 1) == R"(conv "c": the sum of filter 1 could reach 2147483392 and overflow its 32-bit )"
                               "accumulator. Check the bias, or sum fewer inputs");
  CHECK(biased(INT32_MIN).starts_with(R"(conv "c": the sum of filter 1 could reach 2147483904)"));
  CHECK(TRACED(mix("c", x)).set("c", cs::Role::bias, 1, largest).layer("c", {0x1p25F, 0}).run(Values(8, 127))[1] == 64);

  const cs::ShapeValue wide{cs::Layout::nwc, {1, 20'000'000, 1}};
  CHECK(
      TRACED(reduce_mean("m", x, cs::Axis::W), wide).refusal().starts_with(R"(reduce_mean "m": the sum could reach)"));
  CHECK(TRACED(adaptive_avg_pool("p", x, {1}), wide).refusal().ends_with("Use a smaller window"));

  for (const float tiny : {1e-9F, 1e-44F}) {
    CHECK(TRACED(mix("c", x)).layer("c", {tiny, 0}).refusal().ends_with(", is too small"));
    CHECK(TRACED(add("a", x, y)).layer("a", {tiny, 0}).refusal().starts_with(R"(add "a": the sum could reach)"));
    CHECK(TRACED(mul("m", x, y))
              .layer("m", {tiny, 0})
              .refusal()
              .starts_with(R"(mul "m": the product could reach 16384)"));
  }
}

TEST_CASE("extreme scales that need no sum saturate or vanish") {
  const Values elements{-128, -2, -1, 0, 1, 2, 3, 127};
  const Values saturated{-128, -128, -128, 0, 127, 127, 127, 127};
  CHECK(TRACED(quantize("q", x)).layer("q", {1e-40F, 0}).run(elements) == saturated);
  CHECK(TRACED(leaky_relu("l", x, 0.5F)).input(0, {1e38F, 0}).layer("l", {1e-30F, 0}).run(elements) == saturated);
  CHECK(TRACED(tanh(x)).input(0, {1e38F, 0}).run(elements) == saturated);
  CHECK(TRACED(mix("c", x)).layer("c", {1e30F, 5}).run(elements) == Values(8, 5));
  CHECK(TRACED(softmax(x, cs::Axis::C)).input(0, {1e-30F, 0}).run(elements) == Values(8, 0));
  CHECK(TRACED(softmax(x, cs::Axis::C)).input(0, {1e30F, 0}).run(elements) ==
        Values{-128, 127, -128, 127, -128, 127, -128, 127});
  CHECK(TRACED(softmax(x, cs::Axis::C), {cs::Layout::nc, {1, 5000}}).run(Values(5000)) == Values(5000, -128));
}

TEST_CASE("padding stands for 0 in an average that counts it") {
  constexpr cs::ShapeValue line{cs::Layout::nwc, {1, 2, 1}};
  // The inputs stand for 4 and 9.
  CHECK(TRACED(avg_pool(x, cs::TorchDown{}, {.kernel = 2, .stride = 1, .pad = 1, .count_include_pad = true}), line)
            .input(0, {1, -100})
            .run({-96, -91}) == Values{-98, -94, -96});
}

TEST_CASE("a curve or a sum with no rule in TensorFlow Lite is the float one, rounded") {
  const Values elements{-128, -50, -9, -1, 0, 3, 40, 127};
  const auto check = [&](test::int8::Traced&& traced, double (*function)(double)) {
    const Values got = traced.input(0, {0.03F, -9}).layer("f", {0.023F, 11}).run(elements);
    for (std::size_t i = 0; i < got.size(); ++i)
      CHECK(got[i] == std::clamp(std::round(function(0.03 * (elements[i] + 9)) / 0.023) + 11, -128.0, 127.0));
  };
  check(TRACED(silu("f", x)), [](double x) { return x / (1 + std::exp(-x)); });
  check(TRACED(elu("f", x, 0.7F)), [](double x) { return x < 0 ? 0.7 * std::expm1(x) : x; });
  check(TRACED(sub("f", 0.507F, x)), [](double x) { return 0.507 - x; });
  check(TRACED(div("f", x, 1.7F)), [](double x) { return x / 1.7; });
  check(TRACED(log("f", x)), [](double x) { return x < 0 ? 0 : std::log(x); });
  CHECK(TRACED(reduce_sum("s", x, cs::Axis::C)).input(0, {1, -9}).layer("s", {0.5F, 3}).run(elements) ==
        Values{-128, 19, 45, 127});
}

TEST_CASE("quantizing rounds halves away from 0, and saturates") {
  constexpr cs::Quantization q{0.5F, -3};
  static_assert(q.quantize(0.25F) == -2 && q.quantize(-0.25F) == -4 && q.quantize(0.24999999F) == -3);
  static_assert(q.quantize(65) == 127 && q.quantize(1e30F) == 127 && q.quantize(-63) == -128);
  static_assert(q.dequantize(127) == 65);
  CHECK(q.quantize(-infinity) == -128);
  CHECK(q.quantize(not_a_number) == -3);
}
