#include "own_layers.hpp"

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>
#include <constshape/reference.hpp>

#include "io/support.hpp"
#include "micro/hosted.hpp"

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
