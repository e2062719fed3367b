#include "own_layers.hpp"

#include <constshape/compare.hpp>
#include <constshape/cpu.hpp>
#include <constshape/io.hpp>
#include <constshape/reference.hpp>
#include <constshape/summary.hpp>

#include "io/support.hpp"
#include "micro/hosted.hpp"
#include "shapes/refusal.hpp"

namespace {

using test::Smoothed;

static_assert(Smoothed::parameters == 12 && Smoothed::macs == 8 && Smoothed::state_bytes == 16);
static_assert(cs::within_budget<Smoothed, cs::Budget{.ram_bytes = Smoothed::arena_bytes + 16}>);
static_assert(!cs::within_budget<Smoothed, cs::Budget{.ram_bytes = Smoothed::arena_bytes + 15}>);

using Sums = cs::Network<test::sums_alone, cs::Nc<2, 3>>;
static_assert(cs::expect_shape<Sums::Shape<"both.1">, cs::Nc<2, 1>> && cs::expect_clean<Sums>);

constexpr cs::Tensor twice_sloped(cs::Tensor x) {
  return cs::custom("second", test::Slope{}, cs::max_pool(test::slopes(x), cs::TfValid{}, {.kernel = 2, .stride = 2}));
}
static_assert(cs::receptive_field<cs::Network<twice_sloped, cs::Ncw<1, 1, 21>>, "second", cs::Axis::W> ==
              cs::ReceptiveField{.size = 5, .stride = 2});

/// A weighted sum of all features.
template <cs::Role... Roles>
struct Score {
  static constexpr const char* name = "score";
  static constexpr cs::Role roles[] = {Roles...};
  static constexpr cs::Int8Scale int8 = cs::Int8Scale::own;

  static constexpr cs::ShapeValue shape(cs::Tensor /*x*/) { return cs::Nc<1, 1>{}; }
  static constexpr cs::ShapeValue weight_shape(cs::Role /*role*/, const cs::ShapeValue& x) {
    return {cs::Layout::none, {x[1]}};
  }
};
template <cs::Role... Roles>
constexpr cs::Tensor scored(cs::Tensor x) {
  return cs::custom("s", Score<Roles...>{}, cs::flatten(x));
}

/// A float, plus what an int8 stands for.
struct Mix {
  static constexpr const char* name = "mix";
  static constexpr cs::Int8Scale int8 = cs::Int8Scale::own;

  static constexpr cs::ShapeValue shape(cs::Tensor x, cs::Tensor /*q*/) { return cs::shape_of(x); }
  static float element(auto /*shape*/, std::int64_t i, auto x, auto q, const cs::Scales& scales) {
    return x[i] + scales.inputs[1].dequantize(q[i]);
  }
};

struct WrongCost : test::Slope {
  static constexpr std::int64_t macs(const cs::ShapeValue& x) { return x.size(); }
};

template <class T>
cs::SavedTensor saved_as(const char* type, const std::vector<T>& values) {
  cs::SavedTensor tensor{type, {std::ssize(values)}, {}};
  REQUIRE(cs::from_values(values, tensor).ok());
  return tensor;
}

template <template <class...> class Engine>
void check_all() {
  test::check_weights_and_state<Engine>();
  test::check_own_layers<Engine>();
}

}  // namespace

TEST_CASE("a user's layers have weights, state, several outputs and an int8 form on each engine") {
  check_all<cs::reference::Engine>();
  check_all<cs::cpu::Engine>();
  check_all<test::HostedEngine>();
}

TEST_CASE("a copy of an engine goes on from the same state, by itself") {
  cs::Weights<Smoothed> weights;
  for (float& value : weights.values()) value = 1;
  cs::cpu::Engine<Smoothed, test::Smoother> engine(weights);
  CHECK(test::result_of<Smoothed>(engine, {0, 0})[0] == 2);
  auto copy = engine;
  CHECK(test::result_of<Smoothed>(engine, {0, 0})[0] == 5);
  CHECK(test::result_of<Smoothed>(copy, {0, 0})[0] == 5);
}

TEST_CASE("a user's weights are loaded by their roles' names") {
  for (const auto& [source, separator] : {std::pair(cs::Source::pytorch, "."), std::pair(cs::Source::keras, "/")}) {
    cs::SavedTensors saved;
    float next = 0;
    for (const std::string layer : {"first", "second"}) {
      for (const char* role : {"weight", "feedback", "bias"}) {
        cs::SavedTensor& tensor = saved[(layer + separator).append(role)] = {"F32", {2}, {}};
        REQUIRE(cs::from_values(std::vector<float>{next, next + 1}, tensor).ok());
        next += 2;
      }
    }
    cs::Weights<Smoothed> weights;
    REQUIRE(cs::load_weights(weights, saved, source).ok());
    test::check_close(weights.values(), std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 0);
  }
}

