#include <constshape/cpu.hpp>

#include "audio/networks.hpp"
#include "micro/hosted.hpp"
#include "support/against_reference.hpp"

TEST_CASE("the engines compute a front end as the reference does") {
  test::check_against_reference<cs::cpu::Engine, audio::EveryLayer>(1e-5);
  test::check_against_reference<test::HostedEngine, audio::EveryLayer>(1e-5);
}
