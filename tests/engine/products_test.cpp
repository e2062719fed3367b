#include "engine/products.hpp"

#include <constshape/cpu.hpp>
#include <constshape/profile.hpp>

#include <memory>

#include "micro/hosted.hpp"
#include "support/last_words.hpp"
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

TEST_CASE("a profile has the MACs of attention, and no step for the slices that it reads") {
  using Net = cs::Network<test::products::packed<2, false>, cs::Shape<1, 6, 3 * 8>>;
  cs::cpu::Engine<Net> engine(cs::Weights<Net>{});
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 1});
  REQUIRE(profile.steps.size() == 1);
  CHECK(profile.steps[0].macs == 2 * 6 * 6 * 8);
  CHECK(profile.steps[0].bytes == 4 * 6 * 8 * 4);
}

namespace {

/// An engine's interface to the kernels that need no network.
template <auto Function>
struct Applied {
  template <class Net, class...>
  struct Engine {
    explicit Engine(const cs::Weights<Net>& /*weights*/) {}

    void run(const auto& a, const auto& b, auto& out) const {
      cs::cpu::apply<Function>(cs::View<const float, typename Net::template InputAt<0>>(a.data()),
                               cs::View<const float, typename Net::template InputAt<1>>(b.data()),
                               cs::View<float, typename Net::Output>(out.data()));
    }
  };
};

constexpr cs::Tensor turned_product(cs::Tensor a, cs::Tensor b) {
  return cs::matmul(a, cs::transpose(b, {cs::axis(1), cs::axis(0)}));
}
constexpr cs::Tensor to_memory(cs::Tensor a, cs::Tensor b) { return cs::attention(a, b, b, {.heads = 2}); }

template <auto Function, class... Inputs>
void check_applied() {
  test::check_against_reference<Applied<Function>::template Engine, cs::Network<Function, Inputs...>>();
}

}  // namespace

TEST_CASE("products and attention run with no network too") {
  check_applied<turned_product, cs::Shape<9, 300>, cs::Shape<21, 300>>();
  check_applied<to_memory, cs::Shape<18, 10>, cs::Shape<7, 10>>();
}

namespace {

/// Its keys lie 4,096 bytes apart, where a cache holds few of them.
constexpr cs::Tensor far_apart(cs::Tensor x) {
  const auto part = [&](int start, int width) { return cs::slice(x, {{cs::axis(1), start, start + width}}); };
  return cs::attention(part(0, 43), part(100, 43), part(200, 77), {.heads = 1, .causal = true});
}

}  // namespace

TEST_CASE("attention copies keys that would leave the cache, for several bands of queries") {
  using Net = cs::Network<far_apart, cs::Shape<269, 1024>>;
  test::check_against_reference<test::TaskByTask, Net>();
  const cs::cpu::Profile profile =
      cs::cpu::profile(*std::make_unique<cs::cpu::Engine<Net>>(cs::Weights<Net>{}), {.runs = 1});
  CHECK(profile.steps.size() == 1);
}

TEST_CASE("a product cannot write over a tensor that it reads through a view") {
  const cs::Buffer<float, cs::Shape<4, 4>> a{};
  cs::Buffer<float, cs::Shape<4, 4>> b{};
  test::check_aborts("overlaps", [&] { cs::cpu::apply<turned_product>(a, b, b); });
}
