// The saved values are worked out by hand. tests/exports has the same on activations from real frameworks.

#include <constshape/compare.hpp>

#include <doctest/doctest.h>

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
