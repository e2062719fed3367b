#pragma once

// The options that someone who knows Keras or PyTorch might give a layer, and what to write for each.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/tensor.hpp>

#include <cstdint>
#include <initializer_list>
#include <string_view>

// The order suits ours, Keras's and PyTorch's at once, since designated initialisers must keep it. Ours need no advice.
// clang-format off
#define CONSTSHAPE_DETAIL_OPTIONS(X) \
  X(in_channels, "leave it out, since the input has it") X(in_features, "leave it out, since the input has it") \
  X(num_features, "leave it out, since the input has it") X(out_channels, "write .filters") \
  X(num_embeddings, "write .entries") X(input_dim, "write .entries") X(entries, "") X(embedding_dim, "write .features") \
  X(output_dim, "write .features") X(features, "") X(num_classes, "write .depth") X(depth, "") X(out_of_range, "") \
  X(from_end, "") X(padding_idx, "leave it out, since only training uses it") \
  X(out_features, "write .units") X(filters, "") X(units, "") X(multiplier, "") \
  X(depth_multiplier, "write .multiplier") X(kernel, "") X(kernel_size, "write .kernel") X(pool_size, "write .kernel") \
  X(stride, "") X(strides, "write .stride") \
  X(padding, "name a policy: TfSame{}, TfValid{}, or TorchDown{} with .pad") \
  X(dilation, "") X(dilation_rate, "write .dilation") X(pad, "") X(pad_before, "") X(pad_after, "") \
  X(output_padding, "") X(groups, "") X(ceil_mode, "name the policy TorchUp{}") X(count_include_pad, "") \
  X(eps, "write .epsilon") X(momentum, "leave it out, since only training uses it") X(epsilon, "") \
  X(embed_dim, "leave it out, since the input has it") X(num_heads, "write .heads") X(heads, "") X(key_heads, "") \
  X(key_dim, "write .key_width") X(key_width, "") X(value_dim, "write .value_width") X(value_width, "") \
  X(key_padding_mask, "write .key_mask, which is true for the keys to keep") X(attn_mask, "write .mask") \
  X(dropout_p, "leave it out, since only training uses it") X(is_causal, "write .causal") \
  X(affine, "write .scale and .bias") X(center, "write .bias") X(scale, "") X(enable_gqa, "write .key_heads") \
  X(causal, "") X(past, "") X(mask, "") X(key_mask, "") X(masked_score, "") X(masked_row, "") \
  X(activation, "call it on the result, as in relu(conv(...))") X(bias, "") X(use_bias, "write .bias") \
  X(per_position, "") X(axis, "") X(dim, "give an Axis after the input") X(keep_axes, "") X(nan_wins, "") \
  X(keepdim, "write .keep_axes") X(keepdims, "write .keep_axes") X(size, "") X(output_size, "write .size") \
  X(factor, "") X(scale_factor, "write .factor") X(like, "") X(coordinates, "") X(rounding, "") X(before, "") \
  X(after, "") X(mode, "") X(value, "") X(axes, "") X(align_corners, "write .coordinates") \
  X(padding_mode, "put a pad layer with that .mode before it") X(name, "give it as the first argument")
// clang-format on

namespace constshape::detail {

/// Takes any value, and notes only that there was one.
struct AnyValue {
  bool given = true;

  constexpr AnyValue() : given(false) {}
  constexpr AnyValue(const auto& /*value*/) {}
  constexpr AnyValue(std::initializer_list<std::int64_t> /*list*/) {}
  constexpr AnyValue(Tensor (* /*activation*/)(Tensor, SourceLine)) {}
};

struct AnyOptions {
  AnyValue unnamed{};  ///< Is given if the braces hold a plain list.
#define CONSTSHAPE_DETAIL_MEMBER(option, advice) AnyValue option{};
  CONSTSHAPE_DETAIL_OPTIONS(CONSTSHAPE_DETAIL_MEMBER)
#undef CONSTSHAPE_DETAIL_MEMBER

  /// Calls `visit(name, given, whether Options has it, advice)` for each.
  template <class Options>
  constexpr void for_each(const auto& visit) const {
#define CONSTSHAPE_DETAIL_VISIT(option, advice) \
  visit(#option, (option).given && !unnamed.given, requires { &Options::option; }, advice);
    CONSTSHAPE_DETAIL_OPTIONS(CONSTSHAPE_DETAIL_VISIT)
#undef CONSTSHAPE_DETAIL_VISIT
#undef CONSTSHAPE_DETAIL_OPTIONS
  }
};

/// The options that are given and that `Options` lacks, with what to write instead.
template <class Options>
constexpr Fault unknown_options(const AnyOptions& given) {
  Fault fault;
  Text<200> known;
  bool advised = true;
  given.for_each<Options>([&](std::string_view option, bool is_given, bool has, std::string_view advice) {
    if (has) known << (known.size() > 0 ? ", ." : ".") << option;
    if (has || !is_given) return;
    append(fault, {fault ? " It" : "it", " has no option .", say(option, Label::option), advice.empty() ? "" : ": ",
                   advice, "."});
    fault.kind = FaultKind::unknown_option;
    advised = advised && !advice.empty();
  });
  if (!advised && known.size() > 0) append(fault, {" Its options are ", known.view(), ", in that order."});
  return fault;
}

}  // namespace constshape::detail
