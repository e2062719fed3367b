#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/attention/layer.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/multi_head/projection.hpp>

#include <cstdint>

namespace constshape {

/// For `multi_head_attention`.
struct MultiHeadAttentionOptions {
  std::int64_t units = unset;        ///< The features of its result. Left out, those of the queries.
  std::int64_t heads = unset;        ///< Required.
  std::int64_t key_heads = unset;    ///< Those of the keys and values, each for a group of heads. Left out, `heads`.
  std::int64_t key_width = unset;    ///< Of one head's queries and keys. Left out, the queries' features over `heads`.
  std::int64_t value_width = unset;  ///< Of one head's values. Left out, `key_width`.
  bool causal = false;               ///< Whether each query sees no key after its own place.
  std::int64_t past = unset;  ///< If causal, the keys before the first query's. Required if their lengths differ.
  /// As for `attention`, so true lets a query attend: the opposite of nn.MultiheadAttention's. Left out, there is none.
  detail::Optional<Tensor> mask{};
  detail::Optional<Tensor> key_mask{};       ///< In its place, one of (batch..., keys). Left out, there is none.
  detail::Optional<float> masked_score{};    ///< What false puts in a score's place. Left out, minus infinity.
  detail::Optional<MaskedRow> masked_row{};  ///< Required with a mask, unless there is a `masked_score`.
  bool bias = true;                          ///< Whether its four dense layers add a bias.
};

namespace detail {

/// Checks the options that size the weights, and fills in those that were left out.
constexpr bool complete(const Draft& block, MultiHeadAttentionOptions& o) {
  if (block.follows_fault() || !is_sequence(block, "queries", block.in) || !block.at_least(1, "heads", o.heads))
    return false;
  const std::int64_t features = block.in[block.in.rank() - 1];
  if (o.key_width == unset && !block.divides("the queries' width", features, "heads", o.heads)) return false;
  if (o.units == unset) o.units = features;
  if (o.key_heads == unset) o.key_heads = o.heads;
  if (o.key_width == unset) o.key_width = features / o.heads;
  if (o.value_width == unset) o.value_width = o.key_width;
  return block.at_least(1, "units", o.units) && block.at_least(1, "key_heads", o.key_heads) &&
         block.at_least(1, "key_width", o.key_width) && block.at_least(1, "value_width", o.value_width);
}

}  // namespace detail

/// `attention` between dense layers, as PyTorch's nn.MultiheadAttention and Keras's MultiHeadAttention are, whose
/// weights it loads. Those before it are "name.query", "name.key" and "name.value", and the one after it is "name".
constexpr Tensor multi_head_attention(const LayerName& name, Tensor queries, Tensor keys, Tensor values,
                                      MultiHeadAttentionOptions options) {
  using Op = detail::ProjectionOp;
  MultiHeadAttentionOptions& o = options;
  const detail::Draft block(name, "multi_head_attention", detail::operator_of<detail::InputOp>, queries);
  if (name.view().empty()) return block.refuse(FaultKind::bad_name, {"its weights are loaded by name. Give it one."});
  if (!block.needs_tensor(keys) || !block.needs_tensor(values) || !detail::complete(block, o)) return queries;

  const auto project = [&](Op::Part part, Tensor x, std::int64_t heads, std::int64_t units) {
    const LayerName own(name + Op::endings[part], name.where);
    detail::Draft layer(own, "dense", detail::operator_of<Op>, x);
    layer.add_options(Op::Options{{}, part, heads});
    return detail::connect_fully(layer, {.units = units, .bias = o.bias, .per_position = true});
  };
  queries = project(Op::query, queries, o.heads, detail::checked_mul(o.heads, o.key_width));
  keys = project(Op::key, keys, o.key_heads, detail::checked_mul(o.key_heads, o.key_width));
  values = project(Op::value, values, o.key_heads, detail::checked_mul(o.key_heads, o.value_width));
  const AttentionOptions inner{o.heads,    o.key_heads,    {},          o.causal, o.past, o.mask,
                               o.key_mask, o.masked_score, o.masked_row};
  return project(Op::output, attention({name / "heads", name.where}, queries, keys, values, inner), o.heads, o.units);
}

// With one sequence for the keys and the values.
constexpr Tensor multi_head_attention(const LayerName& name, Tensor queries, Tensor context,
                                      const MultiHeadAttentionOptions& options) {
  return multi_head_attention(name, queries, context, context, options);
}

// A sequence attends to itself.
constexpr Tensor multi_head_attention(const LayerName& name, Tensor x, const MultiHeadAttentionOptions& options) {
  return multi_head_attention(name, x, x, x, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(multi_head_attention, MultiHeadAttentionOptions,
                               .example = R"(multi_head_attention("mix", x, {.heads = 8}))", .needs_name = true)

}  // namespace constshape
