// A network must give the same outputs in either layout, whichever it was trained in.

#include <constshape/io.hpp>
#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "saved.hpp"

namespace {

using First = cs::Nchw<2, 3, 2, 2>;
using Last = cs::Nhwc<2, 2, 2, 3>;

cs::SavedTensor random(const std::vector<std::int64_t>& shape) {
  std::vector<float> values(test::size_of(shape));
  test::randomise(values, static_cast<std::uint32_t>(values.size()), 0.1F, 1);
  return test::saved(shape, values);
}

template <auto Function, class Input>
std::vector<float> outputs(const cs::SavedTensors& file, cs::Source source) {
  using Net = cs::Network<Function, Input>;
  cs::Weights<Net> weights;
  const cs::LoadStatus status = cs::load_weights(weights, file, source);
  REQUIRE_MESSAGE(status.ok(), status.message());
  cs::Buffer<float, Input> input;
  for (std::int64_t i = 0; i < Input::size; ++i) {
    const auto at = [&]<cs::Axis A>() { return static_cast<float>(Input::template coordinate<A>(i)); };
    input[i] = at.template operator()<cs::Axis::N>() - 0.7F * at.template operator()<cs::Axis::C>() +
               1.9F * at.template operator()<cs::Axis::H>() - 0.3F * at.template operator()<cs::Axis::W>();
  }
  test::Heap<typename Net::Output> output;
  cs::reference::Engine<Net>(weights).run(input, output);
  return output.values;
}

template <auto Function>
void check_both_layouts(const cs::SavedTensors& file, cs::Source source = cs::Source::pytorch) {
  test::check_close(outputs<Function, Last>(file, source), outputs<Function, First>(file, source), 1e-6);
}

constexpr cs::Tensor head(cs::Tensor x) { return cs::dense("fc", x, {.units = 2, .bias = false}); }

template <class Image, bool Converts>
constexpr cs::Tensor decoded(cs::Tensor x) {
  x = cs::relu(cs::reshape(x, Image{}));
  if (Converts) x = cs::to_layout(x, cs::Layout::nhwc);
  return cs::conv("conv", x, cs::TorchDown{}, {.filters = 1, .kernel = 1, .bias = false});
}

/// Empty if the load succeeds.
template <auto Function, class... Inputs>
std::string refusal(const cs::SavedTensors& file, const cs::SourceOptions& options = {}) {
  cs::Weights<cs::Network<Function, Inputs...>> weights;
  return cs::load_weights(weights, file, cs::Source::pytorch, options).message();
}

bool mentions(const std::string& message, const char* words) { return message.find(words) != std::string::npos; }

}  // namespace

TEST_CASE("layers between a flatten and a dense layer are reordered too") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::prelu("act", cs::scale("scale", cs::flatten(x), {.bias = false}));
    x = cs::sub(x, cs::broadcast_like(cs::reduce_mean(x, cs::Axis::C), x));
    return head(cs::mul(x, cs::constant("gain", x, {cs::Axis::N, cs::Axis::C})));
  };
  check_both_layouts<network>({{"scale.weight", random({12})},
                               {"act.weight", random({12})},
                               {"gain", random({2, 12})},
                               {"fc.weight", random({2, 12})}});
}

TEST_CASE("a concat of flattened and plain features") {
  constexpr auto network = [](cs::Tensor x) {
    return head(cs::concat({cs::global_max_pool(x, {.keep_axes = false}), cs::flatten(x), cs::flatten(cs::relu(x))},
                           cs::Axis::C));
  };
  check_both_layouts<network>({{"fc/kernel", random({27, 2})}}, cs::Source::keras);
}

TEST_CASE("weights that vary along several axes of an image") {
  constexpr auto network = [](cs::Tensor x) {
    return head(cs::flatten(
        cs::layer_norm("norm", x, {cs::Axis::C, cs::Axis::H, cs::Axis::W}, {.epsilon = 1e-5F, .bias = false})));
  };
  check_both_layouts<network>({{"norm.weight", random({3, 2, 2})}, {"fc.weight", random({2, 12})}});
  check_both_layouts<network>({{"norm/gamma", random({2, 2, 3})}, {"fc/kernel", random({12, 2})}}, cs::Source::keras);
}

TEST_CASE("an order that the user states before a flatten is kept") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::flatten(cs::to_layout(x, cs::Layout::nhwc))); };
  cs::Weights<cs::Network<network, First>> weights;
  REQUIRE(cs::load_weights(weights, cs::SavedTensors{{"fc.weight", test::counting({2, 12})}}, cs::Source::pytorch));
  CHECK(weights.get<"fc">()(1, 0) == 2);
}

TEST_CASE("an order that no weights can make up for is an error, not a wrong result") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::slice(cs::flatten(x), {{cs::Axis::C, 0, 5}})); };
  const cs::SavedTensors file{{"fc.weight", random({2, 5})}};
  cs::Weights<cs::Network<network, First>> as_trained;
  CHECK(cs::load_weights(as_trained, file, cs::Source::pytorch));
  cs::Weights<cs::Network<network, Last>> other;
  CHECK(cs::load_weights(other, file, cs::Source::pytorch).message().find("to_layout") != std::string::npos);
}

