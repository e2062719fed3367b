#include <constshape/cpu.hpp>

#include "micro/hosted.hpp"
#include "streams/recurrent.hpp"

TEST_CASE("the CPU keeps state and runs recurrent layers as the reference does") {
  test::check_state_and_recurrence<cs::cpu::Engine>();
}

TEST_CASE("a microcontroller keeps state and runs recurrent layers as the reference does") {
  test::check_state_and_recurrence<test::HostedEngine>();
}
