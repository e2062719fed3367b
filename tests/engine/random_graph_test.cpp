// The build compiles this file for several ranges of seeds.

#include <constshape/cpu.hpp>

#include "support/against_reference.hpp"
#include "support/task_by_task.hpp"

TEST_CASE("the CPU engine equals the reference on random graphs") {
  constexpr int half_way = FIRST_SEED + SEED_COUNT / 2;
  test::check_random_networks<test::TaskByTask, FIRST_SEED, half_way>();
  test::check_random_networks<test::EagerlyChained, half_way, FIRST_SEED + SEED_COUNT>();
}
