#include <constshape/cpu.hpp>

#include "micro/hosted.hpp"
#include "streams/against_clip.hpp"
#include "streams/recurrent.hpp"

TEST_CASE("the CPU and a microcontroller keep state and run recurrent layers as the reference does") {
  test::check_state_and_recurrence<cs::cpu::Engine>();
  test::check_state_and_recurrence<test::HostedEngine>();
}

TEST_CASE("the CPU and a microcontroller run streams as the reference runs their clips") {
  test::check_random_streams<cs::cpu::Engine, FIRST_SEED, FIRST_SEED + ENGINE_SEEDS>();
  test::check_random_streams<test::HostedEngine, FIRST_SEED, FIRST_SEED + ENGINE_SEEDS>();
}
