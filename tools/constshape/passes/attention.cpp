// Attention: a product of queries and keys, which is scaled and masked, its softmax, and the product of that and the
// values. The pattern follows a view of the weights back to the operands, so it does not mind how the axes move.

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "passes/masks.hpp"
#include "passes/match.hpp"
#include "passes/passes.hpp"

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
namespace constshape::tool::ir {
namespace {

// The axes of a view of the scores or the weights. The batch includes the heads.
constexpr std::size_t batch_axis = 0;
constexpr std::size_t query_axis = 1;
constexpr std::size_t key_axis = 2;
// Those of a view of the queries, the keys or the values, after the batch.
constexpr std::size_t position_axis = 1;
constexpr std::size_t feature_axis = 2;

/// The strides of `x` along these indices: 0 along any that it lacks.
Extents strides_along(const Indexed& x, const Indices& indices) {
  const Extents own = chained(strides_of(x.tensor->extents), {0});
  return permuted(own, places_of(indices, x.indices));
}

/// Loops over `x` along indices that `sized` has.
Loops loops_along(const Indexed& x, const Indices& indices, const Indexed& sized) {
  return loops_over(extents_along(sized, indices), strides_along(x, indices));
}

/// A network computes all floats in float32, so a cast between them does nothing.
bool is_real_cast(Tensor y) { return y->is<Cast>() && is_real(y->type) && is_real(y->inputs[0]->type); }

/// Goes back over what keeps each element just once. `shared` notes whether anything else reads a tensor on the way.
View before_rearranging(View view, bool& shared) {
  while (is_real_cast(view.base) || view.base->is<Reshape, Transpose>()) {
    const std::optional<View> source =
        view.base->is<Cast>() ? view_through(view, view.base->inputs[0]) : source_of(view);
    if (!source) break;
    shared = shared || view.base->shared;
    view = *source;
  }
  return view;
}

/// `y` as a tensor times a positive number.
WithNumber as_multiple(Tensor y) {
  WithNumber found = with_number(y, F::mul);
  if (const WithNumber quotient = with_number(y, F::div)) found = {quotient.x, 1 / quotient.number};
  return found.number > 0 && std::isnormal(static_cast<float>(found.number)) ? found : WithNumber{};
}

/// Takes the numbers that queries or keys were multiplied by into the scale.
View unscaled(View view, double& scale) {
  while (true) {
    const View source = first_source_of(view);
    const WithNumber multiple = as_multiple(source.base);
    if (!multiple) return view;
    scale *= multiple.number;
    view = {multiple.x, source.axes, source.offset};
  }
}

/// `kept` or `value`, by a condition.
struct Fill {
  Tensor kept;
  Tensor condition;
  Mask::Use use;
  double value;
};

/// tf2onnx writes a selection as float(c) * x + float(!c) * value.
std::optional<Fill> arithmetic_fill(Tensor x, Tensor ones, Tensor rest) {
  if (ones->is<Cast>()) {
    const WithNumber others = with_number(rest, F::mul);
    if (!others || !others.x->is<Cast>() || operand_of(others.x->inputs[0], F::logical_not) != ones->inputs[0] ||
        !std::isfinite(others.number))
      return std::nullopt;
    return Fill{x, ones->inputs[0], Mask::Use::keeps_where, others.number};
  }
  if (!has_values(ones) || !has_values(rest) || ones->extents != rest->extents) return std::nullopt;
  std::optional<double> value;
  const bool selects = all_elements(ones, [&](std::int64_t i) {
    const double factor = ones->array().at(i).real;
    const double term = rest->array().at(i).real;
    if (factor == 0 && !value) value = term;
    return factor == 0 ? term == value : factor == 1 && term == 0;
  });
  if (!selects || !value) return std::nullopt;
  return Fill{x, binary(F::not_equal, ones, 0), Mask::Use::keeps_where, *value};
}

std::optional<Fill> fill_of(Tensor y) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (y->is(F::select) && y->inputs[2 - side]->number())
      return Fill{y->inputs[1 + side], y->inputs[0], side == 0 ? Mask::Use::keeps_where : Mask::Use::hides_where,
                  y->inputs[2 - side]->array().at(0).real};
    if (!y->is(F::add) || !y->inputs[side]->is(F::mul)) continue;
    const Tensors& factors = y->inputs[side]->inputs;
    for (std::size_t i = 0; i < 2; ++i)
      if (std::optional<Fill> fill = arithmetic_fill(factors[i], factors[1 - i], y->inputs[1 - side])) return fill;
  }
  return std::nullopt;
}

