#include <constshape/cpu.hpp>

#include "support/against_reference.hpp"

TEST_CASE("random int8 networks give the reference's elements") {
  test::check_random_int8_networks<cs::cpu::Engine, FIRST_SEED, FIRST_SEED + SEED_COUNT>();
}
