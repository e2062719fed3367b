#include "conformance/more_ops/not_a_number.hpp"

#include <constshape/cpu.hpp>
#include <constshape/reference.hpp>

#include "conformance/more_ops/exact.hpp"
#include "conformance/more_ops/products.hpp"
#include "conformance/more_ops/sequences.hpp"
#include "conformance/ops/match.hpp"
#include "micro/hosted.hpp"

TEST_CASE("each layer treats NaN as its policy's framework does") {
  const conformance::MatchesOn<cs::reference::Engine, cs::cpu::Engine, test::HostedEngine> matches;
  conformance::not_a_number_ops(matches);
}

TEST_CASE("comparisons, selections, integers and the rarer functions give PyTorch's values") {
  const conformance::MatchesOn<cs::reference::Engine, cs::cpu::Engine, test::HostedEngine> matches;
  conformance::exact_ops(matches);
}

TEST_CASE("lookups, running sums, RMS norms and rotary embeddings give the frameworks' values") {
  const conformance::MatchesOn<cs::reference::Engine, cs::cpu::Engine, test::HostedEngine> matches;
  conformance::sequence_ops(matches);
}

TEST_CASE("products and attention give PyTorch's values, for rows that are masked entirely too") {
  const conformance::MatchesOn<cs::reference::Engine, cs::cpu::Engine, test::HostedEngine> matches;
  conformance::product_ops(matches);
}
