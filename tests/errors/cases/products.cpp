// Faults in products and attention. ../cases.py has the format.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

using Tokens = cs::Nwc<1, 128, 384>;

// indivisible: mix 384 10
// | "the width of the queries (384) must divide by heads (10)"
namespace heads_do_not_divide {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::attention("mix", x, x, x, {.heads = 12});  // faulty line: 12 => 10
}
using Net = cs::Network<net, Tokens>;
#include "use_network.inc"
}  // namespace heads_do_not_divide

// misfit_operand: mix 127 128
// | "has 127 along C for 128 keys"
namespace mask_of_another_length {
constexpr cs::Tensor net(cs::Tensor x, cs::Tensor ids) {
  const cs::Tensor real = cs::slice(ids, {{cs::Axis::C, 0, 128}}) != 0;  // fault: 128 => 127
  return cs::attention("mix", x, x, x, {.heads = 12, .key_mask = real, .masked_score = -1e9F});  // faulty line
}
using Net = cs::Network<net, Tokens, cs::Of<std::int32_t, cs::Nc<1, 128>>>;
#include "use_network.inc"
}  // namespace mask_of_another_length

// misfit_operand: scores 384 128
// | "the axes that are summed over differ" "Transpose one tensor"
namespace transposition_forgotten {
constexpr cs::Tensor net(cs::Tensor x) {
  const cs::Tensor turned = cs::to_layout(x, cs::Layout::ncw);  // fault: ncw => nwc
  return cs::matmul("scores", x, turned);  // faulty line
}
using Net = cs::Network<net, Tokens>;
#include "use_network.inc"
}  // namespace transposition_forgotten

// missing_option: mix masked_row
// | "MaskedRow::zeros"
namespace masked_row_left_open {
constexpr cs::Tensor net(cs::Tensor x, cs::Tensor mask) {
  return cs::attention("mix", x, x, x, {.heads = 12, .mask = mask, .masked_row = cs::MaskedRow::zeros});  // faulty line: , .masked_row = cs::MaskedRow::zeros =>
}
using Net = cs::Network<net, Tokens, cs::Shape<128, 128>>;
#include "use_network.inc"
}  // namespace masked_row_left_open

// bad_option: scores
// | "has a letter in only one term"
namespace letter_in_one_term {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::einsum("scores", "nqc,nkc->nqk", x, x);  // faulty line: nkc => nkd
}
using Net = cs::Network<net, Tokens>;
#include "use_network.inc"
}  // namespace letter_in_one_term
