// Faults in lookups, running sums, RMS norms and rotary embeddings. ../cases.py has the format.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

using Ids = cs::Of<std::int32_t, cs::Shape<1, 128>>;
using Rows = cs::Shape<1, 128, 96>;

// wrong_element: words float32 | "must be int32" "Of<std::int32_t, Shape>"
namespace ids_in_float {
constexpr cs::Tensor net(cs::Tensor ids) {
  return cs::embedding("words", ids, {.entries = 1000, .features = 96});  // faulty line: ids => cs::cast(ids, cs::Element::float32)
}
using Net = cs::Network<net, Ids>;
#include "use_network.inc"
}  // namespace ids_in_float

// out_of_range: places 128 64 | "it looks up 128 positions, and has only 64 entries"
namespace longer_than_the_position_table {
constexpr cs::Tensor net(cs::Tensor ids) {
  const cs::Tensor at = cs::positions_like(ids, cs::axis(1));
  return cs::embedding("places", at, {.entries = 512, .features = 96});  // faulty line: 512 => 64
}
using Net = cs::Network<net, Ids>;
#include "use_network.inc"
}  // namespace longer_than_the_position_table

// missing_option: hot out_of_range | "OutOfRange::error in PyTorch"
namespace one_hot_with_no_rule {
constexpr cs::Tensor net(cs::Tensor ids) {
  return cs::one_hot("hot", ids, {.depth = 9, .out_of_range = cs::OutOfRange::zeros});  // faulty line: , .out_of_range = cs::OutOfRange::zeros =>
}
using Net = cs::Network<net, Ids>;
#include "use_network.inc"
}  // namespace one_hot_with_no_rule

// unknown_axis: sums W | "has no axis W"
namespace cumsum_along_no_axis {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::cumsum("sums", x, cs::axis(1), {.reverse = true});  // faulty line: cs::axis(1) => cs::Axis::W
}
using Net = cs::Network<net, Rows>;
#include "use_network.inc"
}  // namespace cumsum_along_no_axis

// missing_option: norm epsilon | "1e-6 in Keras"
namespace rms_norm_without_epsilon {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::rms_norm("norm", x, cs::axis(2), {.epsilon = 1e-6F, .scale = true});  // faulty line: .epsilon = 1e-6F, =>
}
using Net = cs::Network<net, Rows>;
#include "use_network.inc"
}  // namespace rms_norm_without_epsilon

// misfit_operand: turned 16 8 | "a head of 16 features has only 8 pairs" "Check .heads"
namespace table_wider_than_a_head {
constexpr cs::Tensor net(cs::Tensor x, cs::Tensor at) {
  const cs::RotaryTable table = cs::rotary_table(at, {.features = 32, .base = 10000});
  return cs::rotary("turned", x, table, {.heads = 3, .pairs = cs::Pairs::halves});  // faulty line: = 3 => = 6
}
using Net = cs::Network<net, Rows, Ids>;
#include "use_network.inc"
}  // namespace table_wider_than_a_head

// missing_option: rotary_table base | "rope_theta"
namespace table_without_base {
constexpr cs::Tensor net(cs::Tensor x, cs::Tensor at) {
  const cs::RotaryTable table = cs::rotary_table(at, {.features = 32, .base = 10000});  // faulty line: , .base = 10000 =>
  return cs::rotary(x, table, {.heads = 3, .pairs = cs::Pairs::halves});
}
using Net = cs::Network<net, Rows, Ids>;
#include "use_network.inc"
}  // namespace table_without_base
