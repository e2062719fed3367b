#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/attention/operator.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>

#include <cstdint>

namespace constshape {

/// What `attention` gives for a query whose every score is minus infinity: `zeros`, as PyTorch's
/// scaled_dot_product_attention does, or `nan`, as a softmax does.
enum class MaskedRow : std::uint8_t { zeros, nan };

/// For `attention`.
struct AttentionOptions {
  std::int64_t heads = unset;       ///< How many share the last axis of the queries. Required.
  std::int64_t key_heads = unset;   ///< Those of the keys and values, each for a group of heads. Left out, `heads`.
  detail::Optional<float> scale{};  ///< Of the scores. Left out, it is 1 / sqrt(the width of a head).
  bool causal = false;              ///< Whether each query sees no key after its own place.
  std::int64_t past = unset;        ///< If causal, the keys before the first query's. Required if their lengths differ.
  /// Bools that are true where a query may attend to a key, or floats to add to the scores. Its axes are (queries,
  /// keys), (batch..., queries, keys) or (batch..., heads, queries, keys), and all but the last can have an extent of
  /// 1. Left out, there is none.
  detail::Optional<Tensor> mask{};
  detail::Optional<Tensor> key_mask{};       ///< In its place, one of (batch..., keys). Left out, there is none.
  detail::Optional<float> masked_score{};    ///< What false puts in a score's place. Left out, minus infinity.
  detail::Optional<MaskedRow> masked_row{};  ///< Required with a mask, unless there is a `masked_score`.
};

namespace detail {

/// By Newton's method, since the C library's is not constexpr.
constexpr double root_of(double x) {
  double root = x;
  while ((root + x / root) / 2 < root) root = (root + x / root) / 2;
  return root;
}

constexpr bool is_sequence(const Draft& layer, const char* what, const ShapeValue& shape) {
  const int last = shape.rank() - 1;
  return (last >= 1 && facts(shape.layout()).spatial_rank <= 1 && shape.axis_at(last - 1) != Axis::N &&
          (shape.position(Axis::C) < 0 || shape.axis_at(last) == Axis::C)) ||
         layer.refuse(FaultKind::wrong_layout,
                      {"its ", what, " are ", say(shape), ". Give them any batch axes, one axis of positions and ",
                       "then the features, as NWC has; transpose or reshape can."});
}

/// The rule of `attention`, one check at a time. Each gives false once it has refused the layer.
class AttentionRule {
 public:
  constexpr AttentionRule(Draft& layer, const AttentionOptions& given)
      : layer_(layer), given_(given), positions_(layer.in.rank() - 2), features_(layer.in.rank() - 1) {}

  constexpr bool check(Tensor keys, Tensor values) {
    if (layer_.follows_fault() || !is_sequence(layer_, "queries", layer_.in) || !add("keys", keys) ||
        !add("values", values))
      return false;
    const ShapeValue k = Graph::node_of(keys).shape;
    const ShapeValue v = Graph::node_of(values).shape;
    if (k[positions_] != v[positions_])
      return differ("there are ", k[positions_], " keys, in ", k, ", and ", v[positions_], " values, in ", v,
                    ". Give a value for each key.");
    if (!set_heads(k, v) || !set_reach(k[positions_]) || !add_mask(k[positions_])) return false;
    const std::int64_t outputs = checked_mul(o_.heads, v[features_] / o_.key_heads);
    const std::int64_t queries = layer_.in.size() / layer_.in[features_];
    layer_.node.shape[features_] = outputs;
    layer_.node.axes = only(positions_) | only(features_);
    layer_.node.macs = checked_mul(checked_mul(queries, k[positions_]), checked_add(layer_.in[features_], outputs));
    layer_.add_options(o_);
    return true;
  }

 private:
  constexpr bool differ(const char* before, std::int64_t got, const char* in, const ShapeValue& first, const char* but,
                        std::int64_t expected, const char* also_in, const ShapeValue& second,
                        const char* advice) const {
    return layer_.refuse(FaultKind::misfit_operand,
                         {before, say(got, Label::got), in, say(first, Label::first), but,
                          say(expected, Label::expected), also_in, say(second, Label::second), advice});
  }

  constexpr bool add(const char* what, Tensor x) {
    if (!layer_.needs_tensor(x)) return false;
    const Node other = Graph::node_of(x);
    if (other.element != layer_.node.element) return refuse_elements(layer_, layer_.node.element, other.element);
    if (!is_sequence(layer_, what, other.shape)) return false;
    if (other.shape.rank() != layer_.in.rank()) return refuse_layouts(layer_, other.shape);
    for (int i = 0; i < positions_; ++i) {
      if (names_differ(layer_.in, other.shape, i)) return refuse_layouts(layer_, other.shape);
      if (other.shape[i] != layer_.in[i])
        return differ("the batches differ: ", layer_.in[i], " in ", layer_.in, ", and ", other.shape[i], " in ",
                      other.shape, ". Make them equal; broadcast_to repeats an extent of 1 at no cost.");
    }
    layer_.add_input(x);
    return true;
  }

