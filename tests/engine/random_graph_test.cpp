// The build compiles this file for several ranges of seeds.

#include <constshape/cpu.hpp>

#include "support/against_reference.hpp"
#include "support/task_by_task.hpp"

TEST_CASE("the CPU engine equals the reference on random graphs") {
  test::check_random_networks<test::TaskByTask, FIRST_SEED, FIRST_SEED + SEED_COUNT>();
}
