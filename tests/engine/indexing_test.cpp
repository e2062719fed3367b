#include "engine/indexing.hpp"

#include <constshape/cpu.hpp>

#include "micro/hosted.hpp"

#include <type_traits>

namespace {

using namespace test::indexing;

constexpr cs::Tensor never_fails(cs::Tensor ids) {
  return cs::one_hot(cs::positions_like(ids, cs::axis(1)), {.depth = 2, .out_of_range = cs::OutOfRange::zeros});
}

template <class Engine>
constexpr bool run_returns_nothing = std::is_void_v<decltype(std::declval<Engine&>().run())>;

using NeverFails = cs::Network<never_fails, Integers<Ids>>;
static_assert(run_returns_nothing<cs::cpu::Engine<NeverFails>> && run_returns_nothing<cs::micro::Engine<NeverFails>>);

// The table stays among the weights.
static_assert(Words::parameters == 9 * 20 && Words::arena_bytes == (6 + 6 * 20) * 4);

constexpr bool copies_a_slice(const cs::detail::PlanView& plan) {
  return std::any_of(plan.steps, plan.steps + plan.step_count, [&](const cs::detail::Step& step) {
    return cs::detail::is<cs::detail::SliceOp>(plan.graph[step.head]);
  });
}
static_assert(!copies_a_slice(cs::detail::plan_of<Turned::Declaration>));

}  // namespace

TEST_CASE("lookups, running sums and rotations equal the reference") {
  check_layers<cs::cpu::Engine>();
  check_layers<test::HostedEngine>();
}

TEST_CASE("the first index out of range is reported, and gives NaN or 0") {
  check_bad_indices<cs::reference::Engine>();
  check_bad_indices<cs::cpu::Engine>();
  check_bad_indices<test::HostedEngine>();
}

TEST_CASE("each way to run gives the status, and a copy of an engine has its own") {
  using Named = cs::Network<words, cs::NamedInput<"ids", Integers<Ids>>>;
  cs::cpu::Engine<Named> engine(test::random_weights<Named>());
  cs::cpu::Engine<Named> copy = engine;
  cs::Buffer<std::int32_t, Ids> ids;
  cs::Buffer<float, Named::Output> rows;
  ids(1, 1) = 12;
  const cs::IndexStatus status = copy.run(boost::hana::make_map(cs::port<"words">(rows), cs::port<"ids">(ids)));
  CHECK_FALSE(status);
  CHECK(status.layer() == "words");
  CHECK(status.index() == 12);
  CHECK(status.position() == 4);
  CHECK(status.limit() == 9);

  std::ranges::fill(engine.input(), 0);
  CHECK(engine.run().message() == "");
  std::ranges::fill(engine.input(), 9);
  CHECK(engine.run().position() == 0);
}
