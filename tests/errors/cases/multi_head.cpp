// multi_head_attention. ../cases.py has the format.

#include <constshape/constshape.hpp>

namespace cs = constshape;

using Sequence = cs::Nwc<1, 10, 64>;

// indivisible: mix 64 6 | "multi_head_attention `mix`" "width (64) must divide by heads (6)"
namespace heads_of_unequal_width {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::multi_head_attention("mix", x, {.heads = 8});  // faulty line: 8 => 6
}
using Net = cs::Network<net, Sequence>;
#include "use_network.inc"
}  // namespace heads_of_unequal_width

// wrong_layout: mix | "its queries are NCW 1x64x10"
namespace channels_before_positions {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::multi_head_attention("mix", x, {.heads = 8});  // faulty line
}
using Net = cs::Network<net, Sequence>;  // fault: Sequence => cs::Ncw<1, 64, 10>
#include "use_network.inc"
}  // namespace channels_before_positions

// missing_option: mix masked_row | "MaskedRow::zeros"
namespace mask_of_no_framework {
constexpr cs::Tensor net(cs::Tensor x) {
  const auto keep = cs::reduce_max(x, cs::Axis::C, {.keep_axes = false}) > 0;
  return cs::multi_head_attention("mix", x, {.heads = 8, .key_mask = keep, .masked_row = cs::MaskedRow::nan});  // faulty line: , .masked_row = cs::MaskedRow::nan =>
}
using Net = cs::Network<net, Sequence>;
#include "use_network.inc"
}  // namespace mask_of_no_framework