TEST_CASE("a user's weights and an int32 constant come back whole from a file and from a header") {
  const io_test::ScratchFile file("");
  const std::string& path = file.path();
  const auto weights = test::random_weights<Smoothed>();
  cs::Weights<Smoothed> loaded;
  REQUIRE(cs::save_weights(weights, path).ok());
  REQUIRE(cs::load_weights(loaded, path).ok());
  test::check_close(loaded.values(), weights.values(), 0);

  cs::Weights<test::Offset> from_file;
  REQUIRE(cs::save_weights(test::offsets(), path).ok());
  REQUIRE(cs::load_weights(from_file, path).ok());
  cs::Weights<test::Offset> from_header;
  restore(cs::detail::WeightsAccess::stored(from_header),
          cs::detail::Embedding(cs::detail::WeightsAccess::stored(from_file)));
  CHECK(from_header.get<"offsets">()[0] == 16'777'217);
  CHECK(from_header.get<"offsets">()[1] == INT32_MIN);
}

TEST_CASE("a constant may be infinite, but not NaN, and a trained weight neither") {
  constexpr auto masked = [](cs::Tensor x) {
    return cs::add(cs::scale("gain", x, {.bias = false}), cs::constant("mask", x, cs::Axis::C));
  };
  const auto load = [&](float gain, float mask) {
    cs::SavedTensors saved{{"gain.weight", {"F32", {1}, {}}}, {"mask", {"F32", {1}, {}}}};
    REQUIRE(cs::from_values(std::vector{gain}, saved["gain.weight"]).ok());
    REQUIRE(cs::from_values(std::vector{mask}, saved["mask"]).ok());
    cs::Weights<cs::Network<masked, cs::Nc<1, 1>>> weights;
    return cs::load_weights(weights, saved, cs::Source::pytorch).ok();
  };
  CHECK(load(1, -INFINITY));
  CHECK_FALSE(load(1, NAN));
  CHECK_FALSE(load(INFINITY, 1));
}

TEST_CASE("a user's weights are refused after a flatten in another order, even if it gives one number") {
  cs::Weights<cs::Network<scored<cs::Role::weight>, cs::Nhwc<1, 1, 2, 2>>> weights;
  const cs::SavedTensors saved{{"s.weight", saved_as("F32", std::vector<float>{1, 2, 3, 4})}};
  CHECK(cs::load_weights(weights, saved, cs::Source::pytorch, {.channels_first = false}).ok());
  io_test::check_error(cs::load_weights(weights, saved, cs::Source::pytorch, {.channels_first = true}),
                       {"follows a flatten in another layout"});
}

TEST_CASE("the fingerprint of a user's layer depends on the order of its roles") {
  using First = cs::Network<scored<cs::Role::weight, cs::Role::bias>, cs::Nc<1, 2>>::Declaration;
  using Second = cs::Network<scored<cs::Role::bias, cs::Role::weight>, cs::Nc<1, 2>>::Declaration;
  CHECK(test::WritableHeader<First>::layers != test::WritableHeader<Second>::layers);
}

TEST_CASE("a user's layer is given the scale of an int8 input that is not its first") {
  constexpr auto mixed = [](cs::Tensor x) { return cs::custom("mix", Mix{}, x, cs::quantize("q", x)); };
  using Net = cs::Network<mixed, cs::Nc<1, 1>>;
  cs::Weights<Net> weights;
  weights.set_quantization<"q">({0.5F, 7});
  cs::cpu::Engine<Net, Mix> engine(weights);
  CHECK(test::result_of<Net>(engine, {3})[0] == 6);
}

TEST_CASE("a member of a user's layer that cannot be used is a fault") {
  CHECK_REFUSED(cs::custom("s", WrongCost{}, x), bad_option, "s", "its member macs must be");
  CHECK_REFUSED(scored<cs::role("Gain")>(x), bad_option, "s", "each of its roles needs a name");
  CHECK_REFUSED(scored<cs::role("scale")>(cs::quantize(x)), bad_option, "s", "in int8, scale and zero_point are");
}

TEST_CASE("a summary gives the state") {
  CHECK(cs::summary<Smoothed>().find("; and 16 bytes of state") != std::string::npos);
}

TEST_CASE("a comparison takes bools and integers as they are") {
  constexpr auto network = [](cs::Tensor x) {
    return cs::outputs(cs::logical_not(cs::greater("mask", x, 0)), cs::cast("whole", x, cs::Element::int32));
  };
  const auto first_difference = [&](std::int32_t mask, std::int32_t whole) {
    const cs::SavedTensors saved{{"input", saved_as("F32", std::vector<float>{1e7F, 1})},
                                 {"mask", saved_as("U8", std::vector{mask, mask})},
                                 {"whole", saved_as("I32", std::vector<std::int32_t>{10'000'000, whole})}};
    return cs::compare(cs::Weights<cs::Network<network, cs::Nc<1, 2>>>(), saved, cs::Source::pytorch).first_difference;
  };
  CHECK(first_difference(1, 1).empty());
  CHECK(first_difference(0, 1) == "mask");
  CHECK(first_difference(1, 2) == "whole");
}
