// Each radix, in each kind of pass, with vectors that fill it and ones that overlap.

#include <constshape/cpu.hpp>

#include "audio/networks.hpp"
#include "micro/hosted.hpp"
#include "support/against_reference.hpp"

TEST_CASE_TEMPLATE("the engines transform as the reference does", Net, audio::Transforms<1, 2, 16, 143, 420, 400, 480>,
                   audio::ChannelsFirst, audio::Stereo) {
  test::check_against_reference<cs::cpu::Engine, Net>(1e-5);
  test::check_against_reference<test::HostedEngine, Net>(1e-5);
}
