// What someone who knows Keras or PyTorch writes at first. ../cases.py has the format.

#include <constshape/constshape.hpp>

namespace cs = constshape;

using Image = cs::Nhwc<1, 28, 28, 3>;
using Row = cs::Nc<1, 28>;
using Ids = cs::Of<int, cs::Shape<1, 10>>;
using Tokens = cs::Nwc<1, 10, 96>;

constexpr cs::Tensor pass(cs::Tensor x) { return x; }

// no_policy: c1 TfSame TorchDown | "needs a padding policy" ".filters = 8"
namespace conv_without_policy {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: cs::TfSame{}, =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace conv_without_policy

// no_policy: c1 TfSame | "after its input"
namespace policy_as_text {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: cs::TfSame{} => "same"
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace policy_as_text

// bad_name: conv name | "first argument is a name"
namespace conv_without_name {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: "c1", =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace conv_without_name

// no_policy: conv conv1
namespace conv_with_only_options {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: "c1", x, cs::TfSame{} => x
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace conv_with_only_options

// no_policy: c1 ".filters = 8"
namespace conv_with_bare_numbers {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: cs::TfSame{}, {.filters = 8, .kernel = 3} => 8, 3
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace conv_with_bare_numbers

// wrong_arguments: c1 "out of place" "x, TfSame{}, {"
namespace policy_after_options {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::depthwise_conv("c1", x, cs::TfSame{}, {.kernel = 3});  // faulty line: cs::TfSame{}, {.kernel = 3} => {.kernel = 3}, cs::TfSame{}
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace policy_after_options

// bad_name: name | "first argument is a name"
namespace name_after_input {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: "c1", x => x, "c1"
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace name_after_input

// unknown_option: c1 kernel_size strides | ".kernel_size: write .kernel." ".strides: write .stride."
namespace keras_options {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: .kernel = 3 => .kernel_size = 3, .strides = 2
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace keras_options

// unknown_option: c1 in_channels out_channels | "leave it out" "write .filters"
namespace pytorch_options {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: .filters => .in_channels = 3, .out_channels
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace pytorch_options

// unknown_option: c1 padding | "TorchDown{} with .pad"
namespace padding_as_option {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TorchDown{}, {.filters = 8, .kernel = 3, .pad = 1});  // faulty line: .pad => .padding
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace padding_as_option

// unknown_option: c1 activation | "call it on the result"
namespace activation_as_option {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: 3} => 3, .activation = cs::relu}
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace activation_as_option

// unknown_option: fc filters | "Its options are .units, .bias, .per_position"
namespace option_of_another_layer {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("fc", x, {.units = 10});  // faulty line: .units => .filters
}
using Net = cs::Network<net, Row>;
#include "use_network.inc"
}  // namespace option_of_another_layer

// bad_name: dense name logits
namespace dense_without_name {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("fc", x, {.units = 10});  // faulty line: "fc", =>
}
using Net = cs::Network<net, Row>;
#include "use_network.inc"
}  // namespace dense_without_name

// wrong_arguments: fc ".units = 10"
namespace units_as_bare_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("fc", x, {.units = 10});  // faulty line: {.units = 10} => 10
}
using Net = cs::Network<net, Row>;
#include "use_network.inc"
}  // namespace units_as_bare_number

// unknown_option: fc use_bias | "write .bias"
namespace use_bias {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("fc", x, {.units = 10, .bias = false});  // faulty line: .bias => .use_bias
}
using Net = cs::Network<net, Row>;
#include "use_network.inc"
}  // namespace use_bias

// no_policy: max_pool TfValid
namespace pool_without_policy {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::max_pool(x, cs::TfValid{}, {.kernel = 2, .stride = 2});  // faulty line: cs::TfValid{}, =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace pool_without_policy

// no_policy: max_pool ".stride = 2"
namespace pool_with_bare_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::max_pool(x, cs::TfValid{}, {.kernel = 2, .stride = 2});  // faulty line: cs::TfValid{}, {.kernel = 2, .stride = 2} => 2
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace pool_with_bare_number

// unknown_option: max_pool ceil_mode | TorchUp
namespace ceil_mode {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::max_pool(x, cs::TfValid{}, {.kernel = 2, .stride = 2});  // faulty line: 2}) => 2, .ceil_mode = true})
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace ceil_mode

// wrong_arguments: bn epsilon
namespace batch_norm_without_options {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::batch_norm("bn", x, {.epsilon = 1e-3F});  // faulty line: , {.epsilon = 1e-3F} =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace batch_norm_without_options

// unknown_option: bn eps momentum | "write .epsilon" "only training"
namespace eps_and_momentum {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::batch_norm("bn", x, {.epsilon = 1e-3F});  // faulty line: .epsilon = 1e-3F => .eps = 1e-3F, .momentum = 0.1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace eps_and_momentum

// wrong_arguments: softmax Axis::C
namespace softmax_without_axis {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::softmax(x, cs::Axis::C);  // faulty line: , cs::Axis::C =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace softmax_without_axis

// unknown_axis: softmax Axis::C | "given as a number"
namespace softmax_along_a_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::softmax(x, cs::Axis::C);  // faulty line: cs::Axis::C => -1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace softmax_along_a_number

// unknown_axis: concat Axis::C | "given as a number"
namespace concat_along_a_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::concat({x, x}, cs::Axis::C);  // faulty line: cs::Axis::C => 1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace concat_along_a_number

// wrong_arguments: concat "{a, b}"
namespace concat_without_list {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::concat({x, x}, cs::Axis::C);  // faulty line: {x, x} => x, x
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace concat_without_list

// unknown_axis: reduce_mean Axis::C | "given as a number"
namespace mean_along_numbers {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::reduce_mean(x, {cs::Axis::H, cs::Axis::W});  // faulty line: cs::Axis::H, cs::Axis::W => 1, 2
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace mean_along_numbers

// unknown_axis: transpose Axis::C | "given as a number"
namespace permute_by_numbers {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::transpose(x, {cs::Axis::C, cs::Axis::N});  // faulty line: cs::Axis::C, cs::Axis::N => 1, 0
}
using Net = cs::Network<net, Row>;
#include "use_network.inc"
}  // namespace permute_by_numbers

// unknown_axis: extent Axis::C | "given as a number"
namespace size_of_a_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return x / cs::extent(x, cs::Axis::C);  // faulty line: cs::Axis::C => 1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace size_of_a_number

// wrong_arguments: reshape Layout::nc
namespace reshape_without_layout {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::reshape(x, {cs::Layout::nc, {1, -1}});  // faulty line: {cs::Layout::nc, {1, -1}} => {1, -1}
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace reshape_without_layout

// wrong_arguments: flatten "keeps the batch"
namespace flatten_from_an_axis {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::flatten(x);  // faulty line: (x) => (x, 1)
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace flatten_from_an_axis

// wrong_arguments: leaky_relu slope
namespace leaky_relu_without_slope {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::leaky_relu(x, 0.2F);  // faulty line: , 0.2F =>
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace leaky_relu_without_slope

// mismatched_extent: mul 28 broadcast_like
namespace operator_that_would_broadcast {
constexpr cs::Tensor net(cs::Tensor x) {
  const auto gate = cs::global_avg_pool(x);
  return x * cs::broadcast_like(gate, x);  // faulty line: cs::broadcast_like(gate, x) => gate
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace operator_that_would_broadcast

// malformed_shape: NHWC 4 3 batch | "for one input, write 1"
namespace shape_without_batch {
using Input = cs::Nhwc<1, 28, 28, 3>;  // faulty line: 1, 28, 28 => 28, 28
using Net = cs::Network<pass, Input>;
#include "use_network.inc"
}  // namespace shape_without_batch

// compilers_own: misspelt
namespace misspelt_option {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: .kernel => .kernal
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace misspelt_option

// compilers_own:
namespace options_out_of_order {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: .filters = 8, .kernel = 3 => .kernel = 3, .filters = 8
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace options_out_of_order

// compilers_own:
namespace policy_without_braces {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: TfSame{} => TfSame
}
using Net = cs::Network<net, Image>;
}  // namespace policy_without_braces

// compilers_own: conv2d
namespace layer_by_another_name {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: cs::conv => cs::conv2d
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace layer_by_another_name

// compilers_own: relu
namespace layer_as_a_method {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::relu(x);  // faulty line: cs::relu(x) => x.relu()
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace layer_as_a_method

// compilers_own: bool
namespace branch_on_a_tensor {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::select(x > 0, x, -x);  // faulty line: cs::select(x > 0, x, -x) => x > 0 ? x : -x
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace branch_on_a_tensor

// wrong_arguments: c1 ".filters = 8"
namespace sizes_after_the_policy {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::conv("c1", x, cs::TfSame{}, {.filters = 8, .kernel = 3});  // faulty line: {.filters = 8, .kernel = 3} => 3, 8, 3
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace sizes_after_the_policy

// unknown_option: softmax dim Axis::C
namespace dim_as_option {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::softmax(x, cs::Axis::C);  // faulty line: cs::Axis::C => {.dim = 1}
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace dim_as_option

// unknown_axis: bn Axis::C | "given as a number"
namespace axis_option_as_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::batch_norm("bn", x, {.epsilon = 1e-3F, .axis = cs::Axis::C});  // faulty line: cs::Axis::C => -1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace axis_option_as_number

// unknown_option: reduce_mean keepdims | "write .keep_axes"
namespace keepdims {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::reduce_mean(x, cs::Axis::W, {.keep_axes = false});  // faulty line: keep_axes => keepdims
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace keepdims

// wrong_arguments: adaptive_avg_pool ".size = 1"
namespace adaptive_pool_with_bare_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::adaptive_avg_pool(x, {.size = 1});  // faulty line: {.size = 1} => 1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace adaptive_pool_with_bare_number

// unknown_option: resize_bilinear scale_factor | "write .factor"
namespace scale_factor {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::resize_bilinear(x, {.factor = 2, .coordinates = cs::Coordinates::half_pixel});  // faulty line: .factor => .scale_factor
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace scale_factor

// unknown_axis: split Axis::C | "given as a number"
namespace split_along_a_number {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::split<3>(x, cs::Axis::C)[0];  // faulty line: cs::Axis::C => 3
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace split_along_a_number

// wrong_element: comparison boolean | "(0 < x) & (x < 1)"
namespace chained_comparison {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::select((0 < x) & (x < 1), x, 0);  // faulty line: (0 < x) & (x < 1) => (0 < x) < 1
}
using Net = cs::Network<net, Image>;
#include "use_network.inc"
}  // namespace chained_comparison

// unknown_option: mix num_heads key_dim | "write .heads" "write .key_width"
namespace attention_with_options_of_keras {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::multi_head_attention("mix", x, {.heads = 2, .key_width = 16});  // faulty line: heads = 2, .key_width => num_heads = 2, .key_dim
}
using Net = cs::Network<net, Tokens>;
#include "use_network.inc"
}  // namespace attention_with_options_of_keras

// unknown_option: words num_embeddings | "write .entries"
namespace embedding_as_in_pytorch {
constexpr cs::Tensor net(cs::Tensor ids) {
  return cs::embedding("words", ids, {.entries = 1000, .features = 96});  // faulty line: .entries => .num_embeddings
}
using Net = cs::Network<net, Ids>;
#include "use_network.inc"
}  // namespace embedding_as_in_pytorch

// unknown_axis: gather | "an axis is given as a number"
namespace gather_along_a_number {
constexpr cs::Tensor net(cs::Tensor x, cs::Tensor ids) {
  return cs::gather(x, ids, cs::axis(1));  // faulty line: cs::axis(1) => 1
}
using Net = cs::Network<net, cs::Shape<1, 10, 96>, Ids>;
#include "use_network.inc"
}  // namespace gather_along_a_number

// unknown_option: is_causal
// | "write .causal"
namespace attention_with_option_of_pytorch {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::attention(x, x, x, {.heads = 12, .causal = true});  // faulty line: causal => is_causal
}
using Net = cs::Network<net, Tokens>;
#include "use_network.inc"
}  // namespace attention_with_option_of_pytorch
