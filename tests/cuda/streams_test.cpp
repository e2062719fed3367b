#include "cuda/support.hpp"
#include "streams/recurrent.hpp"

TEST_CASE("a GPU keeps state and runs recurrent layers as the reference does") {
  test::in_every_order(test::check_state_and_recurrence<cs::cuda::Engine>);
}
