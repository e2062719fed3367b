// Networks that the random ones seldom or never are, on the DSP kernels with their instructions emulated.

#include <constshape/micro.hpp>

#include <doctest/doctest.h>

#include <cstdint>

#include "int8/recurrent_networks.hpp"
#include "micro/hosted.hpp"
#include "support/against_reference.hpp"

namespace {

template <class Shape>
using Int8 = cs::Of<std::int8_t, Shape>;

template <auto Function, class... Inputs>
void check() {
  test::check_against_reference<test::HostedEngine, cs::Network<Function, Inputs...>>(0);
}

/// Its steps walk forwards and backwards by turns.
template <auto Layer>
constexpr cs::Tensor plus_own_input(cs::Tensor x) {
  for (int i = 0; i < 2; ++i) x = cs::add(cs::Name{"sum"} + i, x, Layer(cs::Name{"layer"} + i, x));
  return x;
}

constexpr cs::Tensor pointwise(const cs::LayerName& name, cs::Tensor x) {
  return cs::conv(name, x, cs::TfSame{}, {.filters = 5, .kernel = 1});
}

constexpr cs::Tensor causal(const cs::LayerName& name, cs::Tensor x) {
  return cs::conv(name, x, cs::TorchDown{}, {.filters = 6, .kernel = 3, .dilation = 2, .pad_before = 4});
}

constexpr cs::Tensor by_rows(const cs::LayerName& name, cs::Tensor x) { return cs::dense(name, x, {.units = 7}); }

struct Reverse {
  static constexpr const char* name = "reverse";
  static constexpr cs::Element output_element = cs::Element::int8;
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static std::int8_t element(auto shape, std::int64_t index, auto x) { return x[shape.size - 1 - index]; }
};

constexpr cs::Tensors tangled(cs::Tensor image, cs::Tensor kept) {
  const cs::Tensor first = pointwise("shared", image);
  const cs::Tensor reversed = cs::custom("reverse", Reverse{}, cs::concat({first, first}, cs::Axis::W));
  const cs::Tensor again = cs::conv("reader", reversed, cs::TfSame{}, {.filters = 3, .kernel = 2, .stride = {1, 2}});
  return {kept, pointwise(cs::shared("shared"), image), cs::mul("product", again, kept), cs::flatten(kept)};
}

}  // namespace

TEST_CASE("a residual that is the layer's own input is read before the output covers it") {
  check<plus_own_input<pointwise>, Int8<cs::Nhwc<1, 3, 3, 5>>>();
  check<plus_own_input<causal>, Int8<cs::Nwc<1, 12, 6>>>();
  check<plus_own_input<by_rows>, Int8<cs::Nc<6, 7>>>();
}

TEST_CASE("a channels-first batch, shared weights, a user's layer and an input that is also an output") {
  using Image = Int8<cs::Nchw<2, 3, 4, 3>>;
  test::check_against_reference<test::HostedEngine, cs::Network<tangled, Image, Image>, Reverse>(0);
}

TEST_CASE("recurrent layers") {
  test::check_against_reference<test::HostedEngine, test::cells::EachCell<true>>(0);
  test::check_against_reference<test::HostedEngine, test::cells::BothWays>(0);
}
