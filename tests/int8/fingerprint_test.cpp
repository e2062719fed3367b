// The fingerprints of version 1, spelled out. Users' headers hold them, so none may ever change.

#include <constshape/weights/embedding.hpp>

#include <doctest/doctest.h>

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "int8/traced.hpp"

namespace {

std::string as_bytes(std::initializer_list<std::uint32_t> numbers) {
  std::string bytes;
  for (const std::uint32_t number : numbers)
    for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

struct Spelled {
  std::string sort;
  std::string name{};
  std::string sizes = as_bytes({0, 0, 0});  ///< Of the weights, biases and statistics; then the weights' extents.
  float value = 0;
  float alpha = 0;
  float beta = 0;
  bool scalar_first = false;
  std::string count{};
  std::uint32_t inputs = 1;  ///< The network's own, in order.
  std::string element = "int8";

  std::uint32_t hash() const {
    const auto bits = [](float real) { return std::bit_cast<std::uint32_t>(real); };
    std::string bytes = sort + '\0' + name + '\0' + element + '\0' + sizes +
                        as_bytes({bits(value), bits(alpha), bits(beta), scalar_first ? 1U : 0U}) + count;
    for (std::uint32_t input = 0; input < inputs; ++input) bytes.append("input\0\0", 7).append(as_bytes({input}));
    std::uint32_t fnv = 2166136261U;
    for (const char c : bytes) fnv = (fnv ^ static_cast<unsigned char>(c)) * 16777619U;
    return fnv;
  }
};

std::vector<std::uint32_t> fingerprints(const test::int8::Traced& traced) {
  return cs::detail::Embedding(traced.weights()).layers;
}

}  // namespace

#define CHECK_PRINT(call, ...) CHECK(fingerprints(TRACED(call)).back() == Spelled{__VA_ARGS__}.hash())

TEST_CASE("each sort of int8 layer has the fingerprint of version 1") {
  CHECK_PRINT(conv_transpose("f", x, cs::TfSame{}, {.filters = 3, .kernel = {1, 5}}), "conv_transpose", "f",
              as_bytes({30, 3, 0, 3, 1, 5, 2}));
  CHECK_PRINT(constant_of_shape("f", x, cs::Nc<2, 3>::value, cs::Element::int8), .sort = "constant_of_shape",
              .name = "f", .sizes = as_bytes({6, 0, 0, 2, 3}), .inputs = 0);
  CHECK_PRINT(sub("f", 2, x), .sort = "sub", .name = "f", .value = 2, .scalar_first = true);
  CHECK_PRINT(div("f", x, 3), .sort = "div", .name = "f", .value = 3);
  CHECK_PRINT(pad(x, {.before = 1, .after = 0, .value = 4}), .sort = "pad", .value = 4);
  CHECK_PRINT(clip(x, -1, 2), .sort = "clip", .alpha = -1, .beta = 2);
  CHECK_PRINT(relu6(x), .sort = "relu6", .beta = 6);
  CHECK_PRINT(leaky_relu("f", x, 0.5F), .sort = "leaky_relu", .name = "f", .alpha = 0.5F);
  CHECK_PRINT(elu("f", x, 2), .sort = "elu", .name = "f", .alpha = 2);
  CHECK_PRINT(pow("f", x, 3), .sort = "pow", .name = "f", .alpha = 3);
  CHECK_PRINT(hard_sigmoid("f", x, 0.25F, 0.5F), .sort = "hard_sigmoid", .name = "f", .alpha = 0.25F, .beta = 0.5F);
  CHECK_PRINT(hard_swish("f", x), "hard_swish", "f");
  CHECK_PRINT(tanh(x), "tanh");
  CHECK_PRINT(adaptive_avg_pool(x, {1}), "adaptive_avg_pool");
  CHECK_PRINT(reduce_sum("f", x, cs::Axis::C), .sort = "reduce_sum", .name = "f", .count = as_bytes({2}));
  CHECK_PRINT(reduce_mean("f", x, cs::Axis::W), .sort = "reduce_mean", .name = "f", .count = as_bytes({2}));
  CHECK_PRINT(dequantize(x), .sort = "dequantize", .element = "float32");
}

TEST_CASE("a header does not serve a join whose scales were never compared") {
  CHECK_PRINT(concat({x, y}, cs::Axis::C), .sort = "concat", .inputs = 2);
  CHECK_PRINT(max(x, y), .sort = "max", .inputs = 2);
  CHECK(fingerprints(TRACED(concat({x, x}, cs::Axis::C))) != fingerprints(TRACED(concat({x, y}, cs::Axis::C))));
}

TEST_CASE("a name that no weight is found by is not part of a fingerprint") {
  CHECK(fingerprints(TRACED(relu("b", sigmoid("a", x)))) == fingerprints(TRACED(relu(sigmoid(x)))));
  CHECK(fingerprints(TRACED(relu(silu("a", x)))) != fingerprints(TRACED(relu(silu("b", x)))));
}