struct Scores {
  View queries;
  View keys;
  double scale = 1;
  std::vector<Mask> masks{};
};

/// The queries are the factor that does not vary with the key, and the keys the one that does not vary with the query.
std::optional<Scores> product_scores(const View& view, const Contraction& op) {
  const Tensors& inputs = view.base->inputs;
  const Indices features = except(op.factors[0], op.result);
  const auto factor = [&](std::size_t i, std::size_t along, std::size_t not_along) -> std::optional<View> {
    const Indexed x{inputs[i], op.factors[i]};
    const std::optional<View> own = view_through(view, x.tensor, strides_along(x, op.result));
    if (!own || !stands_still(own->axes[not_along])) return std::nullopt;
    return View{x.tensor, {own->axes[batch_axis], own->axes[along], loops_along(x, features, x)}, own->offset};
  };
  for (std::size_t side = 0; side < 2; ++side) {
    const std::optional<View> queries = factor(side, query_axis, key_axis);
    const std::optional<View> keys = factor(1 - side, key_axis, query_axis);
    double scale = 1;
    if (queries && keys) return Scores{unscaled(*queries, scale), unscaled(*keys, scale), scale};
  }
  return std::nullopt;
}

std::optional<Scores> scores_of(View view, int depth = 6) {
  bool shared = false;
  view = before_rearranging(view, shared);
  const Tensor y = view.base;
  if (const auto* op = y->as<Contraction>()) return product_scores(view, *op);
  const auto within = [&](Tensor x) {
    const std::optional<View> inner = depth > 0 && x->size() == y->size() ? view_through(view, x) : std::nullopt;
    return inner ? scores_of(*inner, depth - 1) : std::nullopt;
  };
  const auto masked = [&](Tensor x, Tensor mask, Mask::Use use, double value) -> std::optional<Scores> {
    const std::optional<View> own = view_through(view, mask);
    std::optional<Scores> scores = own && value < HUGE_VAL ? within(x) : std::nullopt;
    if (scores) scores->masks.push_back({*own, use, value});
    return scores;
  };
  if (const WithNumber multiple = as_multiple(y)) {
    std::optional<Scores> scores = within(multiple.x);
    if (!scores) return std::nullopt;
    scores->scale *= multiple.number;
    for (Mask& mask : scores->masks) mask.value *= multiple.number;
    return scores;
  }
  if (const std::optional<Fill> fill = fill_of(y)) return masked(fill->kept, fill->condition, fill->use, fill->value);
  if (y->is(F::sub)) return masked(y->inputs[0], y->inputs[1], Mask::Use::added, -1);
  for (std::size_t side = 0; side < 2 && y->is(F::add); ++side)
    if (auto scores = masked(y->inputs[side], y->inputs[1 - side], Mask::Use::added, 1)) return scores;
  return std::nullopt;
}

/// The softmax, if `y` is one whose rows are zeros where all the scores are minus infinity.
Tensor guarded_softmax(Tensor y) {
  if (!y->is(F::select) || y->inputs[1]->number() != 0 || !y->inputs[2]->is<Softmax>()) return {};
  const Tensor softmax = y->inputs[2];
  if (operand_of(y->inputs[0], F::is_nan) == softmax) return softmax;
  const WithNumber test = with_number(y->inputs[0], F::equal);
  const Reduce* largest = test.number == -HUGE_VAL ? test.x->as<Reduce>() : nullptr;
  return largest && largest->reduction == Reduction::max && largest->keep_axes &&
                 test.x->inputs[0] == softmax->inputs[0] && largest->axes == Positions{softmax->as<Softmax>()->axis}
             ? softmax
             : Tensor();
}

bool are_same(Tensor a, Tensor b) {
  return a == b || (has_values(a) && has_values(b) && a->extents == b->extents &&
                    all_elements(a, [&](std::int64_t i) { return a->array().at(i).real == b->array().at(i).real; }));
}

