#include "engine/products.hpp"

#include <constshape/cpu.hpp>

#include "micro/hosted.hpp"
#include "support/task_by_task.hpp"
#include "support/transformers.hpp"

TEST_CASE("products on the CPU equal the reference") { test::products::check_products<test::TaskByTask>(); }
TEST_CASE("attention on the CPU equals the reference") { test::products::check_attention<test::TaskByTask>(); }
TEST_CASE("products on a microcontroller equal the reference") { test::products::check_products<test::HostedEngine>(); }
TEST_CASE("attention on a microcontroller equals the reference") {
  test::products::check_attention<test::HostedEngine>();
}

TEST_CASE("a transformer on a microcontroller equals the reference") {
  using Net = cs::Network<test::transformers::small, test::transformers::SmallInput>;
  test::check_against_reference<test::HostedEngine, Net>();
}
