#include "audio/networks.hpp"
#include "cuda/support.hpp"

TEST_CASE("a front end gives the reference's values") {
  test::check_against_reference<test::Fused, audio::EveryLayer>(1e-5);
}

TEST_CASE_TEMPLATE("transforms of each radix and in each layout give the reference's values", Net,
                   audio::Transforms<2, 143, 420>, audio::ChannelsFirst, audio::Stereo) {
  test::check_against_reference<test::OnDevice, Net>(1e-5);
}
