#include "engine/products.hpp"

#include <constshape/cpu.hpp>
#include <constshape/profile.hpp>

#include "micro/hosted.hpp"
#include "support/task_by_task.hpp"
#include "support/transformers.hpp"

TEST_CASE("products on the CPU equal the reference") { test::products::check_products<test::TaskByTask>(); }
TEST_CASE("attention on the CPU equals the reference") { test::products::check_attention<test::TaskByTask>(); }
TEST_CASE("products on a microcontroller equal the reference") { test::products::check_products<test::HostedEngine>(); }
TEST_CASE("attention on a microcontroller equals the reference") {
  test::products::check_attention<test::HostedEngine>();
}

TEST_CASE("a transformer on a microcontroller equals the reference") {
  using Net = cs::Network<test::transformers::small, test::transformers::SmallInput>;
  test::check_against_reference<test::HostedEngine, Net>();
}

TEST_CASE("a profile has the MACs of attention, and no step for the slices that it reads") {
  using Net = cs::Network<test::products::packed<2, false>, cs::Shape<1, 6, 3 * 8>>;
  cs::cpu::Engine<Net> engine(cs::Weights<Net>{});
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 1});
  REQUIRE(profile.steps.size() == 1);
  CHECK(profile.steps[0].macs == 2 * 6 * 6 * 8);
  CHECK(profile.steps[0].bytes == 4 * 6 * 8 * 4);
}
