// The CPU's int8 kernels against the reference. Every element must be equal.

#include <constshape/cpu.hpp>
#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "int8/recurrent_networks.hpp"
#include "support/task_by_task.hpp"
#include "support/values.hpp"
#include "vectors/draws.hpp"
#include "vectors/networks.hpp"

namespace {

template <class T>
void check_equal(int output, const std::vector<T>& expected, const T* got) {
  const auto at = std::mismatch(expected.begin(), expected.end(), got).first;
  const auto index = at - expected.begin();
  if (at != expected.end()) FAIL_CHECK("output ", output, ": element ", index, " is ", +got[index], ", not ", +*at);
}

template <class Net, int... I, int... O>
void check_draw(test::Drawer drawer, std::integer_sequence<int, I...> /*inputs*/,
                std::integer_sequence<int, O...> /*outputs*/) {
  cs::Weights<Net> weights;
  drawer.fill(cs::detail::WeightsAccess::stored(weights));
  cs::cpu::Engine<Net> engine(weights);
  REQUIRE_MESSAGE(engine.status().ok(), engine.status().message());
  [&](auto... in) {
    [&](auto... expected) {
      // The first run leaves junk in the arena, for the second to meet.
      for (int run = 0; run < 2; ++run) {
        (drawer.fill(in.values), ...);
        (std::copy(in.begin(), in.end(), engine.template input<I>().data()), ...);
        test::run_also_task_by_task(engine);
      }
      cs::reference::Engine<Net>(weights).run(in..., expected...);
      (check_equal(O, expected.values, engine.template output<O>().data()), ...);
    }(test::Heap<typename Net::template OutputAt<O>>{}...);
  }(test::Heap<typename Net::template InputAt<I>>{}...);
}

template <class Net>
void check_draws() {
  using test::Draw;
  for (const Draw draw : {Draw::likely, Draw::extreme, Draw::ties, Draw::dead}) {
    for (std::uint32_t seed = 0; seed < (draw == Draw::ties ? 3 : 1); ++seed) {
      INFO("draw ", static_cast<int>(draw), ", seed ", seed);
      check_draw<Net>({draw, seed}, std::make_integer_sequence<int, Net::input_count>{},
                      std::make_integer_sequence<int, Net::output_count>{});
    }
  }
}

}  // namespace

TEST_CASE("convolutions and dense layers") { check_draws<test::awkward::Convolutions>(); }
TEST_CASE("depthwise convolutions") { check_draws<test::awkward::Depthwise>(); }
TEST_CASE("three dimensions, channels first") { check_draws<test::awkward::Volume>(); }
TEST_CASE("outputs of several patches") { check_draws<test::awkward::Patches>(); }
TEST_CASE("arithmetic, pools, copies and the float ends") { check_draws<test::awkward::Runs>(); }
TEST_CASE("recurrent layers") { check_draws<test::cells::EachCell<false>>(); }

#ifdef EXPECTED_INSTRUCTION_SET
TEST_CASE("the build has the kernels that it is meant to test") {
  CHECK(std::string_view(cs::cpu::instruction_set) == EXPECTED_INSTRUCTION_SET);
}
#endif

#ifdef CONSTSHAPE_DETAIL_INT8_LANES
TEST_CASE("vectors rescale as the formula does, for every shift and out to the accumulator's limits") {
  namespace int8 = cs::cpu::detail::int8;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int wrong = 0;
  for (int shift = -31; shift <= 30; ++shift) {
    for (int turn = 0; turn < 600; ++turn) {
      const std::int32_t fractions[] = {1 << 30, INT32_MAX, static_cast<std::int32_t>(random() >> 1U)};
      const cs::detail::Multiplier multiplier{fractions[turn % 3], shift};
      // Every other turn stops at the limit of small sums.
      const std::int64_t limit = cs::detail::largest_sum >> (std::max(shift, 0) + turn % 2);
      int8::Ints x{};
      for (int lane = 0; lane < int8::lanes; ++lane) {
        // Of any size, and often an odd multiple of a power of two, or next to one.
        const std::int64_t sum = (static_cast<std::int32_t>(random()) >> (random() % 32)) *
                                 (std::int64_t{1} << (random() % 2 * (random() % 32)));
        x[lane] = static_cast<std::int32_t>(std::clamp(sum - static_cast<int>(random() % 3), -limit, limit));
      }
      const auto all = int8::Multipliers::all(multiplier);
      const int8::Ints general = int8::Rescale<int8::Known::nothing>(all)(x);
      const int8::Ints small = int8::Rescale<int8::Known::small>(all)(x);
      const int8::Ints clipped = shift < 0 ? int8::Rescale<int8::Known::clipped>(all)(x) : general;
      for (int lane = 0; lane < int8::lanes; ++lane) {
        const std::int32_t expected = multiplier.times(x[lane]);
        if (general[lane] != expected || std::max(+clipped[lane], 0) != std::max(expected, 0)) ++wrong;
        if (int8::stays_small(std::abs(std::int64_t{x[lane]}), multiplier) && small[lane] != expected) ++wrong;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("the engine's arena counts the kernels' scratch memory") {
  using Net = test::awkward::Depthwise;
  CHECK(cs::cpu::Engine<Net>::arena_bytes > cs::detail::arena_of<Net::Declaration>.bytes);
}
#endif
