// Inputs and outputs by name, on the engines of the host.

#include <constshape/cpu.hpp>
#include <constshape/micro.hpp>
#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace cs = constshape;
namespace hana = boost::hana;

namespace by_name {
namespace {

using Row = cs::Nc<1, 2>;
using Bytes = cs::Of<std::uint8_t, Row>;

constexpr auto compare(cs::Tensor left, cs::Tensor right, cs::Tensor gain) {
  const cs::Tensor gap = left - right;
  return cs::outputs(cs::named_output("gap", gap), cs::mul("scaled", gap, cs::cast(gain, cs::Element::float32)),
                     cs::named_output("last", left));
}
using Net =
    cs::Network<compare, cs::NamedInput<"left", Row>, cs::NamedInput<"right", Row>, cs::NamedInput<"gain", Bytes>>;

static_assert(Net::input_index<"right"> == 1);
static_assert(Net::output_index<"scaled"> == 1);
static_assert(Net::output_index<"last"> == 2);
static_assert(std::is_same_v<Net::Port<"gain">, Bytes>);
static_assert(std::is_same_v<Net::InputAt<2>, Bytes>);
static_assert(std::is_same_v<Net::Port<"gap">, Row>);
static_assert(cs::expect_same_layers<Net, cs::Network<compare, Row, Row, Bytes>>);

using Pair = std::array<float, 2>;

void check_by_name(auto& engine) {
  const Pair left{5, 7};
  const std::vector<float> right{1, 2};
  const std::uint8_t gain[] = {10, 100};
  Pair gap{};
  Pair last{};
  cs::Buffer<float, Net::Port<"scaled">> scaled;

  // In another order than the network's.
  engine.run(hana::make_map(cs::port<"last">(last), cs::port<"right">(right), cs::port<"scaled">(scaled.view()),
                            cs::port<"gain">(gain), cs::port<"gap">(gap), cs::port<"left">(left)));
  CHECK(gap == Pair{4, 5});
  CHECK(last == left);
  CHECK(Pair{scaled[0], scaled[1]} == Pair{40, 500});

  // Hana's own pairs and strings, in a map that is kept.
  const auto swapped = hana::make_map(
      hana::make_pair(BOOST_HANA_STRING("right"), left), hana::make_pair(BOOST_HANA_STRING("left"), std::cref(right)),
      cs::port<"gain">(gain), hana::make_pair(BOOST_HANA_STRING("gap"), std::ref(gap)),
      hana::make_pair(BOOST_HANA_STRING("last"), std::span(last)), cs::port<"scaled">(scaled));
  engine.run(swapped);
  CHECK(gap == Pair{-4, -5});
  CHECK(last == Pair{1, 2});
  CHECK(Pair{scaled[0], scaled[1]} == Pair{-40, -500});
}

TEST_CASE("run takes its tensors by name") {
  cs::cpu::Engine<Net> cpu;
  check_by_name(cpu);
  cs::reference::Engine<Net> reference;
  check_by_name(reference);
  static cs::micro::Arena<Net> arena;
  const cs::micro::Engine<Net> micro(arena);
  check_by_name(micro);
}

}  // namespace
}  // namespace by_name
