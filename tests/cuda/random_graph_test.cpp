#include "cuda/random_fusions.hpp"
#include "cuda/support.hpp"

#include <cstdint>
#include <utility>

namespace {

template <std::uint64_t Seed>
void check_fusions() {
  INFO("seed ", Seed);
  using Gpu = cs::cuda::Multiprocessors<1 + Seed % 3 * 8>;
  test::check_against_reference<test::Fused, test::RandomFusionNetwork<Seed>, Gpu>();
  test::check_in_fp16<test::Fused, test::RandomFusionNetwork<Seed>, Gpu>();
  test::check_against_reference<test::Fused, test::RandomFusionNetwork<Seed, std::int8_t>, Gpu>(0);
}

}  // namespace

TEST_CASE("random networks give the reference's values") {
  test::check_random_networks<test::OnDevice, 0, 12>();
  test::check_random_networks<test::Fused, 12, 15>();
}

TEST_CASE("random int8 networks give the reference's elements") {
  test::check_random_int8_networks<test::OnDevice, 0, 3>();
  test::check_random_int8_networks<test::Fused, 3, 5>();
}

TEST_CASE("random networks of what is fused, in each precision") {
  []<std::uint64_t... Seed>(std::integer_sequence<std::uint64_t, Seed...> /*seeds*/) {
    (check_fusions<Seed>(), ...);
  }(std::make_integer_sequence<std::uint64_t, 4>{});
}
