// The profiler and the tuner, on the emulator's clock, which a test moves on as it likes.

#include <constshape/cuda_profile.hpp>

#include "cuda/layers.hpp"
#include "cuda/support.hpp"
#include "cuda/three_steps.hpp"

#include <emulator.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace {
namespace profiling {

namespace kernels = cs::cuda::detail;
using test::Image;

class Clock {
 public:
  explicit Clock(std::function<double(dim3, dim3)> milliseconds) { emulator::launch_time = std::move(milliseconds); }
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  ~Clock() { emulator::launch_time = nullptr; }
};

/// Gives the sum of all the inputs that it has seen.
struct Total {
  static constexpr const char* name = "total";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static constexpr cs::ShapeValue state_shape(const cs::ShapeValue& x) { return x; }
  static float element(auto /*shape*/, std::int64_t index, auto x, auto sums) { return sums[index] += x[index]; }
};

constexpr cs::Tensor totalled(cs::Tensor x) { return cs::custom("total", Total{}, x); }

constexpr cs::Tensor oddly_named(cs::Tensor x) {
  return cs::conv("a\\\n#error", cs::relu(x), cs::TfSame{}, {.filters = 8, .kernel = 1});
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST_CASE("a profile has each launch's time, work and traffic") {
  int launch = 0;
  const Clock clock([&](dim3 /*grid*/, dim3 /*block*/) { return 0.001 * (1 << launch++ % 3); });
  test::ThreeLaunches engine(test::random_weights<test::ThreeSteps>());
  const test::Example example(1);
  test::Heap<Image> output;
  const cs::cuda::Profile profile = cs::cuda::profile(engine, example.input, output);
  example.check(output);
  REQUIRE(profile.steps.size() == 3);
  CHECK(profile.steps[1].sort == "max_pool");
  CHECK(profile.steps[1].seconds == doctest::Approx(2e-6).scale(0));
  CHECK(profile.whole_run_seconds == doctest::Approx(7e-6).scale(0));
  const cs::cuda::StepProfile& last = profile.steps[2];
  CHECK((last.name == "conv" && last.macs == 9 * 8 * 8 && last.bytes == 4 * (2 * 72 + 8 * 8 + 8)));
  CHECK(has(profile.text(), "  4       57%   576     864 B"));
}

TEST_CASE("the profile of one kernel counts only its ports and weights") {
  cs::cuda::Engine<test::ThreeSteps> engine(test::random_weights<test::ThreeSteps>());
  test::Heap<Image> images[2];
  const cs::cuda::Profile profile = cs::cuda::profile(engine, images[0], images[1]);
  REQUIRE(profile.steps.size() == 1);
  CHECK(profile.steps[0].kernel == "whole network");
  CHECK(profile.steps[0].bytes == 4 * (2 * 72 + 8 * 8 + 8));
}

TEST_CASE("a profile leaves the state as one run does") {
  cs::cuda::Engine<cs::Network<totalled, cs::Nc<1, 1>>, Total> engine;
  cs::Buffer<float, cs::Nc<1, 1>> input;
  cs::Buffer<float, cs::Nc<1, 1>> output;
  input[0] = 1;
  test::require_ok(engine.run(input, output));
  test::require_ok(cs::cuda::profile(engine, input, output).status);
  CHECK(output[0] == 2);
  test::require_ok(engine.run(input, output));
  CHECK(output[0] == 3);
}

TEST_CASE("a profile and a tuning give the failure of a run, and leak nothing") {
  const auto weights = test::random_weights<test::ThreeSteps>();
  const cs::cuda::DeviceView<float, Image> nowhere(nullptr);
  test::Heap<Image> image;
  {
    test::ThreeLaunches engine(weights);
    CHECK(cs::cuda::profile(engine, image, nowhere).text().starts_with("argument 2 is null"));
    CHECK(cs::cuda::profile(engine, image, image).text().starts_with("an output overlaps an input"));
  }
  const cs::cuda::Tuning tuning = cs::cuda::tune<test::ThreeSteps, cs::cuda::Candidates<1>>(weights, image, nowhere);
  CHECK(tuning.status.message().starts_with("argument 2 is null"));
  CHECK(has(tuning.header("Options"), "#error"));
  CHECK(emulator::live_resources() == 0);
}

TEST_CASE("tune writes the fastest tile, and an engine takes it") {
  using Net = cs::Network<oddly_named, Image>;
  using First = test::KernelOf<Net, 1>;
  using Second = test::KernelOf<Net, 1, kernels::Rank<1>>;
  static_assert(First::tiling.by_warps != Second::tiling.by_warps);
  constexpr kernels::Tiling t = Second::tiling;
  using Tile = cs::cuda::Tile<First::key, t.rows, t.columns, t.splits, t.by_warps>;
  static_assert(std::is_same_v<test::KernelOf<Net, 1, cs::cuda::Tuned<Tile>>, Second>);
  static_assert(std::is_same_v<test::KernelOf<Net, 1, cs::cuda::Tile<First::key, 7, 7, 1, 0>>, First>);

  // The engines run one after another: the default with one launch, and then the two candidates with two.
  const auto header = [](double fused, double first, double second) {
    constexpr int runs = 1 + 2 * (1 + kernels::profiled_runs);
    int launch = 0;
    const Clock clock([&](dim3 /*grid*/, dim3 /*block*/) {
      const int turn = launch++ / runs;
      return turn == 0 ? fused : (turn < 3 ? first : second);
    });
    test::Heap<Image> in;
    test::Heap<Image> out;
    return cs::cuda::tune<Net, cs::cuda::Candidates<2>>(test::random_weights<Net>(), in, out).header("Options");
  };
  const std::string tile = "constshape::cuda::Tile<" + std::to_string(First::key) + "U, " + std::to_string(t.rows) +
                           ", " + std::to_string(t.columns) + ", " + std::to_string(t.splits) + ", " +
                           std::to_string(t.by_warps) + ">";
  CHECK(header(0.009, 0.005, 0.003)
            .ends_with("using Options = constshape::cuda::Tuned<\n      " + tile +
                       R"(  // "a\\x0a#error": 3 us, from 5
    , constshape::cuda::LayerByLayer  // About 8 us, from 9
>;
)"));
  const std::string within_noise = header(0.009, 0.005, 0.00495);
  CHECK((!has(within_noise, tile) && !has(within_noise, "LayerByLayer")));
}

}  // namespace profiling
}  // namespace