TEST_CASE("so is a product that sums over flattened features") {
  constexpr auto network = [](cs::Tensor x) {
    return head(cs::matmul(
        cs::flatten(x),
        cs::constant_of_shape("basis", x, cs::Named<cs::Along<cs::axis("in"), 12>, cs::Along<cs::Axis::C, 5>>{})));
  };
  const cs::SavedTensors file{{"basis", random({12, 5})}, {"fc.weight", random({2, 5})}};
  cs::Weights<cs::Network<network, First>> as_trained;
  const cs::LoadStatus status = cs::load_weights(as_trained, file, cs::Source::pytorch);
  CHECK_MESSAGE(status.ok(), status.message());
  cs::Weights<cs::Network<network, Last>> other;
  CHECK(cs::load_weights(other, file, cs::Source::pytorch).message().find("to_layout") != std::string::npos);
}

TEST_CASE("so is a flatten to numbered axes, which cannot carry an order") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::reshape(x, cs::Shape<2, 12>{})); };
  const cs::SavedTensors file{{"fc.weight", random({2, 12})}};
  cs::Weights<cs::Network<network, First>> as_trained;
  CHECK(cs::load_weights(as_trained, file, cs::Source::pytorch));
  cs::Weights<cs::Network<network, Last>> other;
  CHECK_FALSE(cs::load_weights(other, file, cs::Source::pytorch));
}

TEST_CASE("to_layout states the order even where it moves nothing, and a dense layer at each position keeps it") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::dense("mix", cs::to_layout(x, cs::Layout::nhwc), {.units = 3, .bias = false, .per_position = true});
    return head(cs::flatten(x));
  };
  const cs::SavedTensors file{{"mix.weight", random({3, 3})}, {"fc.weight", test::counting({2, 12})}};
  check_both_layouts<network>(file);
  cs::Weights<cs::Network<network, First>> weights;
  REQUIRE(cs::load_weights(weights, file, cs::Source::pytorch));
  CHECK(weights.get<"fc">()(1, 0) == 2);
}

TEST_CASE("an image that has lost a spatial axis is still reordered") {
  constexpr auto network = [](cs::Tensor x) {
    return head(cs::flatten(cs::reduce_mean(x, cs::Axis::W, {.keep_axes = false})));
  };
  check_both_layouts<network>({{"fc.weight", random({2, 6})}});
}

TEST_CASE("Keras flattens channels-last even in a channels-first model") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::flatten(x)); };
  cs::Weights<cs::Network<network, First>> weights;
  REQUIRE(cs::load_weights(weights, cs::SavedTensors{{"fc/kernel", test::counting({12, 2})}}, cs::Source::keras,
                           {.channels_first = true}));
  CHECK(weights.get<"fc">()(1, 0) == 7);  // Our second feature is channel 0 of pixel 1, which is Keras's fourth.
}

TEST_CASE("a sequence whose layers do not tell its order needs to be told") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::flatten(x)); };
  const cs::SavedTensors file{{"fc.weight", test::counting({2, 15})}};
  CHECK(mentions(refusal<network, cs::Nwc<1, 5, 3>>(file), "Set .channels_first"));
  CHECK(refusal<network, cs::Ncw<1, 3, 5>>(file) == "");

  cs::Weights<cs::Network<network, cs::Nwc<1, 5, 3>>> weights;
  for (const bool channels_first : {false, true}) {
    REQUIRE(cs::load_weights(weights, file, cs::Source::pytorch, {.channels_first = channels_first}));
    CHECK(weights.get<"fc">()(1, 0) == (channels_first ? 6 : 2));
  }
}

TEST_CASE("so does one that is both convolved and given to a dense layer at each position") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::conv("conv", x, cs::TorchDown{}, {.filters = 3, .kernel = 1, .bias = false});
    return head(cs::flatten(cs::dense("mix", x, {.units = 3, .bias = false, .per_position = true})));
  };
  const cs::SavedTensors file{
      {"conv.weight", random({3, 3, 1})}, {"mix.weight", random({3, 3})}, {"fc.weight", random({2, 15})}};
  CHECK(mentions(refusal<network, cs::Nwc<1, 5, 3>>(file), "do not tell"));
  CHECK(mentions(refusal<network, cs::Ncw<1, 3, 5>>(file), "do not tell"));
}

TEST_CASE("the shape of a sequence's constant tells its order, unless it is square") {
  constexpr auto network = [](cs::Tensor x) { return cs::add(x, cs::constant("at", x, {cs::Axis::W, cs::Axis::C})); };
  cs::Weights<cs::Network<network, cs::Nwc<1, 5, 3>>> weights;
  REQUIRE(cs::load_weights(weights, cs::SavedTensors{{"at", test::counting({5, 3})}}, cs::Source::pytorch));
  CHECK(weights.get<"at">()(0, 1) == 2);
  REQUIRE(cs::load_weights(weights, cs::SavedTensors{{"at", test::counting({3, 5})}}, cs::Source::pytorch));
  CHECK(weights.get<"at">()(0, 1) == 6);
  CHECK(mentions(refusal<network, cs::Nwc<1, 3, 3>>({{"at", random({3, 3})}}), "first or last"));
}