  constexpr bool set_heads(const ShapeValue& k, const ShapeValue& v) {
    o_.heads = given_.heads;
    o_.key_heads = given_.key_heads == unset ? given_.heads : given_.key_heads;
    const char* option = given_.key_heads == unset ? "heads" : "key_heads";
    if (!layer_.at_least(1, "heads", o_.heads) || !layer_.at_least(1, option, o_.key_heads) ||
        !layer_.divides("the width of the queries", layer_.in[features_], "heads", o_.heads) ||
        !layer_.divides("heads", o_.heads, option, o_.key_heads) ||
        !layer_.divides("the width of the keys", k[features_], option, o_.key_heads) ||
        !layer_.divides("the width of the values", v[features_], option, o_.key_heads))
      return false;
    const std::int64_t width = layer_.in[features_] / o_.heads;
    if (k[features_] / o_.key_heads != width)
      return differ("a head is ", width, " wide in the queries, ", layer_.in, ", and ", k[features_] / o_.key_heads,
                    " in the keys, ", k, ". Make them equal, or set .key_heads if the keys have fewer heads.");
    o_.scale = given_.scale ? *given_.scale : static_cast<float>(1 / root_of(static_cast<double>(width)));
    return layer_.finite("scale", o_.scale);
  }

  constexpr bool set_reach(std::int64_t keys) {
    o_.reach = keys - 1;
    if (!given_.causal) return given_.past == unset || needless("past", "a causal layer");
    if (given_.past == unset && keys != layer_.in[positions_])
      return layer_.refuse_missing("past",
                                   " It is 0 for PyTorch's is_causal, and with a cache it is that cache's length.");
    o_.reach = given_.past == unset ? 0 : given_.past;
    return layer_.at_least(0, "past", o_.reach) && layer_.at_most(keys - 1, "past", o_.reach);
  }

  constexpr bool needless(const char* option, const char* only_for) const {
    return layer_.refuse(FaultKind::bad_option,
                         {".", say(option, Label::option), " is only for ", only_for, ". Remove it."});
  }

  constexpr bool add_mask(std::int64_t keys) {
    if (given_.mask && given_.key_mask) return needless("key_mask", "a layer with no .mask");
    const Optional<Tensor> mask = given_.mask ? given_.mask : given_.key_mask;
    if (mask && !layer_.needs_tensor(*mask)) return false;
    const Element element = mask ? Graph::node_of(*mask).element : Element::float32;
    if (given_.masked_score && element != Element::boolean) return needless("masked_score", "a mask of bools");
    o_.zeros_if_masked = given_.masked_row.value_or(MaskedRow::nan) == MaskedRow::zeros ? 1 : 0;
    if (!mask) return true;
    if (element != Element::float32 && element != Element::boolean)
      return layer_.refuse(FaultKind::wrong_element,
                           {"its mask is ", say(element), ". Give floats to add to the scores, or bools that are ",
                            "true where a query may attend, such as mask != 0."});
    if (!place_mask(Graph::node_of(*mask).shape, keys)) return false;
    if (given_.masked_score && !layer_.finite("masked_score", *given_.masked_score)) return false;
    if (!given_.masked_row && !given_.masked_score)
      return layer_.refuse_missing("masked_row",
                                   " For a query that sees no key, scaled_dot_product_attention gives "
                                   "MaskedRow::zeros and a softmax MaskedRow::nan.");
    o_.masked_score = given_.masked_score.value_or(minus_infinity);
    layer_.add_input(*mask);
    return true;
  }

  constexpr bool place_mask(const ShapeValue& mask, std::int64_t keys) {
    const int last = mask.rank() - 1;
    if (given_.key_mask ? last != positions_ : last != 1 && last != features_ && last != features_ + 1)
      return layer_.refuse(FaultKind::wrong_layout,
                           {"its mask is ", say(mask, Label::first), ", for queries of ", say(layer_.in, Label::second),
                            ". Give .mask the axes (queries, keys), after the batch and the heads if it needs them, ",
                            "or .key_mask the axes (batch, keys)."});
    o_.mask = {last >= features_ || given_.key_mask ? 0 : -1, last > features_ ? positions_ : -1,
               given_.key_mask ? -1 : last - 1};
    bool fits = mask[last] == keys || refuse_mask(mask, last, keys, "keys");
    const auto repeats_to = [&](int position, std::int64_t wanted, const char* what) {
      fits = fits && (position < 0 || mask[position] == 1 || mask[position] == wanted ||
                      refuse_mask(mask, position, wanted, what));
    };
    repeats_to(o_.mask.queries, layer_.in[positions_], "queries");
    repeats_to(o_.mask.heads, o_.heads, "heads");
    for (int i = 0; o_.mask.batch == 0 && i < positions_; ++i) repeats_to(i, layer_.in[i], "in the batch");
    return fits;
  }

  constexpr bool refuse_mask(const ShapeValue& mask, int position, std::int64_t wanted, const char* what) const {
    return layer_.refuse(FaultKind::misfit_operand,
                         {"its mask, ", say(mask), ", has ", say(mask[position], Label::got), " along ",
                          say(mask.axis_at(position)), " for ", say(wanted, Label::expected), " ", what,
                          ". Give it one for each, with the keys along its last axis."});
  }

  Draft& layer_;
  const AttentionOptions& given_;
  AttentionOp::Options o_;
  int positions_;
  int features_;
};

}  // namespace detail

/// Gives each query a mean of the values, weighted by the softmax of its products with the keys. The last two axes of
/// each tensor are its positions and its features, and any before them are a batch. The heads lie one after another
/// along the features, of the result too.
constexpr Tensor attention(const LayerName& name, Tensor queries, Tensor keys, Tensor values,
                           const AttentionOptions& options) {
  detail::Draft layer(name, "attention", detail::operator_of<detail::AttentionOp>, queries);
  return detail::AttentionRule(layer, options).check(keys, values) ? layer.commit() : queries;
}

// The same, with no name.
constexpr Tensor attention(Tensor queries, Tensor keys, Tensor values, const AttentionOptions& options,
                           SourceLine at = SourceLine::here()) {
  return attention(at, queries, keys, values, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(attention, AttentionOptions, .example = "attention(queries, keys, values, {.heads = 8})")

}  // namespace constshape