/// The softmax, if `y` is one that is zeros wherever a mask has hidden its scores. Keras writes this.
Tensor cleared_softmax(Tensor y) {
  const std::optional<Fill> after = fill_of(y);
  if (!after || after->value != 0 || !after->kept->is<Softmax>() || after->kept->shared) return {};
  const std::optional<Fill> before = fill_of(after->kept->inputs[0]);
  return before && before->value <= hides_fully && before->use == after->use &&
                 are_same(before->condition, after->condition)
             ? after->kept
             : Tensor();
}

/// The innermost loop of the batch, if it goes on where the features end. Otherwise 1.
std::int64_t heads_beside_features(const View& view) {
  const Loops& batch = view.axes[batch_axis];
  const Loops& features = view.axes[feature_axis];
  const std::int64_t next = features.empty() ? 1 : features.front().extent * features.front().stride;
  return !batch.empty() && batch.back().stride == next ? batch.back().extent : 1;
}

/// How the batch of the products divides into that of the layer, its heads of keys, and the heads that share each.
struct Heads {
  Extents batch;
  std::int64_t of_keys = 1;
  std::int64_t group = 1;

  std::int64_t all() const { return of_keys * group; }
};

/// Any division gives the same values. This one takes for heads what lies side by side, so that nothing is copied.
Heads heads_of(const Scores& scores, const View& values) {
  const auto stored = [](const View& view) { return aligned(first_source_of(view)).value_or(view); };
  const auto repeats = [](const View& view) {
    const Loops batch = coalesced(view.axes[batch_axis]);
    return !batch.empty() && batch.back().stride == 0 ? batch.back().extent : 1;
  };
  View v = stored(values);
  Heads heads;
  if (const std::int64_t group = repeats(v); group > 1 && group == repeats(stored(scores.keys))) {
    View once = v;
    while (!once.axes[batch_axis].empty() && once.axes[batch_axis].back().stride == 0) once.axes[batch_axis].pop_back();
    if (heads_beside_features(once) > 1 || heads_beside_features(stored(scores.queries)) % group == 0) {
      heads.group = group;
      v = once;
    }
  }
  heads.of_keys = heads_beside_features(v);
  if (heads.of_keys > 1) v.axes[batch_axis].pop_back();
  const std::int64_t count = extent_of(v.axes[batch_axis]);
  for (const Loop& loop : v.axes[batch_axis]) heads.batch.push_back(loop.extent);
  if (v.base->rank() >= 2 && count_of(v.base->extents, 0, v.base->rank() - 2) == count)
    heads.batch.assign(v.base->extents.begin(), v.base->extents.end() - 2);
  else if (count == 1)
    heads.batch = {1};
  if (std::ssize(heads.batch) > max_rank - 3) heads.batch = {count};
  return heads;
}

/// As the layer takes it: a batch, the positions, and the features of one head after another.
Tensor with_merged_heads(const View& view, const Heads& heads, bool grouped) {
  const auto parts = divided(view.axes[batch_axis], {count_of(heads.batch), heads.of_keys, heads.group});
  if (!parts) return {};
  const Loops features = chained(chained((*parts)[1], grouped ? Loops() : (*parts)[2]), view.axes[feature_axis]);
  const Loops& positions = view.axes[position_axis];
  return tensor_of({view.base, {(*parts)[0], positions, features}, view.offset},
                   chained(heads.batch, {extent_of(positions), extent_of(features)}));
}

/// The mask in the fewest axes that the layer takes, or in those that it came with.
Tensor in_fewest_axes(Tensor mask, Attention& op) {
  if (mask->extent(-3) > 1 || (!mask->is_constant() && !mask->is<Reshape>())) return mask;
  const Extents batch(mask->extents.begin(), mask->extents.end() - 3);
  const Extents matrix(mask->extents.end() - 2, mask->extents.end());
  const Extents matrices = without_axis(mask->extents, mask->position(-3));
  if (const Extents& own = unshaped(mask)->extents; own == matrices || (own == matrix && count_of(batch) == 1))
    return reshape(mask, own);
  op.masks_keys = mask->extent(-2) == 1;
  if (op.masks_keys) return reshape(mask, chained(batch, {mask->extent(-1)}));
  return reshape(mask, count_of(batch) == 1 ? matrix : matrices);
}

