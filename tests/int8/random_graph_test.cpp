#include <constshape/cpu.hpp>

#include "support/against_reference.hpp"
#include "support/task_by_task.hpp"

TEST_CASE("random int8 networks give the reference's elements") {
  test::check_random_int8_networks<test::TaskByTask, FIRST_SEED, FIRST_SEED + SEED_COUNT>();
}
