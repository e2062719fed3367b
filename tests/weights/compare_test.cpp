// The saved values are worked out by hand. tests/exports has the same on activations from real frameworks.

#include <constshape/compare.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "saved.hpp"

namespace {

constexpr cs::Tensor compared(cs::Tensor x) {
  x = cs::mul("double", x, 2.0F);
  x = cs::max_pool("pool", x, cs::TorchDown{}, {.kernel = 2, .stride = 2});
  return cs::sub("shifted", x, 1.0F);
}
using Compared = cs::Network<compared, cs::Ncw<1, 1, 5>>;

cs::Comparison compare(cs::SavedTensors saved) {
  saved.try_emplace("input", test::counting({1, 1, 5}));
  return cs::compare(cs::Weights<Compared>(), saved, cs::Source::pytorch);
}

}  // namespace

TEST_CASE("layers that match, one saved after the layer that follows it in place") {
  const cs::Comparison result = compare({{"double", test::saved({1, 1, 5}, {2, 4, 6, 8, 10})},
                                         {"pool", test::saved({1, 1, 2}, {3, 7})},
                                         {"other", test::counting({1})}});
  CHECK(result.text() ==
        "layer   error\n"
        "double  0.0e+00  ok\n"
        "pool    0.0e+00  ok, after its sub\n"
        "Saved tensors that belong to no layer: 1.\n"
        "Every saved layer matches.\n");
}

TEST_CASE("a shape that differs is traced to a layer that was not saved, and to the policy that would match") {
  const cs::Comparison result = compare({{"shifted", test::saved({1, 1, 3}, {3, 7, 9})}});
  CHECK(result.first_difference == "shifted");
  CHECK(result.layers.at(0).note == "is 1x1x3 in the source and 1x1x2 here");
  CHECK(result.hints == std::vector<std::string>{"TorchUp in pool"});
}

TEST_CASE("a difference that no policy explains gets no hint") {
  const cs::Comparison result =
      compare({{"pool", test::saved({1, 1, 2}, {4, 16})}, {"shifted", test::saved({1, 1, 2}, {3, 15})}});
  CHECK_FALSE(result.ok());
  CHECK(result.first_difference == "pool");
  CHECK(result.layers.at(0).error == 0.5);
  CHECK(result.hints.empty());
}

TEST_CASE("NaN differs from a number") {
  CHECK(compare({{"pool", test::saved({2}, {4, NAN})}}).first_difference == "pool");
}

TEST_CASE("a comparison of nothing does not pass") {
  CHECK(compare({}).problem.find("no saved tensor has the name of a layer") != std::string::npos);
  CHECK(compare({{"input", test::counting({1, 1, 4})}}).problem ==
        "the input \"input\" is 1x1x4 in the source and 1x1x5 here");
  CHECK_FALSE(cs::compare(cs::Weights<Compared>(), {}, cs::Source::pytorch).ok());
}

namespace {

constexpr cs::Tensor attended(cs::Tensor x) {
  const cs::Tensor keys = cs::slice("keys", x, {{cs::axis(1), 2, 4}});
  return cs::attention("mixed", cs::slice(x, {{cs::axis(1), 0, 2}}), keys, keys, {.heads = 1});
}

constexpr cs::Tensor squared(cs::Tensor x) { return cs::matmul("square", x, x); }

}  // namespace

TEST_CASE("attention is compared, with the slices that engines never store, and a wrong setting is named") {
  // The queries are (1, 0) and (0, 1), and the keys and values are (0, 0) and (2, 4).
  const auto against = [](float first, float second, float third, float fourth) {
    return cs::compare(cs::Weights<cs::Network<attended, cs::Shape<2, 4>>>(),
                       {{"input", test::saved({2, 4}, {1, 0, 0, 0, 0, 1, 2, 4})},
                        {"keys", test::saved({2, 2}, {0, 0, 2, 4})},
                        {"mixed", test::saved({2, 2}, {2 * first, 4 * second, 2 * third, 4 * fourth})}},
                       cs::Source::pytorch);
  };
  const auto weight = [](float score) { return 1 / (1 + std::exp(-score)); };
  const float low = weight(2 / std::sqrt(2.0F));
  const float high = weight(4 / std::sqrt(2.0F));
  const cs::Comparison right = against(low, low, high, high);
  CHECK((right.ok() && right.layers.size() == 2));
  using Hints = std::vector<std::string>;
  CHECK(against(weight(2), weight(2), weight(4), weight(4)).hints == Hints{".scale = 1 in mixed"});
  CHECK(against(0, 0, high, high).hints == Hints{".causal = true in mixed"});
  CHECK(against(weight(2), 0.5F, 0.5F, weight(4)).hints == Hints{".heads = 2 in mixed"});
}

TEST_CASE("a product whose square matrix is the wrong way round") {
  const cs::Comparison result = cs::compare(
      cs::Weights<cs::Network<squared, cs::Shape<2, 2>>>(),
      {{"input", test::counting({2, 2})}, {"square", test::saved({2, 2}, {5, 11, 11, 25})}}, cs::Source::pytorch);
  CHECK(result.hints == std::vector<std::string>{"the second tensor transposed in square"});
}

namespace {

constexpr cs::Tensor turned(cs::Tensor x, cs::Tensor cosines, cs::Tensor sines) {
  return cs::rotary("turned", x, {cosines, sines}, {.heads = 1, .pairs = cs::Pairs::halves});
}

}  // namespace

TEST_CASE("a rotary embedding with the wrong pairs") {
  using Angles = cs::Shape<1, 2>;
  const cs::Comparison result = cs::compare(cs::Weights<cs::Network<turned, cs::Shape<1, 4>, Angles, Angles>>(),
                                            {{"input", test::counting({1, 4})},
                                             {"input1", test::saved({1, 2}, {0, 0})},
                                             {"input2", test::saved({1, 2}, {1, 1})},
                                             {"turned", test::saved({1, 4}, {-2, 1, -4, 3})}},
                                            cs::Source::pytorch);
  CHECK(result.hints == std::vector<std::string>{".pairs = Pairs::neighbours in turned"});
}