/// A constant that was worked out has the name of whichever tensor it started from.
Tensor renamed(Tensor x, const std::string& name) {
  if (!x->is_constant()) return x;
  Elements elements = *x->array().elements;
  elements.name = name;
  return x->graph->constant(make_array(x->type, x->extents, elements));
}

/// The result has a batch, heads, queries and features.
Tensor layer_of(const Scores& scores, const View& values, MaskedRow masked_row, const std::string& name) {
  const Heads heads = heads_of(scores, values);
  const std::int64_t queries = extent_of(scores.queries.axes[position_axis]);
  const std::optional<Masking> masking =
      masking_of(scores.masks, chained(heads.batch, {heads.all(), queries, extent_of(values.axes[position_axis])}));
  Tensors inputs{with_merged_heads(scores.queries, heads, false), with_merged_heads(scores.keys, heads, true),
                 with_merged_heads(values, heads, true)};
  const auto scale = static_cast<float>(scores.scale);
  if (!masking || !std::isnormal(scale) || std::ranges::count(inputs, Tensor()) > 0) return {};
  Attention op{heads.all(), heads.of_keys, scale, masking->past, masking->masked_score, masked_row};
  if (masking->mask) inputs.push_back(renamed(in_fewest_axes(masking->mask, op), name + ".mask"));
  const Tensor y = reshape(make(op, inputs, name), chained(heads.batch, {queries, heads.all(), -1}));
  const int rank = y->rank();
  return transpose(y, chained(positions_from(0, rank - 3), {rank - 2, rank - 3, rank - 1}));
}

/// A file with one operation for it names it. Otherwise it is named for the module that holds the softmax.
std::string attention_name(const Origin& product, const Origin& softmax) {
  if (&product == &softmax && !product.invented) return name_or(product.name, "attention");
  const std::size_t end = softmax.fallback.find_last_of("./");
  return (end == std::string::npos ? "" : softmax.fallback.substr(0, end + 1)) + "attention";
}

Tensor attention_with(const Node& node, const Indexed& weights, const Indexed& values, const Indices& result) {
  const Indices keys = except(weights.indices, result);
  Indices queries = except(weights.indices, values.indices);
  if (queries.size() > 1) queries = {queries.back()};
  const Indices batch = except(weights.indices, chained(queries, keys));
  const Indices features = except(values.indices, weights.indices);

  View view{weights.tensor, {}};
  for (const Indices& indices : {batch, queries, keys}) view.axes.push_back(loops_along(weights, indices, weights));
  bool shared = false;
  view = before_rearranging(view, shared);
  const Tensor cleared = cleared_softmax(view.base);
  const Tensor guarded = cleared ? cleared : guarded_softmax(view.base);
  const Tensor softmax = guarded ? guarded : view.base;
  // Weights that something else reads are worked out anyway.
  if (!softmax->is<Softmax>() || shared || view.base->shared || softmax->size() != weights.tensor->size() ||
      coalesced(view.axes[key_axis]) != coalesced(at(view_of(softmax).axes, softmax->as<Softmax>()->axis)))
    return {};
  view.base = softmax->inputs[0];
  std::optional<Scores> scores = scores_of(view);
  if (!scores || (cleared && scores->masks.size() != 1)) return {};
  if (cleared) scores->masks[0].value = -HUGE_VAL;

  const View of_values{
      values.tensor,
      {loops_along(values, batch, weights), loops_along(values, keys, values), loops_along(values, features, values)}};
  const Tensor y = layer_of(*scores, of_values, guarded ? MaskedRow::zeros : MaskedRow::nan,
                            attention_name(*node.origin, *softmax->origin));
  if (!y) return {};
  const Indices rows = chained(batch, queries);
  const Tensor whole = reshape(y, chained(extents_along(weights, rows), extents_along(values, features)));
  return cast(in_index_order({whole, chained(rows, features)}, result), node.type);
}

}  // namespace

Tensor fuse_attention(const Node& node) {
  const auto* op = node.as<Contraction>();
  if (op == nullptr) return {};
  const Indexed a{node.inputs[0], op->factors[0]};
  const Indexed b{node.inputs[1], op->factors[1]};
  const Tensor y = attention_with(node, a, b, op->result);
  return y ? y : attention_with(node, b, a, op->result);
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
