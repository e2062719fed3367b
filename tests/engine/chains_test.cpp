#include <cstddef>
#include <vector>

#include "kernel_check.hpp"

namespace {

/// How many steps each pass has.
template <class Net, class... Extras>
std::vector<int> chain_lengths() {
  cs::cpu::Engine<Net, Extras...> engine{cs::Weights<Net>()};
  const auto& program = cs::cpu::detail::Inside::program(engine);
  std::vector<int> lengths(static_cast<std::size_t>(program.pass_count()));
  for (int pass = 0; int& length : lengths) length = program.pass(pass++).steps().count();
  return lengths;
}

template <auto Function, class... Inputs>
void check_chains(const std::vector<int>& lengths) {
  using Net = cs::Network<Function, Inputs...>;
  CHECK(chain_lengths<Net, cs::cpu::detail::EagerChains>() == lengths);
  test::check_against_reference<test::EagerlyChained, Net>();
}

constexpr cs::Tensor pointwise(cs::LayerName name, cs::Tensor x, int filters, int stride = 1) {
  return cs::conv(name, x, cs::TfSame{}, {.filters = filters, .kernel = 1, .stride = stride});
}

constexpr cs::Tensor inverted_residual(cs::Tensor x) {
  const cs::Tensor wide = cs::relu6(pointwise("expand", x, 42));
  const cs::Tensor filtered = cs::relu6(cs::depthwise_conv("filter", wide, cs::TfSame{}, {.kernel = 3}));
  return cs::add(x, pointwise("project", filtered, 7));
}

constexpr cs::Tensor awkward_windows(cs::Tensor x) {
  x = cs::conv("stem", x, cs::TfSame{}, {.filters = 10, .kernel = 3, .stride = 2});
  x = cs::max_pool(x, cs::CaffeUp{}, {.kernel = 3, .stride = 2});
  x = cs::conv("dilated", x, cs::TorchDown{}, {.filters = 6, .kernel = 2, .dilation = 3, .pad = 5, .groups = 2});
  x = pointwise("skips_rows", x, 5, 3);
  return cs::depthwise_conv("third_window", x, cs::TfValid{}, {.kernel = 2});
}

constexpr cs::Tensors read_twice(cs::Tensor x) {
  const cs::Tensor shown = pointwise("shown", x, 4);
  const cs::Tensor added = pointwise("added", shown, 4);
  return {shown, cs::add(added, pointwise("last", added, 4))};
}

constexpr cs::Tensor ten_layers(cs::Tensor x) {
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}) x = pointwise(name, x, 4);
  return x;
}

}  // namespace

TEST_CASE("chains: a residual that the first step also reads") {
  check_chains<inverted_residual, cs::Nchw<1, 7, 9, 11>>({3});
}

TEST_CASE("chains: strides, dilation and rows that are all padding, with two windows at most") {
  check_chains<awkward_windows, cs::Nhwc<1, 27, 14, 3>>({4, 1});
}

TEST_CASE("chains: a tensor that something else reads is kept whole") {
  check_chains<read_twice, cs::Nhwc<1, 5, 3, 4>>({1, 1, 1});
}

TEST_CASE("chains: a long one is cut") { check_chains<ten_layers, cs::Nhwc<1, 5, 3, 4>>({8, 2}); }

TEST_CASE("chains: by default only large tensors become rings, which leave the arena") {
  using Small = cs::Network<inverted_residual, cs::Nhwc<1, 20, 20, 7>>;
  using Large = cs::Network<inverted_residual, cs::Nhwc<1, 100, 100, 7>>;
  CHECK(chain_lengths<Small>() == std::vector{1, 1, 1});
  CHECK(chain_lengths<Large>() == std::vector{3});
  CHECK(cs::cpu::Engine<Large>::arena_bytes == 2 * 100 * 100 * 7 * 4 + (3 + 1) * 100 * 42 * 4 + 64);
}
