#include "cuda/support.hpp"
#include "streams/against_clip.hpp"
#include "streams/recurrent.hpp"

TEST_CASE("a GPU keeps state and runs recurrent layers as the reference does") {
  test::in_every_order(test::check_state_and_recurrence<cs::cuda::Engine>);
}

TEST_CASE("a GPU runs streams as the reference runs their clips") {
  test::in_every_order([] { test::check_random_streams<cs::cuda::Engine, 0, 3>(); });
}
