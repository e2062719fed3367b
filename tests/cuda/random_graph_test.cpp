#include "cuda/support.hpp"

TEST_CASE("random networks give the reference's values") { test::check_random_networks<test::OnDevice, 0, 12>(); }

TEST_CASE("random int8 networks give the reference's elements") {
  test::check_random_int8_networks<test::OnDevice, 0, 3>();
}