TEST_CASE("a shared layer is reordered only if all of its uses want the same order") {
  constexpr auto network = [](cs::Tensor a, cs::Tensor b) {
    const cs::Tensor first = head(cs::flatten(a));
    return cs::outputs(first, cs::dense(cs::shared("fc"), cs::flatten(b), {.units = 2, .bias = false}));
  };
  const cs::SavedTensors file{{"fc.weight", random({2, 48})}};
  CHECK(mentions(refusal<network, cs::Nhwc<1, 4, 4, 3>, cs::Nhwc<1, 2, 2, 12>>(file), "in different orders"));
  CHECK(refusal<network, cs::Nhwc<1, 4, 4, 3>, cs::Nhwc<1, 2, 8, 3>>(file) == "");
  CHECK(refusal<network, cs::Nchw<1, 3, 4, 4>, cs::Nchw<1, 12, 2, 2>>(file) == "");
}

TEST_CASE("features that are reversed cannot be reordered") {
  constexpr auto network = [](cs::Tensor x) {
    return head(cs::slice(cs::flatten(x), {{.axis = cs::Axis::C, .step = -1}}));
  };
  const cs::SavedTensors file{{"fc.weight", random({2, 12})}};
  CHECK(refusal<network, First>(file) == "");
  CHECK(mentions(refusal<network, Last>(file), "cannot be reordered"));
}

TEST_CASE("features that are summed as they run cannot be reordered") {
  constexpr auto network = [](cs::Tensor x) { return head(cs::cumsum(cs::flatten(x), cs::Axis::C)); };
  const cs::SavedTensors file{{"fc.weight", random({2, 12})}};
  CHECK(refusal<network, First>(file) == "");
  CHECK(mentions(refusal<network, Last>(file), "cannot be reordered"));
}

TEST_CASE("features are reshaped to the layout that the source convolves in, or the user says otherwise") {
  using Features = cs::Nc<2, 12>;
  const cs::SavedTensors file{{"conv.weight", random({1, 3, 1, 1})}};
  CHECK(mentions(refusal<decoded<Last, false>, Features>(file), "Reshape as the source does"));
  CHECK(refusal<decoded<First, false>, Features>(file) == "");
  CHECK(refusal<decoded<First, true>, Features>(file) == "");
  CHECK(refusal<decoded<Last, true>, Features>(file) == "");
}

TEST_CASE("a map whose layers give signs of both orders needs to be told") {
  constexpr auto mixed = [](cs::Tensor x) {
    return head(cs::flatten(cs::add(x, cs::dense("mix", x, {.units = 3, .bias = false, .per_position = true}))));
  };
  const cs::SavedTensors with_dense{{"mix.weight", random({3, 3})}, {"fc.weight", random({2, 12})}};
  CHECK(mentions(refusal<mixed, First>(with_dense), "do not tell"));
  CHECK(mentions(refusal<mixed, Last>(with_dense), "do not tell"));
  CHECK(mentions(refusal<mixed, cs::Ncw<1, 3, 4>>(with_dense), "do not tell"));
  CHECK(refusal<mixed, First>(with_dense, {.channels_first = true}) == "");

  constexpr auto normed = [](cs::Tensor x) {
    return head(cs::flatten(cs::layer_norm("ln", x, cs::Axis::C, {.epsilon = 1e-5F, .scale = false, .bias = false})));
  };
  const cs::SavedTensors plain{{"fc.weight", test::counting({2, 12})}};
  CHECK(mentions(refusal<normed, Last>(plain), "do not tell"));
  cs::Weights<cs::Network<normed, cs::Nwc<1, 4, 3>>> sequence;
  REQUIRE(cs::load_weights(sequence, plain, cs::Source::pytorch));
  CHECK(sequence.get<"fc">()(1, 0) == 2);
}

TEST_CASE("a skip connection does not carry a stated order past a convolution") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::to_layout(x, cs::Layout::nhwc);
    return head(
        cs::flatten(cs::add(x, cs::conv("conv", x, cs::TorchDown{}, {.filters = 3, .kernel = 1, .bias = false}))));
  };
  const cs::SavedTensors file{{"conv.weight", random({3, 3, 1, 1})}, {"fc.weight", test::counting({2, 12})}};
  CHECK(mentions(refusal<network, First>(file), "do not tell"));
  cs::Weights<cs::Network<network, First>> weights;
  REQUIRE(cs::load_weights(weights, file, cs::Source::pytorch, {.channels_first = true}));
  CHECK(weights.get<"fc">()(1, 0) == 5);
}
